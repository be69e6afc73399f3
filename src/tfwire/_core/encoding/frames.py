"""The direct path for `StackTrace.file_line_cols`: frames of a file's index, a line and a name."""

from __future__ import annotations

from ...wire import LEN
from ..schema.frames import holds_frames
from .pieces import TEXT_VARINTS, text_heads

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ..schema.descriptor import Field
    from .writers import Run

# A dict, so that a negative number is not found.
_UP_TO_LINE = {n: f"\x08{chr(n)}\x10" for n in range(128)}


def run_for(field: Field) -> Run | None:
    if not holds_frames(field) or field.number > 15:
        return None
    cls, heads, name_heads = field.message, text_heads(field.number << 3 | LEN), text_heads(0x22)

    def run(values: list[Any]) -> Any:
        parts = []
        try:
            for m in values:
                if type(m) is not cls:
                    return b""
                held = m.__dict__
                index, line = held["file_index"], held["line"]
                if type(index) is not int or type(line) is not int:
                    return b""
                line = TEXT_VARINTS[line]
                if len(held) == 2:
                    parts.append(f"{heads[len(line) + 3]}{_UP_TO_LINE[index]}{line}")
                    continue
                name = held["func"]
                if len(held) != 3 or type(name) is not str or not name.isascii():
                    return b""
                size = len(name)
                head = heads[size + 5 + len(line)]
                parts.append(f"{head}{_UP_TO_LINE[index]}{line}{name_heads[size]}{name}")
        except LookupError:
            return b""
        return "".join(parts).encode("latin-1")

    return run
