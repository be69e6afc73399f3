"""The direct path for a list of strings, such as `original_node_names` and a node's inputs."""

from __future__ import annotations

from ..schema.kinds import String
from . import loop
from .loop import GIVE_UP

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .loop import Passed, Row, Run


def run_for(tag: int, row: Row) -> Run | None:
    if row.op != loop.ADD_BYTES or not isinstance(row.using, String):
        return None
    name = row.name

    def run(held: dict[str, Any], b: bytes, p: int, end: int, depth: int, passed: Passed) -> int:
        into = held.setdefault(name, [])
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
        except GIVE_UP:
            pass
        return p

    return run
