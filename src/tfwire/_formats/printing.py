"""What both printers do alike: check values, write as they go, and remember what recurs.

A printer goes through messages, and materialises lazy fields a batch at a time without keeping
them. It only has to notice that a value is wrong. The encoder is then asked for the reason and the
path.
"""

from __future__ import annotations

from contextlib import suppress

from .._core import (
    BOOL,
    BYTES,
    UNKNOWN,
    Enum,
    Field,
    Float,
    Integer,
    Shapes,
    String,
    batches,
    build_value,
    by_key,
    check_part,
    decode_part,
    encode_part,
    peek,
)
from ..errors import TOO_DEEP_FOR_STACK, DecodeError, EncodeError
from .floats import format_single

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import Any, TypeAlias

    from .._core import Descriptor, Kind, Message, Registry

    # It gives a value's text, "" if the value is not written, or None if it needs a closer look.
    Formatter: TypeAlias = Callable[[Any], str | None]

LONGEST_VALUE = 200  # In bytes, and in elements of a list, where long values are shortened.
MOST_ELEMENTS = 50
MOST_PARTS = 1024  # Of buffered text.
BLOCK = 3 << 12  # Of a long value or list. Base64 needs no padding for a multiple of 3.

# How a printer's loop takes a field's value of the usual type. Any other goes the long way.
STRING, INTEGER, MESSAGE, NAMED, MANY, SCALARS, FORMATTED = range(7)
FEW = 8  # A list of up to this many scalars is printed in the loop too.
SMALL = 2**30 - 1  # Every integer kind holds this, and CPython compares up to it quickly.

_MOST_BUFFERED = 1 << 16  # Characters, in long parts.
_MOST_REMEMBERED = 4 << 20


def _fast_formatter(field: Field, show: Callable[[Any], str]) -> Formatter:
    """`show` for the values of `field` that are plainly valid, short, and finite."""
    kind: Any = field.kind
    usual = kind.usual
    zero = show(kind.default) if field.writes_zero else ""

    def format_integer(value: Any) -> str | None:
        if type(value) is usual and low <= value <= high:
            return show(value) if value else zero
        return None

    def format_member(value: Any) -> str | None:
        return names.get(value) if type(value) is usual or type(value) is int else None

    def format_float(value: Any) -> str | None:
        if type(value) is float:
            if least < value < most or -least > value > -most:
                return show(value)
            if value == 0 and str(value) == "0.0":
                return zero
        return None

    def format_bytes(value: Any) -> str | None:
        if type(value) is bytes and len(value) <= LONGEST_VALUE:
            return show(value) if value else zero
        return None

    def format_string(value: Any) -> str | None:
        # What is printable has no lone surrogate.
        is_text = type(value) is str and (value.isascii() or value.isprintable())
        if is_text and len(value) <= LONGEST_VALUE:
            return show(value) if value else zero
        return None

    if isinstance(kind, Enum):
        names = {n: show(n) if n or field.writes_zero else "" for n in kind.members}
        return format_member
    if isinstance(kind, Integer):
        low, high = kind.low, kind.high
        return format_integer
    if isinstance(kind, Float):
        least, most = (1e-44, 3.4e38) if kind.size == 4 else (0.0, float("inf"))
        return format_float
    return format_bytes if kind is BYTES else format_string


def shortcut(field: Field) -> tuple[int, Any]:
    """The op for `field`, and the usual type of its value."""
    kind = field.kind
    if not field.is_singular:
        return MANY if field.nested_type else SCALARS, type(field.new_default())
    if field.message:
        return MESSAGE, field.message
    if isinstance(kind, Integer):
        return INTEGER if kind.usual is int else NAMED, kind.usual
    return STRING if isinstance(kind, String) else FORMATTED, kind.usual


