"""Finding the nodes that an error text names."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from .graph import stem

# No class admits the bracket that opens its tag, so a long line is searched once.
_TAG = re.compile(
    r"""(?:\{\{function_node\ (?P<function>[^{}\n]+)\}\}\ ?)?
      \{\{(?:colocation_)?node\ (?P<tagged>[^{}\n]+)\}\}
    | \{\{function_node\ (?P<entry>[^{}\n]+)\}\} | \[Op:(?P<op>[^\[\]\n]+)\]
    | (?:Detected\ at\ node|\bNode:|Caused\ by\ op|Original\ stack\ trace\ for)
      \ u?'(?P<quoted>[^'\n]{1,1000})'
    | Detected\ at\ node\ (?P<detected>\S+)
    | \[\[(?:node|Node:)\ (?P<worded>[^\s\[\]]+)
    | while\ converting\ (?P<converting>[^\s\[\]]+)\[
    | '(?:tf|tfl)\.(?P<mlir_op>\w+)\\?'\ op
    | (?:TF\ Select|Custom)\ ops:\ (?P<mlir_ops>\w+(?:,\ \w+)*)
    | (?P<location>loc\((?:callsite\(){0,50})?
      fused\["(?P<fused_op>\w+):",\ "(?P<fused>[^"\n]{1,1000})"\](?!\):\ called\ from)
    | \[\[(?P<bare>[^\s\[\]{},]+)\]\]
    """,
    re.X | re.M,
)
_FRAME = re.compile(r'File "([^"\n]{1,1000})", line (\d{1,9})')


@dataclass(slots=True)
class Mentions:
    """What an error names. `nodes` come surest first, each with its function if given."""

    nodes: dict[tuple[str, str | None], None] = field(default_factory=dict)
    ops: dict[str, None] = field(default_factory=dict)  # Those that it gives no node for.
    entries: dict[str, None] = field(default_factory=dict)  # The functions that were being run.
    stems: frozenset[str] = frozenset()  # The same, less the numbers that loading changes.
    lines: set[tuple[str, int]] = field(default_factory=set)  # Frames of the error's own stacks.


def parse_error(text: str) -> Mentions:
    """Every tag in an error or a whole log."""
    found = Mentions()
    named: list[tuple[str, str | None]] = []
    bracketed: list[tuple[str, str | None]] = []
    located = set()
    for match in _TAG.finditer(text):
        which = match.lastgroup or ""
        value = match[which].strip()
        if which in ("entry", "op"):
            found.entries[value] = None
        elif which == "converting":  # XLA names the function after the node.
            if named and named[-1][1] is None:
                named[-1] = named[-1][0], value
        elif which in ("mlir_op", "mlir_ops"):
            found.ops |= dict.fromkeys(value.split(", "))
        elif which == "fused":  # An MLIR location has the op first, and then the calls around it.
            name, _, function = value.partition("@")
            if match["location"] or function:
                (named if match["location"] else bracketed).append((name, function or None))
                located.add(match["fused_op"])
        elif which != "bare":
            named.append((value, match["function"]))
        elif not value.lstrip("-").replace(".", "").isdigit():  # That is a printed tensor.
            # These are the nodes that the failure then reached, so they come last.
            bracketed.append((value, None))
    found.ops = {op: None for op in found.ops if op not in located}
    placed = {name for name, function in named if function}
    for name, within in named + bracketed:
        if within or name not in placed:
            found.nodes[name, within] = None
    found.stems = frozenset(map(stem, found.entries))
    found.lines = {(path, int(line)) for path, line in _FRAME.findall(text)}
    return found
