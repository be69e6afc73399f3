"""The gRPC methods whose messages are declared here."""

from __future__ import annotations

from .._core.schema.message import Message
from .._core.schema.registry import find_method, message_type
from .catalogue import METHODS

__all__ = ["PATHS", "method_types"]

PATHS = list(METHODS)


def method_types(path: str) -> tuple[type[Message], type[Message]]:
    """`(request, response)` for a path such as `/tensorflow.WorkerService/RecvTensor`.

    The package may be left out. Raises ValueError on any other method.
    """
    request, response = METHODS[find_method(path, PATHS)]
    return message_type(request), message_type(response)
