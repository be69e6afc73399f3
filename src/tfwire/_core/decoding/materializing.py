"""Materialising a lazy list or map. `laziness` says which are lazy."""

from __future__ import annotations

from functools import partial

from ...wire import LEN, MAX_DEPTH, VARINT, decode_span, decode_tag, skip_field
from . import frames
from .laziness import end_of_elements
from .loop import FALL_BACK, read
from .plan import CHECKED, VIEWING, Plan, full_plan

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator
    from typing import Any, TypeAlias

    from ..base import Message
    from ..descriptors.descriptor import Field
    from ..descriptors.kinds import Kind

    # The field's bytes, tags and all. A long field is `(input, start, end)`, to spare a copy.
    LazyBytes: TypeAlias = bytes | tuple[bytes, int, int]

_BATCH = 1 << 15


class Container:
    """A list's or a map's attribute on its class.

    Python asks it only until the instance has a value of its own, so it supplies the first one.
    """

    __slots__ = ("_holds_stacks", "_plans", "field", "is_list", "lazy", "name")

    def __init__(self, field: Field) -> None:
        self.field, self.name, self.lazy = field, field.attribute, field.lazy_key
        self.is_list = field.repeated
        self._plans: dict[int, Plan] = {}
        self._holds_stacks: bool | None = None

    def __get__(self, m: Message | None, cls: type | None = None) -> Any:
        if m is None:
            return self.field
        fields = m.__dict__
        if self.lazy in fields:
            return self.fill(fields)
        return fields.setdefault(self.name, [] if self.is_list else {})

    def fill(self, fields: dict[str, Any]) -> Any:
        """Give a message's `__dict__` the value, and return it."""
        if (lazy := fields.get(self.lazy)) is None:
            return fields.setdefault(self.name, [] if self.is_list else {})
        b, p, end = (lazy, 0, len(lazy)) if type(lazy) is bytes else lazy
        if self._holds_stacks is None:
            self._holds_stacks = frames.holds_stacks(self.field)
        value = self.build(b, p, end, CHECKED, self._holds_stacks)
        if self._holds_stacks:
            frames.build_stacks(self.field, value, partial(build_value, self.field))
        # Of threads that get here at once, the first to finish gives them all its value.
        value = fields.setdefault(self.name, value)
        fields.pop(self.lazy, None)
        return value

    def build(self, b: bytes, p: int, end: int, mode: int, leaves_values: bool) -> Any:
        """The value of some of the field's elements."""
        plan = self._plans.get(key := -mode if leaves_values else mode)
        if plan is None:
            plan = Plan(self.field.containing_type, mode, None, 0, self.field, leaves_values)
            self._plans[key] = plan
        return _read_checked({}, plan, b, p, end)[self.name]

    def __reduce__(self) -> tuple[Any, ...]:
        return Container, (self.field,)


def _read_checked(fields: dict[str, Any], plan: Plan, b: bytes, p: int, end: int) -> dict[str, Any]:
    try:
        read(fields, plan, b, p, end, MAX_DEPTH, 0)
    except FALL_BACK:
        from . import validating

        fields.clear()
        validating.read(fields, plan, b, p, end, MAX_DEPTH)
    return fields


def build_value(field: Field, raw: bytes) -> Any:
    """The message that an `LazyValue` value of the map `field` stands for."""
    cls: Any = field.message
    m = object.__new__(cls)
    _read_checked(m.__dict__, full_plan(cls.__descriptor__, CHECKED), bytes(raw), 0, len(raw))
    return m


def _container_of(field: Field) -> Container:
    found: Container = vars(field.containing_type.cls)[field.attribute]
    return found


def span_of(lazy: LazyBytes) -> tuple[bytes, int, int]:
    """Where a lazy field's bytes lie."""
    return (lazy, 0, len(lazy)) if isinstance(lazy, bytes) else lazy


def peek(field: Field, fields: dict[str, Any]) -> Any:
    """The value in a message's `__dict__`. If that has to be built, it is not kept."""
    lazy = fields.get(field.lazy_key)
    if field.attribute in fields:
        return fields[field.attribute]
    return (
        field.new_default()
        if lazy is None
        else _container_of(field).build(*span_of(lazy), CHECKED, False)
    )


def batches(field: Field, lazy: LazyBytes, *, to_print: bool = False) -> Iterator[Any]:
    """A lazy list as several short ones, or a lazy map whole. Nothing is kept.

    `to_print` leaves a map's short messages `LazyValue`, and gives large `bytes` values as views.
    """
    build, mode = _container_of(field).build, VIEWING if to_print else CHECKED
    b, p, end = span_of(lazy)
    if field.key or end - p <= _BATCH:
        yield build(b, p, end, mode, to_print)
        return
    _, wire_type, after = decode_tag(b, p, end)
    tag = b[p:after]
    while p < end:
        if wire_type != field.kind.wire_type:
            start, p = decode_span(b, p + len(tag), end)
            yield from map(field.kind.decode_packed, packed_pieces(field.kind, b, start, p, _BATCH))
        else:
            start, p = p, end_of_elements(b, p, min(end, p + _BATCH), tag)
            yield build(b, start, p, mode, False)


def has_elements(field: Field, fields: dict[str, Any]) -> bool:
    """Whether a list or a map in a message's `__dict__` has any. Packed blocks may all be empty."""
    if field.key or field.kind.wire_type == LEN:
        return bool(fields.get(field.attribute, field.lazy_key in fields))
    return any(True for _ in elements(field, fields))


def in_batches(field: Field, fields: dict[str, Any]) -> Iterable[Any]:
    """A list in a message's `__dict__`: whole, or if it is lazy, as several that are not kept."""
    lazy = fields.get(field.lazy_key)
    if lazy is None or field.attribute in fields:
        return [fields.get(field.attribute, ())]
    return batches(field, lazy)


def elements(field: Field, fields: dict[str, Any]) -> Iterator[Any]:
    """The elements of a list in a message's `__dict__`. They are never all built at once."""
    for batch in in_batches(field, fields):
        yield from batch


def packed_pieces(kind: Kind, b: bytes, start: int, stop: int, size: int) -> Iterator[bytes]:
    """Packed numbers in pieces of about `size` bytes. No valid number is cut in two."""
    while start < stop:
        cut = min(start + size, stop)
        far = min(stop, cut + 10) if kind.wire_type == VARINT else cut
        while cut < far and b[cut - 1] > 127:
            cut += 1
        yield b[start:cut]
        start = cut


def packed_payload(m: Message, field: Field) -> memoryview | None:
    """The numbers of a list as they were packed, if it is lazy and they are in one block."""
    lazy = None if field.attribute in m.__dict__ else m.__dict__.get(field.lazy_key)
    if lazy is None:
        return None
    b, p, end = span_of(lazy)
    _, wire_type, p = decode_tag(b, p, end)
    if wire_type == field.kind.wire_type:
        return None
    start, stop = decode_span(b, p, end)
    return memoryview(b)[start:stop] if stop == end else None


def length_of(field: Field, lazy: LazyBytes) -> int:
    """How many elements a lazy list has."""
    if field.kind.wire_type != LEN:
        return sum(map(len, batches(field, lazy)))
    (b, p, end), count = span_of(lazy), 0
    while p < end:
        p = p + b[p + 1] + 2 if b[p] | b[p + 1] < 128 else skip_field(b, p, end)
        count += 1
    return count
