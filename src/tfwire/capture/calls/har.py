"""A browser's HAR file as exchanges."""

from __future__ import annotations

import json
from base64 import b64decode
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from math import isfinite
from typing import Any
from urllib.parse import urlsplit

from ...errors import DecodeError, count
from ..detection.fit import is_well_formed
from .bodies import is_whole_messages
from .exchange import Exchange, Peers
from .headers import Headers
from .status import CANCELLED, UNAVAILABLE, Outcome
from .traffic import Traffic

_BINARY = 2  # The opcode of a WebSocket frame.


def entries_of(data: bytes) -> list[Any] | None:
    """The entries, if this is a HAR file and not a message with a field called `log`."""
    with suppress(ValueError, LookupError, TypeError, RecursionError):
        log = json.loads(data)["log"]
        if "version" in log and all("url" in each["request"] for each in log["entries"]):
            return list(log["entries"])
    return None


def read_entries(entries: list[Any], traffic: Traffic) -> Iterator[None]:
    """Report each entry to `traffic`, and yield after it."""
    for number, entry in enumerate(entries, 1):
        try:
            _read(entry, traffic)
        except (ValueError, LookupError, TypeError, AttributeError, OverflowError):
            traffic.damage(f"entry {number} of the HAR file is malformed")
        yield None
    if traffic.is_empty:
        found, requests = traffic.passed_over_in_words(), count(len(entries), "request")
        traffic.passed_over.clear()
        reason = f"none of the HAR file's {requests} has protobuf"
        raise DecodeError(f"{reason}; it has {found}" if "JSON" in found else reason)


def _read(entry: Any, traffic: Traffic) -> None:
    request, response = entry["request"], entry.get("response") or {}
    url, start = urlsplit(request["url"]), 0.0
    with suppress(KeyError, ValueError):
        start = datetime.fromisoformat(entry["startedDateTime"].replace("Z", "+00:00")).timestamp()
    peers = Peers((None, url.netloc.rpartition("@")[2]))
    if frames := entry.get("_webSocketMessages"):
        _read_websocket(frames, url.path, start, peers, traffic)
        return
    target = f"{url.path}?{url.query}" if url.query else url.path
    exchange = Exchange(traffic, peers, start)
    opening = [(":method", request.get("method", "GET")), (":path", target)]
    _report(exchange, 0, opening, request, request.get("postData") or {})
    exchange.time = start + _number(entry.get("time")) / 1000
    if response.get("status") == 0 and not (response.get("content") or {}).get("text"):
        error = str(response.get("_error") or "no response")[:100]
        code = CANCELLED if "ABORTED" in error else UNAVAILABLE
        exchange.abort(Outcome(code, inferred_from=f"the browser's report of {error}"))
    else:
        opening = [(":status", str(response.get("status") or 200))]
        _report(exchange, 1, opening, response, response.get("content") or {})
    exchange.close()


def _number(value: Any) -> float:
    return value if isinstance(value, (int, float)) and isfinite(value) and value > 0 else 0


def _report(exchange: Exchange, sender: int, opening: list[Any], message: Any, body: Any) -> None:
    pairs = [*opening, *((each["name"], each["value"]) for each in message.get("headers") or ())]
    if body.get("mimeType") and "content-type" not in (name.lower() for name, _ in pairs):
        pairs.append(("content-type", body["mimeType"]))
    if not all(isinstance(each, str) for pair in pairs for each in pair):
        raise TypeError
    exchange.headers(sender, headers := Headers(pairs))
    size = _number(body.get("size") if sender else message.get("bodySize"))
    if not sender and headers.get("content-length", "").isdigit():
        size = int(headers["content-length"])
    try:
        exchange.data(sender, _bytes_of(body, size))
    except DecodeError as error:
        if sender and int(headers[":status"]) >= 300:
            pass  # The status shows the outcome without it.
        elif exchange.call:
            exchange.loss(sender, f"in the {'response' if sender else 'request'}, {error}")
    exchange.end(sender)


def _bytes_of(body: Any, size: float) -> bytes:
    """A body's bytes. Chrome stores them as UTF-8 if they are valid so, and else as Latin-1."""
    if (text := body.get("text")) is None:
        if size or (body and body.get("size") != 0 and "params" not in body):
            raise DecodeError("the browser did not save the body")
        return b""
    if body.get("encoding") == "base64" or text.isascii():
        found = [b64decode(text) if body.get("encoding") == "base64" else text.encode()]
    elif "\ufffd" in text:
        found = []
    else:
        found = [text.encode(name, "ignore") for name in ("utf-8", "latin-1")]
        found = [
            data
            for data, name in zip(found, ("utf-8", "latin-1"), strict=True)
            if data.decode(name) == text
        ]
        intact = [
            each for each in found if is_whole_messages(each) or is_well_formed(each, sampled=False)
        ]
        if len(found := intact or found) > 1:
            found = [each for each in found if len(each) == size]
    if len(found) != 1:
        raise DecodeError("the browser saved the body as text, which changed its bytes")
    if size > max(len(found[0]), len(text)):
        raise DecodeError(f"the browser saved {len(found[0])} of the body's {size} bytes")
    return found[0]


def _read_websocket(frames: Any, path: str, start: float, peers: Peers, traffic: Traffic) -> None:
    binary = [each for each in frames if each.get("opcode") == _BINARY]
    if len(binary) < len(frames):
        traffic.passed_over["WebSocket message of text"] += len(frames) - len(binary)
    if binary:
        call = traffic.begin(start, "websocket", peers.names, 0)
        call.path = path
        for each in binary:
            sender, time = int(each["type"] != "send"), _number(each.get("time"))
            traffic.message(call, sender, 0, b64decode(each["data"]), time)
        traffic.end(call, 0, start)
