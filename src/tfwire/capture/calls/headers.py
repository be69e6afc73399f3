"""A block of HTTP headers, and showing one without its credentials."""

from __future__ import annotations

import re
from collections.abc import Iterable

UNKNOWN = "\0"  # It starts a name or a value that is in a header table that was not captured.

_MASK = "***"
_SECRET_NAME = re.compile(
    r"auth(?!ority$)|cookie|token|secret|pass|dpop|key|credential|session|signature|jwt|assertion"
    r"|csrf|xsrf|macaroon|bearer|ticket|oidc|userinfo|websocket-protocol|\b(?:otp|pin|pwd|sig)\b"
).search
_SECRET_VALUE = re.compile(r"(?i:\b(?:bearer|basic) \S)|\beyJ[\w-]{8}").search
_IN_URL = re.compile(r"(?<=[?#]).*|(?<=://)[^/@]*(?=@)")


class Headers(dict[str, str]):
    """Values by their names in lower case. `pairs` has them all, in order.

    As in HTTP/2, `:method`, `:path` and `:status` are among them.
    """

    def __init__(self, pairs: Iterable[tuple[str, str]] = ()) -> None:
        self.pairs = [(name.lower(), value) for name, value in pairs]
        super().__init__(pair for pair in self.pairs if UNKNOWN not in (pair[0][:1], pair[1][:1]))
        self.is_partial = any(name[:1] == UNKNOWN for name, _ in self.pairs)
        self.content_type = self.get("content-type", "").partition(";")[0].strip().lower()


def path_of(target: str) -> str:
    """A request's path, without the parts of its URL that may hold credentials."""
    path = target.partition("?")[0]
    return path if path[:1] == "/" else re.sub(r"^\w+://[^/]*", "", path)


def parse_lines(block: bytes) -> Headers:
    """Headers that stand one to a line, as in gRPC-Web's trailer."""
    lines = (line.partition(":") for line in block.decode("latin-1").split("\n"))
    return Headers((name.strip(), value.strip()) for name, colon, value in lines if colon)


def masked(headers: Headers) -> list[tuple[str, str]]:
    """The pairs that were captured. A value whose name is not known may be a credential too."""
    return [
        ("(unknown)", _MASK) if name[:1] == UNKNOWN else (name, _shown(name, value))
        for name, value in headers.pairs
        if value[:1] != UNKNOWN
    ]


def _shown(name: str, value: str) -> str:
    if _SECRET_NAME(name) or _SECRET_VALUE(value):
        return _MASK
    return _IN_URL.sub(_MASK, value) if name == ":path" or "/" in value else value
