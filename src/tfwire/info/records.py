"""What a whole stream of Examples, SequenceExamples or Events holds."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from .._core import which_oneof
from ..example.converting import values_of

_KINDS = {int: "int64", float: "float", bytes: "bytes"}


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


def of_events(messages: Iterable[Any]) -> dict[str, Any]:
    steps = _Ranges()
    for event in messages:
        for value in event.summary.value if event.summary else ():
            plugin = value.metadata and value.metadata.plugin_data
            kind = (plugin and plugin.plugin_name) or which_oneof(value, "value")
            steps.add(
                value.tag or value.node_name,
                [kind] if kind and kind != "tensor" else [],
                event.step,
            )
    return {"tags": steps.facts("steps", "values")}
