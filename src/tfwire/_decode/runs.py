"""Direct paths: tight loops over a run of one field, chosen by the field's shape.

A run takes `(container, b, p, end, depth, memo)` with `p` at a tag, reads as many plain elements as
it can, and returns where it stopped. It holds no rule of its own: at anything unusual or damaged
it stops, and the general loop reads that element.

Graphs repeat the same attrs, shapes and stacks thousands of times, and copying a message is quicker
than reading it. So a call remembers the bytes of each short element, by type and depth, and once it
has seen them a few times it copies. Nothing ever merges into an element, so one can be a model.
"""

from __future__ import annotations

from struct import Struct
from struct import error as StructError

from .._ascii_shape import ENTRIES, STRINGS, ascii_shapes
from .._descriptor import describe
from .._kinds import Fixed, String
from ..errors import DecodeError, quote
from ..wire import LEN, VARINT, decode_span, decode_varint
from . import loop
from .copier import copier, initializer
from .loop import read

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, TypeAlias

    from .loop import Memo
    from .plan import Plan

    Run: TypeAlias = Callable[[Any, bytes, int, int, int, Memo], int]

# Past the end, not UTF-8, or `struct` given a view that is read in place.
_GIVE_UP = (LookupError, ValueError, StructError, TypeError)

_LONGEST_REMEMBERED = 1024
_MOST_REMEMBERED = 8192
_WORTH_COPYING = 6  # How many times an element is read before it becomes a model.
_new = object.__new__


def for_field(tag: int, op: int, arg: Any) -> Run | None:
    """The direct path for a row of the general loop, if its shape has one."""
    if op == loop.ADD_BYTES and isinstance(arg, String):
        return _strings(tag)
    if op == loop.ADD_MESSAGE:
        return _frames(tag, arg, _messages(tag, arg))
    if op != loop.ADD_ENTRY:
        return None
    key, value = arg.descriptor.fields
    if value.message:
        return _entries_of_messages(tag, arg)
    if key.kind.is_plain and isinstance(value.kind, String):
        return _entries_int_to_string(tag)
    if isinstance(key.kind, String) and isinstance(value.kind, Fixed):
        return _entries_string_to_fixed(tag, value.kind)
    return None


def _strings(tag: int) -> Run:
    def run(into: list[str], b: bytes, p: int, end: int, depth: int, memo: Memo) -> int:
        try:
            while p < end and b[p] == tag:
                n = b[p + 1]
                q = p + 2
                if n > 127:
                    if (high := b[q]) > 127:
                        break
                    n += (high << 7) - 128
                    q += 1
                if (stop := q + n) > end:
                    break
                into.append(b[q:stop].decode())
                p = stop
        except _GIVE_UP:
            pass
        return p

    return run


def _entries_int_to_string(tag: int) -> Run:
    header = Struct("7B").unpack_from

    def run(into: dict[int, str], b: bytes, p: int, end: int, depth: int, memo: Memo) -> int:
        try:
            while depth and p < end:
                found, n, key_tag, key, first, second, third = header(b, p)
                stop = p + (n + 2)
                if found != tag or n > 127 or key_tag != 8 or stop > end:
                    break
                if key < 128 and first == 18 and second == n - 4:
                    into[key] = b[p + 6 : stop].decode()
                elif first < 128 <= key and second == 18 and third == n - 5:
                    into[first * 128 + (key - 128)] = b[p + 7 : stop].decode()
                else:
                    break
                p = stop
        except _GIVE_UP:
            pass
        return p

    return run


def _entries_string_to_fixed(tag: int, kind: Fixed) -> Run:
    # An entry's length settles its whole layout, so one `unpack` reads it.
    around, value_tag = 3 + kind.size, 16 | kind.wire_type
    layouts = {
        n: (
            Struct(f"<4s{n - around}sB{kind.code}").unpack_from,
            bytes((tag, n, 10, n - around)),
            n + 2,
        )
        for n in range(around, 128)
    }

    def run(into: dict[str, int], b: bytes, p: int, end: int, depth: int, memo: Memo) -> int:
        try:
            while p < end and depth:
                unpack, expected, size = layouts[b[p + 1]]
                opening, key, found, value = unpack(b, p)
                if opening != expected or found != value_tag or (stop := p + size) > end:
                    break
                into[key.decode()] = value
                p = stop
        except _GIVE_UP:
            pass
        return p

    return run


