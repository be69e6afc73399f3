"""One runtime in a process of its own, since two backends of one library cannot share a process."""

import gc
import multiprocessing
import re
import time
from functools import cache
from pathlib import Path

import tfwire

from .runtimes import RUNTIMES

JOBS = ["list nodes", "edit, encode", "read attrs"]
SPELLINGS = {"text": tfwire.text, "JSON": tfwire.json}


def timed(call, argument, times):
    """Seconds a call. Collecting and freeing what it made are part of its cost.

    The young objects are swept while the result is alive, as they would be in a program that went
    on to use it. So no runtime gains by putting that sweep off.
    """
    gc.collect()
    start = time.perf_counter()
    for _ in range(times):
        kept = [call(argument)]
    gc.collect(1)
    del kept
    return (time.perf_counter() - start) / times


def calls_in(seconds, call, argument):
    """About how many calls fill `seconds`."""
    times = 1
    while (taken := timed(call, argument, times) * times) < seconds / 2:
        times = max(times * 2, int(times * seconds / taken))
    return times


def _kilobytes(key):
    return int(re.search(rf"{key}:\s*(\d+)", Path("/proc/self/status").read_text())[1])


class Runner:
    """What a worker does. Each public method is a request."""

    def __init__(self, runtime):
        self.adapter = cache(RUNTIMES[runtime])

    def load(self, cls, data):
        """Take a workload, and check that the runtime gets it right. Returns its operations."""
        self.cls, self.data, self.operations = cls, data, self.adapter(cls)
        self.check(self.operations["encode"](self.operations["decode"](data)))
        return list(self.operations)

    def check(self, theirs):
        if tfwire.decode(theirs, self.cls) != tfwire.decode(self.data, self.cls):
            raise NotImplementedError("its output is wrong, or drops an unknown field")

    def prepare(self, operation, seconds):
        """Choose an operation, and how many calls fill `seconds`."""
        verb, _, spelling = operation.partition(" ")
        self.call, self.argument = self.operations[operation], self.data
        if verb == "encode":
            self.argument = self.operations.get("whole", self.operations["decode"])(self.data)
        if operation == "build, encode":
            self.argument = self.operations["recipe"](tfwire.decode(self.data, self.cls))
            self.check(self.call(self.argument))
        if operation in JOBS:
            ours, theirs = RUNTIMES["tfwire"](self.cls)[operation](self.data), self.call(self.data)
            if isinstance(ours, bytes):
                ours, theirs = (tfwire.decode(each, self.cls) for each in (ours, theirs))
            if ours != theirs:
                raise NotImplementedError("its output is wrong")
        if verb == "parse":
            self.argument = SPELLINGS[spelling].encode(tfwire.decode(self.data, self.cls))
            self.check(self.call(self.argument))
        if verb == "print":
            self.check(self.operations[f"parse {spelling}"](self.call(self.argument)))
        self.times = calls_in(seconds, self.call, self.argument)

    def sample(self):
        return timed(self.call, self.argument, self.times)

    def memory(self, cls, data):
        """Peak bytes a decode, by resident size, which counts native memory too. Linux only."""
        decode = self.adapter(cls)["decode"]
        decode(b"")
        copies = max(1, (4 << 20) // (len(data) + 200) // (1 if len(data) < 100_000 else 4))
        Path("/proc/self/clear_refs").write_text("5")
        before = _kilobytes("VmRSS")
        kept = [decode(data) for _ in range(copies)]
        return (_kilobytes("VmHWM") - before) * 1024 // len(kept)


def _serve(runtime, pipe):
    runner = Runner(runtime)
    while request := pipe.recv():
        try:
            pipe.send(getattr(runner, request[0])(*request[1:]))
        except Exception as error:  # A peer may fail in any way; that is its result.
            pipe.send(Skipped("not installed" if isinstance(error, ImportError) else f"{error}"))


class Skipped(Exception):
    """Why a runtime has no figure."""


class Worker:
    def __init__(self, runtime):
        context = multiprocessing.get_context("spawn")
        self.pipe, theirs = context.Pipe()
        self.process = context.Process(target=_serve, args=(runtime, theirs), daemon=True)
        self.process.start()
        theirs.close()

    def ask(self, *request):
        self.pipe.send(request)
        answer = self.pipe.recv()
        if isinstance(answer, Skipped):
            raise answer
        return answer

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.process.terminate()
        self.process.join()
