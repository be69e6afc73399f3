"""Floats as decimal numbers that read back to the same bits."""

from __future__ import annotations

import math
import struct
from array import array
from collections.abc import Sequence
from itertools import compress
from operator import ne

from .._core.schema.kinds import Float

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


_SINGLE = struct.Struct("<f")


def to_kind(number: float, kind: Float) -> float:
    """The nearest value that `kind` holds. One too large for it is infinite."""
    if kind.size == 8:
        return number
    try:
        rounded: float = _SINGLE.unpack(_SINGLE.pack(number))[0]
    except OverflowError:
        return math.copysign(math.inf, number)
    return rounded


def shortest(number: float, kind: Float) -> float:
    """The number with the fewest digits that `kind` reads as the same value."""
    if kind.size == 8 or not math.isfinite(number):
        return number
    exact = to_kind(number, kind)
    # Six digits always survive in a normal float, so anything shorter shows up at six.
    for digits in range(6 if abs(exact) > 1e-37 else 1, 9):
        short = float(f"{exact:.{digits}g}")
        if to_kind(short, kind) == exact:
            return short
    return float(f"{exact:.9g}")


def is_odd_nan(number: Any, kind: Float) -> bool:
    """Whether this is a NaN whose sign or payload the word `nan` would lose."""
    return bool(number != number) and kind.encode(number) != kind.encode(math.nan)


def all_shortest(numbers: Sequence[float], kind: Float) -> Sequence[float]:
    """`shortest` for many at once. Each round formats and checks all that are left in one call."""
    total = sum(numbers)
    if kind.size == 8 or len(numbers) < 8 or not math.isfinite(total * 1e6):
        return [shortest(number, kind) for number in numbers] if kind.size == 4 else numbers
    found, left, places = list(numbers), numbers, range(len(numbers))
    for digits in (6, 7, 8, 9):
        short = list(map(float, ((f"%.{digits}g " * len(left)) % tuple(left)).split()))
        for place, number in zip(places, short, strict=True):
            found[place] = number
        if digits < 9:
            missed = list(map(ne, array("f", short), left))
            left, places = list(compress(left, missed)), list(compress(places, missed))  # type: ignore[assignment]
    if 0 < min(filter(None, map(abs, numbers)), default=1) < 1e-37:
        return [shortest(number, kind) for number in numbers]
    return found
