"""The gRPC methods whose messages are declared here."""

from __future__ import annotations

from .._message import Message
from .._registry import message_type
from ..errors import quote, suggest

_SERVICES = {
    "tensorflow.MasterService": "CloseSession CreateSession RunStep",
    "tensorflow.WorkerService": """CleanupGraph CreateWorkerSession DeleteWorkerSession GetStatus
        RecvTensor RegisterGraph RunGraph""",
    "tensorflow.eager.EagerService": "CreateContext Enqueue RunComponentFunction StreamingEnqueue",
}

PATHS = [
    f"/{service}/{method}" for service, methods in _SERVICES.items() for method in methods.split()
]


def method_types(path: str) -> tuple[type[Message], type[Message]]:
    """`(request, response)` for a path such as `/tensorflow.WorkerService/RecvTensor`.

    The package may be left out. Raises ValueError on any other method.
    """
    ending = path.removeprefix("/")
    for known in PATHS:
        if known.endswith(("/" + ending, "." + ending)):
            _, service, method = known.split("/")
            stem = f"{service.rpartition('.')[0]}.{method.removeprefix('Streaming')}"
            return message_type(stem + "Request"), message_type(stem + "Response")
    raise ValueError(f"no gRPC method is called {quote(path)}{suggest(path, PATHS)}")