def checked(field: Field, value: Any) -> Any:
    """One scalar as it would read back, or None if it is not written. Raises EncodeError."""
    if value is None and field.has_presence and not field.containing_type.is_map_entry:
        return None
    is_view = type(value) is memoryview and (value.format, value.strides) == ("B", (1,))
    if is_view and field.kind is BYTES:
        return value if len(value) or field.writes_zero else None  # It may be too large to copy.
    value = field.kind.checked(value)
    return value if field.writes_zero or field.is_written(value) else None


class Row:
    """How to print one field. `many` prints a list or a map, and `inner` is what it holds.

    `show` formats any scalar of the field, and `format_fast` only those that need no closer look.
    """

    __slots__ = (
        "field",
        "format_fast",
        "halves",
        "inner",
        "is_wide",
        "label",
        "many",
        "most",
        "names",
        "show",
    )

    def __init__(
        self,
        field: Field,
        printer: Any,
        table_of: Callable[[Descriptor], Any],
        formatter: Callable[[Kind], Callable[[Any], str]],
    ) -> None:
        self.field, kind = field, field.kind
        self.most = getattr(kind, "high", 0)
        self.is_wide = self.most >= 2**32  # JSON quotes such an integer.
        self.inner: Any = table_of(field.message.__descriptor__) if field.message else None
        self.label = field.text_name + (
            " {\n" if field.nested_type else ": "
        )  # In the text format.
        self.format_fast: Any = None
        if field.key:
            self.many = printer.entries
            self.halves = [
                type(self)(half, printer, table_of, formatter) for half in field.map_entry.fields
            ]
        elif field.message:
            self.many = printer.messages
        else:
            self.many, self.show = printer.scalars, formatter(kind)
            finite = format_single if kind.name == "float" else repr
            self.format_fast = _fast_formatter(
                field, finite if isinstance(kind, Float) else self.show
            )
            if kind is BOOL or field.enum:
                values = getattr(kind, "members", (False, True))
                self.names = {each: self.format_fast(kind.checked(each)) for each in values}

    def joined(self, values: Any, separator: str) -> str | None:
        """Many integers in one call, if that is what these are and all are in range."""
        kind: Any = self.field.kind
        if len(values) <= FEW or kind.usual is not int or set(map(type, values)) != {int}:
            return None
        if min(values) < kind.low or max(values) > kind.high:
            return None
        return (f"%d{separator.replace('%', '%%')}" * (len(values) - 1) + "%d") % tuple(values)


