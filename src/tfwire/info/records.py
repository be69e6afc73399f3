"""What a whole stream of Examples, SequenceExamples or Events holds."""

from __future__ import annotations

import os
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from .._core import which_oneof
from ..example.converting import values_of
from ..table.restarts import Steps, restart_step

_KINDS = {int: "int64", float: "float", bytes: "bytes"}
_BATCH = 4096


@dataclass(slots=True)
class _Seen:
    kinds: set[str]
    least: int
    most: int
    records: int = 0


class _Ranges:
    """By name: the kinds that it has had, the range of its lengths or steps, and how often."""

    def __init__(self) -> None:
        self.found: dict[str, _Seen] = {}

    def add(self, name: str, kinds: Iterable[str], number: int) -> None:
        seen = self.found.get(name) or self.found.setdefault(name, _Seen(set(), number, number))
        seen.kinds.update(kinds)
        if not seen.least <= number <= seen.most:
            seen.least, seen.most = min(seen.least, number), max(seen.most, number)
        seen.records += 1

    def add_features(self, features: Any) -> None:
        for name, feature in features.feature.items() if features else ():
            self.add(name, _kinds([feature]), len(values_of(feature)))

    def facts(self, span: str = "lengths", count: str = "records") -> dict[str, Any]:
        return {
            name: {
                "kind": " or ".join(sorted(seen.kinds)) or None,
                span: [seen.least, seen.most],
                count: seen.records,
            }
            for name, seen in sorted(self.found.items())
        }


def _kinds(features: Iterable[Any]) -> set[str]:
    return {kind.removesuffix("_list") for each in features if (kind := which_oneof(each, "kind"))}


def of_examples(examples: Iterable[dict[str, list[Any]]]) -> dict[str, Any]:
    lengths = _Ranges()
    for example in examples:
        for name, values in example.items():
            lengths.add(name, (_KINDS[type(values[0])],) if values else (), len(values))
    return {"features": lengths.facts()}


def of_sequences(messages: Iterable[Any]) -> dict[str, Any]:
    context, steps = _Ranges(), _Ranges()
    for m in messages:
        context.add_features(m.context)
        for name, each in m.feature_lists.feature_list.items() if m.feature_lists else ():
            steps.add(name, _kinds(each.feature), len(each.feature))
    return {"features": context.facts(), "feature_lists": steps.facts()}


class Logs:
    """The tags of some event logs. Files that follow one another in a folder are one run."""

    def __init__(self, all_steps: bool) -> None:
        self._all_steps, self._steps, self._ranges = all_steps, Steps(), _Ranges()
        self._kinds: dict[str, set[str]] = {}
        self._run: str | None = None

    def add(self, path: str, events: Iterable[Any]) -> None:
        if self._run != (run := os.path.dirname(path)):
            self._end_run()
        self._run, batch = run, list[dict[str, Any]]()
        for event in events:
            if not self._all_steps and (step := restart_step(event)) is not None:
                self._steps.restart(step, len(batch))
            for value in event.summary.value if event.summary else ():
                plugin = value.metadata and value.metadata.plugin_data
                kind = (plugin and plugin.plugin_name) or which_oneof(value, "value")
                batch.append({"tag": (tag := value.tag or value.node_name), "step": event.step})
                if kind and kind != "tensor":
                    self._kinds.setdefault(tag, set()).add(kind)
            if len(batch) > _BATCH:
                self._steps.hold(batch)
                batch = []
        self._steps.hold(batch)

    def _end_run(self) -> None:
        for row in (row for batch in self._steps.end_run() for row in batch):
            self._ranges.add(row["tag"], self._kinds.get(row["tag"], ()), row["step"])

    def facts(self) -> dict[str, Any]:
        self._end_run()
        counts = {"superseded": self._steps.dropped, "repeated_steps": self._steps.repeated}
        return {"tags": self._ranges.facts("steps", "values")} | {
            k: n for k, n in counts.items() if n
        }
