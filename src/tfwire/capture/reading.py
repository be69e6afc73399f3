"""Rating one way to read some bytes, and so choosing their framing."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import islice

from ..wire import MAX_SIZE
from .detect import CLEAR, best_fits, is_unmistakable, is_well_formed
from .framing import raw_frames
from .inflate import GZIP_MAGIC, inflate_start

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .detect import Types

HEAD = 1 << 16

# How good a reading is.
NONSENSE, WELL_FORMED, DAMAGED_FIT, FIT = range(4)


@dataclass(slots=True)
class Reading:
    """One way to take an input. Each chunk is a message, or a stream of them if framed."""

    form: str
    chunks: list[bytes]
    framing: str = "none"
    quality: int = NONSENSE
    score: float = 0.0
    evidence: int = 0  # How many fields fitted.
    types: Types = ()  # Set where finding the reading left no doubt of the type.

    def beats(self, other: Reading | None) -> bool:
        return other is None or (self.quality, self.score) > (other.quality, other.score)


def read_as(form: str, chunks: list[bytes], types: Types, framing: str | None) -> Reading:
    """The best reading of `chunks` under `framing`, or under any."""
    start = next((chunk[:3] for chunk in chunks if chunk), b"")
    if start[:2] == GZIP_MAGIC and len(chunks) == 1:
        return Reading(form, chunks, quality=FIT)
    # No tag is 0 or 1, nor a padded 0, so gRPC's flags rule a bare message out.
    is_grpc = start[:1] in (b"\0", b"\1") or start[:2] == b"\x80\0"
    usual = _rate(Reading(form, chunks, framing or ("grpc-web" if is_grpc else "none")), types)
    if framing or start == b"\0\0\0" or (is_grpc and usual.quality == FIT):
        return usual
    # Almost any bytes start with a plausible length, so a delimited reading has more to prove.
    delimited = Reading(form, chunks, "delimited")
    if not _sample(delimited)[1] and (
        usual.quality in (WELL_FORMED, FIT) or usual.evidence >= CLEAR
    ):
        return usual
    _rate(delimited, types)
    if usual.quality != FIT or delimited.quality != FIT:
        return delimited if delimited.beats(usual) else usual
    # A length can pass for a tag, and the field behind it then goes unread.
    has_as_much = 2 * delimited.evidence >= min(usual.evidence, 2 * CLEAR)
    is_better = (delimited.score, delimited.evidence) > (usual.score, usual.evidence)
    return delimited if has_as_much and is_better else usual


def could_be_binary(data: bytes) -> bool:
    """For what looks like text: whether all of it is also well-formed, bare or delimited."""
    return is_well_formed(data, None) or _sample(Reading("binary", [data], "delimited"))[1]


def _rate(reading: Reading, types: Types) -> Reading:
    messages, whole = _sample(reading)
    filled = [data for data in messages if len(data)]
    fits = [fits[0] for data in filled[:2] if (fits := best_fits(data, types))]
    if not types and len(fits) == len(filled) == 1 and is_unmistakable(fits[0]):
        reading.types = [fits[0].cls]
    reading.evidence = sum(fit.good for fit in fits)
    is_delimited = reading.framing == "delimited"
    if reading.evidence >= (2 if is_delimited and not whole else 1):
        reading.quality = FIT if whole else DAMAGED_FIT
        reading.score = sum(fit.score for fit in fits) / len(filled[:2])
    elif whole and (filled or (messages and not is_delimited)):
        reading.quality = WELL_FORMED
    return reading


def _sample(reading: Reading) -> tuple[list[bytes], bool]:
    """The first messages, and whether they and their framing are well-formed."""
    if reading.framing == "none":
        return reading.chunks[:64], all(map(is_well_formed, reading.chunks[:64]))
    messages: list[bytes] = []
    for chunk in reading.chunks[:16]:
        for frame in islice(raw_frames(chunk[:HEAD], reading.framing, MAX_SIZE), 64):
            data = inflate_start(frame.data) if frame.compressed else frame.data
            if frame.damage and len(chunk) >= HEAD and any(messages):
                return messages, True  # It is the sample that stopped short, not the stream.
            if not frame.trailer:
                messages.append(data)
            if frame.damage or not (frame.trailer or is_well_formed(data)):
                return messages, False
    return messages, True
