"""The options and results of one step."""

from __future__ import annotations

from enum import IntEnum

from .._kinds import (
    BOOL,
    INT32,
    INT64,
    STRING,
)
from .._message import Message, field, message, repeated
from .config import SessionMetadata
from .graph import GraphDef
from .stats import CostGraphDef, StepStats
from .tensor import TensorProto


@message("tensorflow.NamedTensorProto")
class NamedTensorProto(Message):
    """A tensor that is fed or fetched, with its name."""

    name: str = field(1, STRING)
    tensor: TensorProto | None = field(2, TensorProto)


@message("tensorflow.DebugTensorWatch")
class DebugTensorWatch(Message):
    """One output for the debugger to watch, and where to send it."""

    node_name: str = field(1, STRING)
    output_slot: int = field(2, INT32)
    debug_ops: list[str] = repeated(3, STRING)
    debug_urls: list[str] = repeated(4, STRING)
    tolerate_debug_op_creation_failures: bool = field(5, BOOL)


@message("tensorflow.DebugOptions")
class DebugOptions(Message):
    """All that the debugger watches in a step."""

    debug_tensor_watch_opts: list[DebugTensorWatch] = repeated(4, DebugTensorWatch)
    global_step: int = field(10, INT64)
    reset_disk_byte_usage: bool = field(11, BOOL)


@message("tensorflow.RunOptions")
class RunOptions(Message):
    """How to run one step, and what to record of it."""

    class TraceLevel(IntEnum):
        """How much timing is recorded."""

        NO_TRACE = 0
        SOFTWARE_TRACE = 1
        HARDWARE_TRACE = 2
        FULL_TRACE = 3

    @message("tensorflow.RunOptions.Experimental")
    class Experimental(Message):
        """Step options that TensorFlow may still change."""

        @message("tensorflow.RunOptions.Experimental.RunHandlerPoolOptions")
        class RunHandlerPoolOptions(Message):
            """A step's rank among those that share threads."""

            priority: int = field(1, INT64)

        collective_graph_key: int = field(1, INT64)
        use_run_handler_pool: bool = field(2, BOOL)
        run_handler_pool_options: RunOptions.Experimental.RunHandlerPoolOptions | None = field(
            3, RunHandlerPoolOptions
        )

    trace_level: RunOptions.TraceLevel | int = field(1, TraceLevel)
    timeout_in_ms: int = field(2, INT64)
    inter_op_thread_pool: int = field(3, INT32)
    output_partition_graphs: bool = field(5, BOOL)
    debug_options: DebugOptions | None = field(6, DebugOptions)
    report_tensor_allocations_upon_oom: bool = field(7, BOOL)
    experimental: RunOptions.Experimental | None = field(8, Experimental)


@message("tensorflow.RunMetadata")
class RunMetadata(Message):
    """What a step recorded: timings, costs, and the graphs that really ran."""

    @message("tensorflow.RunMetadata.FunctionGraphs")
    class FunctionGraphs(Message):
        """One function before optimisation, after it, and split by device."""

        partition_graphs: list[GraphDef] = repeated(1, GraphDef)
        pre_optimization_graph: GraphDef | None = field(2, GraphDef)
        post_optimization_graph: GraphDef | None = field(3, GraphDef)

    step_stats: StepStats | None = field(1, StepStats)
    cost_graph: CostGraphDef | None = field(2, CostGraphDef)
    partition_graphs: list[GraphDef] = repeated(3, GraphDef)
    function_graphs: list[RunMetadata.FunctionGraphs] = repeated(4, FunctionGraphs)
    session_metadata: SessionMetadata | None = field(5, SessionMetadata)