def _frames(tag: int, plan: Plan, general: Run) -> Run:
    """For a stack frame's shape, if `plan` has it: it opens with the integers 1 and 2."""
    fields = plan.descriptor.declared
    if len(fields) < 3 or not all(
        f.number == n and f.singular and not f.oneof and f.kind.is_plain and plan.reads(f)
        for n, f in enumerate(fields[:2], 1)
    ):
        return general
    cls, new, fill, strings = plan.cls, object.__new__, initializer(plan.cls), _by_tag(plan, LEN)
    header = Struct("9B").unpack_from

    def run(into: list[Any], b: bytes, p: int, end: int, depth: int, memo: Memo) -> int:
        try:
            while depth and p < end:
                found, size, tag_1, value_1, tag_2, value_2, after, n, spare = header(b, p)
                stop = p + (size + 2)
                if found != tag or size > 127 or stop > end:
                    break
                if tag_1 != 8 or value_1 > 127 or tag_2 != 16:
                    break
                left = size - 4
                if value_2 > 127:
                    if after > 127:
                        break
                    value_2 += after * 128 - 128
                    after, n, left = n, spare, left - 1
                m = new(cls)
                fill(m, b"", value_1, value_2)
                if left:
                    if n != left - 2 or not (name := strings[after]):
                        break
                    setattr(m, name, b[stop - n : stop].decode())
                into.append(m)
                p = stop
        except _GIVE_UP:
            pass
        return general(into, b, p, end, depth, memo) if p < end else p

    return run


def _by_tag(plan: Plan, wire_type: int, repeated: bool = False) -> list[str]:
    """By one-byte tag: the attribute of each plain integer or string, alone or in a list."""
    names = [""] * 256
    for field in plan.descriptor.fields:
        plain = isinstance(field.kind, String) if wire_type == LEN else field.kind.is_plain
        if (
            plain
            and field.repeated == repeated
            and not (field.key or field.oneof)
            and field.number < 16
            and plan.reads(field)
        ):
            names[field.number << 3 | wire_type] = field.attribute
    return names


def _messages(tag: int, plan: Plan) -> Run:
    """Reads the integers and strings that each element opens with; the loop reads the rest."""
    cls, new, fill = plan.cls, object.__new__, initializer(plan.cls)
    ints, strings, lists = _by_tag(plan, VARINT), _by_tag(plan, LEN), _by_tag(plan, LEN, True)

    def run(into: list[Any], b: bytes, p: int, end: int, depth: int, memo: Memo) -> int:
        if not depth:
            return p
        seen = None if memo is None else memo[plan, depth - 1]
        last = end - 1
        while p < last and b[p] == tag:
            size = b[p + 1]
            q = p + 2
            if size > 127:  # A length of three bytes comes out too long, too.
                size += b[q] * 128 - 128 if q < end else end
                q += 1
            stop = q + size
            if stop > end or size > _LONGEST_REMEMBERED:
                break
            p = stop
            raw = b[q:stop]
            if seen is not None and type(known := seen.get(raw, 1)) is not int:
                into.append(known())
                continue
            m = new(cls)
            fill(m)
            at = 0
            try:
                while at < size:
                    first = raw[at]
                    n = raw[at + 1]
                    if name := ints[first]:
                        if n < 128:
                            setattr(m, name, n)
                            at += 2
                        elif (high := raw[at + 2]) < 128:
                            setattr(m, name, n - 128 + high * 128)
                            at += 3
                        else:
                            break
                    elif (name := strings[first]) and n < 128 and (stop := at + 2 + n) <= size:
                        setattr(m, name, raw[at + 2 : stop].decode())
                        at = stop
                    elif (name := lists[first]) and n < 128 and (stop := at + 2 + n) <= size:
                        getattr(m, name).append(raw[at + 2 : stop].decode())
                        at = stop
                    else:
                        break
            except _GIVE_UP:
                pass
            if at < size:
                try:
                    read(m, plan, raw, at, size, depth - 1, memo)
                except DecodeError as error:
                    raise _moved(error, q) from None
            if seen is not None and len(seen) < _MOST_REMEMBERED:
                seen[raw] = known + 1 if known < _WORTH_COPYING else copier(m)
            into.append(m)
        return p

    return run


def _moved(error: DecodeError, start: int) -> DecodeError:
    """An error from a slice, with its offset counted from before `start`."""
    error.offset = (error.offset or 0) + start
    return error


