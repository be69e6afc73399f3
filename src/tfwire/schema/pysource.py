"""Pieces of Python source. Whatever text goes into one stays text."""

from __future__ import annotations

import math
import textwrap
from typing import Any

WIDTH = 88


def literal(value: Any) -> str:
    """A string, bytes, a number or a bool. A float that is not finite needs the name `float`."""
    if isinstance(value, float) and not math.isfinite(value):
        return f'float("{value}")'
    if not isinstance(value, (str, bytes)):
        return repr(value)
    source = ascii(value)
    prefix, inside = "b" * isinstance(value, bytes), source[source.index(source[-1]) + 1 : -1]
    return source if '"' in inside or "'" in inside else f'{prefix}"{inside}"'


def docstring(text: str, pad: str) -> list[str]:
    """The lines of a docstring, or none if there is no text."""
    lines = []
    for line in text.expandtabs(4).strip().split("\n"):
        indent = line[: len(line) - len(line.lstrip(" "))][:40]
        lines += textwrap.wrap(
            line,
            max(50, WIDTH - len(pad) - 6),
            subsequent_indent=indent,
            break_long_words=False,
            break_on_hyphens=False,
        ) or [""]
    if not any(lines):
        return []
    lines = list(map(_escaped, lines))
    if lines[1:]:  # As ruff would.
        lines[1:] = textwrap.dedent("\n".join(lines[1:])).split("\n")
    if len(lines) == 1:
        return [f'{pad}"""{lines[0]}"""']
    return [f'{pad}"""{lines[0]}', *(each and pad + each for each in lines[1:]), f'{pad}"""']


def _escaped(line: str) -> str:
    line = line.replace("\\", "\\\\").replace('""', '\\"\\"')
    line = "".join(char if char.isprintable() else ascii(char)[1:-1] for char in line)
    # A quote at either end would join those around the docstring.
    if line.endswith('"') and (len(line) - len(line[:-1].rstrip("\\")) - 1) % 2 == 0:
        line = line[:-1] + '\\"'
    return "\\" + line if line.startswith('"') else line


def call(pad: str, opening: str, arguments: list[str]) -> list[str]:
    """A call on one line, or if that is too long, with a line for each argument."""
    line = f"{pad}{opening}{', '.join(arguments)})"
    if len(line) <= WIDTH:
        return [line]
    return [pad + opening, *(f"{pad}    {each}," for each in arguments), pad + ")"]
