"""A capture's messages as samples for `infer`."""

from __future__ import annotations

from collections.abc import Iterator

from ...errors import DecodeError
from ..input import Input, empty_type
from ..reader import Capture


def samples_in(capture: Capture) -> Iterator[bytes]:
    """Each message's bytes. Raises DecodeError unless they are well-formed, and there are some."""
    is_empty = True
    for sample in capture.each(_samples):
        is_empty = False
        yield sample
    if is_empty:
        raise DecodeError("there is no message in it")


def _samples(each: Input) -> Iterator[bytes]:
    first = None
    for payload in each.payloads():
        if origin := payload.origin:
            call = origin.call
            method = call.path or call.method_key or (call.number if call.protocol == "grpc" else 0)
            if (first := first or (method, origin.side)) != (method, origin.side):
                reason = "its messages are of several methods or sides, so they are not one type"
                raise DecodeError(reason, code="mixed")
        each.decode(empty_type(), payload)
        yield payload.data[:]
