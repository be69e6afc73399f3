"""Messages to text, in the layout that Google's printers use."""

from __future__ import annotations

from functools import partial

from .._core import (
    BOOL,
    BYTES,
    Descriptor,
    Enum,
    Field,
    Float,
    Kind,
    LazyValue,
    Shapes,
    String,
    checked_unknown,
    schema_table,
)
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
from ..wire import LEN, MAX_DEPTH
from .literals import format_float, is_type_url, quote_bytes, quote_string
from .unknown import unknown_lines

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Mapping
    from typing import Any

    from .._core import Message


def formatter(kind: Kind) -> Callable[[Any], str]:
    """The function that formats one value of a scalar kind."""
    if isinstance(kind, String):
        return quote_string
    if isinstance(kind, Float):
        return partial(format_float, kind=kind)
    if isinstance(kind, Enum):
        return lambda value: kind.names.get(value) or str(value)
    if kind is BOOL:
        return ("false", "true").__getitem__
    return quote_bytes if kind is BYTES else repr


class _Table:
    """One message type. A shape's row is `(key, op, usual type, label, row)`."""

    def __init__(self, descriptor: Descriptor) -> None:
        self.cls, self.name, self.is_any = descriptor.cls, descriptor.full_name, is_any(descriptor)
        self.shapes = Shapes(descriptor, self._row, heeds_unknown=True)

    @staticmethod
    def _row(field: Field | None, key: str) -> tuple[str, int, Any, str, Any]:
        if field is None:
            return key, 0, None, "", None
        row = Row(field, Printer, _table, formatter)
        op, usual = shortcut(field)
        return key, op, usual if key == field.attribute else None, row.label, row


_table = schema_table(_Table)


