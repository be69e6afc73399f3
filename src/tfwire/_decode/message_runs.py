"""Direct paths for runs of messages, in a list or as a map's values. See `runs` for the contract.

Graphs repeat the same attrs, shapes and stacks thousands of times, and copying a message is quicker
than reading it. So a call remembers the bytes of each short element, by type and depth, and once it
has seen them a few times it copies. Nothing ever merges into an element, so one can be a model.
"""

from __future__ import annotations

from struct import Struct
from struct import error as StructError

from .._kinds import Fixed, String
from ..errors import DecodeError, quote
from ..wire import LEN, VARINT, decode_span, decode_varint
from .copier import copier, initializer
from .loop import read

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .loop import Memo
    from .plan import Plan
    from .runs import Run

# Past the end, not UTF-8, or `struct` given a view that is read in place.
GIVE_UP = (LookupError, ValueError, StructError, TypeError)

_LONGEST_REMEMBERED = 1024
_MOST_REMEMBERED = 8192
_WORTH_COPYING = 6  # How many times an element is read before it becomes a model.


def frames(tag: int, plan: Plan, general: Run) -> Run:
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
        except GIVE_UP:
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


def messages(tag: int, plan: Plan) -> Run:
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
            except GIVE_UP:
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


def entries_of_messages(tag: int, entry: Plan) -> Run:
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
            except GIVE_UP:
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
