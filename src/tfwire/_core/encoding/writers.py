"""A writer for each message type and each field, made from the descriptor on first use.

A writer takes `(value, depth)` and returns the output, tags and all. It encodes the usual values
itself. Any other goes to the field's kind, which converts it or raises EncodeError.
"""

from __future__ import annotations

from struct import Struct
from struct import error as StructError

from ...errors import DecodeError, EncodeError, quote, same_name_hint
from ...wire import END_GROUP, LEN, MAX_DEPTH, START_GROUP, VARINT, skip_field
from ..decoding.checker import is_complete
from ..decoding.loop import Kept
from ..decoding.materializing import batches, span_of
from ..descriptors.descriptor import Descriptor, Field, describe, schema_table
from ..descriptors.kinds import BOOL, BYTES, Enum, String
from ..descriptors.required import MISSING, has_required
from ..descriptors.shapes import Shapes
from ..descriptors.varints import encode_varint
from . import frames, ids, jobs, names
from .cycle import find_cycle
from .pieces import LARGE, Pieces, delimited, heads_of, uncopied

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, TypeAlias

    Writer: TypeAlias = Callable[[Any, int], Any]
    # A fast path writes a whole list or map. At anything unusual it returns nothing.
    FastPath: TypeAlias = Callable[[Any], Any]

# The options, as bits: maps by key, lazy fields encoded afresh, and required fields may be missing.
SORTED, AFRESH, PARTIAL = 1, 2, 4

_FEW = 3  # Up to this many elements, neither a fast path nor a bytearray pays.
_FAST_PATHS = (names.fast_path_for, jobs.fast_path_for, frames.fast_path_for, ids.fast_path_for)


def message_writer(descriptor: Descriptor, options: int, field: Field | None = None) -> Writer:
    """The writer of one message: as a value of `field`, or else its fields alone."""
    cls, shapes = descriptor.cls, _shapes(descriptor, options)
    tag = _tag(field.number, LEN) if field else b""
    heads = heads_of(tag) if field else []
    absent = _absent(field, options) if field else None

    def write(m: Any, depth: int) -> Any:
        if type(m) is not cls and not isinstance(m, cls):
            if m is None and absent:
                return absent()
            raise EncodeError(
                f"expected a {cls.__qualname__}, got {quote(m)}{same_name_hint(cls, m)}"
            )
        if depth == MAX_DEPTH and find_cycle(m):
            raise RecursionError  # Stop now. The caller reports the cycle.
        fields = m.__dict__
        if (rows := shapes[tuple(fields)]) is None:
            rows = shapes.normalized_rows(fields)
        out = b""
        depth += 1
        try:
            for key, usual, small, write_field in rows:
                value = fields[key]
                # A call would double the time of the three commonest values.
                if type(value) is usual:
                    if usual is str:
                        if value.isascii() and (size := len(value)) < 128:
                            out += small[size] + value.encode()
                            continue
                    elif not small:
                        if not value:
                            continue
                    elif 0 <= value < 128:
                        out += small[value]
                        continue
                out += write_field(value, depth)
        except KeyError:
            if key in fields:
                raise
            return write(m, depth - 1)  # Another thread has just built a lazy field.
        except EncodeError as error:
            error.prepend(descriptor._name_of(key))
            raise
        if not tag:
            return out
        return heads[size] + out if (size := len(out)) < 128 else delimited(tag, out)

    return write


@schema_table
def _shapes(descriptor: Descriptor, options: int) -> Shapes:
    """A row is `(key, usual type, heads, writer)`.

    Only a string, a varint, a list and a map have a usual type, and only the first two have heads.
    """

    def row(field: Field | None, key: str) -> tuple[str, Any, Any, Writer]:
        if field is None:
            return key, None, None, _write_unknown
        if key != field.attribute:
            return key, None, None, _lazy_writer(field, options)
        write, kind = field_writer(field, options), field.kind
        if not field.is_singular:
            return key, type(field.new_default()), None, write
        if isinstance(kind, String) or _is_own_varint(field):
            return key, kind.usual, _heads(field), write
        return key, None, None, write

    return Shapes(descriptor, row, partial=bool(options & PARTIAL))


def field_writer(field: Field, options: int) -> Writer:
    if field.is_singular:
        return _value_writer(field, options)
    if field.packed:
        return _packed_writer(field)
    fast_path = next(filter(None, (fast_path_for(field) for fast_path_for in _FAST_PATHS)), None)
    return (
        _map_writer(field, options, fast_path)
        if field.key
        else _list_writer(field, options, fast_path)
    )


