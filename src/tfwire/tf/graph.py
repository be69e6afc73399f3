"""Graphs, their functions, and the signatures of ops."""

from __future__ import annotations

from .._kinds import (
    BOOL,
    INT32,
    INT64,
    STRING,
    UINT32,
)
from .._message import Message, field, mapping, message, repeated
from .debug_info import GraphDebugInfo
from .node import AttrValue, FullTypeDef, NodeDef
from .tensor import DataType, ResourceHandleProto


@message("tensorflow.OpDeprecation")
class OpDeprecation(Message):
    """The graph version from which an op is refused, and what to use instead."""

    version: int = field(1, INT32)
    explanation: str = field(2, STRING)


@message("tensorflow.OpDef")
class OpDef(Message):
    """The signature of an op or of a function."""

    @message("tensorflow.OpDef.ArgDef")
    class ArgDef(Message):
        """One input or output. Its type is fixed, or comes from the attr named."""

        name: str = field(1, STRING)
        description: str = field(2, STRING)
        type: DataType | int = field(3, DataType)
        type_attr: str = field(4, STRING)
        number_attr: str = field(5, STRING)
        type_list_attr: str = field(6, STRING)
        handle_data: list[ResourceHandleProto.DtypeAndShape] = repeated(
            7, ResourceHandleProto.DtypeAndShape
        )
        is_ref: bool = field(16, BOOL)
        experimental_full_type: FullTypeDef | None = field(17, FullTypeDef)

    @message("tensorflow.OpDef.AttrDef")
    class AttrDef(Message):
        """One attr that an op takes, with its default and bounds."""

        name: str = field(1, STRING)
        type: str = field(2, STRING)
        default_value: AttrValue | None = field(3, AttrValue)
        description: str = field(4, STRING)
        has_minimum: bool = field(5, BOOL)
        minimum: int = field(6, INT64)
        allowed_values: AttrValue | None = field(7, AttrValue)

    name: str = field(1, STRING)
    input_arg: list[OpDef.ArgDef] = repeated(2, ArgDef)
    output_arg: list[OpDef.ArgDef] = repeated(3, ArgDef)
    attr: list[OpDef.AttrDef] = repeated(4, AttrDef)
    summary: str = field(5, STRING)
    description: str = field(6, STRING)
    deprecation: OpDeprecation | None = field(8, OpDeprecation)
    is_aggregate: bool = field(16, BOOL)
    is_stateful: bool = field(17, BOOL)
    is_commutative: bool = field(18, BOOL)
    allows_uninitialized_input: bool = field(19, BOOL)
    control_output: list[str] = repeated(20, STRING)
    is_distributed_communication: bool = field(21, BOOL)


@message("tensorflow.OpList")
class OpList(Message):
    """The signatures of several ops."""

    op: list[OpDef] = repeated(1, OpDef)


@message("tensorflow.FunctionDef")
class FunctionDef(Message):
    """A graph with a signature, which nodes call by `signature.name`."""

    @message("tensorflow.FunctionDef.ArgAttrs")
    class ArgAttrs(Message):
        """The attrs of one argument."""

        attr: dict[str, AttrValue] = mapping(1, STRING, AttrValue)

    signature: OpDef | None = field(1, OpDef)
    node_def: list[NodeDef] = repeated(3, NodeDef)
    ret: dict[str, str] = mapping(4, STRING, STRING)
    attr: dict[str, AttrValue] = mapping(5, STRING, AttrValue)
    control_ret: dict[str, str] = mapping(6, STRING, STRING)
    arg_attr: dict[int, FunctionDef.ArgAttrs] = mapping(7, UINT32, ArgAttrs)
    resource_arg_unique_id: dict[int, int] = mapping(8, UINT32, UINT32)


@message("tensorflow.GradientDef")
class GradientDef(Message):
    """Names the function that computes another's gradient."""

    function_name: str = field(1, STRING)
    gradient_func: str = field(2, STRING)


@message("tensorflow.RegisteredGradient")
class RegisteredGradient(Message):
    """Names the function that computes a custom gradient of an op type."""

    gradient_func: str = field(1, STRING)
    registered_op_type: str = field(2, STRING)


@message("tensorflow.FunctionDefLibrary")
class FunctionDefLibrary(Message):
    """The functions that a graph may call."""

    function: list[FunctionDef] = repeated(1, FunctionDef)
    gradient: list[GradientDef] = repeated(2, GradientDef)
    registered_gradients: list[RegisteredGradient] = repeated(3, RegisteredGradient)


@message("tensorflow.VersionDef")
class VersionDef(Message):
    """Which version wrote some data, and which may read it."""

    producer: int = field(1, INT32)
    min_consumer: int = field(2, INT32)
    bad_consumers: list[int] = repeated(3, INT32)


@message("tensorflow.GraphDef")
class GraphDef(Message):
    """A computation: its nodes, and the functions that they call."""

    node: list[NodeDef] = repeated(1, NodeDef)
    library: FunctionDefLibrary | None = field(2, FunctionDefLibrary)
    version: int = field(3, INT32)
    versions: VersionDef | None = field(4, VersionDef)
    debug_info: GraphDebugInfo | None = field(5, GraphDebugInfo)
