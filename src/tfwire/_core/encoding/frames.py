"""The fast path for `StackTrace.file_line_cols`: frames of a file's index, a line and a name."""

from __future__ import annotations

from ...wire import LEN
from ..descriptors.frames import holds_frames
from .pieces import TEXT_VARINTS, text_heads

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ..descriptors.descriptor import Field
    from .writers import FastPath

# A dict, so that a negative number is not found.
_UP_TO_LINE = {n: f"\x08{chr(n)}\x10" for n in range(128)}


def fast_path_for(field: Field) -> FastPath | None:
    if not holds_frames(field) or field.number > 15:
        return None
    cls, heads, name_heads = field.message, text_heads(field.number << 3 | LEN), text_heads(0x22)

    def fast_path(values: list[Any]) -> Any:
        parts = []
        try:
            for m in values:
                if type(m) is not cls:
                    return b""
                fields = m.__dict__
                index, line = fields["file_index"], fields["line"]
                if type(index) is not int or type(line) is not int:
                    return b""
                line = TEXT_VARINTS[line]
                if len(fields) == 2:
                    parts.append(f"{heads[len(line) + 3]}{_UP_TO_LINE[index]}{line}")
                    continue
                name = fields["func"]
                if len(fields) != 3 or type(name) is not str or not name.isascii():
                    return b""
                size = len(name)
                head = heads[size + 5 + len(line)]
                parts.append(f"{head}{_UP_TO_LINE[index]}{line}{name_heads[size]}{name}")
        except LookupError:
            return b""
        return "".join(parts).encode("latin-1")

    return fast_path