def _tag(number: int, wire_type: int) -> bytes:
    return encode_varint(number << 3 | wire_type)


def _heads(field: Field) -> list[bytes]:
    """A scalar's tag with each one-byte length or varint. An unwritten zero has nothing."""
    heads = heads_of(_tag(field.number, field.kind.wire_type))
    return heads if field.writes_zero else [b"", *heads[1:]]


def _is_own_varint(field: Field) -> bool:
    return field.kind.is_plain or field.kind is BOOL or field.enum is not None


def _absent(field: Field, options: int) -> Callable[[], bytes] | None:
    """What to do with None, if the field may hold it."""

    def refuse() -> bytes:
        raise EncodeError(MISSING)

    if not field.has_presence or field.containing_type.is_map_entry:
        return None
    return refuse if field.required and not options & PARTIAL else bytes


def _value_writer(field: Field, options: int) -> Writer:
    """The writer of a single field, of one element of a list, or of half of a map's entry."""
    if field.message and (field.group or field._is_item):
        return _enclosed_writer(field, options)
    if field.message:
        return message_writer(describe(field.message), options, field)
    kind: Any = field.kind
    tag, usual, absent = _tag(field.number, kind.wire_type), kind.usual, _absent(field, options)
    heads = _heads(field)

    def write_any(value: Any, depth: int) -> Any:
        if value is None and absent:
            return absent()
        raw = kind.encode(value)
        if not (field.writes_zero or field.is_written(value)):
            return b""
        return delimited(tag, raw) if kind.wire_type == LEN else tag + raw

    def write_string(value: Any, depth: int) -> Any:
        if type(value) is str:
            try:
                raw = value.encode()
            except UnicodeEncodeError:
                return write_any(value, depth)
            return heads[size] + raw if (size := len(raw)) < 128 else delimited(tag, raw)
        return write_any(value, depth)

    def write_bytes(value: Any, depth: int) -> Any:
        if type(value) is bytes:
            return heads[size] + value if (size := len(value)) < 128 else delimited(tag, value)
        return write_any(value, depth)

    def write_varint(value: Any, depth: int) -> Any:
        if type(value) is usual or type(value) is also:
            if 0 <= value < 128:
                return heads[value]
            if low <= value <= high:
                return tag + encode_varint(value)
        return write_any(value, depth)

    def write_zigzag(value: Any, depth: int) -> Any:
        if type(value) is int and low <= value <= high:
            value = value << 1 ^ value >> 63
            return heads[value] if value < 128 else tag + encode_varint(value)
        return write_any(value, depth)

    def write_fixed(value: Any, depth: int) -> Any:
        if type(value) is usual and value == value:  # `pack` may change a NaN's bits.
            try:
                return tag + raw if (raw := pack(value)) != unwritten else b""
            except (OverflowError, StructError):
                pass
        return write_any(value, depth)

    if kind.wire_type == LEN:
        return write_bytes if kind is BYTES else write_string
    if kind.wire_type != VARINT:
        pack, unwritten = (
            Struct("<" + kind.code).pack,
            b"" if field.writes_zero else bytes(kind.size),
        )
        return write_fixed
    low, high, also = kind.low, kind.high, int if isinstance(kind, Enum) else usual
    also = usual if field._is_closed else also
    return write_varint if _is_own_varint(field) else write_zigzag


def _enclosed_writer(field: Field, options: int) -> Writer:
    """A message between two tags, and not behind a length: a group, or a message set's item."""
    assert field.message is not None
    write_body, absent = message_writer(describe(field.message), options), _absent(field, options)
    number = field.number if field.group else 1
    opening, closing = _tag(number, START_GROUP), _tag(number, END_GROUP)
    type_id = _tag(2, VARINT) + encode_varint(field.number)

    def write(m: Any, depth: int) -> Any:
        if m is None and absent:
            return absent()
        body = uncopied(write_body(m, depth))
        return (
            opening + (body if field.group else type_id + delimited(_tag(3, LEN), body)) + closing
        )

    return write


