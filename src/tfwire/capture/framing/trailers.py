"""A call's status, as the last frame of gRPC-Web or of Connect holds it."""

from __future__ import annotations

import json
import re
from urllib.parse import quote, unquote

from ...errors import DecodeError
from .table import is_connects

# Connect's names for gRPC's statuses, in the order of their numbers.
_CODES = """ok canceled unknown invalid_argument deadline_exceeded not_found already_exists
    permission_denied resource_exhausted failed_precondition aborted out_of_range unimplemented
    internal unavailable data_loss unauthenticated""".split()  # noqa: SIM905
_UNKNOWN = 2


def status_of(trailer: bytes) -> tuple[int | None, str]:
    """The status, if there is one, and its message. Connect's is JSON, and gRPC-Web's headers."""
    if not is_connects(trailer):
        status = re.search(rb"(?im)^grpc-status:\s*(\d{1,9})\s*$", trailer)
        message = re.search(rb"(?im)^grpc-message:(.*)$", trailer)
        return int(status[1]) if status else None, unquote(message[1].strip()) if message else ""
    try:
        if (error := json.loads(trailer).get("error")) is None:
            return 0, ""
        code = error.get("code")
    except (ValueError, AttributeError, RecursionError):
        raise DecodeError("the Connect trailer is not the JSON of a status") from None
    return _CODES.index(code) if code in _CODES else _UNKNOWN, str(error.get("message") or "")


def translated(trailer: bytes) -> bytes:
    """The other protocol's trailer for the same status and message."""
    status, message = status_of(trailer)
    if is_connects(trailer):
        words = f"grpc-message:{quote(message, errors='replace')}\r\n" * bool(message)
        return f"grpc-status:{status}\r\n{words}".encode()
    code = _CODES[status if status is not None and status < len(_CODES) else _UNKNOWN]
    return json.dumps({} if status == 0 else {"error": {"code": code, "message": message}}).encode()
