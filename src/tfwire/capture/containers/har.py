"""The protobuf bodies in a browser's HAR file, as calls."""

from __future__ import annotations

import json
from base64 import b64decode
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from typing import Any
from urllib.parse import unquote, urlsplit

from ...errors import DecodeError, count
from ..framing.reading import read_frames
from ..framing.trailers import status_of
from ..payload import Call, Origin, Payload
from .traffic import Traffic


def entries_of(data: bytes) -> list[Any] | None:
    """The entries, if this is a HAR file and not a message with a field called `log`."""
    with suppress(ValueError, LookupError, TypeError, RecursionError):
        log = json.loads(data)["log"]
        if "version" in log and all("url" in each["request"] for each in log["entries"]):
            return list(log["entries"])
    return None


def payloads(entries: list[Any], traffic: Traffic, max_size: int) -> Iterator[Payload]:
    """The messages of each body whose content type says that it is protobuf."""
    for number, entry in enumerate(entries, 1):
        try:
            _read(entry, traffic, max_size)
        except (ValueError, LookupError, TypeError, AttributeError):
            traffic.damage(f"entry {number} of the HAR file is malformed")
        while traffic.ready:
            yield traffic.ready.popleft()
    if not (traffic.call_count or traffic.problems):
        traffic.passed_over.clear()
        raise DecodeError(f"none of the HAR file's {count(len(entries), 'request')} has protobuf")
    traffic.finish()


def _read(entry: Any, traffic: Traffic, max_size: int) -> None:
    request, response = entry["request"], entry.get("response") or {}
    bodies = {"request": request.get("postData"), "response": response.get("content")}
    bodies = {side: each for side, each in bodies.items() if each and _is_protobuf(each)}
    if not bodies:
        traffic.passed_over["other request"] += 1
        return
    time = 0.0
    with suppress(KeyError, ValueError):
        time = datetime.fromisoformat(entry["startedDateTime"].replace("Z", "+00:00")).timestamp()
    call, url = traffic.begin(time), urlsplit(request["url"])
    call.path, call.server = url.path, url.netloc.rpartition("@")[2]
    traffic.is_wanted(call)
    headers = {each["name"].lower(): each["value"] for each in response.get("headers", ())}
    if "grpc-status" in headers:
        call.status, call.status_message = (
            int(headers["grpc-status"]),
            unquote(headers.get("grpc-message", "")),
        )
    for side, body in bodies.items():
        try:
            for data in _messages(body, call, max_size):
                traffic.message(data, Origin(call, side, time))
        except DecodeError as error:
            traffic.damage(f"in the {side}, {error}", call)


def _is_protobuf(body: Any) -> bool:
    content = body.get("mimeType", "").lower()
    return ("proto" in content or "grpc" in content) and "json" not in content


def _messages(body: Any, call: Call, max_size: int) -> Iterator[bytes]:
    content, text = body["mimeType"].lower(), body.get("text")
    if text is None and body.get("size") != 0:
        raise DecodeError("the browser did not save the body")
    if body.get("encoding") == "base64":
        data = b64decode(text or "")
    elif (text or "").isascii():
        data = (text or "").encode()
    else:
        raise DecodeError("the browser saved the body as text, which changed its bytes")
    if "grpc-web-text" in content:  # Each piece of the stream is padded.
        data = b"".join(b64decode(piece + b"==") for piece in data.split(b"=") if piece)
    if "grpc" not in content and "connect+" not in content:
        yield data
        return
    for frame in read_frames(data, "grpc-web", max_size=max_size):
        if not frame.trailer:
            yield frame.data
        else:
            call.status, call.status_message = status_of(frame.data)
