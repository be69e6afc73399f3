"""Fields as printers format them. One match takes such a field, and one call converts its value.

A converter returns None at anything else, and the parser then reads the field token by token.
"""

from __future__ import annotations

import re
from array import array
from math import isfinite

from .._core import BOOL, Enum, Field, Float, Integer, String
from .._formats.floats import to_single
from ..errors import DecodeError
from ..wire import LEN
from .literals import hide_escaped_quotes, unescape
from .tokens import SPACE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

BOOLS = {"true": True, "True": True, "t": True, "false": False, "False": False, "f": False}

_NUMBER = r"-?(?:0|[1-9][0-9]{0,24})(?:\.[0-9]+)?(?:e[+-]?[0-9]+)?"
_WORD = rf"({_NUMBER}|[A-Za-z_]\w*)(?![\w.])"
# No other string may adjoin it, even after a comment.
_STRING = rf""""([^"\\\n]*(?:\\.[^"\\\n]*){{0,256}})"(?!{SPACE}["'#])"""

# Its groups: a separator, a name, a word, a string's inside, and else a closing brace or the end.
USUAL_FIELD = re.compile(
    rf"[ \n]*(?:([,;])[ \n]*|)(?:(\w+)(?:: ?(?:{_WORD}|{_STRING})|:? ?\{{)|(\}}|\Z))", re.ASCII
).match
NUMBER_LINES = re.compile(
    rf"\n *(\w+): {_NUMBER}(?=\n)(?:\n *\1: {_NUMBER}(?=\n)){{0,1024}}", re.ASCII
).match


def _never(text: str) -> None:
    return None


def word_converter(field: Field) -> Callable[[str], Any]:
    """For a number or a name."""
    kind = field.kind

    def to_integer(word: str) -> int | None:
        try:
            number = int(word)
        except ValueError:
            return None
        return number if low <= number <= high and (number or word == "0") else None

    def to_float(word: str) -> float | None:
        try:
            number = float(word)
        except ValueError:
            return None
        if -3.4e38 < number < 3.4e38:
            return number if is_double else to_single(number)
        return None

    if field.key or kind.wire_type == LEN:
        return _never
    if isinstance(kind, Enum):
        return kind.by_name.get
    if kind is BOOL:
        return BOOLS.get
    if isinstance(kind, Float):
        is_double = kind.size == 8
        return to_float
    assert isinstance(kind, Integer)
    low, high = kind.low, kind.high
    return to_integer


def string_converter(field: Field) -> Callable[[str], Any]:
    """For what stands between a string's quotes."""
    kind, is_text = field.kind, isinstance(field.kind, String)

    def convert(inside: str) -> Any:
        if "\\" not in inside and (inside.isascii() or inside.isprintable()):
            return inside if is_text else inside.encode()
        try:
            return kind.decode(unescape(hide_escaped_quotes(inside)))
        except DecodeError:
            return None

    return _never if field.nested_type or kind.wire_type != LEN else convert


def numbers(kind: Any, numerals: list[str]) -> list[Any] | None:
    """The values of a block of `NUMBER_LINES`, or None if one needs a closer look."""
    try:
        if isinstance(kind, Integer):
            values = list(map(int, numerals))
            fits = kind.low <= min(values) and max(values) <= kind.high
            return values if fits and "-0" not in numerals else None
        floats = array(kind.code, map(float, numerals)).tolist()
    except (ValueError, OverflowError):
        return None
    return floats if isfinite(sum(floats)) else None
