"""How each protocol states a call's outcome, and what gRPC infers where none is stated."""

from __future__ import annotations

import json
from base64 import b64decode
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple
from urllib.parse import quote, unquote

from ..._core import Registry, decode
from ...errors import DecodeError, EncodeError
from ..framing.table import is_connects
from .headers import Headers, parse_lines

CANCELLED, UNKNOWN, INTERNAL, UNAVAILABLE = 1, 2, 13, 14

# Connect's names, in the order of gRPC's numbers.
CODES = """ok canceled unknown invalid_argument deadline_exceeded not_found already_exists
    permission_denied resource_exhausted failed_precondition aborted out_of_range unimplemented
    internal unavailable data_loss unauthenticated""".split()  # noqa: SIM905
_BY_NAME = {name: number for number, name in enumerate(CODES) if number}
_BY_NAME |= {"malformed": 3, "bad_route": 12, "dataloss": 15}  # These are Twirp's own.
# By gRPC's http-grpc-status-mapping.md, which Connect shares. Any other is UNKNOWN.
_BY_HTTP = {400: INTERNAL, 401: 16, 403: 7, 404: 12} | dict.fromkeys((429, 502, 503, 504), 14)
# By HTTP/2's error code, as gRPC's PROTOCOL-HTTP2.md lists them. Any other is INTERNAL.
_BY_RESET = {7: UNAVAILABLE, 8: CANCELLED, 11: 8, 12: 7}
_LONGEST_TEXT = 200


class Outcome(NamedTuple):
    """`status` is None if only the message was captured."""

    status: int | None
    message: str = ""
    details: Sequence[Any] = ()
    inferred_from: str = ""


def status_name(status: int | None) -> str:
    """As gRPC writes it, such as NOT_FOUND."""
    if status is None or not 0 <= status < len(CODES):
        return "unknown"
    return "CANCELLED" if status == CANCELLED else CODES[status].upper()


def of_headers(headers: Headers) -> Outcome | None:
    """What gRPC's trailers say, if these are they."""
    digits, message = headers.get("grpc-status", ""), headers.get("grpc-message", "")
    if digits == "0":
        return Outcome(0, message and unquote(message))
    details, stated = [], None
    with suppress(ValueError):
        if text := headers.get("grpc-status-details-bin"):
            stated = _rpc_status(b64decode(text + "=="))
            details = stated.details
    if digits:
        is_number = digits.isascii() and digits.isdigit() and len(digits) < 10
        return Outcome(int(digits) if is_number else UNKNOWN, unquote(message), details)
    if stated and stated.code:
        return Outcome(stated.code, unquote(message) or stated.message, details, "its details")
    return Outcome(None, unquote(message)) if message else None


def _rpc_status(data: bytes) -> Any:
    from ...tf.google_rpc import Status

    return decode(data, Status)


def of_trailer(trailer: bytes) -> tuple[Outcome | None, Headers]:
    """The outcome and the metadata in the last frame of gRPC-Web or of Connect."""
    if not is_connects(trailer):
        return of_headers(headers := parse_lines(trailer)), headers
    try:
        document = json.loads(trailer)
        metadata = (document.get("metadata") or {}).items()
        headers = Headers((name, str(each)) for name, values in metadata for each in values)
        if (error := document.get("error")) is None:
            return Outcome(0), headers
        return _of_error(error) or Outcome(UNKNOWN, str(error.get("message") or "")), headers
    except (ValueError, AttributeError, TypeError, RecursionError):
        raise DecodeError("the Connect trailer is not the JSON of a status") from None


def _of_error(error: Any) -> Outcome | None:
    """The JSON of an error of Connect's or of Twirp's."""
    from ...tf.well_known import Any as AnyMessage

    if not isinstance(code := error.get("code"), str) or code not in _BY_NAME:
        return None
    details = []
    for each in error.get("details") or ():
        with suppress(ValueError, LookupError, TypeError):
            url = "type.googleapis.com/" + _text(each["type"])
            details.append(AnyMessage(type_url=url, value=b64decode(each["value"] + "==")))
    return Outcome(_BY_NAME[code], _text(error.get("message") or error.get("msg") or ""), details)


def _text(value: object) -> str:
    return str(value).encode("utf-8", "replace").decode()  # JSON can hold a lone surrogate.


def of_http_error(status: int, content_type: str, body: bytes) -> Outcome:
    """An HTTP status that is no success, with the body that came with it."""
    inferred = Outcome(_BY_HTTP.get(status, UNKNOWN), "", (), f"HTTP {status}")
    with suppress(ValueError, AttributeError, TypeError, RecursionError):
        if "proto" in content_type:  # OTLP sends a google.rpc.Status.
            stated = _rpc_status(body)
            if stated.message and not stated.unknown_fields:
                return inferred._replace(message=stated.message, details=stated.details)
        elif found := _of_error(json.loads(body)):
            return found
    if "json" in content_type or content_type == "text/plain":
        return inferred._replace(message=body[:_LONGEST_TEXT].decode("utf-8", "replace").strip())
    return inferred


def of_reset(code: int, by: str) -> Outcome:
    return Outcome(_BY_RESET.get(code, INTERNAL), "", (), f"a reset by {by}, with code {code}")


def as_trailer(status: int | None, message: str) -> bytes:
    """gRPC-Web's trailer for an outcome."""
    words = f"grpc-message: {quote(message, errors='replace')}\r\n" if message else ""
    return f"grpc-status: {UNKNOWN if status is None else status}\r\n{words}".encode()


def translated(trailer: bytes) -> bytes:
    """The other protocol's trailer for the same status and message."""
    status, message, _, _ = of_trailer(trailer)[0] or Outcome(None)
    if is_connects(trailer):
        return as_trailer(status, message).replace(b": ", b":")
    code = CODES[status if status is not None and status < len(CODES) else UNKNOWN]
    return json.dumps({} if status == 0 else {"error": {"code": code, "message": message}}).encode()


def details_as_json(details: Sequence[Any], schema: Registry | None) -> list[Any]:
    from ...json import to_dict

    documents = []
    for each in details:
        try:
            documents.append(to_dict(each, schema=schema))
        except EncodeError:  # Such as a Struct that holds a NaN.
            documents.append({"@type": each.type_url})
    return documents