def _list_writer(field: Field, options: int, fast_path: FastPath | None) -> Writer:
    write_value = _value_writer(field, options)

    def write(values: Any, depth: int) -> Any:
        if type(values) is not list:
            values = list(field.checked_container(values))
        out: Any = b""
        if len(values) > _FEW:
            if fast_path and (whole := fast_path(values)):
                return uncopied(whole)
            out = bytearray()
        try:
            for value in values:
                out += write_value(value, depth)
        except EncodeError as error:
            error.prepend(f"[{_index_of(value, values)}]")
            raise
        return out if len(out) < LARGE else uncopied(out)

    return write


def _index_of(value: Any, values: Any) -> int:
    return next(index for index, each in enumerate(values) if each is value)


def _packed_writer(field: Field) -> Writer:
    kind, tag = field.kind, _tag(field.number, LEN)
    heads = heads_of(tag)

    def write(values: Any, depth: int) -> Any:
        if type(values) is not list:
            values = field.checked_container(values)
        if not values:
            return b""
        block = kind.encode_packed(values) or one_by_one(values)
        return heads[size] + block if (size := len(block)) < 128 else delimited(tag, block)

    def one_by_one(values: Any) -> Any:
        block = bytearray()
        try:
            for value in values:
                block += kind.encode(value)
        except EncodeError as error:
            error.prepend(f"[{_index_of(value, values)}]")
            raise
        return block

    return write


def _map_writer(field: Field, options: int, fast_path: FastPath | None) -> Writer:
    """An entry has both its halves, zero or not, as every standard writer gives it."""
    write_key, write_value = (_value_writer(half, options) for half in field.map_entry.fields)
    tag = _tag(field.number, LEN)
    heads, must_sort = heads_of(tag), options & SORTED

    def write(entries: Any, depth: int) -> Any:
        if type(entries) is not dict:
            entries = field.checked_container(entries)
        if must_sort:
            entries = by_key(entries, field)
        out: Any = b""
        if len(entries) > _FEW:
            if fast_path and (whole := fast_path(entries)):
                return uncopied(whole)
            out = bytearray()
        for key, value in entries.items():
            try:
                entry = write_key(key, depth) + write_value(value, depth)
            except EncodeError as error:
                _checked_key(key, field)
                error.prepend(f"[{quote(key)}]")
                raise
            out += heads[size] + entry if (size := len(entry)) < 128 else delimited(tag, entry)
        return out if len(out) < LARGE else uncopied(out)

    return write


def _checked_key(key: Any, field: Field) -> Any:
    """What a key sorts by: a number by its value, and a string by its bytes."""
    assert field.key is not None
    try:
        return field.key.encode(key) if isinstance(field.key, String) else field.key.checked(key)
    except EncodeError as error:
        raise EncodeError(f"bad key: {error.reason}") from None


def by_key(entries: dict[Any, Any], field: Field) -> dict[Any, Any]:
    """A map's entries in the order of their keys."""
    return {key: entries[key] for key in sorted(entries, key=lambda key: _checked_key(key, field))}


def _lazy_writer(field: Field, options: int) -> Writer:
    if options & AFRESH:
        return _reencoding_writer(field, options)
    if options & PARTIAL or not (field.message and has_required(describe(field.message))):
        return _write_lazy
    write_built = _reencoding_writer(field, options)  # It names any required field that is missing.
    return lambda lazy, depth: (_write_lazy if is_complete(field, *span_of(lazy)) else write_built)(
        lazy, depth
    )


def _write_lazy(lazy: Any, depth: int) -> Any:
    if type(lazy) is bytes:
        return lazy if len(lazy) < LARGE else uncopied(lazy)
    b, start, end = lazy
    return Pieces([memoryview(b)[start:end]], end - start)


def _reencoding_writer(field: Field, options: int) -> Writer:
    """Writes a lazy field as it would be written once built."""
    write_built = field_writer(field, options)

    def write(lazy: Any, depth: int) -> Any:
        each = batches(field, lazy)
        return write_built(next(each) if field.key else [v for part in each for v in part], depth)

    return write


def _write_unknown(raw: Any, depth: int) -> Any:
    return uncopied(checked_unknown(raw))


def checked_unknown(raw: Any) -> bytes:
    """What a message holds as its unknown fields, as bytes. Those that a caller set are checked."""
    if type(raw) is Kept:
        return raw.joined()
    if not isinstance(raw, (bytes, bytearray)):
        raise EncodeError(f"expected bytes, got {quote(raw)}")
    position, end = 0, len(raw)
    try:
        while position < end:
            position = skip_field(raw, position, end, end)
    except DecodeError as error:
        raise EncodeError(str(error)) from None
    return bytes(raw)
