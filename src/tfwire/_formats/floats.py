"""Floats as decimal numbers that read back to the same bits."""

from __future__ import annotations

import math
import struct
from math import frexp

from .._core import Float

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_SINGLE = struct.Struct("<f")
_SPLITTER = 2.0**29 + 1  # Multiplying by this and subtracting twice keeps a double's top 24 bits.
_ROUNDER = 1.5 * 2**52  # Adding this and subtracting it again rounds to a whole number.


def _steps(exponent: int) -> tuple[float, float]:
    """For the floats below 2**exponent: half the gap between two, and a power of ten.

    It is the largest whose reciprocal is more than that gap.
    """
    gap = 2.0 ** (exponent - 24)
    return gap / 2, float(10 ** math.floor(-math.log10(gap)))


# Within these exponents the power of ten, and ten times it, are exact as doubles.
_STEPS = {exponent: _steps(exponent) for exponent in range(-45, 24)}


def to_kind(number: float, kind: Float) -> float:
    """The nearest value that `kind` holds. One too large for it is infinite."""
    return number if kind.size == 8 else to_single(number)


def to_single(number: float) -> float:
    try:
        rounded: float = _SINGLE.unpack(_SINGLE.pack(number))[0]
    except OverflowError:
        return math.copysign(math.inf, number)
    return rounded


def format_single(number: float) -> str:
    """The fewest digits that read back as the same 32-bit float."""
    return repr(shortest_single(number))


def shortest_single(number: float) -> float:
    """The number of fewest digits that rounds to the same 32-bit float."""
    wide = number * _SPLITTER
    if wide - (wide - number) != number:
        number = to_single(number)
    fraction, exponent = frexp(number)
    if (steps := _STEPS.get(exponent)) and number:
        # At most one multiple of the coarser step rounds to `number`, and any shorter numeral is
        # that one. If there is none, the nearest multiple of the next step always does.
        half_gap, scale = steps
        short = (number * scale + _ROUNDER - _ROUNDER) / scale
        if short == number:
            return short
        if fraction != 0.5 and fraction != -0.5:  # Below a power of two the gap is narrower.
            if -half_gap < short - number < half_gap:
                return short
            scale *= 10.0
            short = (number * scale + _ROUNDER - _ROUNDER) / scale
            if -half_gap < short - number < half_gap:
                return short
    return _by_trial(to_single(number))


def _by_trial(exact: float) -> float:
    if not (exact and math.isfinite(exact)):
        return exact
    # Six digits always survive in a normal float, so anything shorter shows up at six.
    for digits in range(6 if abs(exact) > 1e-37 else 1, 9):
        short = float(f"{exact:.{digits}g}")
        if to_single(short) == exact:
            return short
    return float(f"{exact:.9g}")


def is_odd_nan(number: Any, kind: Float) -> bool:
    """Whether this is a NaN whose sign or payload the word `nan` would lose."""
    return bool(number != number) and kind.encode(number) != kind.encode(math.nan)
