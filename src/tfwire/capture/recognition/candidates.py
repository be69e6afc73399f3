"""One way to read an input, and the key that ranks it against the others."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from io import BytesIO
from itertools import islice, pairwise
from typing import NamedTuple

from ...errors import DecodeError
from ...wire import MAX_SIZE, scan
from ..containers.compression import GZIP_MAGIC, inflate_start
from ..detection.causes import behind_header
from ..detection.fit import Fit, is_well_formed
from ..detection.judge import Judge, Verdict
from ..forms.table import Decoded
from ..framing import table as framings
from ..framing.frame import each_frame
from ..source import HEAD, Source

# How good a candidate is. TILED: its frames add up, but what they hold is not well-formed.
NONSENSE, BEHIND_HEADER, TILED, WELL_FORMED, DAMAGED_FIT, FIT = range(6)

_SAMPLED = 64  # Messages checked for their form.
_WEIGHED = 4


class Candidate(NamedTuple):
    """A form, what it decodes to, and a framing, with how well they do. A `fault` rules it out."""

    form: str
    decoded: Decoded
    framing: str = "none"
    quality: int = NONSENSE
    is_telling: bool = False  # Whether the input's looks alone make this form likely.
    score: float = 0
    verdict: Verdict = Verdict()
    fault: DecodeError | None = None

    def rank(self) -> tuple[object, ...]:
        """The sort key: fitting a type ranks first, then a distinctive form, then valid fields."""
        fits = self.quality >= DAMAGED_FIT
        return fits, fits or self.is_telling, self.quality, self.decoded.is_favoured, self.score

    @property
    def is_decisive(self) -> bool:
        """Whether no other reading need be tried."""
        fit = self.verdict.fit
        return bool(fit and self.verdict.is_settled and not fit.against)


def best_of(candidates: Iterable[Candidate]) -> Candidate:
    return max(candidates, key=Candidate.rank)


def readings(
    form: str, decoded: Decoded, judge: Judge, framing: str | None, is_telling: bool = False
) -> Iterator[Candidate]:
    """`decoded` under `framing`, or else under each that it could have, likeliest first."""
    start = next((chunk[:16] for chunk in decoded.chunks if chunk), b"")
    candidate = Candidate(form, decoded, is_telling=is_telling)
    rows = [(name, row.opens) for name, row in framings.TABLE.items() if row.is_recognised]
    names = [name for name, opens in rows if opens and opens(start)]
    if names and framings.TABLE[names[0]].is_file:
        del names[1:]
    elif start[:2] == GZIP_MAGIC and len(decoded.chunks) == 1:
        yield candidate._replace(quality=FIT)
        return
    else:
        names += ["none", *(name for name, row in framings.TABLE.items() if row.may_open(start))]
    is_bare_sound = False
    for name in [framing] if framing else names:
        rated = _rated(candidate._replace(framing=name), judge)
        # Almost any bytes read as a length that overruns, so these framings need more evidence.
        is_idle = (
            name.startswith("length")
            and not framing
            and not (
                rated.quality == FIT
                or rated.verdict.is_settled
                or (rated.quality == WELL_FORMED and not is_bare_sound)
            )
        )
        if not (is_idle or (is_bare_sound and rated.quality == DAMAGED_FIT)):
            yield rated
        is_bare_sound |= name == "none" and rated.quality in (WELL_FORMED, FIT)
        if rated.is_decisive:
            return


def _rated(candidate: Candidate, judge: Judge) -> Candidate:
    messages, is_tiled = _sample(candidate)
    filled = [data for data in messages if len(data)]
    is_sound = is_tiled and all(map(is_well_formed, filled))
    verdict = (
        judge.weigh(filled[:_WEIGHED], candidate.framing == "tfrecord") if filled else Verdict()
    )
    is_bare = candidate.framing == "none"
    # Almost any bytes start with a plausible length, so such a framing has more to prove.
    is_marked = is_bare or framings.TABLE[candidate.framing].opens is not None
    if verdict.fit and (is_sound or verdict.fit.evidence >= (0 if is_marked else 2)):
        quality = FIT if is_sound else DAMAGED_FIT
    elif is_sound and (filled or is_marked):
        quality = WELL_FORMED
    elif is_tiled and is_marked and not is_bare:
        quality = TILED
    else:
        quality = NONSENSE
    if is_bare and quality in (NONSENSE, DAMAGED_FIT) and not verdict.is_settled:
        quality = max(quality, BEHIND_HEADER * bool(filled and behind_header(filled[0], judge)))
    score = verdict.fit.evidence - verdict.fit.against if verdict.fit else 0
    return candidate._replace(quality=quality, score=score, verdict=verdict)


def _sample(candidate: Candidate) -> tuple[list[bytes], bool]:
    """The first messages, and whether their frames are whole."""
    if candidate.framing == "none":
        return candidate.decoded.chunks[:_SAMPLED], True
    messages: list[bytes] = []
    for chunk in candidate.decoded.chunks[:16]:
        source = Source(BytesIO(chunk[:HEAD]), reads_ahead=False)
        frames = framings.TABLE[candidate.framing].frames(source, MAX_SIZE)
        for frame in islice(each_frame(frames), _SAMPLED):
            if frame.damage and frame.damage.code == "checksum":
                continue
            if frame.damage and len(chunk) >= HEAD and any(messages):
                return messages, True  # It is the sample that stopped short, not the stream.
            if not frame.trailer:
                messages.append(inflate_start(frame.data) if frame.compressed else frame.data)
            if frame.damage:
                return messages, False
    return messages, True


def settle_lines(best: Candidate, others: list[Candidate]) -> Candidate:
    """Choose between joining pasted lines and splitting them, where both give whole messages.

    Raises DecodeError if neither has: joined messages merge without a trace.
    """
    standing = {
        each.decoded.lines: each
        for each in [*reversed(others), best]
        if (each.form, each.framing) == (best.form, "none") and each.quality in (WELL_FORMED, FIT)
    }
    if standing.get(best.decoded.lines) is not best or len(standing.keys() - {""}) < 2:
        return best
    join, split = standing["join"], standing["split"]
    lines = split.decoded.chunks[:_SAMPLED]
    # Between them the lines may show a type that no single one does.
    split = split if split.verdict.fit else split._replace(verdict=join.verdict)
    if join.decoded.is_favoured or split.decoded.is_favoured:
        return join if join.decoded.is_favoured else split
    if fit := split.verdict.fit:
        few = lines[:_WEIGHED]
        if Fit(fit.cls, [b"".join(few)]).against > Fit(fit.cls, few).against + 1:
            return split
    numbers = [[field.number for field in scan(line)] for line in lines if line]
    if any(before[-1] > after[0] for before, after in pairwise(numbers)):
        return split  # A writer's field numbers only rise.
    raise DecodeError(
        f"this reads well as one message wrapped over lines, and as {len(split.decoded.chunks)} "
        "messages, one to a line",
        code="lines",
    )
