"""The body of an HTTP message that was saved with its headers, as by `curl -i`."""

from __future__ import annotations

import re
from http.client import HTTPException, HTTPResponse, IncompleteRead, parse_headers
from io import BytesIO
from types import SimpleNamespace
from typing import Any

from ...errors import DecodeError, quote
from ..detection.fit import is_well_formed
from ..framing.prefixed import TRAILER, grpc_frame
from .compression import compression_of

_CHUNKED = b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n"
_HEADER_LINES = re.compile(rb"(?:[\w-]+: [ -~]*\r?\n)*").fullmatch


class _Unclosed(BytesIO):
    def close(self) -> None:
        """`HTTPResponse` closes its file at the end of the body, and what follows is wanted."""


def body_of(data: bytes) -> tuple[bytes, bool, DecodeError | None]:
    """The last body, whether its headers say that it is binary protobuf, and any sign of a cut."""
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
    elif content.startswith("application/grpc") and "text" not in content:
        body = _with_trailer(body, [each for each in headers.items() if "grpc-" in each[0].lower()])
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
    is_packed = compression_of(body[:16]) == "gzip" or coding not in ("", "identity")
    unread = {"br": "Brotli", "deflate": "" if compression_of(body) else "bare deflate"}.get(coding)
    if unread and not is_well_formed(body, sampled=False):
        raise DecodeError(f"the HTTP body is compressed with {unread}; use curl --compressed")
    is_binary = re.search("proto|grpc", content) and not re.search("text|json", content)
    return body, bool(is_binary and not is_packed), damage


def _with_trailer(body: bytes, headers: list[tuple[str, str]]) -> bytes:
    """curl prints gRPC's trailers after the last frame. A failure becomes gRPC-Web's trailer."""
    end = 0
    while end < len(body) and body[end] < 2:
        end += 5 + int.from_bytes(body[end + 1 : end + 5], "big")
    if end > len(body) or not _HEADER_LINES(body, end):
        return body
    trailer = body[end:] or "".join(f"{k}: {v}\r\n" for k, v in headers).encode(
        "latin-1", "replace"
    )
    if not re.search(rb"(?i)grpc-status: *[1-9]", trailer):
        return body[:end]
    return body[:end] + grpc_frame(trailer, TRAILER)


def _unchunked(body: bytes) -> tuple[bytes, DecodeError | None]:
    """Unless it is told `--raw`, curl joins the chunks and keeps the header."""
    if re.match(rb"[0-9a-fA-F]{1,8}(?:;[ -~]*)?\r\n", body):
        stream = _Unclosed(_CHUNKED + body)
        socket: Any = SimpleNamespace(makefile=lambda mode: stream)
        response = HTTPResponse(socket)
        response.begin()
        try:
            joined = response.read()
        except IncompleteRead as cut:
            return cut.partial, DecodeError("the chunked HTTP body is cut off", code="cut")
        except (HTTPException, ValueError, OverflowError) as error:
            raise DecodeError(f"the chunked HTTP body cannot be read: {error}") from None
        if stream.read().strip():
            raise DecodeError("more follows the chunked HTTP body; save one at a time")
        return joined, None
    return body, None
