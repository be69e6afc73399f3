"""An HTTP message that was saved with its headers, as by `curl -i`."""

from __future__ import annotations

import re
from contextlib import suppress
from http.client import HTTPException, HTTPResponse, IncompleteRead, parse_headers
from io import BytesIO
from types import SimpleNamespace
from typing import Any, NamedTuple

from ..._core import Message
from ...errors import DecodeError, quote
from ...wire import scan
from ..detection.fit import is_well_formed
from ..framing.prefixed import grpc_frame
from ..payload import Payload
from .bodies import decompressed, frame_ends
from .call import Call
from .exchange import Exchange, Peers
from .headers import Headers, parse_lines
from .protocols import BASE64_FRAMES, FRAMES, MESSAGE, content_of, is_json
from .traffic import Traffic

_CHUNKED = b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n"
_HEADER_LINES = re.compile(rb"(?:[\w-]{1,256}: ?[ -~]*\r?\n)+").fullmatch
_LONGEST_TRAILERS = 1 << 16


class Saved(NamedTuple):
    """What is left to recognise: the `body`, with its `form` and `framing` where those are known.

    `ending` is the trailer of a call that failed.
    """

    body: bytes
    form: str | None
    framing: str | None
    damage: DecodeError | None
    call: Call | None
    ending: list[Payload]
    typed_as: type[Message] | None


class _Unclosed(BytesIO):
    def close(self) -> None:
        """`HTTPResponse` closes its file at the end of the body, and what follows is wanted."""


def read_saved(data: bytes, traffic: Traffic) -> Saved:
    """Raises DecodeError if it cannot be read, or is an error that is no call's."""
    opening, headers, rest = _last_head(data)
    body, trailers, damage = _body(headers, rest)
    traffic.keeps_headers = True
    exchange, sender = Exchange(traffic, Peers(), 0.0), int(":status" in headers)
    exchange.headers(sender, headers)
    exchange.data(sender, body)
    if trailers:
        exchange.headers(sender, trailers)
    exchange.end(sender)
    exchange.close()
    traffic.calls = []
    call, kind = exchange.call, content_of(headers.content_type).body
    payloads: list[Payload] = []
    try:
        payloads.extend(traffic.payloads(()))
    except DecodeError as error:
        if error.code != "lost":
            raise
        damage = damage or (DecodeError(call.damage) if call and kind != MESSAGE else None)
    if headers.get(":status", "2") >= "3" and not (call and call.has_failed):
        raise DecodeError(f"the server answered {quote(opening)}, with no protobuf")
    if call and call.json_messages and kind in (FRAMES, BASE64_FRAMES):
        raise DecodeError("the messages of this call are JSON, and not protobuf")
    cls = next((each.typed_as for each in payloads if not each.trailer), None)
    ending = [each for each in payloads if each.trailer]
    if (
        kind in (FRAMES, BASE64_FRAMES)
        or ending
        or traffic.choice.failed
        or (payloads and not body and headers.get(":method") == "GET")
    ):
        frames = b"".join(grpc_frame(each.data) for each in payloads if not each.trailer)
        return Saved(frames, "binary", "grpc", damage, call, ending, cls)
    if (not damage and kind == MESSAGE) or "br" in headers.get("content-encoding", ""):
        try:
            body = decompressed(body, headers.get("content-encoding", ""), traffic.max_size)
        except DecodeError as error:
            error.hint = "" if error.offset is not None else "use curl --compressed"
            raise
    is_binary = kind == MESSAGE and not is_json(body) and not body.startswith(b"\x1f\x8b")
    return Saved(body, "binary" if is_binary else None, None, damage, call, [], cls)


