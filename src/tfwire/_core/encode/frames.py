"""The direct path for `StackTrace.file_line_cols`: messages of two integers and maybe a string."""

from __future__ import annotations

from ..schema.kinds import String
from . import lists
from .pieces import CHAR, SHORT_VARINTS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ..schema.descriptor import Field
    from .loop import Run
    from .plan import Plan


_FIRSTS = {n: f"\x08{CHAR[n]}\x10" for n in range(128)}


def run_for(field: Field, plan: Plan) -> Run | None:
    child = plan.child(field) if field.repeated else None
    plain = [f for f in child.descriptor.fields if f.has_presence and not f.oneof] if child else []
    if child is None or [f.number for f in plain[:2] if f.kind.is_plain] != [1, 2]:
        return None
    heads, cls, name_1, name_2 = (
        plan.heads(field),
        child.cls,
        plain[0].attribute,
        plain[1].attribute,
    )
    text = next((f for f in plain if isinstance(f.kind, String) and f.number < 16), None)
    name_3, text_heads = (text.attribute, child.heads(text)[:120]) if text else ("", [])
    # By the first integer, all that comes before a second of one byte, or of two. They are dicts so
    # that a negative number is not found.
    before_one = {n: f"{heads[4]}\x08{CHAR[n]}\x10" for n in range(128)}
    before_two = {n: f"{heads[5]}\x08{CHAR[n]}\x10" for n in range(128)}
    general = lists.of_messages(heads, child)

    def run(values: Any, depth: int) -> Any:
        parts = []
        try:
            for m in values:
                held = m.__dict__
                first, second = held[name_1], held[name_2]
                if type(m) is not cls or type(first) is not int or type(second) is not int:
                    raise TypeError
                if len(held) == 2:
                    parts.append(before_one[first] if second < 128 else before_two[first])
                    parts.append(SHORT_VARINTS[second])
                    continue
                name, line = held[name_3], SHORT_VARINTS[second]
                if len(held) != 3 or type(name) is not str or not name.isascii():
                    raise TypeError
                size = len(name)
                parts.append(
                    f"{heads[size + 5 + len(line)]}{_FIRSTS[first]}{line}{text_heads[size]}{name}"
                )
        except (AttributeError, LookupError, TypeError):
            return general(values, depth)
        return "".join(parts)

    return run
