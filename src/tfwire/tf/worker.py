"""The calls of `WorkerService`, from a master or a peer to one task."""

from __future__ import annotations

from .._kinds import (
    BOOL,
    INT64,
    STRING,
)
from .._message import Message, field, message, repeated
from .config import ConfigProto, ServerDef
from .devices import DeviceAttributes, DeviceLocality
from .error import Code
from .graph import GraphDef
from .optimizers import GraphOptions
from .run import DebugOptions, NamedTensorProto
from .stats import CostGraphDef, StepStats
from .tensor import TensorProto
from .well_known import Any


@message("tensorflow.GetStatusRequest")
class GetStatusRequest(Message):
    """Asks a task for its devices."""


@message("tensorflow.GetStatusResponse")
class GetStatusResponse(Message):
    """A task's devices."""

    device_attributes: list[DeviceAttributes] = repeated(1, DeviceAttributes)


@message("tensorflow.CreateWorkerSessionRequest")
class CreateWorkerSessionRequest(Message):
    """Brings a task into a session, and tells it the cluster."""

    session_handle: str = field(1, STRING)
    server_def: ServerDef | None = field(2, ServerDef)
    isolate_session_state: bool = field(3, BOOL)
    cluster_device_attributes: list[DeviceAttributes] = repeated(4, DeviceAttributes)
    master_task: str = field(5, STRING)
    master_incarnation: int = field(6, INT64)


@message("tensorflow.CreateWorkerSessionResponse")
class CreateWorkerSessionResponse(Message):
    """Says only that the task has joined."""


@message("tensorflow.DeleteWorkerSessionRequest")
class DeleteWorkerSessionRequest(Message):
    """Takes a task out of a session."""

    session_handle: str = field(1, STRING)


@message("tensorflow.DeleteWorkerSessionResponse")
class DeleteWorkerSessionResponse(Message):
    """Says only that the task has left."""


@message("tensorflow.RegisterGraphRequest")
class RegisterGraphRequest(Message):
    """Gives a task its part of a graph."""

    session_handle: str = field(1, STRING)
    graph_def: GraphDef | None = field(2, GraphDef)
    has_control_flow: bool = field(3, BOOL)
    graph_options: GraphOptions | None = field(4, GraphOptions)
    debug_options: DebugOptions | None = field(5, DebugOptions)
    create_worker_session_called: bool = field(6, BOOL)
    collective_graph_key: int = field(7, INT64)
    config_proto: ConfigProto | None = field(8, ConfigProto)


@message("tensorflow.RegisterGraphResponse")
class RegisterGraphResponse(Message):
    """The handle by which later calls name that part."""

    graph_handle: str = field(1, STRING)


@message("tensorflow.ExecutorOpts")
class ExecutorOpts(Message):
    """What a task records while it runs a step."""

    record_costs: bool = field(1, BOOL)
    record_timeline: bool = field(3, BOOL)
    record_partition_graphs: bool = field(4, BOOL)
    report_tensor_allocations_upon_oom: bool = field(5, BOOL)


@message("tensorflow.RunGraphRequest")
class RunGraphRequest(Message):
    """Runs a registered graph for one step."""

    graph_handle: str = field(1, STRING)
    step_id: int = field(2, INT64)
    send: list[NamedTensorProto] = repeated(3, NamedTensorProto)
    recv_key: list[str] = repeated(4, STRING)
    exec_opts: ExecutorOpts | None = field(5, ExecutorOpts)
    is_partial: bool = field(6, BOOL)
    is_last_partial_run: bool = field(7, BOOL)
    session_handle: str = field(8, STRING)
    store_errors_in_response_body: bool = field(9, BOOL)
    create_worker_session_called: bool = field(10, BOOL)
    request_id: int = field(11, INT64)


@message("tensorflow.RunGraphResponse")
class RunGraphResponse(Message):
    """A task's outputs and records of the step, or its error."""

    recv: list[NamedTensorProto] = repeated(1, NamedTensorProto)
    step_stats: StepStats | None = field(2, StepStats)
    cost_graph: CostGraphDef | None = field(3, CostGraphDef)
    partition_graph: list[GraphDef] = repeated(4, GraphDef)
    status_code: Code | int = field(5, Code)
    status_error_message: str = field(6, STRING)


@message("tensorflow.CleanupGraphRequest")
class CleanupGraphRequest(Message):
    """Frees what a step left on a task."""

    step_id: int = field(1, INT64)


@message("tensorflow.CleanupGraphResponse")
class CleanupGraphResponse(Message):
    """Says only that the step is cleared away."""


@message("tensorflow.RecvTensorRequest")
class RecvTensorRequest(Message):
    """Asks a peer for a tensor on an edge that crosses tasks."""

    step_id: int = field(1, INT64)
    rendezvous_key: str = field(2, STRING)
    dma_ok: bool = field(3, BOOL)
    client_locality: DeviceLocality | None = field(4, DeviceLocality)
    server_locality: DeviceLocality | None = field(5, DeviceLocality)
    transport_options: Any | None = field(6, Any)
    request_id: int = field(7, INT64)


@message("tensorflow.RecvTensorResponse")
class RecvTensorResponse(Message):
    """The tensor, or word that its branch was not taken."""

    tensor: TensorProto | None = field(1, TensorProto)
    is_dead: bool = field(2, BOOL)
    send_start_micros: int = field(3, INT64)
    transport_options: Any | None = field(4, Any)
    require_ack: bool = field(5, BOOL)
