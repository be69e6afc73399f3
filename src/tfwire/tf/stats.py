"""What a step cost in time and memory."""

from __future__ import annotations

from .._kinds import (
    BOOL,
    FLOAT,
    INT32,
    INT64,
    STRING,
    UINT32,
    UINT64,
)
from .._message import Message, field, mapping, message, repeated
from .tensor import DataType, TensorShapeProto


@message("tensorflow.CostGraphDef")
class CostGraphDef(Message):
    """A graph with the cost of each node."""

    @message("tensorflow.CostGraphDef.Node")
    class Node(Message):
        """The time and memory that one node takes."""

        @message("tensorflow.CostGraphDef.Node.InputInfo")
        class InputInfo(Message):
            """The node and port that an input comes from."""

            preceding_node: int = field(1, INT32)
            preceding_port: int = field(2, INT32)

        @message("tensorflow.CostGraphDef.Node.OutputInfo")
        class OutputInfo(Message):
            """The size and type of an output."""

            size: int = field(1, INT64)
            alias_input_port: int = field(2, INT64)
            shape: TensorShapeProto | None = field(3, TensorShapeProto)
            dtype: DataType | int = field(4, DataType)

        name: str = field(1, STRING)
        device: str = field(2, STRING)
        id: int = field(3, INT32)
        input_info: list[CostGraphDef.Node.InputInfo] = repeated(4, InputInfo)
        output_info: list[CostGraphDef.Node.OutputInfo] = repeated(5, OutputInfo)
        temporary_memory_size: int = field(6, INT64)
        is_final: bool = field(7, BOOL)
        control_input: list[int] = repeated(8, INT32)
        compute_cost: int = field(9, INT64)
        host_temp_memory_size: int = field(10, INT64)
        device_temp_memory_size: int = field(11, INT64)
        persistent_memory_size: int = field(12, INT64)
        compute_time: int = field(14, INT64)
        memory_time: int = field(15, INT64)
        device_persistent_memory_size: int = field(16, INT64)
        inaccurate: bool = field(17, BOOL)

    @message("tensorflow.CostGraphDef.AggregatedCost")
    class AggregatedCost(Message):
        """The whole graph's cost by one measure."""

        cost: float = field(1, FLOAT)
        dimension: str = field(2, STRING)

    node: list[CostGraphDef.Node] = repeated(1, Node)
    cost: list[CostGraphDef.AggregatedCost] = repeated(2, AggregatedCost)


@message("tensorflow.AllocationDescription")
class AllocationDescription(Message):
    """One buffer, and the allocator that gave it."""

    requested_bytes: int = field(1, INT64)
    allocated_bytes: int = field(2, INT64)
    allocator_name: str = field(3, STRING)
    allocation_id: int = field(4, INT64)
    has_single_reference: bool = field(5, BOOL)
    ptr: int = field(6, UINT64)


@message("tensorflow.TensorDescription")
class TensorDescription(Message):
    """A tensor's type, shape and buffer, without its values."""

    dtype: DataType | int = field(1, DataType)
    shape: TensorShapeProto | None = field(2, TensorShapeProto)
    allocation_description: AllocationDescription | None = field(4, AllocationDescription)


@message("tensorflow.AllocationRecord")
class AllocationRecord(Message):
    """Bytes taken at one moment, or given back if negative."""

    alloc_micros: int = field(1, INT64)
    alloc_bytes: int = field(2, INT64)


@message("tensorflow.AllocatorMemoryUsed")
class AllocatorMemoryUsed(Message):
    """What one node took from one allocator."""

    allocator_name: str = field(1, STRING)
    total_bytes: int = field(2, INT64)
    peak_bytes: int = field(3, INT64)
    live_bytes: int = field(4, INT64)
    allocator_bytes_in_use: int = field(5, INT64)
    allocation_records: list[AllocationRecord] = repeated(6, AllocationRecord)


@message("tensorflow.NodeOutput")
class NodeOutput(Message):
    """The tensor that a node left in one output slot."""

    slot: int = field(1, INT32)
    tensor_description: TensorDescription | None = field(3, TensorDescription)


@message("tensorflow.MemoryStats")
class MemoryStats(Message):
    """The scratch and lasting memory of one node."""

    temp_memory_size: int = field(1, INT64)
    device_temp_memory_size: int = field(2, INT64)
    persistent_memory_size: int = field(3, INT64)
    device_persistent_memory_size: int = field(4, INT64)
    persistent_tensor_alloc_ids: list[int] = repeated(5, INT64)
    device_persistent_tensor_alloc_ids: list[int] = repeated(6, INT64)


@message("tensorflow.NodeExecStats")
class NodeExecStats(Message):
    """The timings and memory of one run of one node."""

    node_name: str = field(1, STRING)
    all_start_micros: int = field(2, INT64)
    op_start_rel_micros: int = field(3, INT64)
    op_end_rel_micros: int = field(4, INT64)
    all_end_rel_micros: int = field(5, INT64)
    memory: list[AllocatorMemoryUsed] = repeated(6, AllocatorMemoryUsed)
    output: list[NodeOutput] = repeated(7, NodeOutput)
    timeline_label: str = field(8, STRING)
    scheduled_micros: int = field(9, INT64)
    thread_id: int = field(10, UINT32)
    referenced_tensor: list[AllocationDescription] = repeated(11, AllocationDescription)
    memory_stats: MemoryStats | None = field(12, MemoryStats)
    all_start_nanos: int = field(13, INT64)
    op_start_rel_nanos: int = field(14, INT64)
    op_end_rel_nanos: int = field(15, INT64)
    all_end_rel_nanos: int = field(16, INT64)
    scheduled_nanos: int = field(17, INT64)


@message("tensorflow.DeviceStepStats")
class DeviceStepStats(Message):
    """The nodes that one device ran in a step."""

    device: str = field(1, STRING)
    node_stats: list[NodeExecStats] = repeated(2, NodeExecStats)
    thread_names: dict[int, str] = mapping(3, UINT32, STRING)


@message("tensorflow.StepStats")
class StepStats(Message):
    """The timeline of a step, device by device."""

    dev_stats: list[DeviceStepStats] = repeated(1, DeviceStepStats)
