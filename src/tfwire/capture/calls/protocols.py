"""Which protocol an exchange is in, and what its bodies are."""

from __future__ import annotations

import json
import re
from base64 import b64decode
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import parse_qs

from ...errors import DecodeError
from ..detection.fit import has_control, is_well_formed
from .bodies import decompressed, is_whole_messages

PLAIN = "plain"
FRAMES, BASE64_FRAMES, MESSAGE, OTHER = range(4)  # What a body is.


class Content(NamedTuple):
    """What a content type says. `protocol` is empty if it does not say that this is a call."""

    protocol: str
    body: int
    is_json: bool = False


@lru_cache(256)
def content_of(content_type: str) -> Content:
    family, _, codec = content_type.removeprefix("application/").partition("+")
    if family in ("grpc", "grpc-web", "grpc-web-text", "connect"):
        body = BASE64_FRAMES if family.endswith("text") else FRAMES
        return Content(family.removesuffix("-text"), body, codec == "json")
    if "proto" not in content_type or re.search("json|text", content_type):
        return Content("", OTHER, "json" in content_type)
    return Content("connect" if family == "proto" else PLAIN, MESSAGE)


def protocol_of(content: Content, path: str, is_connects: bool) -> str:
    """That of a request. Twirp and Connect share content types with others."""
    if content.body not in (FRAMES, BASE64_FRAMES) and (content.protocol or content.is_json):
        if is_connects:
            return "connect"
        if "/twirp/" in path:
            return "twirp"
    return content.protocol


def message_in_query(query: str, max_size: int) -> tuple[bytes, bool] | None:
    """The request of one of Connect's GET calls, and whether it is JSON."""
    given = {name: values[0] for name, values in parse_qs(query, True, encoding="latin-1").items()}
    if "message" not in given or given.get("encoding") not in ("proto", "json"):
        return None
    try:
        data = given["message"].encode("latin-1")
        data = b64decode(data + b"==", b"-_") if given.get("base64") == "1" else data
    except ValueError:
        raise DecodeError("the message in its URL is not base64") from None
    return decompressed(data, given.get("compression", ""), max_size), given["encoding"] == "json"


def is_json(body: bytes) -> bool:
    """Whether a body that is said to be protobuf is JSON, as a gateway's answer may be."""
    if body[:1] not in (b"{", b"["):
        return False
    try:
        json.loads(body)
    except (ValueError, RecursionError):
        return False
    return True


def looks_like_protobuf(body: bytes) -> bool:
    """Whether a body of another content type is well-formed, and is no text."""
    is_binary = has_control(body, 0, 4096) or body[:1] == b"\n"
    return bool(is_binary) and (is_whole_messages(body) or is_well_formed(body, sampled=False))
