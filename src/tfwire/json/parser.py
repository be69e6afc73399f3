"""Documents to messages."""

from __future__ import annotations

import math
import re
from binascii import a2b_base64

from .._core.decode import decode
from .._core.encode import encode
from .._core.schema.descriptor import Field, describe, schema_table
from .._core.schema.kinds import BOOL, BYTES, Enum, Float, Integer, Kind, String
from .._formats.floats import to_kind
from .._formats.packed import ANY, packed_type
from .._formats.reading import SMALL_NUMBERS, TOO_DEEP
from ..errors import TOO_DEEP_FOR_STACK, DecodeError, EncodeError, quote
from .syntax import TYPE_KEY, UNKNOWN_KEY, Number, mismatch

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, TypeAlias, TypeVar

    from .._core.schema.message import Message

    M = TypeVar("M", bound=Message)
    Convert: TypeAlias = Callable[[Any, Any], Any]


_NUMBER = re.compile(r"(-?)(0|[1-9][0-9]*)(?:\.([0-9]+))?(?:[eE]([+-]?[0-9]+))?").fullmatch
_BASE64 = re.compile(r"([A-Za-z0-9+/_-]*)={0,2}").fullmatch
_NOT_FINITE = {"NaN": math.nan, "Infinity": math.inf, "-Infinity": -math.inf}
_BOOL_KEYS = {"true": True, "false": False}


def _converter(kind: Kind | None) -> Convert:
    if isinstance(kind, String):
        return _string
    if isinstance(kind, Enum):
        return _enum
    if isinstance(kind, Float):
        return _float
    return _bool if kind is BOOL else _bytes if kind is BYTES else _integer


@schema_table
def _rows(cls: Any) -> dict[str, tuple[Field, Convert]] | None:
    """Each field under both its names. An Any has a form of its own."""
    descriptor = describe(cls)
    rows = {field.name: (field, _converter(field.kind)) for field in descriptor.fields}
    rows |= {row[0].json_name: row for row in rows.values()}
    return None if descriptor.full_name == ANY else rows


class _UnknownEnum(DecodeError):
    """The one bad value that `ignore_unknown` steps over."""


class Parser:
    def __init__(self, ignore_unknown: bool) -> None:
        self.ignore_unknown = ignore_unknown

    def run(self, document: Any, cls: type[M], depth: int, size: int) -> M:
        try:
            m: M = self.message(document, cls, depth)
        except RecursionError:
            raise DecodeError(TOO_DEEP_FOR_STACK) from None
        return m

    def passed_on(self, error: DecodeError, step: str) -> None:
        """Raise `error` with one more step on its path, unless it is to be ignored."""
        if not (self.ignore_unknown and isinstance(error, _UnknownEnum)):
            error.prepend(step)
            raise error

    def message(self, pairs: Any, cls: Any, depth: int) -> Any:
        if type(pairs) is not tuple:
            raise mismatch(f"an object for {cls.__descriptor__.name}", pairs)
        if depth < 0:
            raise DecodeError(TOO_DEEP)
        rows = _rows(cls)
        if rows is None:
            return self.any(pairs, cls, depth)
        m = cls()
        given: dict[Any, str] | None = {} if len(pairs) > 1 else None
        beyond_json = None
        for key, value in pairs:
            if key not in rows:
                if key == UNKNOWN_KEY and beyond_json is None:
                    beyond_json = _from_wire(value, cls, depth)
                elif key == UNKNOWN_KEY or not self.ignore_unknown:
                    raise DecodeError(cls.__descriptor__.no_such_field(key, rows))
                continue
            field, convert = rows[key]
            try:
                if given is not None:
                    if field in given:
                        raise DecodeError("given twice")
                    given[field] = key
                    if (
                        field.oneof
                        and value is not None
                        and given.setdefault(field.oneof, key) != key
                    ):
                        raise DecodeError(field.beside(given[field.oneof]))
                if value is None:
                    continue
                if field.repeated:
                    self.elements(value, field, convert, getattr(m, field.attribute), depth)
                elif field.key:
                    self.entries(value, field, convert, getattr(m, field.attribute), depth)
                elif child := field.message:
                    setattr(m, field.attribute, self.message(value, child, depth - 1))
                else:
                    setattr(m, field.attribute, convert(value, field.kind))
            except DecodeError as error:
                self.passed_on(error, key)
        if beyond_json is not None:
            _overlay(m, beyond_json)
        return m

    def elements(self, values: Any, field: Field, convert: Convert, into: Any, depth: int) -> None:
        if type(values) is not list:
            raise mismatch("a list", values)
        child = field.message
        for value in values:
            try:
                into.append(
                    self.message(value, child, depth - 1) if child else convert(value, field.kind)
                )
            except DecodeError as error:
                self.passed_on(error, f"[{len(into)}]")

    def entries(self, pairs: Any, field: Field, convert: Convert, into: Any, depth: int) -> None:
        if type(pairs) is not tuple:
            raise mismatch("an object", pairs)
        if pairs and depth < 1:  # An entry is a level, as it is on the wire.
            raise DecodeError(TOO_DEEP)
        child, kind = field.message, field.key
        convert_key = _converter(kind)
        for name, value in pairs:
            try:
                key = convert_key(_BOOL_KEYS.get(name, name) if kind is BOOL else name, kind)
                if key in into:
                    raise DecodeError("given twice")
                into[key] = (
                    self.message(value, child, depth - 2) if child else convert(value, field.kind)
                )
            except DecodeError as error:
                self.passed_on(error, f"[{quote(name)}]")

    def any(self, pairs: Any, cls: Any, depth: int) -> Any:
        urls = [value for key, value in pairs if key == TYPE_KEY]
        rest = tuple(pair for pair in pairs if pair[0] != TYPE_KEY)
        verbatim = len(rest) == 1 and rest[0][0] == UNKNOWN_KEY
        if not urls and (verbatim or not rest):
            return _from_wire(rest[0][1], cls, depth) if rest else cls()
        if len(urls) != 1:
            raise DecodeError(f"an Any needs the key {TYPE_KEY!r}, once")
        url = _string(urls[0], cls.__descriptor__.by_name["type_url"].kind)
        if verbatim:
            return cls(type_url=url, value=_bytes(rest[0][1]))
        inner = packed_type(url)
        if inner is None:
            raise DecodeError(f"{quote(url)} is not the URL of a declared message")
        if inner.__descriptor__.full_name == ANY and rest:
            if [key for key, _ in rest] != ["value"]:
                raise DecodeError("an Any inside an Any goes under the key 'value'")
            rest = rest[0][1]
        return cls(type_url=url, value=encode(self.message(rest, inner, depth - 1)))


