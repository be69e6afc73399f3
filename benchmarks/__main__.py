"""Time tfwire beside its peers: `python -m benchmarks`. docs/benchmarks.md gives the method."""

import argparse
import cProfile
import json
import os
import platform
import pstats
import sys
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path

import tfwire
from tfwire.capture import Capture

from . import chart, features, processes, report, turns, workloads
from .runtimes import RUNTIMES
from .worker import JOBS, Runner

SECTIONS = ["core", "graphs", "weights", "formats", "process", "wide", "features"]
BINARY = ["decode", "encode", "read"]
FORMATS = ["print text", "parse text", "print JSON", "parse JSON"]
PEERS = ["protobuf", "protobuf-py", "betterproto2", "pure-protobuf"]


@dataclass
class Settings:
    rounds: int = 7
    seconds: float = 0.02  # Of each sample.
    frozen_size: int = 512 << 20
    memory: bool = True


def parse_arguments():
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    add = parser.add_argument
    add("sections", nargs="*", metavar="SECTION", help=f"{', '.join(SECTIONS)}; all if left out")
    add("--quick", action="store_true", help="one short round: shows that it works, not how fast")
    add("--json", metavar="FILE", nargs="?", const="-", help="write the results as JSON")
    add("--chart", metavar="FILE", help="draw the core results as SVG")
    add("--file", help="time a file of your own, in any form that tfwire reads")
    add("--type", help="its type, if that cannot be detected")
    add(
        "--profile", metavar="WORKLOAD", nargs="?", const="", help="profile one workload, or --file"
    )
    add("--operation", choices=BINARY + JOBS + FORMATS, default="decode", help="what to profile")
    args = parser.parse_args()
    if unknown := set(args.sections) - set(SECTIONS):
        parser.error(f"no section is called {', '.join(unknown)}")
    return args


def own_file(args):
    try:
        with Capture(Path(args.file), args.type) as capture:
            m = next(capture.messages())
    except (OSError, ValueError) as error:
        sys.exit(f"{args.file}: {error}")
    return {args.file: (type(m), tfwire.encode(m))}


def profile(args):
    name = args.profile or args.file
    messages = own_file(args) if args.file else workloads.core() | workloads.wide()
    others = {} if name in messages else features.cases(10)
    if name in messages:
        runner = Runner("tfwire")
        runner.load(*messages[name])
        runner.prepare(args.operation, 0.5)
        arguments = [runner.sample]
    elif name in others:
        arguments = [others[name][1], others[name][0]]
    else:
        sys.exit("the workloads are:\n  " + "\n  ".join(messages | others))
    profiler = cProfile.Profile()
    profiler.runcall(*arguments)
    pstats.Stats(profiler).strip_dirs().sort_stats("tottime").print_stats(20)


def measure(args):
    settings = Settings(1, 0.001, 8 << 20, memory=False) if args.quick else Settings()
    if args.file:
        yield from turns.compare("your file", own_file(args), BINARY + FORMATS, RUNTIMES, settings)
        return
    core = workloads.core()
    model = {workloads.LARGE_MODEL: core[workloads.LARGE_MODEL]}
    google = ["tfwire", "upb", "google-pure"]
    sections = {
        "core": lambda: turns.compare("core", core, BINARY, RUNTIMES, settings),
        "graphs": lambda: turns.compare(
            "graphs", workloads.models(), ["decode", *JOBS], google, settings
        ),
        "weights": lambda: turns.compare(
            "weights",
            workloads.weights(settings.frozen_size // 8),
            ["edit, encode"],
            google[:2],
            settings,
        ),
        "formats": lambda: turns.compare("formats", model, FORMATS, google[:2], settings),
        "process": lambda: processes.compare(settings),
        "wide": lambda: turns.compare("wide", workloads.wide(), BINARY, google, settings),
        "features": lambda: features.measure(settings),
    }
    for name in args.sections or SECTIONS:
        if name in ("process", "features") and not hasattr(os, "wait4"):
            report.progress(f"skipping {name}: it needs Linux or macOS")
        else:
            yield from sections[name]()


def main():
    args = parse_arguments()
    if args.profile is not None:
        profile(args)
        return
    results = report.summarize(list(measure(args)))
    installed = {each.name.replace("_", "-"): each.version for each in metadata.distributions()}
    versions = {name: installed[name] for name in PEERS if name in installed}
    about = {"python": platform.python_version(), "machine": platform.machine()} | versions
    document = json.dumps({"versions": about, "results": results}, indent=1)
    if args.json == "-":
        print(document)
    else:
        print(
            ", ".join(f"{name} {value}" for name, value in about.items()),
            report.table(results),
            sep="\n\n",
        )
        if args.json:
            Path(args.json).write_text(document + "\n")
    if args.chart and report.against(results, "core", "decode", report.PURE_PEERS):
        Path(args.chart).write_text(chart.svg(results))
    elif args.chart:
        sys.exit("the chart needs the core section and a pure-Python peer")


if __name__ == "__main__":
    main()
