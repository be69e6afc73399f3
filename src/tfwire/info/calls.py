"""A call as rows of the summary's screen."""

from __future__ import annotations

from collections.abc import Iterator
from json import dumps
from typing import Any

from ..capture.calls.call import SIDES
from ..capture.calls.status import status_name
from ..errors import count, some_of

_LONGEST = 200


def call_rows(call: dict[str, Any]) -> Iterator[tuple[str, str]]:
    parts = [(call["path"] or "no path") + (" (detected)" if call["detected"] else "")]
    parts += [] if call["protocol"] == "grpc" else [call["protocol"]]
    if call["client"] or call["server"]:
        parts.append(f"{call['client'] or '?'} -> {call['server'] or '?'}")
    elif all(call["endpoints"]):
        parts.append(" <-> ".join(call["endpoints"]))
    parts += [f"{count(call[side + 's'], side)} ({call[side + '_size']:,} B)" for side in SIDES]
    if unsided := call["messages"] - call["requests"] - call["responses"]:
        parts.append(f"{unsided} of unknown side")
    if call["json_messages"]:
        parts.append(f"{call['json_messages']} in JSON")
    parts += [_outcome(call), call["damage"]]
    if call["duration"] is not None:
        parts.append(f"{call['duration'] * 1000:,.1f} ms")
    yield f"call {call['number']}", ", ".join(filter(None, parts))
    if call["candidates"] and not call["path"]:
        yield "  could be", some_of(call["candidates"])
    for each in call["details"]:
        yield "  detail", dumps(each, ensure_ascii=False)[: 2 * _LONGEST]
    for block, pairs in call.get("headers", {}).items():
        yield from ((f"  {block}", f"{name}: {value}") for name, value in pairs)


def _outcome(call: dict[str, Any]) -> str:
    status, cause = call["status"], call["inferred_from"]
    text = f"status {status}"
    if status is None:
        text = "failed, with the message" if call["status_message"] else "no status"
    name = ", inferred from ".join(filter(None, (status_name(status), cause)))
    return " ".join(filter(None, (text, call["status_message"][:_LONGEST], status and f"({name})")))
