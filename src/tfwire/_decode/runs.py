"""Direct paths: tight loops over a run of one field, chosen by the field's shape.

A run takes `(container, b, p, end, depth, memo)` with `p` at a tag, reads as many plain elements as
it can, and returns where it stopped. It holds no rule of its own: at anything unusual or damaged
it stops, and the general loop reads that element.
"""

from __future__ import annotations

from struct import Struct

from .._kinds import STRING, Fixed, String
from ..errors import DecodeError, quote
from ..wire import LEN, VARINT, decode_span, decode_varint
from . import loop
from .copier import copier, initializer
from .loop import read

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, TypeAlias

    from .._descriptor import Descriptor
    from .loop import Memo
    from .plan import Plan

    Run: TypeAlias = Callable[[Any, bytes, int, int, int, Memo], int]

# Graphs repeat the same attrs, shapes and frames thousands of times, and copying a message is
# quicker than reading it. These bound where remembering pays, and what it may hold.
_LONGEST_REMEMBERED = 1024
_MOST_REMEMBERED = 8192
_WORTH_COPYING = 3


def for_field(tag: int, op: int, arg: Any) -> Run | None:
    """The direct path for a row of the general loop, if its shape has one."""
    if op == loop.ADD_BYTES and isinstance(arg, String):
        return _strings(tag)
    if op == loop.ADD_MESSAGE:
        return _messages(tag, arg)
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


def for_whole_message(descriptor: Descriptor) -> Callable[[Any, bytes], bool] | None:
    """For a message that is only lists of strings: a reader that says whether it got it all."""
    fields = descriptor.fields
    if not fields or not all(f.repeated and f.kind is STRING and f.number < 16 for f in fields):
        return None
    names = {field.number << 3 | LEN: field.attribute for field in fields}

    def read_names(m: Any, b: bytes) -> bool:
        # In ASCII every length is one byte and every string is valid.
        p, end = 0, len(b)
        try:
            text = b[:].decode("ascii")  # A map has no `decode`, but its slice has.
            while p < end:
                tag = b[p]
                into = getattr(m, names[tag])
                while p < end and b[p] == tag:
                    q = p + 2
                    p = q + b[p + 1]
                    into.append(text[q:p])
        except (LookupError, UnicodeDecodeError):
            return False
        return p == end

    return read_names


def _strings(tag: int) -> Run:
    def run(into: list[str], b: bytes, p: int, end: int, depth: int, memo: Memo) -> int:
        try:
            while p < end and b[p] == tag:
                n = b[p + 1]
                q = p + 2
                if n > 127:
                    q, stop = decode_span(b, p + 1, end)
                elif (stop := q + n) > end:
                    break
                into.append(b[q:stop].decode())
                p = stop
        except (IndexError, ValueError):
            pass
        return p

    return run


def _entries_int_to_string(tag: int) -> Run:
    def run(into: dict[int, str], b: bytes, p: int, end: int, depth: int, memo: Memo) -> int:
        try:
            while depth and p < end and b[p] == tag:
                n = b[p + 1]
                stop = p + 2 + n
                key = b[p + 3]
                if n > 127 or stop > end or b[p + 2] != 8:
                    break
                q = p + 6
                if key > 127:
                    high = b[p + 4]
                    if high > 127:
                        break
                    key += (high << 7) - 128
                    q += 1
                if b[q - 2] != 18 or b[q - 1] != stop - q:
                    break
                into[key] = b[q:stop].decode()
                p = stop
        except (IndexError, ValueError):
            pass
        return p

    return run


def _entries_string_to_fixed(tag: int, kind: Fixed) -> Run:
    unpack, value_tag, tail = (
        Struct("<B" + kind.code).unpack_from,
        16 | kind.wire_type,
        kind.size + 1,
    )

    def run(into: dict[str, int], b: bytes, p: int, end: int, depth: int, memo: Memo) -> int:
        try:
            while depth and p < end and b[p] == tag:
                n = b[p + 1]
                if n > 127:
                    q, stop = decode_span(b, p + 1, end)
                    if b[q] != 10:
                        break
                    q, at = decode_span(b, q + 1, stop)
                else:
                    q = p + 4
                    at = q + b[p + 3]
                    stop = p + 2 + n
                    if b[p + 2] != 10 or stop > end:
                        break
                if at + tail != stop:
                    break
                found, value = unpack(b, at)
                if found != value_tag:
                    break
                into[b[q:at].decode()] = value
                p = stop
        except (IndexError, ValueError):
            pass
        return p

    return run


def _messages(tag: int, plan: Plan) -> Run:
    """Reads the integers and strings that each element opens with; the loop reads the rest."""
    cls, new, fill = plan.cls, object.__new__, initializer(plan.cls)
    ints, strings = [""] * 256, [""] * 256
    for field in plan.descriptor.fields:
        if field.singular and not field.oneof and field.number < 16 and plan.reads(field):
            if field.kind.is_plain:
                ints[field.number << 3 | VARINT] = field.attribute
            elif isinstance(field.kind, String):
                strings[field.number << 3 | LEN] = field.attribute

    def run(into: list[Any], b: bytes, p: int, end: int, depth: int, memo: Memo) -> int:
        if not depth:
            return p
        seen = None if memo is None else memo[plan, depth - 1]
        last = end - 1
        while p < last and b[p] == tag:
            size = b[p + 1]
            q = p + 2
            if size > 127:
                try:
                    q, size = decode_span(b, p + 1, end)
                except DecodeError:
                    break
                size -= q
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
                    else:
                        break
            except (IndexError, ValueError):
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
            q, at = (2, 2 + raw[1]) if raw[1] < 128 else decode_span(raw, 1, size)
            key = raw[q:at].decode()
        elif isinstance(kind, Fixed):
            at = 1 + kind.size
            key = kind.decode(raw[1:at])
        else:
            key, at = decode_varint(raw, 1)
            key = kind.decode(key)
        n = raw[at + 1]
        q, stop = (at + 2, at + 2 + n) if n < 128 else decode_span(raw, at + 1, size)
        if raw[at] != 16 | LEN or stop != size:
            raise ValueError
        return key, q

    def run(into: dict[Any, Any], b: bytes, p: int, end: int, depth: int, memo: Memo) -> int:
        if depth < 2:
            return p
        entries = {} if memo is None else memo[entry, depth]
        last = end - 1
        while p < last and b[p] == tag:
            size = b[p + 1]
            q = p + 2
            stop = q + size
            try:
                if size > 127 or stop > end:
                    q, stop = decode_span(b, p + 1, end)
                    if stop - q > _LONGEST_REMEMBERED:
                        break
                raw = b[q:stop]
                if known := entries.get(raw):
                    into[known[0]] = known[1]()
                    p = stop
                    continue
                key, at = split(raw)
            except (IndexError, ValueError):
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
