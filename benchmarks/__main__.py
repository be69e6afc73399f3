"""Time tfwire beside its peers: `python -m benchmarks`. docs/benchmarks.md gives the method."""

import argparse
import cProfile
import json
import os
import platform
import pstats
import sys
from contextlib import nullcontext
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path

import tfwire
from tfwire.capture import Capture

from . import (
    chart,
    datasets,
    everyday,
    features,
    processes,
    report,
    schemas,
    streams,
    turns,
    workloads,
)
from .runtimes import RUNTIMES
from .worker import JOBS, Runner

USUAL = ["everyday", "streams", "core", "graphs", "weights", "formats", "data", "process"]
SECTIONS = [*USUAL, "integers", "wide", "features"]
GOOGLE = ["tfwire", "upb", "google-pure"]
BINARY = ["decode", "encode", "read"]
FORMATS = ["print text", "parse text", "print JSON", "parse JSON"]
EVERYDAY = ["read", "build, encode", *FORMATS]
PEERS = ["protobuf", "protobuf-py", "betterproto2", "pure-protobuf"]
PEERS += ["tfrecord", "tensorboard", "tensorflow-cpu"]


@dataclass
class Settings:
    rounds: int = 7
    seconds: float = 0.02  # Of each sample.
    frozen_size: int = 512 << 20
    memory: bool = True
    longest: float = 60.0  # No round of an operation starts after this many seconds.
    stream_length: int = 200_000


def parse_arguments():
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    add = parser.add_argument
    add("sections", nargs="*", metavar="SECTION", help=f"{', '.join(SECTIONS)}")
    add("--all", action="store_true", help="print every figure, and by default run every section")
    add("--quick", action="store_true", help="one short round: shows that it works, not how fast")
    add("--json", metavar="FILE", nargs="?", const="-", help="write the results as JSON")
    add("--chart", metavar="FILE", help="draw the core results as SVG")
    add("--file", help="time a file of your own, in any form that tfwire reads")
    text = "its .proto files, folders of them or descriptor sets; may be repeated"
    add("--schema", metavar="PATH", action="append", default=[], type=Path, help=text)
    add("-I", dest="include", metavar="DIR", action="append", default=[], help="look for imports")
    add("--type", help="its type, if that cannot be detected")
    add(
        "--profile", metavar="WORKLOAD", nargs="?", const="", help="profile one workload, or --file"
    )
    add(
        "--operation",
        choices=list(dict.fromkeys(BINARY + JOBS + EVERYDAY)),
        default="decode",
        help="what to profile",
    )
    args = parser.parse_args()
    if unknown := set(args.sections) - set(SECTIONS):
        parser.error(f"no section is called {', '.join(unknown)}")
    return args


def own_file(args):
    try:
        schema = tfwire.schema.load(*args.schema, include=args.include) if args.schema else None
        with Capture(Path(args.file), args.type, schema=schema) as capture:
            m = next(capture.messages())
    except (OSError, ValueError) as error:
        sys.exit(f"{args.file}: {error}")
    return {args.file: (type(m), tfwire.encode(m))}


def profile(args):
    name = args.profile or args.file
    messages = (
        own_file(args)
        if args.file
        else everyday.workloads() | workloads.core() | workloads.wide() | workloads.integers()
    )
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


def measure_file(args, settings):
    """Against Google's two runtimes. The other peers take seconds a call on a real model."""
    messages = own_file(args)
    with schemas.using(args.schema, args.include) if args.schema else nullcontext():
        yield from turns.compare("your file", messages, [*BINARY, *EVERYDAY[1:]], GOOGLE, settings)


def measure_everyday(settings):
    with schemas.using([everyday.SCHEMAS]):
        runtimes = [name for name in RUNTIMES if name != "protobuf-py-native"]
        yield from turns.compare("everyday", everyday.workloads(), EVERYDAY, runtimes, settings)


def measure(args):
    settings = Settings(1, 0.001, 8 << 20, False, stream_length=200) if args.quick else Settings()
    if args.file:
        yield from measure_file(
            args, Settings(min(settings.rounds, 5), settings.seconds, 0, False, 0.7)
        )
        return
    core = workloads.core()
    sections = {
        "everyday": lambda: measure_everyday(settings),
        "streams": lambda: streams.compare(settings),
        "core": lambda: turns.compare("core", core, BINARY, RUNTIMES, settings),
        "graphs": lambda: turns.compare(
            "graphs", workloads.models(), ["decode", *JOBS], GOOGLE, settings
        ),
        "weights": lambda: turns.compare(
            "weights",
            workloads.weights(settings.frozen_size // 8),
            ["edit, encode"],
            GOOGLE[:2],
            settings,
        ),
        "formats": lambda: turns.compare(
            "formats", workloads.formats(), FORMATS, GOOGLE[:2], settings
        ),
        "data": lambda: datasets.compare(settings),
        "process": lambda: processes.compare(settings),
        "integers": lambda: turns.compare(
            "integers", workloads.integers(), EVERYDAY, GOOGLE, settings
        ),
        "wide": lambda: turns.compare("wide", workloads.wide(), BINARY, GOOGLE, settings),
        "features": lambda: features.measure(settings),
    }
    for name in args.sections or (SECTIONS if args.all else USUAL):
        if name in ("streams", "process", "features") and not hasattr(os, "wait4"):
            report.skipping(f"{name}: it needs Linux or macOS")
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
    document = json.dumps({"versions": about, "quick": args.quick, "results": results}, indent=1)
    if args.json == "-":
        print(document)
    else:
        report.progress("")
        print(report.screen(results))
        if args.all or args.file or "features" in args.sections:
            versions = ", ".join(f"{name} {value}" for name, value in about.items())
            print("", versions, "", report.table(results), sep="\n")
        if args.quick:
            print("\nThis was one short round (--quick), so its figures are not to be compared.")
        if args.json:
            Path(args.json).write_text(document + "\n")
    if args.chart and report.against(results, "core", "decode", report.PURE_PEERS):
        Path(args.chart).write_text(chart.svg(results))
    elif args.chart:
        sys.exit("the chart needs the core section and a pure-Python peer")


if __name__ == "__main__":
    main()