class BasePrinter:
    """With no `write`, `run` returns the text. `shorten` cuts long values, for a terminal."""

    was_shortened = False
    _unchecked: Any = None  # The message, until it is known to be valid.
    _written: list[str] | None = None
    _holding = _buffered = _remembered = 0

    def __init__(
        self,
        write: Callable[[str], object] | None,
        registry: Registry | None = None,
        drop_unknown: bool = False,
        sort: bool = False,
        shorten: bool = False,
    ) -> None:
        self.write, self.drop_unknown, self.sort = write, drop_unknown, sort
        self.registry: Any = registry
        self.shorten = shorten
        self.parts: list[str] = []
        self.known: dict[Any, str] = {}

    def outermost(self, m: Message) -> tuple[Any, str]:
        """The table of `m`'s type, and the pad of the outermost level."""
        raise NotImplementedError

    def whole(self, m: Message) -> None:
        table, pad = self.outermost(m)
        self.message(m, table, pad, 0)

    def message(self, m: Any, table: Any, pad: str, depth: int) -> None:
        raise NotImplementedError

    def run(self, m: Message, *, is_valid: bool = False) -> str:
        """Print `m`. If it is not valid, this raises EncodeError and nothing is written."""
        self._unchecked = None if is_valid else m
        try:
            self.registry = self.registry or type(m).__descriptor__.registry
            self.whole(m)
        except (EncodeError, AttributeError, RecursionError) as error:
            check_part(m)
            if isinstance(error, RecursionError):
                raise EncodeError(f"the message is {TOO_DEEP_FOR_STACK}") from None
            raise
        if self.write is None:
            return "".join(self._written + self.parts if self._written else self.parts)
        self._unchecked = None  # All of it has been printed, so it is valid.
        self.flush()
        return ""

    def run_each(self, messages: list[Message], openings: Iterable[str], closing: str) -> bool:
        """Print decoded messages of one type, with one write. If that fails, none is written."""
        parts, message = self.parts, self.message
        table, pad = self.outermost(messages[0])
        self._unchecked, self._holding = None, 1
        try:
            for m, opening in zip(messages, openings, strict=False):
                parts.append(opening)
                message(m, table, pad, 0)
            parts.append(closing)
        except (EncodeError, RecursionError):
            parts.clear()
            return False
        finally:
            self._holding = 0
        self.flush()
        return True

    def normalize(self, m: Any, shapes: Shapes) -> tuple[Any, Any]:
        """`(message, rows)` for one that has unknown fields, or several members of a oneof."""
        if type(m.__dict__.get(UNKNOWN)) in (bytes, bytearray) and m.unknown_fields:
            # The caller has set these, so some may be fields that the schema has.
            with suppress(DecodeError):
                m = decode_part(encode_part(m), type(m))
        return m, shapes.normalized_rows(m.__dict__)

    def check(self) -> None:
        """Make sure of the whole message: before writing part of it, or going round a cycle."""
        if (m := self._unchecked) is not None:
            self._unchecked = None
            check_part(m)

    def flush(self) -> None:
        if not self._holding:
            if self.write:
                self.check()
                self.write("".join(self.parts))
            else:
                self._written = self._written or []
                self._written.append("".join(self.parts))
            self.parts.clear()
            self._buffered = 0

    def add_long(self, text: str) -> None:
        self.parts.append(text)
        self._buffered += len(text)
        if self._buffered > _MOST_BUFFERED:
            self.flush()

    def blocks(self, field: Field, batches: Iterable[Any]) -> Iterable[Any]:
        """The elements of a list, at least one and at most some thousands at a time."""
        if type(batches) is tuple and type(only := batches[0]) is list and 0 < len(only) <= BLOCK:
            return batches
        lists = map(field.checked_container, batches)
        return (each[at : at + BLOCK] for each in lists for at in range(0, len(each), BLOCK))

    def entries_of(self, field: Field, entries: Any) -> Any:
        entries = entries if type(entries) is dict else field.checked_container(entries)
        return (by_key(entries, field) if self.sort else entries).items()

    def lazy_field(self, row: Any, fields: dict[str, Any], pad: str, depth: int) -> None:
        """Print a field that has not been built, by `row.many`, which takes it in batches."""
        field, lazy = row.field, fields.get(row.field.lazy_key)
        if lazy is None:  # Another thread has just built it.
            row.many(self, row, [peek(field, fields)], pad, depth)
        elif type(lazy) is not bytes or not field.message:
            row.many(self, row, batches(field, lazy, to_print=True), pad, depth)
        elif (text := self.known.get(key := (row, pad, depth, lazy))) is not None:
            self.add_long(text)
        else:
            mark = self._hold()
            row.many(self, row, batches(field, lazy, to_print=True), pad, depth)
            self._remember(key, mark)

    def lazy_value(self, row: Any, raw: bytes, pad: str, depth: int) -> None:
        """Print a value of the map `row` that is still bytes."""
        values = row.halves[1]
        if (text := self.known.get(key := (values, pad, depth, raw))) is not None:
            self.add_long(text)
        else:
            mark = self._hold()
            self.message(build_value(row.field, raw), values.inner, pad, depth)
            self._remember(key, mark)

    # Graphs repeat their attrs and shapes, so the text of short ones is remembered by their bytes.

    def _hold(self) -> int:
        self._holding += 1
        return len(self.parts)

    def _remember(self, key: Any, mark: int) -> None:
        self._holding -= 1
        text = "".join(self.parts[mark:])
        del self.parts[mark:]
        self._remembered += len(text) + 200
        if self._remembered > _MOST_REMEMBERED:
            self.known.clear()
            self._remembered = 0
        self.known[key] = text
        self.add_long(text)
