"""JSON's values as the values of scalar kinds."""

from __future__ import annotations

import math
import re
from binascii import a2b_base64

from .._core import BOOL, BYTES, Enum, Float, Integer, String
from .._formats.floats import to_kind, to_single
from ..errors import DecodeError, EncodeError, quote
from .syntax import mismatch

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_PLAIN_INTEGERS = re.compile(r"(?:-?(?:0|[1-9][0-9]*)(?:,|\Z))*").fullmatch
_NUMBER = re.compile(r"(-?)(0|[1-9][0-9]*)(?:\.([0-9]+))?(?:[eE]([+-]?[0-9]+))?").fullmatch
_BASE64 = re.compile(r"[A-Za-z0-9+/_-]*(={0,2})").fullmatch
_NOT_FINITE = {"NaN": math.nan, "Infinity": math.inf, "-Infinity": -math.inf}


def converter(kind: Any) -> Callable[[Any], Any]:
    """The function from JSON's value to the kind's. It raises DecodeError if there is none."""

    def to_string(value: Any) -> Any:
        if type(value) is not str:
            raise mismatch("a string", value)
        try:
            return value if value.isascii() else kind.checked(value)
        except EncodeError as error:
            raise DecodeError(f"the string is not valid UTF-8: {error.reason}") from None

    def to_integer(value: Any) -> int:
        try:
            # `int` takes more notations than JSON does, and is slow on very long ones.
            is_plain = len(value) < 21 and low <= (number := int(value)) <= high
            if is_plain and (type(value) is bytes or str(number) == value):
                return number
        except (TypeError, ValueError):
            pass
        return _integer(value, kind)

    def to_float(value: Any) -> float:
        if type(value) is bytes and -3.4e38 < (number := float(value)) < 3.4e38:
            return number if is_double else to_single(number)
        return _float(value, kind)

    def to_member(value: Any) -> Any:
        member = kind.by_name.get(value) if type(value) is str else None
        return _enum(value, kind) if member is None else member

    if isinstance(kind, String):
        return to_string
    if isinstance(kind, Enum):
        return to_member
    if isinstance(kind, Float):
        is_double = kind.size == 8
        return to_float
    if kind is BOOL or kind is BYTES:
        return _bool if kind is BOOL else to_bytes
    low, high = kind.low, kind.high
    return to_integer


def to_bytes(value: Any) -> bytes:
    match = _BASE64(value) if type(value) is str else None
    if not match or match.start(1) % 4 == 1:
        raise mismatch("base64", value)
    padded = value if len(value) % 4 == 0 else value + "=="
    return a2b_base64(padded.replace("-", "+").replace("_", "/"))


def integers(values: list[Any], kind: Any) -> list[int] | None:
    """A whole list, if it holds only plain integers that are in range."""
    types = set(map(type, values))
    if types != {bytes} and not (types == {str} and _PLAIN_INTEGERS(",".join(values))):
        return None
    try:
        numbers = list(map(int, values))
    except ValueError:
        return None
    return numbers if kind.low <= min(numbers) and max(numbers) <= kind.high else None


def _integer(value: Any, kind: Integer) -> int:
    """Exactly, whether written as `12`, `"12"`, `12.0` or `1.2e1`."""
    text = value.decode() if type(value) is bytes else value if type(value) is str else ""
    match = _NUMBER(text)
    if not match:
        raise mismatch("an integer", value)
    sign, whole, fraction, exponent = match.groups("")
    digits = (whole + fraction).rstrip("0")
    # A float holds any exponent, and 30 digits are out of range already.
    zeros = float(exponent or 0) + len(whole) - len(digits) if digits else 0
    if zeros < 0:
        raise mismatch("an integer", value)
    number = int(sign + "0" + digits.lstrip("0")[:30]) * 10 ** int(min(zeros, 30))
    if not kind.low <= number <= kind.high:
        raise DecodeError(f"{quote(text)} is out of range for {kind.name}")
    return int(number)


def _float(value: Any, kind: Float) -> float:
    if type(value) is str and value in _NOT_FINITE:
        return _NOT_FINITE[value]
    if type(value) is not bytes and not (type(value) is str and _NUMBER(value)):
        raise mismatch("a number", value)
    number = to_kind(float(value), kind)
    if math.isinf(number):
        text = value.decode() if type(value) is bytes else value
        raise DecodeError(f"{quote(text)} is out of range for {kind.name}")
    return number


def _enum(value: Any, kind: Enum) -> Any:
    """An error with the code "enum" is the one that `ignore_unknown` steps over."""
    if type(value) is str and not _NUMBER(value):
        raise DecodeError(kind.no_such_value(value), code="enum")
    try:
        return kind.checked(0 if value is None and kind.is_null else _integer(value, kind))
    except EncodeError as error:
        raise DecodeError(error.reason, code="enum") from None


def _bool(value: Any) -> bool:
    if type(value) is not bool:
        raise mismatch("true or false", value)
    return value