def _from_wire(value: Any, cls: Any, depth: int) -> Any:
    try:
        return decode(_bytes(value), cls, max_depth=depth)
    except DecodeError as error:
        raise DecodeError(str(error), UNKNOWN_KEY) from None


def _overlay(m: Any, beyond_json: Any) -> None:
    """Add the unknown fields. A known one replaces its JSON, but only to restore a NaN's bits."""
    for field in m.__descriptor__.fields:
        value = getattr(beyond_json, field.attribute)
        if field.is_set(value):
            alone = type(m)(**{field.attribute: value})
            if alone == type(m)(**{field.attribute: getattr(m, field.attribute)}):
                setattr(m, field.attribute, value)
            else:
                raise DecodeError(f"holds another value for {field.json_name}", UNKNOWN_KEY)
    m.unknown_fields = beyond_json.unknown_fields


def _string(value: Any, kind: String) -> str:
    if type(value) is not str:
        raise mismatch("a string", value)
    if not value.isascii():
        try:
            value = kind.decode(kind.encode(value))  # Escaped bytes may spell a character.
        except EncodeError as error:
            raise DecodeError(f"the string is not valid UTF-8: {error.reason}") from None
    text: str = value
    return text


def _bytes(value: Any, kind: Kind = BYTES) -> bytes:
    match = _BASE64(value) if type(value) is str else None
    if not match or len(match[1]) % 4 == 1:
        raise mismatch("base64", value)
    return a2b_base64(match[1].replace("-", "+").replace("_", "/") + "==")


def _integer(value: Any, kind: Integer) -> int:
    """Exactly, whether written as `12`, `"12"`, `12.0` or `1.2e1`."""
    is_text = type(value) is str or type(value) is Number
    if is_text and (small := SMALL_NUMBERS.get(value)) is not None and small >= kind.low:
        return small
    match = _NUMBER(value) if is_text else None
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
        raise DecodeError(f"{quote(value)} is out of range for {kind.name}")
    return int(number)


def _float(value: Any, kind: Float) -> float:
    if type(value) is str and value in _NOT_FINITE:
        return _NOT_FINITE[value]
    if type(value) is not Number and not (type(value) is str and _NUMBER(value)):
        raise mismatch("a number", value)
    number = to_kind(float(value), kind)
    if math.isinf(number):
        raise DecodeError(f"{quote(value)} is out of range for {kind.name}")
    return number


def _enum(value: Any, kind: Enum) -> Any:
    if type(value) is str:
        if value in kind.by_name:
            return kind.by_name[value]
        if not _NUMBER(value):
            raise _UnknownEnum(kind.no_such_value(value))
    return kind.decode(_integer(value, kind))


def _bool(value: Any, kind: Kind) -> bool:
    if type(value) is not bool:
        raise mismatch("true or false", value)
    return value
