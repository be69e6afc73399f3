"""Timing the runtimes against each other. They take turns, so drift slows all alike."""

from contextlib import ExitStack, suppress

from .report import Row, progress
from .worker import Skipped, Worker


def compare(section, workloads, operations, runtimes, settings):
    """A row for each workload, operation and runtime that can do it."""
    with ExitStack() as stack:
        workers = {name: stack.enter_context(Worker(name)) for name in runtimes}
        for workload, (cls, data) in workloads.items():
            progress(f"{section}: {workload}")
            able = _load(workers, workload, cls, data)
            for operation in operations:
                players = {name: workers[name] for name in able if operation in able[name]}
                samples = _take_turns(players, operation, settings)
                if operation == "read":
                    google = {n: w for n, w in players.items() if "read, listing" in able[n]}
                    for name, listing in _take_turns(google, "read, listing", settings).items():
                        samples[name] = min(samples[name], listing, key=sorted)
                for name, seconds in samples.items():
                    row = Row(section, workload, operation, name, seconds, size=len(data))
                    if operation == "decode" and settings.memory and section != "wide":
                        with Worker(name) as fresh, suppress(Skipped):
                            row.memory = fresh.ask("memory", cls, data)
                    yield row


def _load(workers, workload, cls, data):
    able = {}
    for name, worker in list(workers.items()):
        try:
            able[name] = worker.ask("load", cls, data)
        except Skipped as why:
            if name == "tfwire":
                raise
            if str(why) == "not installed":
                progress(f"  skipping {name}: not installed (pip install '.[peers]')")
                del workers[name]
            else:
                progress(f"  skipping {name} on {workload}: {why}")
    return able


def _take_turns(players, operation, settings):
    for worker in players.values():
        worker.ask("prepare", operation, settings.seconds)
    samples = {name: [] for name in players}
    for _ in range(settings.rounds):
        for name, worker in players.items():
            samples[name].append(worker.ask("sample"))
    return samples
