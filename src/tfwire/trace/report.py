"""Traces as text: Python-style tracebacks, and a list of locations."""

from __future__ import annotations

from collections import Counter
from itertools import groupby

from ..errors import count, printable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from .sources import Sources
    from .tracer import Trace

MARK = "  <-- here"


def _key(trace: Trace) -> str:
    return f"{trace.node}@{trace.function}" if trace.function else trace.node


def format_traces(
    traces: list[Trace], *, all_frames: bool = False, sources: Sources | None = None
) -> str:
    """A traceback for each, with the user's line marked and the framework's frames folded."""
    candidates = Counter(name for name, _ in {(trace.name, trace.candidate) for trace in traces})
    blocks = []
    for trace in traces:
        lines = [_title(trace, candidates[trace.name]), "Traceback (most recent call last):"]
        lines += _frames(trace, all_frames or trace.location is None, sources)
        blocks.append("".join(printable(line) + "\n" for line in lines))
    return "\n".join(blocks)


def _title(trace: Trace, candidates: int) -> str:
    title = _key(trace) + (f" ({trace.op})" if trace.op else "")
    if trace.relation == "fused":
        title += f", likely fused into {trace.name}"
    elif trace.name != trace.node:
        title += f", {'an origin of' if trace.relation == 'origin' else 'inlined as'} {trace.name}"
    return title + (f" [candidate {trace.candidate} for {trace.name}]" if candidates > 1 else "")


def _frames(trace: Trace, all_frames: bool, sources: Sources | None) -> Iterator[str]:
    location = trace.location
    for folded, frames in groupby(trace.frames, lambda frame: frame.framework and not all_frames):
        if folded:
            yield f"  [{count(len(list(frames)), 'framework frame')}]"
            continue
        for frame in frames:
            function = f", in {frame.func}" if frame.func else ""
            yield f'  File "{frame.file}", line {frame.line}{function}' + MARK * (frame is location)
            if sources and (text := sources.line(frame.file, frame.line)):
                yield "    " + text
    if location is None:
        yield "  [no frame of user code was recorded]"


def format_locations(traces: Iterable[Trace], *, sources: Sources | None = None) -> Iterator[str]:
    """One line for each: where it was made, and its name."""
    for trace in traces:
        frame = trace.location or trace.frames[-1]
        name = _key(trace) if trace.name == trace.node else f"{trace.name} (from {_key(trace)})"
        text = sources and sources.line(frame.file, frame.line)
        note = "  [framework]" if frame.framework else f"  # {text}" if text else ""
        yield printable(f"{frame.file}:{frame.line}  {name}{note}") + "\n"
