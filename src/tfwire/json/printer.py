"""Messages to compact JSON, written as text directly: dicts for `json.dumps` take twice as long."""

from __future__ import annotations

import math
from binascii import b2a_base64
from functools import partial
from json.encoder import encode_basestring_ascii as _string

from .._core.encode import encode
from .._core.schema.descriptor import Field, describe, schema_table
from .._core.schema.kinds import BOOL, BYTES, Enum, Float, Integer, Kind
from .._formats.floats import is_odd_nan, shortest
from .._formats.packed import unpack
from .._formats.printing import Layout, checked
from .syntax import TYPE_KEY, UNKNOWN_KEY

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .._formats.printing import Row, Show


def _base64(raw: bytes) -> str:
    return f'"{b2a_base64(raw, newline=False).decode()}"'


def _float(value: float, kind: Float) -> str:
    if math.isfinite(value):
        return repr(shortest(value, kind))
    return '"NaN"' if value != value else '"Infinity"' if value > 0 else '"-Infinity"'


def _formatter(kind: Kind) -> Show:
    if isinstance(kind, Float):
        return partial(_float, kind=kind)
    if isinstance(kind, Enum):
        names = {number: f'"{name}"' for number, name in kind.names.items()}
        return lambda value: names.get(value) or str(value)
    if kind is BOOL:
        return ("false", "true").__getitem__
    if isinstance(kind, Integer):
        return str if kind.mask < 2**32 else lambda value: f'"{value}"'
    return _base64 if kind is BYTES else _string


def _row(field: Field) -> Row:
    return field, f'"{field.json_name}":', checked(field.kind, _formatter(field.kind))


@schema_table
def _layout(cls: Any) -> Layout:
    return Layout(describe(cls), _row)


@schema_table
def _key_formatter(kind: Any) -> Show:
    show = checked(kind, _formatter(kind))
    return show if kind.default == "" else lambda key: '"' + show(key).strip('"') + '"'


class Printer:
    def __init__(self, drop_unknown: bool) -> None:
        self.drop_unknown = drop_unknown

    def run(self, m: Any) -> str:
        return self.message(m, _layout(m.__descriptor__.cls), 0)

    def message(self, m: Any, layout: Layout, depth: int) -> str:
        found = layout.set_fields(m, depth)
        if layout.is_any:
            return self.any(m, depth)
        beyond_json = m.unknown_fields
        if len(found) == 1 and not beyond_json:  # Most messages of a graph: an attr, an axis.
            (field, label, show), value = found[0]
            if field.singular and not field.message and type(field.kind) is not Float:
                return f"{{{label}{show(value)}}}"
        members = []
        for (field, label, show), value in found:
            if cls := field.message:
                child = _layout(cls)
                if field.singular:
                    members.append(label + self.message(value, child, depth + 1))
                    continue
                items = []
                if field.repeated:
                    for each in value:
                        items.append(self.message(each, child, depth + 1))
                else:
                    show_key = _key_formatter(field.key)
                    for key, each in value.items():
                        items.append(f"{show_key(key)}:{self.message(each, child, depth + 2)}")
            else:
                if field.singular:
                    members.append(label + show(value))
                elif field.repeated:
                    items = list(map(show, value))
                else:
                    show_key = _key_formatter(field.key)
                    items = [f"{show_key(key)}:{show(each)}" for key, each in value.items()]
                if type(field.kind) is Float and _has_odd_nan(value, field, field.kind):
                    beyond_json = encode(layout.cls(**{field.attribute: value})) + beyond_json
            if field.repeated:
                members.append(f"{label}[{','.join(items)}]")
            elif field.key:
                members.append(f"{label}{{{','.join(items)}}}")
        if beyond_json and not self.drop_unknown:
            members.append(f'"{UNKNOWN_KEY}":{_base64(beyond_json)}')
        return f"{{{','.join(members)}}}"

    def any(self, m: Any, depth: int) -> str:
        whole = encode(m)
        if not self.drop_unknown and (m.unknown_fields or (m.value and not m.type_url)):
            return f'{{"{UNKNOWN_KEY}":{_base64(whole)}}}'
        if not m.type_url:
            return "{}"
        inner = unpack(m, depth, exactly=not self.drop_unknown)
        if inner is None:
            members = "" if self.drop_unknown else f'"{UNKNOWN_KEY}":{_base64(m.value)}'
        else:
            layout = _layout(type(inner))
            members = self.message(inner, layout, depth + 1)
            members = f'"value":{members}' if layout.is_any else members[1:-1]
        return f'{{"{TYPE_KEY}":{_string(m.type_url)}{"," * bool(members)}{members}}}'


def _has_odd_nan(value: Any, field: Field, kind: Float) -> bool:
    return any(is_odd_nan(each, kind) for each in field.values_in(value) if each != each)