def _last_head(data: bytes) -> tuple[str, Headers, bytes]:
    """The first line and the headers of the last message, and what follows them."""
    stream = BytesIO(data)
    while True:  # A redirect, a proxy or a `100 Continue` puts its headers first.
        opening = stream.readline().decode("latin-1").strip()
        try:
            pairs = parse_headers(stream).items()
        except HTTPException as error:
            raise DecodeError(f"the HTTP headers cannot be read: {error}") from None
        if not re.match(rb"HTTP/[\d.]+ \d\d\d", data[stream.tell() : stream.tell() + 16]):
            break
    first, second = opening.split()[:2]
    is_response = first.startswith("HTTP/")
    pseudo = [(":status", second[:3])] if is_response else [(":method", first), (":path", second)]
    headers = Headers([*pseudo, *((name, str(value).strip()) for name, value in pairs)])
    return opening, headers, data[stream.tell() :]


def _body(headers: Headers, rest: bytes) -> tuple[bytes, Headers | None, DecodeError | None]:
    """The body, any trailers, and any sign of a cut."""
    is_chunked = "chunked" in headers.get("transfer-encoding", "").lower()
    if is_chunked and (found := _unchunked(rest)):
        return found
    digits = headers.get("content-length", "")
    # curl keeps the headers of a body that it has decompressed.
    is_as_sent = headers.get("content-encoding", "").lower() in ("", "identity")
    if is_chunked or not (is_as_sent and re.fullmatch(r"[0-9]{1,18}", digits)):
        end = _before_trailers(headers, rest)
    elif len(rest) < (end := int(digits)):
        reason = f"the HTTP body is cut off after {len(rest)} of its {end} bytes"
        return rest, None, DecodeError(reason, code="cut")
    elif rest[end:].strip() and not _HEADER_LINES(rest, end):
        raise DecodeError(f"more follows the {end} bytes of the HTTP body; save one at a time")
    return rest[:end], parse_lines(rest[end:]) or None, None


def _before_trailers(headers: Headers, rest: bytes) -> int:
    """Where the body ends. curl prints any trailers straight after it."""
    kind, ends = content_of(headers.content_type).body, [0]
    if not rest.endswith(b"\n") or kind not in (FRAMES, MESSAGE):
        return len(rest)
    if kind == FRAMES:
        ends += frame_ends(rest)
    elif "trailer" in headers or not is_well_formed(rest, sampled=False):
        with suppress(DecodeError):
            ends.extend(field.end for field in scan(rest))
    near = (end for end in ends if 0 < len(rest) - end <= _LONGEST_TRAILERS)
    found = [end for end in near if _HEADER_LINES(rest, end)]
    # The body's last bytes may pass for the start of a name, so an announced name counts first.
    names = tuple(
        re.findall(rb"[\w-]+", headers.get("trailer", "").lower().encode("latin-1", "ignore"))
    )
    announced = [end for end in found if rest[end : end + 256].lower().startswith(names)]
    is_bare = kind == MESSAGE and is_well_formed(rest, sampled=False)
    return next(iter(announced or ([] if is_bare else found)), len(rest))


def _unchunked(body: bytes) -> tuple[bytes, Headers | None, DecodeError | None] | None:
    """A body that is still in chunks. Unless it is given `--raw`, curl joins them."""
    if not re.match(rb"[0-9a-fA-F]{1,8}(?:;[ -~]*)?\r\n", body):
        return None
    stream = _Unclosed(_CHUNKED + body)
    socket: Any = SimpleNamespace(makefile=lambda mode: stream)
    response = HTTPResponse(socket)
    response.begin()
    try:
        joined = response.read()
    except (HTTPException, ValueError, OverflowError) as error:
        if is_well_formed(body, sampled=False):  # It only starts as a chunk does.
            return None
        if isinstance(error, IncompleteRead):
            return error.partial, None, DecodeError("the chunked HTTP body is cut off", code="cut")
        raise DecodeError(f"the chunked HTTP body cannot be read: {error}") from None
    if stream.read().strip():
        raise DecodeError("more follows the chunked HTTP body; save one at a time")
    return joined, parse_lines(body.rpartition(b"\r\n0\r\n")[2] if joined else body) or None, None