class Printer(BasePrinter):
    """`notes` gives, by a type's full name, a function from such a message to a comment on it."""

    notes: Mapping[str, Callable[[Message], str]] | None = None

    def outermost(self, m: Message) -> tuple[Any, str]:
        return _table(m.__descriptor__), ""

    def message(self, m: Any, table: _Table, pad: str, depth: int) -> None:
        if type(m) is not table.cls and not isinstance(m, table.cls):
            raise EncodeError("not a message of its field's type")
        fields, parts = m.__dict__, self.parts
        if (rows := table.shapes[tuple(fields)]) is None:
            m, rows = self.normalize(m, table.shapes)
            fields = m.__dict__
        if (self.notes and table.name in self.notes) or table.is_any or depth > MAX_DEPTH:
            rows = self.opening(m, table, rows, pad, depth)
        for key, op, usual, label, row in rows:
            value: Any = fields.get(key)
            if type(value) is not usual:
                self.field(row, fields, key, pad, depth)
            elif op == STRING:
                is_plain = value and len(value) <= LONGEST_VALUE and value.isprintable()
                if is_plain and '"' not in value and "'" not in value and "\\" not in value:
                    parts.append(f'{pad}{label}"{value}"\n')
                else:
                    self.scalar(row, value, pad)
            elif op == INTEGER and value > 0 and (value < SMALL or value <= row.most):
                parts.append(f"{pad}{label}{value}\n")
            elif op == MESSAGE:
                parts.append(pad + label)
                self.message(value, row.inner, pad + "  ", depth + 1)
                parts.append(pad + "}\n")
            elif MANY <= op <= SCALARS:
                if op == SCALARS and len(value) <= FEW:
                    for each in value:
                        if text := row.format_fast(each):
                            parts.append(f"{pad}{label}{text}\n")
                        else:
                            self.scalar(row, each, pad)
                else:
                    row.many(self, row, (value,), pad, depth)
            elif text := row.names[value] if op == NAMED else row.format_fast(value):
                parts.append(f"{pad}{label}{text}\n")
            elif text is None:
                self.scalar(row, value, pad)

    def field(
        self, row: Row | None, fields: dict[str, Any], key: str, pad: str, depth: int
    ) -> None:
        """Any one field."""
        if row is None:
            raw = checked_unknown(fields[key])
            for line in () if self.drop_unknown else unknown_lines(raw, pad):
                self.add_long(line)
        elif key == row.field.lazy_key:
            self.lazy_field(row, fields, pad, depth)
        elif not row.field.is_singular:
            row.many(self, row, (fields[key],), pad, depth)
        elif not row.inner:
            self.scalar(row, fields[key], pad)
        elif fields[key] is not None:
            self.messages(row, ([fields[key]],), pad, depth)

    def opening(self, m: Any, table: _Table, rows: Any, pad: str, depth: int) -> Any:
        """Print any note on `m`, and an Any as the message inside it. Returns the rows left."""
        if depth > MAX_DEPTH:
            self.check()
        if self.notes and (note := self.notes.get(table.name)):
            self.parts.append(f"{pad}# {note(m)}\n")
        if not table.is_any:
            return rows
        url, value = halves(m)
        exactly = not self.drop_unknown
        inner = (
            unpack(url, value, self.registry, depth, exactly=exactly) if is_type_url(url) else None
        )
        if inner is None:
            return rows
        self.parts.append(f"{pad}[{url}] {{\n")
        self.message(inner, _table(inner.__descriptor__), pad + "  ", depth + 1)
        self.parts.append(pad + "}\n")
        return [each for each in rows if each[-1] is None]

    def messages(self, row: Row, batches: Iterable[Any], pad: str, depth: int) -> None:
        parts, inner, opening, closing = self.parts, row.inner, pad + row.label, pad + "}\n"
        pad += "  "
        for values in batches:
            for value in values if type(values) is list else row.field.checked_container(values):
                parts.append(opening)
                self.message(value, inner, pad, depth + 1)
                parts.append(closing)
                if len(parts) > MOST_PARTS:
                    self.flush()

    def entries(self, row: Row, batches: Iterable[Any], pad: str, depth: int) -> None:
        (entries,), (keys, values), parts = batches, row.halves, self.parts
        opening, inside, closing = pad + row.label, pad + "  ", pad + "}\n"
        format_key, format_fast, inner = keys.format_fast, values.format_fast, values.inner
        for key, value in self.entries_of(row.field, entries):
            name = format_key(key) or keys.show(checked(keys.field, key))
            if inner:
                parts.append(f"{opening}{inside}key: {name}\n{inside}value {{\n")
                if type(value) is LazyValue:
                    self.lazy_value(row, value, inside + "  ", depth + 2)
                else:
                    self.message(value, inner, inside + "  ", depth + 2)
                parts.append(f"{inside}}}\n{closing}")
            elif text := format_fast(value):
                parts.append(f"{opening}{inside}key: {name}\n{inside}value: {text}\n{closing}")
            else:
                parts.append(f"{opening}{inside}key: {name}\n")
                self.scalar(values, value, inside)
                parts.append(closing)
            if len(parts) > MOST_PARTS:
                self.flush()

    def scalars(self, row: Row, batches: Iterable[Any], pad: str, depth: int) -> None:
        opening, count = pad + row.label, 0
        for block in self.blocks(row.field, batches):
            shown = block
            if self.shorten:
                is_long = count + len(block) > LONGEST_VALUE or count >= MOST_ELEMENTS
                shown = block[: max(0, MOST_ELEMENTS - count)] if is_long else block
                count += len(block)
                left_out = count - MOST_ELEMENTS if is_long else 0
            if numbers := row.joined(shown, "\n" + opening):
                self.add_long(f"{opening}{numbers}\n")
            elif None in (texts := list(map(row.format_fast, shown))):
                for value in shown:
                    self.scalar(row, value, pad)
            elif texts:
                self.add_long(opening + f"\n{opening}".join(texts) + "\n")
        if count and left_out:
            self.parts.append(f"{pad}... shortened: {left_out:,} more of {row.field.text_name}\n")
            self.was_shortened = True

    def scalar(self, row: Row, value: Any, pad: str) -> None:
        """Any one scalar. A long one is shortened, or else written in blocks."""
        field, opening = row.field, pad + row.label
        if text := row.format_fast(value):
            self.parts.append(f"{opening}{text}\n")
            return
        if text == "" or (value := checked(field, value)) is None:
            return
        if field.kind.wire_type == LEN and self.shorten and len(value) > LONGEST_VALUE:
            raw = value if field.kind is BYTES else field.kind.encode(value)
            # With no closing quote, text that has lost something cannot be parsed.
            start = quote_bytes(raw[: LONGEST_VALUE // 2])[:-1]
            self.parts.append(f"{opening}{start} ... shortened from {len(raw):,} bytes\n")
            self.was_shortened = True
        elif field.kind is BYTES:
            self.parts.append(opening + '"')
            for at in range(0, len(value), BLOCK):
                self.add_long(quote_bytes(value[at : at + BLOCK])[1:-1])
            self.parts.append('"\n')
        else:
            self.add_long(f"{opening}{row.show(value)}\n")
