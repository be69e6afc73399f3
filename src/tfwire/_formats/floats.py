"""Floats as decimal numbers that read back to the same bits."""

from __future__ import annotations

import math
import struct

from .._core.schema.descriptor import Field
from .._core.schema.kinds import Float

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, TypeAlias

    Show: TypeAlias = Callable[[Any], str]
    Row: TypeAlias = tuple[Field, str, Show]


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
