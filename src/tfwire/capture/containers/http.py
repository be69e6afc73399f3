"""The body of an HTTP message that was saved with its headers, as by `curl -i`."""

from __future__ import annotations

import re
from contextlib import suppress
from http.client import HTTPException, HTTPResponse, IncompleteRead, parse_headers
from io import BytesIO
from types import SimpleNamespace
from typing import Any

from ...errors import DecodeError, quote
from ..detection.fit import is_well_formed

_CHUNKED = b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n"
# curl prints an HTTP/2 response's trailers straight after its body.
_TRAILERS = re.compile(rb"(?:grpc-(?:status|message)[\w-]*: [ -~]*\r\n)+\Z")


def body_of(data: bytes) -> tuple[bytes, DecodeError | None]:
    """The last message's body, still compressed if it was, and any sign that it is cut off."""
    stream = BytesIO(data)
    while True:  # A redirect, a proxy or a `100 Continue` puts its headers first.
        opening = stream.readline().decode("latin-1").strip()
        try:
            headers = parse_headers(stream)
        except HTTPException as error:
            raise DecodeError(f"the HTTP headers cannot be read: {error}") from None
        if not re.match(rb"HTTP/[\d.]+ \d\d\d", data[stream.tell() : stream.tell() + 16]):
            break
    body, damage = data[stream.tell() :], None
    content, coding = headers.get_content_type(), headers.get("Content-Encoding", "").lower()
    if re.match(r"HTTP/\S+ [345]", opening) and "proto" not in content:
        raise DecodeError(f"the server answered {quote(opening)}, with no protobuf")
    if "chunked" in headers.get("Transfer-Encoding", "").lower():
        body, damage = _unchunked(body)
    elif content.startswith("application/grpc") and "web" not in content:
        found = _TRAILERS.search(body, max(0, len(body) - 4096))
        body = body[: found.start()] if found else body
    elif size := re.fullmatch(r"\s*([0-9]{1,18})\s*", headers.get("Content-Length", "")):
        # curl keeps the headers of a body that it has decompressed.
        is_as_sent = coding in ("", "identity")
        if is_as_sent and len(body) < int(size[1]):
            reason = f"the HTTP body is cut off after {len(body)} of its {size[1]} bytes"
            damage = DecodeError(reason, code="cut")
        elif is_as_sent and body[int(size[1]) :].strip():
            raise DecodeError(
                f"more follows the {size[1]} bytes of the HTTP body; save one at a time"
            )
        elif is_as_sent:
            body = body[: int(size[1])]
    if coding == "br" and not is_well_formed(body, sampled=False):
        raise DecodeError(
            "the HTTP body is compressed with Brotli; fetch it with curl --compressed"
        )
    return body, damage


def _unchunked(body: bytes) -> tuple[bytes, DecodeError | None]:
    """Unless it is told `--raw`, curl joins the chunks and keeps the header."""
    if re.match(rb"[0-9a-fA-F]{1,8}(?:;[ -~]*)?\r\n", body):
        socket: Any = SimpleNamespace(makefile=lambda mode: BytesIO(_CHUNKED + body))
        response = HTTPResponse(socket)
        response.begin()
        try:
            with suppress(ValueError, OverflowError):
                return response.read(), None
        except IncompleteRead as cut:
            return cut.partial, DecodeError("the chunked HTTP body is cut off", code="cut")
        except HTTPException as error:
            raise DecodeError(f"the chunked HTTP body cannot be read: {error}") from None
    return body, None
