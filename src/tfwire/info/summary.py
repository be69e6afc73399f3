"""The summary of a capture: of its first message, of all its records, or of its calls."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cache
from importlib import import_module
from itertools import chain
from typing import Any

from .._core import Message, built_in, describe, message_type
from ..capture import Capture, Payload, UnknownTypeError
from ..capture.input import Input
from ..capture.locating.location import Location
from ..capture.locating.shards import is_log
from ..errors import DecodeError, Notice, in_file
from .facts import cluster_facts, debug_info_facts, message_facts
from .shards import combine

_EVENT = "tensorflow.Event"
_RECORDS = ("tensorflow.Example", "tensorflow.SequenceExample", _EVENT)


def summarize(
    capture: Capture, *, headers: bool = False, all_steps: bool = False
) -> dict[str, Any]:
    """The facts about a capture, as plain data that `json.dumps` takes. Raises DecodeError.

    With `headers`, each call has its headers and trailers, with credentials masked. `all_steps`
    counts the steps of a log that a restart superseded.
    """
    for location in capture.locations:
        if not location.has_messages:
            if capture.is_sharded:
                raise DecodeError(f"{location.name} is a checkpoint, which is summarised alone")
            return _of_checkpoint(location)
    logs = cache(lambda: import_module(".records", __package__).Logs(all_steps))
    summaries = capture.each(lambda each: [(each.path or "-", _of_input(each, headers, logs))])
    facts = combine(summaries) if capture.is_sharded else next(summaries)[1]
    return facts | logs().facts() if isinstance(facts.get("tags"), dict) else facts


def _about(each: Input, name: str | None, messages: int) -> dict[str, Any]:
    about = {"type": name, "form": each.form, "framing": each.framing}
    return about | {"size": each.source.consumed, "messages": messages}


def _of_input(each: Input, headers: bool, logs: Callable[[], Any]) -> dict[str, Any]:
    if each.traffic:
        each.traffic.keeps_headers = headers
        return _of_calls(each)
    if not (call := each.recognition.call):
        return _of_messages(each, logs)
    try:
        facts = _of_messages(each, logs)
    except UnknownTypeError:  # The call is still worth showing.
        facts = _about(each, None, sum(1 for _ in each.payloads()))
    call.headers = call.headers if headers else None
    return facts | {"calls": [call.to_json(each.judge.registry)]}


def _of_messages(each: Input, logs: Callable[[], Any]) -> dict[str, Any]:
    if each.tf_config is not None:
        from ..cluster import from_tf_config

        return _about(each, "TF_CONFIG", 1) | cluster_facts(from_tf_config(each.tf_config))
    # A log that has only just begun holds too little to be detected.
    is_new_log = bool(each.recognition.untyped) and is_log(each.path or "")
    if not (is_new_log or each.types):  # A stream with no message.
        return _about(each, None, 0)
    name = _EVENT if is_new_log else describe(each.message_type).full_name
    messages = _Messages(each, name == _EVENT, is_new_log)
    if name in _RECORDS:
        facts = _of_records(name, each, messages, logs)
    else:
        facts = {}
        for cls, payload in messages:
            facts = facts or (message_facts(each, cls, payload) if len(payload.data) else {})
        _add_files_beside(facts, each.location)
    return _about(each, name, messages.count) | facts | messages.unfinished


class _Messages:
    """Each message's type and bytes, counted. An event log may be `unfinished`."""

    def __init__(self, source: Input, is_log: bool, is_new_log: bool) -> None:
        self.count, self.unfinished = 0, dict[str, str]()
        self._source, self._is_log, self._is_new_log = source, is_log, is_new_log

    def __iter__(self) -> Iterator[tuple[type[Message], Payload]]:
        each = self._source
        for payload in each.payloads():
            if payload.damage and self._is_log and payload.damage.code == "cut":
                self.unfinished["unfinished"] = str(payload.damage)
                each.remarks.append(
                    Notice(": ".join(filter(None, (each.path, str(payload.damage)))))
                )
                return
            if payload.damage:
                raise payload.damage
            self.count += 1
            yield (
                built_in(message_type(_EVENT) if self._is_new_log else each.type_of(payload)),
                payload,
            )


def _of_records(
    name: str, each: Input, payloads: _Messages, logs: Callable[[], Any]
) -> dict[str, Any]:
    from ..example import read
    from . import records

    if name == "tensorflow.Example":
        return records.of_examples(read((payload for _, payload in payloads), ignore_unknown=True))
    messages = (each.decode(cls, payload) for cls, payload in payloads)
    if name != _EVENT:
        return records.of_sequences(messages)
    logs().add(each.path or "", messages)
    return {"tags": {}}  # A later file of the run may supersede some.


def _of_calls(each: Input) -> dict[str, Any]:
    """The facts about calls. A lost packet is reported among them, and is not raised."""
    traffic = each.traffic
    assert traffic is not None
    traffic.calls, messages, damage = [], 0, None
    try:
        for _ in each.payloads():
            messages += 1
    except DecodeError as error:
        if error.code != "lost":
            raise
        damage = str(error)
    calls = [call.to_json(each.judge.registry) for call in traffic.calls if traffic.is_wanted(call)]
    rest = {"calls": calls, "passed_over": dict(traffic.passed_over), "damage": damage}
    return _about(each, None, messages) | rest


def _of_checkpoint(location: Location) -> dict[str, Any]:
    from .variables import summarize_checkpoint

    with in_file(location.name):
        facts = summarize_checkpoint(str(location.checkpoint))
    _add_paths(facts, location)
    return facts


def _add_paths(facts: dict[str, Any], location: Location) -> None:
    from .._paths.files import paths_beside

    if beside := paths_beside(location):
        facts["paths"] = sorted({*facts.get("paths", ()), *chain(*beside.values())})
        facts["paths_by_file"] = beside


def _add_files_beside(facts: dict[str, Any], location: Location) -> None:
    """Add what a model's other files say: its debug info, its paths and its variables."""
    if "debug_info" in facts and location.debug_info:
        facts["debug_info"] = debug_info_facts(location.debug_info)
    if "paths" in facts:
        _add_paths(facts, location)
    if "weights" in facts and location.checkpoint:
        from .variables import summarize_checkpoint

        # The graph may have several nodes for one variable, so only the checkpoint can count them.
        try:
            stored = summarize_checkpoint(location.checkpoint)
        except DecodeError as error:
            facts["variables_error"] = str(in_file(location.checkpoint + ".index").named(error))
        else:
            facts["weights"] |= stored["weights"]
            facts |= {key: stored[key] for key in ("parameters", "trainable", "state", "variables")}
