"""The comments of a .proto file, each with the declaration that it is about."""

from __future__ import annotations

import re
from textwrap import dedent

from .syntax import Node

_ENDS_A_STATEMENT = (";", "{", "}")


def _bare(comment: str) -> str:
    if comment.startswith("//"):
        return comment[2:].lstrip("/")
    return re.sub(r"(?m)^[ \t]*\*(?!\S)", "", comment[2:-2].strip("*"))


def annotate(text: str, tokens: re.Pattern[str], nodes: list[Node]) -> None:
    """Give each node the comment just above its statement, and that on the line where it ends."""
    starts: list[int] = []  # By token: the first token of its statement.
    above: dict[int, list[str]] = {}  # By that first token.
    beside: dict[int, str] = {}
    waiting: list[str] = []
    is_between = True
    for found in tokens.finditer(text):
        body = found[0].lstrip()
        gap = found[0].count("\n", 0, len(found[0]) - len(body))
        waiting = [] if gap > 1 else waiting  # A blank line sets a comment apart.
        if found[1]:
            if is_between:
                above[len(starts)] = waiting
            starts.append(len(starts) if is_between else starts[-1])
            waiting, is_between = [], found[1] in _ENDS_A_STATEMENT
        elif body[:1] == "/" and is_between:
            if starts and not (gap or waiting):
                beside[starts[-1]] = _bare(body).strip()
            else:
                waiting.append(_bare(body))
    for node in nodes:
        start = starts[node.at]
        parts = dedent("\n".join(above[start])).strip(), beside.get(start, "")
        node.comment = "\n\n".join(filter(None, parts))
