"""Timing the runtimes against each other. They take turns, so drift slows all alike."""

import time
from contextlib import ExitStack, suppress
from statistics import median

from .report import Row, progress, skipping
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
                    listers = {n: w for n, w in players.items() if "read, listing" in able[n]}
                    for name, listing in _take_turns(listers, "read, listing", settings).items():
                        samples[name] = min(samples.get(name, listing), listing, key=median)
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
                skipping(f"{name}: not installed (pip install '.[peers]')")
                del workers[name]
            else:
                skipping(f"{name} on {workload}: {why}")
    return able


def _take_turns(players, operation, settings):
    samples = {}
    for name, worker in players.items():
        try:
            worker.ask("prepare", operation, settings.seconds)
            samples[name] = []
        except Skipped as why:
            if name == "tfwire":
                raise
            skipping(f"{name} for {operation}: {why}")
    start = time.perf_counter()
    for _ in range(settings.rounds):
        for name, seconds in samples.items():
            seconds.append(players[name].ask("sample"))
        if time.perf_counter() - start > settings.longest:
            break
    return samples