def _entries_of_messages(tag: int, entry: Plan) -> Run:
    kind = entry.descriptor.fields[0].kind
    key_tag = 8 | kind.wire_type
    entry.build()
    plan = entry.rows[16 | LEN][2]
    cls = plan.cls

    def split(raw: bytes) -> tuple[Any, int]:
        """The key of an entry that is a key and then a value, and where the value starts."""
        size = len(raw)
        key: Any
        if raw[0] != key_tag:
            raise ValueError
        if key_tag == 8 | LEN:
            q, at = decode_span(raw, 1, size)
            key = raw[q:at].decode()
        elif isinstance(kind, Fixed):
            at = 1 + kind.size
            key = kind.decode(raw[1:at])
        else:
            key, at = decode_varint(raw, 1)
            key = kind.decode(key)
        q, stop = decode_span(raw, at + 1, size)
        if raw[at] != 16 | LEN or stop != size:
            raise ValueError
        return key, q

    def run(into: dict[Any, Any], b: bytes, p: int, end: int, depth: int, memo: Memo) -> int:
        if depth < 2:
            return p
        # An attr mostly recurs with its key, and a stack under a new one.
        entries = {} if memo is None else memo[entry, depth]
        last = end - 1
        while p < last and b[p] == tag:
            size = b[p + 1]
            q = p + 2
            if size > 127:
                size += b[q] * 128 - 128 if q < end else end
                q += 1
            stop = q + size
            if stop > end or size > _LONGEST_REMEMBERED:
                break
            raw = b[q:stop]
            if size < 128 and (known := entries.get(raw)):
                into[known[0]] = known[1]()
                p = stop
                continue
            try:
                at = raw[1] + 4
                if raw[0] == key_tag == 8 | LEN and at < 132 and raw[at - 2] == 16 | LEN:
                    key = raw[2 : at - 2].decode()
                    if (n := raw[at - 1]) > 127:
                        n += raw[at] * 128 - 128
                        at += 1
                    if n != size - at:
                        break
                else:
                    key, at = split(raw)
            except _GIVE_UP:
                break
            p = stop
            body = raw[at:]
            seen = {} if memo is None else memo[plan, depth - 2]
            if type(known := seen.get(body, 1)) is not int:
                if size < 128 and len(entries) < _MOST_REMEMBERED:
                    entries[raw] = key, known
                into[key] = known()
                continue
            m = cls()
            try:
                read(m, plan, body, 0, len(body), depth - 2, memo)
            except DecodeError as error:
                error.prepend(f"[{quote(key)}]")
                raise _moved(error, q + at) from None
            if len(seen) < _MOST_REMEMBERED:
                seen[body] = known + 1 if known < _WORTH_COPYING else copier(m)
            into[key] = m
        return p

    return run


def ascii_reader(cls: Any) -> Callable[[bytes, str, int, int], Any] | None:
    """If `cls` has the shape: a function of `(bytes, the same as text, start, end)`.

    Names and small clusters are ASCII. Every tag, length and key in them is one byte and every
    string is valid, so the input is decoded once and then only sliced.

    It gives the message, or None if the fields are not just those of `cls`, in number order.
    """
    shapes = ascii_shapes(describe(cls))
    if not shapes or cls is not describe(cls).cls:
        return None
    rows: list[tuple[int, int, str, Any]] = [
        (f.number << 3 | LEN, shape, f.attribute, f.message and ascii_reader(f.message))
        for f, shape in shapes
    ]
    fill = initializer(cls)

    def read_ascii(b: bytes, text: str, p: int, end: int) -> Any:
        m = _new(cls)
        fill(m)
        try:
            for tag, shape, name, read_child in rows:
                into = getattr(m, name)
                if shape == STRINGS:
                    while p < end and b[p] == tag:
                        q = p + 2
                        p = q + b[p + 1]
                        into.append(text[q:p])
                    continue
                while p < end and b[p] == tag:
                    q = p + 2
                    p = q + b[p + 1]
                    if shape == ENTRIES:
                        if b[q] != 8 or b[q + 2] != 18 or (at := q + 4) + b[q + 3] != p:
                            return None
                        into[b[q + 1]] = text[at:p]
                    elif not read_child:
                        setattr(m, name, text[q:p])
                    elif (child := read_child(b, text, q, p)) is None:
                        return None
                    else:
                        into.append(child)
        except IndexError:
            return None
        return m if p == end else None

    return read_ascii
