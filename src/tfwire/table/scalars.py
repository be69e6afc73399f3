"""The scalars in an event log, as rows."""

from __future__ import annotations

import re
from contextlib import suppress
from struct import Struct
from typing import Any

from .._core import FLOAT, decode
from .._formats.floats import shortest_single
from ..errors import DecodeError, quote
from ..tensor.dtypes import DTYPES, STRING
from ..tensor.values import Values
from ..tf.event import DataClass, Event, Summary
from ..tf.graph import DataType
from ..wire import decode_varints
from .restarts import Steps, restart_step

COLUMNS = ("run", "step", "wall_time", "tag", "value")

_SCALAR_PLUGINS = ("", "scalars")
_REAL = {number for number, each in DTYPES.items() if each is not STRING and each.per_value == 1}


# An event's time, its step unless that is 0, and its summary, which opens with its first tag.
_USUAL = re.compile(
    rb"\x09(.{8})(?:\x10([\x80-\xff]{0,8}[\0-\x7f]))?(\x2a.{5,127})", re.S
).fullmatch
_DOUBLE, _FLOAT = Struct("<d").unpack, Struct("<f").unpack_from
_PROBE = 1.2345678e-29  # A value that no log holds.
_MOST_TEMPLATES = 4096


class Run:
    """Reads the events of one run, which may be spread over several files.

    A tag's summaries differ only in the four bytes of the value. So the first is decoded and kept
    as a template, and later ones are compared with it, which is several times as quick.
    """

    def __init__(self, name: str, steps: Steps | None = None) -> None:
        self.name, self._steps = name, steps
        # Only a tag's first value need say what it is for, so the tags of other plugins are kept.
        self._others: set[str] = set()
        # By a summary's opening: its tag, and its bytes before and after the value.
        self._templates: dict[bytes, tuple[str, bytes, bytes]] = {}

    def add_rows(self, data: bytes, rows: list[dict[str, Any]]) -> None:
        """Add a row for each scalar in one event. Raises DecodeError."""
        if usual := _USUAL(data):
            time, step, summary = usual.groups(b"\0")
            if template := self._templates.get(summary[: summary[5] + 6]):
                tag, before, after = template
                at = len(before)
                if summary[:at] == before and summary[at + 4 :] == after and len(summary) >= at + 4:
                    rows.append(
                        {
                            "run": self.name,
                            "step": decode_varints(step)[0],
                            "wall_time": _DOUBLE(time)[0],
                            "tag": tag,
                            "value": shortest_single(_FLOAT(summary, at)[0]),
                        }
                    )
                    return
        event = decode(data, Event)
        if self._steps and (restart := restart_step(event)) is not None:
            self._steps.restart(restart, len(rows))
        scalars = self._scalars(event)
        for tag, value in scalars:
            cells = self.name, event.step, event.wall_time, tag, value
            rows.append(dict(zip(COLUMNS, cells, strict=True)))
        if usual and len(scalars) == 1 and len(self._templates) < _MOST_TEMPLATES:
            self._learn(usual[3], *scalars[0])

    def _learn(self, summary: bytes, tag: str, value: float) -> None:
        """Keep a template, if another value in the place of this one reads as that and no more."""
        with suppress(ValueError):
            at = summary.rindex(FLOAT.encode(value))
            before, after = summary[:at], summary[at + 4 :]
            probe = decode(before + FLOAT.encode(_PROBE) + after, Event)
            is_alone = (
                summary[1] == len(summary) - 2
                and len(probe.summary.value if probe.summary else ()) == 1
            )
            if is_alone and Run("")._scalars(probe) == [(tag, _PROBE)]:
                self._templates[summary[: summary[5] + 6]] = tag, before, after

    def _scalars(self, event: Event) -> list[tuple[str, float]]:
        found = []
        for each in event.summary.value if event.summary else ():
            tag, simple = each.tag or each.node_name, each.simple_value
            value = self._from_tensor(tag, each) if simple is None else shortest_single(simple)
            if value is not None:
                found.append((tag, value))
        return found

    def _from_tensor(self, tag: str, each: Summary.Value) -> float | None:
        if (about := each.metadata) and about.plugin_data:
            is_scalar = about.plugin_data.plugin_name in _SCALAR_PLUGINS
            if is_scalar or about.data_class == DataClass.DATA_CLASS_SCALAR:
                self._others.discard(tag)
            elif tag not in self._others:
                self._others.add(tag)
                self._templates.clear()
        if tag in self._others or not each.tensor or each.tensor.dtype not in _REAL:
            return None
        try:
            values = Values(each.tensor)
        except ValueError as error:
            raise DecodeError(f"the tensor of the tag {quote(tag)} is invalid: {error}") from None
        if values.size != 1:
            return None
        value = values.unpacked(0, 1)[0]
        if each.tensor.dtype == DataType.DT_FLOAT:
            return shortest_single(value)
        return int(value) if isinstance(value, bool) else value
