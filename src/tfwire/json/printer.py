"""Messages to JSON, written as text directly: dicts for `json.dumps` take twice as long.

`pad` is what starts a line at the current level: nothing, or with `indent` a newline and spaces.
"""

from __future__ import annotations

import math
from binascii import b2a_base64
from json.encoder import encode_basestring_ascii as _string

from .._core import (
    BOOL,
    BYTES,
    UNKNOWN,
    Descriptor,
    Enum,
    Field,
    Float,
    Integer,
    Kind,
    LazyValue,
    Shapes,
    checked_unknown,
    decode_part,
    encode_part,
    has_elements,
    peek,
    schema_table,
)
from .._formats.floats import format_single, is_odd_nan
from .._formats.packed import halves, is_any, unpack
from .._formats.printing import (
    BLOCK,
    FEW,
    INTEGER,
    LONGEST_VALUE,
    MANY,
    MESSAGE,
    MOST_ELEMENTS,
    MOST_PARTS,
    NAMED,
    SCALARS,
    SMALL,
    STRING,
    BasePrinter,
    Row,
    checked,
    shortcut,
)
from ..errors import EncodeError
from ..wire import MAX_DEPTH
from .keys import TYPE_KEY, UNKNOWN_KEY

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import Any

    from .._core import Message, Registry


def _base64(raw: bytes) -> str:
    return f'"{b2a_base64(raw, newline=False).decode()}"'


# The options that a type's table depends on, as bits.
INDENTED, PROTO_NAMES, ENUM_NUMBERS, DEFAULTS = 1, 2, 4, 8


def style_of(proto_names: bool, enum_numbers: bool, defaults: bool) -> int:
    return (proto_names and PROTO_NAMES) | (enum_numbers and ENUM_NUMBERS) | (defaults and DEFAULTS)


def _formatter(kind: Kind, style: int) -> Callable[[Any], str]:
    """The function that formats one value of a scalar kind, if it is finite."""
    if isinstance(kind, Float):
        return format_single if kind.size == 4 else repr
    if isinstance(kind, Enum):
        names = {n: "null" if kind.is_null else _string(name) for n, name in kind.names.items()}
        names = {} if style & ENUM_NUMBERS and not kind.is_null else names
        return lambda value: names.get(value) or str(int(value))
    if kind is BOOL:
        return ("false", "true").__getitem__
    if isinstance(kind, Integer):
        return repr if kind.mask < 2**32 else '"%d"'.__mod__
    return _base64 if kind is BYTES else _string


class _Table:
    """One message type. A shape's row is `(key, op, usual type, label, row)`.

    `special` is the printer's method for a well-known type that has a form of its own.
    """

    def __init__(self, descriptor: Descriptor, style: int) -> None:
        self.cls, self.name, self.style = descriptor.cls, descriptor.name, style
        self.always = [f for f in descriptor.fields if not (f.has_presence or f.extension)]
        self.shapes = Shapes(descriptor, self._row, heeds_unknown=True)
        self.special: Any = Printer.any if is_any(descriptor) else None
        if descriptor.full_name.startswith("google.protobuf.") and not self.special:
            from .well_known import form_of

            self.form: Any = form_of(descriptor)
            if self.form:
                self.special = Printer.bare if self.form.show is None else Printer.as_string

    def _row(self, field: Field | None, key: str) -> tuple[str, int, Any, str, Any]:
        if field is None:
            return key, 0, None, "", None
        op, usual = shortcut(field)
        name = field.name if self.style & PROTO_NAMES and not field.extension else field.json_name
        label = _string(name) + (": " if self.style & INDENTED else ":")
        style = self.style
        row = Row(field, Printer, lambda of: _table(of, style), lambda of: _formatter(of, style))
        return key, op, usual if key == field.attribute else None, label, row


_table = schema_table(_Table)


