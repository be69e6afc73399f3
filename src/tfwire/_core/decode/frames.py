"""The direct path for `StackTrace.file_line_cols`: messages of two integers and maybe a string."""

from __future__ import annotations

from struct import Struct

from ...wire import LEN
from ..schema.kinds import String
from . import loop
from .loop import GIVE_UP, container

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .loop import Passed, Row, Run

_new = object.__new__


def run_for(tag: int, row: Row) -> Run | None:
    if row.op != loop.ADD_MESSAGE:
        return None
    plan, field = row.using, row.field
    plain = [f for f in plan.descriptor.fields if f.singular and not f.oneof and plan.reads(f)]
    if [f.number for f in plain[:2] if f.kind.is_plain] != [1, 2]:
        return None
    cls, name_1, name_2 = plan.cls, plain[0].attribute, plain[1].attribute
    strings = {
        f.number << 3 | LEN: f.attribute
        for f in plain
        if isinstance(f.kind, String) and f.number < 16
    }
    header = Struct("9B").unpack_from

    def run(held: dict[str, Any], b: bytes, p: int, end: int, depth: int, passed: Passed) -> int:
        into = container(held, field)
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
                m = _new(cls)
                setattr(m, name_1, value_1)
                setattr(m, name_2, value_2)
                if left:
                    if n != left - 2:
                        break
                    setattr(m, strings[after], b[stop - n : stop].decode())
                into.append(m)
                p = stop
        except GIVE_UP:
            pass
        return p

    return run
