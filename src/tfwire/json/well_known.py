"""The special forms of the well-known types, other than `Any`, as one table.

Reading turns a special form into the pairs of an ordinary object. Printing turns a message into a
plain Python value, and raises ValueError if the form cannot hold it.
"""

from __future__ import annotations

import math
import re
from collections.abc import Callable
from functools import partial

from .._core.schema.descriptor import Descriptor, camel_case, describe, schema_table
from .._core.schema.registry import DECLARED, is_built_in
from ..errors import DecodeError, quote
from .syntax import ARRAYS, OBJECTS, mismatch

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_LONGEST_DURATION = 315_576_000_000
_DURATION = r"(-?)([0-9]{1,12})(?:\.([0-9]{1,9}))?s"
_TIMESTAMP = r"(\d{4})-(\d\d)-(\d\d)T(\d\d):(\d\d):(\d\d)(?:\.(\d{1,9}))?"
_TIMESTAMP += r"(?:Z|([+-])([01]\d|2[0-3]):([0-5]\d))"
_FIRST_SECOND, _LAST_SECOND = -62_135_596_800, 253_402_300_799


def _matched(pattern: str, value: Any, wanted: str) -> re.Match[str]:
    match = re.fullmatch(pattern, value, re.ASCII) if type(value) is str else None
    if not match:
        raise mismatch(wanted, value)
    return match


def _fraction(nanos: int) -> str:
    return f".{nanos:09}".removesuffix("000").removesuffix("000") if nanos else ""


def _read_duration(value: Any) -> Any:
    sign, seconds, fraction = _matched(_DURATION, value, 'a duration such as "1.5s"').groups("")
    if int(seconds) > _LONGEST_DURATION:
        raise DecodeError(f"{quote(value)} is more than 10,000 years")
    return ("seconds", str(int(sign + seconds))), ("nanos", str(int(sign + fraction.ljust(9, "0"))))


def _show_duration(m: Any) -> str:
    if abs(m.seconds) > _LONGEST_DURATION or abs(m.nanos) >= 10**9 or m.seconds * m.nanos < 0:
        raise ValueError
    return f"{'-' * (m.seconds < 0 or m.nanos < 0)}{abs(m.seconds)}{_fraction(abs(m.nanos))}s"


def _read_timestamp(value: Any) -> Any:
    from datetime import datetime, timedelta

    match = _matched(_TIMESTAMP, value, 'a time such as "2024-05-01T10:00:00Z"')
    year, month, day, hour, minute, second = map(int, match.groups()[:6])
    ahead = (int(match[9]) * 60 + int(match[10])) * int(match[8] + "60") if match[8] else 0
    try:
        since = datetime(year, month, day, hour, minute, second) - datetime(1970, 1, 1)
    except ValueError as error:
        raise DecodeError(f"{quote(value)} is no time: {error}") from None
    if not _FIRST_SECOND <= (seconds := since // timedelta(seconds=1) - ahead) <= _LAST_SECOND:
        raise DecodeError(f"{quote(value)} is not within the years 1 to 9999")
    return ("seconds", str(seconds)), ("nanos", str(int((match[7] or "").ljust(9, "0"))))


def _show_timestamp(m: Any) -> str:
    from datetime import datetime, timedelta

    if not (_FIRST_SECOND <= m.seconds <= _LAST_SECOND and 0 <= m.nanos < 10**9):
        raise ValueError
    return (
        f"{(datetime(1970, 1, 1) + timedelta(seconds=m.seconds)).isoformat()}{_fraction(m.nanos)}Z"
    )


def _snake_case(path: str) -> str:
    return re.sub("[A-Z]", lambda letter: "_" + letter[0].lower(), path)


def _read_mask(value: Any) -> Any:
    text = _matched("[^_]*", value, "paths in lowerCamelCase, with commas between")[0]
    return (("paths", [_snake_case(path) for path in text.split(",") if path]),)


def _show_mask(m: Any) -> str:
    text = ",".join(map(camel_case, m.paths))
    if _read_mask(text)[0][1] != m.paths:
        raise ValueError
    return text


def _read_value(value: Any) -> Any:
    for types, name in [
        (type(None), "null"),
        (bool, "bool"),
        (OBJECTS, "struct"),
        (ARRAYS, "list"),
    ]:
        if isinstance(value, types):  # type: ignore[arg-type]
            return ((name + "_value", value),)
    return (("number_value" if type(value) is bytes else "string_value", value),)


def _show_value(m: Any, strict: bool = False) -> Any:
    """A Value, a Struct or a ListValue. With `strict`, an unknown field in it is refused."""
    show = partial(_show_value, strict=strict)
    if strict and m.unknown_fields:
        raise ValueError
    if hasattr(m, "fields"):
        return {key: show(each) for key, each in m.fields.items()}
    if hasattr(m, "values"):
        return list(map(show, m.values))
    if m.number_value is not None and not math.isfinite(m.number_value):
        raise ValueError
    for inner in (m.struct_value, m.list_value):
        if inner is not None:
            return show(inner)
    return next((v for v in (m.number_value, m.string_value, m.bool_value) if v is not None), None)


class Form:
    """`show` is None for a wrapper, which is printed as its one field is.

    A form that `is_any_json` has no spelling left over for what it cannot hold.
    """

    def __init__(
        self, read: Callable[[Any], Any], show: Callable[..., Any] | None, is_any_json: bool = False
    ) -> None:
        self.read, self.show, self.is_any_json = read, show, is_any_json


_WRAPPER = Form(lambda value: (("value", value),), None)
_FORMS = {
    "Duration": Form(_read_duration, _show_duration),
    "Timestamp": Form(_read_timestamp, _show_timestamp),
    "FieldMask": Form(_read_mask, _show_mask),
    "Value": Form(_read_value, _show_value, is_any_json=True),
    "Struct": Form(lambda value: (("fields", value),), _show_value, is_any_json=True),
    "ListValue": Form(lambda value: (("values", value),), _show_value, is_any_json=True),
} | {
    name + "Value": _WRAPPER
    for name in ("Double", "Float", "Int64", "UInt64", "Int32", "UInt32", "Bool", "String", "Bytes")
}


def _shape(descriptor: Descriptor) -> list[tuple[object, ...]]:
    return [
        (
            f.number,
            (f.attribute, f.name, f.json_name),
            f.kind.name,
            f.singular,
            f.oneof,
            f.message and describe(f.message).full_name,
        )
        for f in descriptor.fields
    ]


@schema_table
def form_of(descriptor: Descriptor) -> Form | None:
    """The special form of a type that is tfwire's own, or is a loaded one with the same fields."""
    package, _, name = descriptor.full_name.rpartition(".")
    if package != "google.protobuf" or name not in _FORMS:
        return None
    if descriptor.registry is DECLARED:
        return _FORMS[name] if is_built_in(descriptor.cls) else None
    family = ("Value", "Struct", "ListValue") if _FORMS[name].is_any_json else (name,)
    pairs = [
        [
            describe(each.message_type(f"{package}.{member}"))
            for each in (DECLARED, descriptor.registry)
        ]
        for member in family
    ]
    return _FORMS[name] if all(_shape(ours) == _shape(theirs) for ours, theirs in pairs) else None
