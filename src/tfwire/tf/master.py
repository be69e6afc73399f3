"""The calls of `MasterService`, from a client to the task that runs its session."""

from __future__ import annotations

from .._kinds import (
    BOOL,
    INT64,
    STRING,
)
from .._message import Message, field, message, repeated
from .config import ConfigProto
from .error import Code
from .graph import GraphDef
from .run import NamedTensorProto, RunMetadata, RunOptions


@message("tensorflow.CreateSessionRequest")
class CreateSessionRequest(Message):
    """Opens a session on a graph."""

    graph_def: GraphDef | None = field(1, GraphDef)
    config: ConfigProto | None = field(2, ConfigProto)
    target: str = field(3, STRING)


@message("tensorflow.CreateSessionResponse")
class CreateSessionResponse(Message):
    """The handle by which later calls name the session."""

    session_handle: str = field(1, STRING)
    graph_version: int = field(2, INT64)


@message("tensorflow.RunStepRequest")
class RunStepRequest(Message):
    """One `Session.run`: what to feed, fetch and run."""

    session_handle: str = field(1, STRING)
    feed: list[NamedTensorProto] = repeated(2, NamedTensorProto)
    fetch: list[str] = repeated(3, STRING)
    target: list[str] = repeated(4, STRING)
    options: RunOptions | None = field(5, RunOptions)
    partial_run_handle: str = field(6, STRING)
    store_errors_in_response_body: bool = field(7, BOOL)
    request_id: int = field(8, INT64)


@message("tensorflow.RunStepResponse")
class RunStepResponse(Message):
    """The fetched tensors, or the error."""

    tensor: list[NamedTensorProto] = repeated(1, NamedTensorProto)
    metadata: RunMetadata | None = field(2, RunMetadata)
    status_code: Code | int = field(3, Code)
    status_error_message: str = field(4, STRING)


@message("tensorflow.CloseSessionRequest")
class CloseSessionRequest(Message):
    """Ends a session."""

    session_handle: str = field(1, STRING)


@message("tensorflow.CloseSessionResponse")
class CloseSessionResponse(Message):
    """Says only that the session has ended."""