class Printer(BasePrinter):
    type_url = ""  # To label the outermost message with.

    def __init__(
        self,
        write: Callable[[str], object] | None,
        registry: Registry | None = None,
        drop_unknown: bool = False,
        sort: bool = False,
        shorten: bool = False,
        indent: int | None = None,
        style: int = 0,
    ) -> None:
        BasePrinter.__init__(self, write, registry, drop_unknown, sort, shorten)
        self.step, self.colon = ("", ":") if indent is None else (" " * indent, ": ")
        self.style, self.defaults = style if indent is None else style | INDENTED, style & DEFAULTS
        self.met_odd_nan = False  # In the field that was last printed.

    def outermost(self, m: Message) -> tuple[Any, str]:
        return _table(m.__descriptor__, self.style), "" if self.colon == ":" else "\n"

    def whole(self, m: Message) -> None:
        table, pad = self.outermost(m)
        if self.type_url:
            self.labelled(m, table, pad, 0, self.type_url)
        else:
            self.message(m, table, pad, 0)

    def message(self, m: Any, table: _Table, pad: str, depth: int, opening: str = "{") -> None:
        """An object. `opening` is any text that is due, and then its brace."""
        if type(m) is not table.cls and not isinstance(m, table.cls):
            raise EncodeError("not a message of its field's type")
        fields, parts = m.__dict__, self.parts
        if (rows := table.shapes[tuple(fields)]) is None:
            m, rows = self.normalize(m, table.shapes)
            fields = m.__dict__
        if depth > MAX_DEPTH:
            self.check()
        if table.special:
            parts.append(opening[:-1])
            table.special(self, m, table, rows, pad, depth)
            return
        if self.defaults:
            fields = {
                f.attribute: f.new_default() for f in table.always if f.lazy_key not in fields
            } | fields
            rows = table.shapes[tuple(fields)] or table.shapes.normalized_rows(fields)
        deeper, beyond_json = pad + self.step, b""
        # What comes before the next field's name.
        before, comma = opening + deeper, "," + deeper
        for key, op, usual, label, row in rows:
            value: Any = fields.get(key)
            if type(value) is not usual:
                if row is None:
                    beyond_json += checked_unknown(value)
                    continue
                is_written = self.field(row, fields, key, before + label, deeper, depth)
                if not (is_written or (self.defaults and self.blank(row, before + label))):
                    continue
            elif op == STRING and value and len(value) <= LONGEST_VALUE and value.isascii():
                parts.append(f"{before}{label}{_string(value)}")
            elif op == INTEGER and value > 0 and (value < SMALL or value <= row.most):
                parts.append(
                    f'{before}{label}"{value}"' if row.is_wide else f"{before}{label}{value}"
                )
            elif op == MESSAGE:
                self.message(value, row.inner, deeper, depth + 1, f"{before}{label}{{")
            elif MANY <= op <= SCALARS:
                if not value:
                    if not (self.defaults and self.blank(row, before + label)):
                        continue
                elif (
                    op == SCALARS
                    and len(value) <= FEW
                    and all(texts := [*map(row.format_fast, value)])
                ):
                    line = deeper + self.step
                    parts.append(f"{before}{label}[{line}{(',' + line).join(texts)}{deeper}]")
                else:
                    parts.append(before + label)
                    row.many(self, row, (value,), deeper, depth)
            elif text := row.names[value] if op == NAMED else row.format_fast(value):
                parts.append(f"{before}{label}{text}")
            elif (
                text == "" or not self.field(row, fields, key, before + label, deeper, depth)
            ) and not (self.defaults and self.blank(row, before + label)):
                continue
            before, opening = comma, ","
            if self.met_odd_nan:
                self.met_odd_nan = False
                beyond_json += _alone(row.field, fields)
        if beyond_json and not self.drop_unknown:
            parts.append(f'{before}"{UNKNOWN_KEY}"{self.colon}{_base64(beyond_json)}')
            opening = ","
        parts.append((pad if opening == "," else opening) + "}")

    def field(
        self, row: Row, fields: dict[str, Any], key: str, opening: str, pad: str, depth: int
    ) -> bool:
        """Print `opening` and any field's value, and return True, if the field is written."""
        field = row.field
        if key == field.lazy_key:
            if not has_elements(field, fields):
                return False
            self.parts.append(opening)
            self.lazy_field(row, fields, pad, depth)
        elif not field.is_singular:
            if not (value := field.checked_container(fields[key])):
                return False
            self.parts.append(opening)
            row.many(self, row, (value,), pad, depth)
        elif (value := fields[key] if row.inner else checked(field, fields[key])) is None:
            return False
        else:
            self.parts.append(opening)
            if row.inner:
                self.message(value, row.inner, pad, depth + 1)
            else:
                self.scalar(row, value)
        return True

    def blank(self, row: Row, opening: str) -> bool:
        """Print a field that is not written as its default, if it has one that shows."""
        field = row.field
        if field.has_presence or field.extension:
            return False
        text = row.show(field.kind.default) if field.is_singular else "{}" if field.key else "[]"
        self.parts.append(opening + text)
        return True

    def messages(self, row: Row, batches: Iterable[Any], pad: str, depth: int) -> None:
        parts, inner, deeper = self.parts, row.inner, pad + self.step
        opening, comma = f"[{deeper}{{", f",{deeper}{{"
        for values in batches:
            for value in values if type(values) is list else row.field.checked_container(values):
                self.message(value, inner, deeper, depth + 1, opening)
                opening = comma
                if len(parts) > MOST_PARTS:
                    self.flush()
        parts.append(pad + "]")

    def entries(self, row: Row, batches: Iterable[Any], pad: str, depth: int) -> None:
        (entries,), (keys, values), parts = batches, row.halves, self.parts
        deeper, colon = pad + self.step, self.colon
        opening, comma = "{" + deeper, "," + deeper
        format_key, format_fast, inner = keys.format_fast, values.format_fast, values.inner
        is_text = keys.show is _string
        for key, value in self.entries_of(row.field, entries):
            if is_text and type(key) is str and key.isascii():
                name = _string(key)
            elif (name := format_key(key) or keys.show(checked(keys.field, key)))[0] != '"':
                name = f'"{name}"'
            if inner and type(value) is LazyValue:
                parts.append(f"{opening}{name}{colon}")
                self.lazy_value(row, value, deeper, depth + 2)
            elif inner:
                self.message(value, inner, deeper, depth + 2, f"{opening}{name}{colon}{{")
            elif text := format_fast(value):
                parts.append(f"{opening}{name}{colon}{text}")
            else:
                parts.append(f"{opening}{name}{colon}")
                self.scalar(values, checked(values.field, value))
            opening = comma
            if len(parts) > MOST_PARTS:
                self.flush()
        parts.append(pad + "}")

    def scalars(self, row: Row, batches: Iterable[Any], pad: str, depth: int) -> None:
        deeper = pad + self.step
        opening, comma = "[" + deeper, "," + deeper
        for block in self.blocks(row.field, batches):
            is_cut = self.shorten and len(block) > LONGEST_VALUE
            block = block[:MOST_ELEMENTS] if is_cut else block
            quote = '"' if row.is_wide else ""
            if numbers := row.joined(block, quote + comma + quote):
                self.add_long(f"{opening}{quote}{numbers}{quote}")
            elif None not in (texts := list(map(row.format_fast, block))):
                self.add_long(opening + comma.join(texts))
            else:
                for value in block:
                    self.parts.append(opening)
                    self.scalar(row, checked(row.field, value))
                    opening = comma
            opening = comma
            if is_cut:
                self.parts.append(f"{comma}... shortened")
                self.was_shortened = True
                break
        self.parts.append(pad + "]")

    def scalar(self, row: Row, value: Any) -> None:
        """Any one valid scalar. Long bytes are shortened, or else written in blocks."""
        kind = row.field.kind
        if isinstance(kind, Float) and not math.isfinite(value):
            self.met_odd_nan |= is_odd_nan(value, kind)
            self.add_long(
                '"NaN"' if value != value else '"Infinity"' if value > 0 else '"-Infinity"'
            )
        elif kind is not BYTES:
            self.add_long(row.show(value))
        elif self.shorten and len(value) > LONGEST_VALUE:
            start = _base64(value[: LONGEST_VALUE // 2])[:-1]
            self.parts.append(f"{start} ... shortened from {len(value):,} bytes")
            self.was_shortened = True
        else:
            self.parts.append('"')
            for at in range(0, len(value), BLOCK):
                self.add_long(_base64(bytes(value[at : at + BLOCK]))[1:-1])
            self.parts.append('"')

    def labelled(self, m: Message, table: _Table, pad: str, depth: int, url: str) -> None:
        """A message under the key "@type", as it stands in an Any."""
        deeper = pad + self.step
        self.parts.append(f'{{{deeper}"{TYPE_KEY}"{self.colon}{_string(url)}')
        if table.special:
            self.message(m, table, deeper, depth, f',{deeper}"value"{self.colon}{{')
            self.parts.append(pad + "}")
        else:
            self.message(m, table, pad, depth, ",")

    def any(self, m: Any, table: _Table, rows: Any, pad: str, depth: int) -> None:
        url, value = halves(m)
        keeps = not self.drop_unknown
        if self.has_unknown(m) or (keeps and value and not url):
            self.verbatim(encode_part(m), pad)
        elif not url:
            self.parts.append("{}")
        elif (inner := unpack(url, value, self.registry, depth, exactly=keeps)) is None:
            self.verbatim(value, pad, url)
        else:
            self.labelled(inner, _table(inner.__descriptor__, self.style), pad, depth + 1, url)

    def as_string(self, m: Any, table: _Table, rows: Any, pad: str, depth: int) -> None:
        """A Timestamp, a Duration or a FieldMask."""
        fields = m.__dict__
        for key, op, usual, _, row in rows:
            value = fields.get(key)
            if op != INTEGER or type(value) is not usual or not -row.most <= value <= row.most:
                m = decode_part(encode_part(m), table.cls)  # So that each value has its usual type.
                break
        if not self.has_unknown(m) and (text := table.form.show(m)) is not None:
            self.parts.append(_string(text))
        else:
            self.beyond_its_form(m, table, pad)

    def bare(self, m: Any, table: _Table, rows: Any, pad: str, depth: int) -> None:
        """A wrapper, a Value, a Struct or a ListValue. Each is printed as its one field is."""
        fields, form = m.__dict__, table.form
        if self.has_unknown(m):
            self.beyond_its_form(m, table, pad)
            return
        for key, _, _, _, row in rows:
            format_fast = row and row.field.is_singular and row.format_fast
            if format_fast and (text := format_fast(fields[key])):
                self.parts.append(text)
                return
            if row and format_fast and isinstance(kind := row.field.kind, Float):
                value = checked(row.field, fields[key]) or 0.0
                is_lost = not self.drop_unknown and is_odd_nan(value, kind)
                if is_lost or (form.is_any_json and not math.isfinite(value)):
                    self.beyond_its_form(m, table, pad)
                    return
            is_null = row and row.field.enum and checked(row.field, fields[key]) is not None
            if row and not is_null and self.field(row, fields, key, "", pad, depth):
                self.met_odd_nan = False
                return
        self.parts.append(form.blank)

    def has_unknown(self, m: Message) -> bool:
        """Whether `m` has unknown fields that are to be printed."""
        fields = m.__dict__
        return (
            UNKNOWN in fields and bool(checked_unknown(fields[UNKNOWN])) and not self.drop_unknown
        )

    def beyond_its_form(self, m: Message, table: _Table, pad: str) -> None:
        if self.drop_unknown or table.form.is_any_json:
            raise EncodeError(f"a {table.name} holds what its JSON form cannot")
        self.verbatim(encode_part(m), pad)

    def verbatim(self, raw: bytes, pad: str, url: str = "") -> None:
        members = [(TYPE_KEY, _string(url))] if url else []
        members += [] if url and self.drop_unknown else [(UNKNOWN_KEY, _base64(raw))]
        lines = (f'{pad}{self.step}"{key}"{self.colon}{value}' for key, value in members)
        self.add_long(f"{{{','.join(lines)}{pad}}}")


def _alone(field: Field, fields: dict[str, Any]) -> bytes:
    """The bytes of one field of a message."""
    m = object.__new__(field.containing_type.cls)
    m.__dict__[field.attribute] = peek(field, fields)
    return encode_part(m)
