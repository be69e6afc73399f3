"""From the best candidate of an input to its messages and their type."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from io import BytesIO
from itertools import chain

from ...errors import DecodeError
from ..containers.foreign import refuse_foreign
from ..detection.causes import damage_without_type
from ..detection.judge import UnknownTypeError
from ..framing.frame import FrameBatch
from ..framing.reading import batched_frames
from ..framing.table import TABLE
from ..payload import Batch, Part, Payload, each_payload
from ..source import Source
from .candidates import FIT, WELL_FORMED, Candidate
from .outcome import Recognition, Wanted

_LOOKED_AHEAD = 256  # Empty messages, in search of one that shows the type.


def settled(candidate: Candidate, wanted: Wanted, stream: Source | None = None) -> Recognition:
    """The winning reading, with its type. Its bytes are those of `stream`, or else its own."""
    chunks = candidate.decoded.chunks
    if wanted.skip and not all(chunks):
        raise DecodeError(f"nothing is left after skipping {wanted.skip} bytes")
    is_bare = candidate.framing == "none"
    if candidate.quality != FIT and chunks and (is_bare or not TABLE[candidate.framing].is_file):
        # Zeros and packet headers are well-formed gRPC, so that proves less than it does bare.
        is_well_formed = candidate.quality == WELL_FORMED and (bool(wanted.framing) or is_bare)
        refuse_foreign(chunks[0], wanted.file_name, is_well_formed=is_well_formed)
    parts: Iterator[Part]
    if is_bare:
        parts = (Payload(data, n, wanted.damage()) for n, data in enumerate(chunks, 1))
    else:
        sources = [stream] if stream else (Source(BytesIO(each)) for each in chunks)
        parts = _unframed(sources, candidate.framing, wanted)
    found = Recognition(candidate.form, candidate.framing, parts, wanted.judge.given)
    if len(found.types) == 1:
        return found
    found = _with_first(found)
    return found if found.types else _with_type(found, candidate, wanted)


def _with_first(found: Recognition) -> Recognition:
    """Look ahead for the first message that is not empty."""
    ahead, first = [], Payload(b"", 1)
    for part in found.parts:
        ahead.append(part)
        for payload in each_payload([part]):
            first = first if payload.trailer else payload
            if len(first.data):
                break
        if len(first.data) or max(len(ahead), first.number) >= _LOOKED_AHEAD:
            break
    return found._replace(parts=chain(ahead, found.parts), first=first)


def _with_type(found: Recognition, candidate: Candidate, wanted: Wanted) -> Recognition:
    first, verdict, judge = found.first, candidate.verdict, wanted.judge
    if not verdict.fit and candidate.framing != "none":  # The head may have ended before it.
        verdict = judge.weigh([first.data], candidate.framing == "tfrecord")
    try:
        return found._replace(types=[judge.conclude(verdict, first.data)])
    except UnknownTypeError as unknown:
        unknown.context = "cannot tell the type"
        cause = None if verdict.fit else first.damage or damage_without_type(first.data, judge)
        return found._replace(untyped=cause or unknown)


def _unframed(sources: Iterable[Source], framing: str, wanted: Wanted) -> Iterator[Part]:
    number = 0
    for source in sources:
        for each in batched_frames(source, framing, wanted.max_size):
            if isinstance(each, FrameBatch):
                yield Batch(each.messages, number + 1)
                number += len(each.messages)
            elif each.damage and each.damage.code != "checksum":
                if cause := wanted.damage():  # It is the layer around it that stopped it.
                    each.damage.hint = str(cause)
                yield Payload(each.data, number + 1, each.damage)
                return
            else:
                number += not each.trailer
                yield Payload(each.data, number, each.damage, each.trailer)
    if cut := wanted.damage():
        yield Payload(b"", number + 1, cut)
