"""Graphs: their functions, nodes, attrs and tensors."""

from __future__ import annotations

from enum import IntEnum

from .._core import (
    BOOL,
    BYTES,
    DOUBLE,
    FLOAT,
    INT32,
    INT64,
    STRING,
    UINT32,
    UINT64,
    Message,
    field,
    mapping,
    message,
    repeated,
)
from .debug_info import GraphDebugInfo


class DataType(IntEnum):
    """A tensor's element type. The `_REF` forms, 100 higher, are TensorFlow 1's variables."""

    def __str__(self) -> str:
        return self.name

    DT_INVALID = 0
    DT_FLOAT, DT_FLOAT_REF = 1, 101
    DT_DOUBLE, DT_DOUBLE_REF = 2, 102
    DT_INT32, DT_INT32_REF = 3, 103
    DT_UINT8, DT_UINT8_REF = 4, 104
    DT_INT16, DT_INT16_REF = 5, 105
    DT_INT8, DT_INT8_REF = 6, 106
    DT_STRING, DT_STRING_REF = 7, 107
    DT_COMPLEX64, DT_COMPLEX64_REF = 8, 108
    DT_INT64, DT_INT64_REF = 9, 109
    DT_BOOL, DT_BOOL_REF = 10, 110
    DT_QINT8, DT_QINT8_REF = 11, 111
    DT_QUINT8, DT_QUINT8_REF = 12, 112
    DT_QINT32, DT_QINT32_REF = 13, 113
    DT_BFLOAT16, DT_BFLOAT16_REF = 14, 114
    DT_QINT16, DT_QINT16_REF = 15, 115
    DT_QUINT16, DT_QUINT16_REF = 16, 116
    DT_UINT16, DT_UINT16_REF = 17, 117
    DT_COMPLEX128, DT_COMPLEX128_REF = 18, 118
    DT_HALF, DT_HALF_REF = 19, 119
    DT_RESOURCE, DT_RESOURCE_REF = 20, 120
    DT_VARIANT, DT_VARIANT_REF = 21, 121
    DT_UINT32, DT_UINT32_REF = 22, 122
    DT_UINT64, DT_UINT64_REF = 23, 123
    DT_FLOAT8_E5M2, DT_FLOAT8_E5M2_REF = 24, 124
    DT_FLOAT8_E4M3FN, DT_FLOAT8_E4M3FN_REF = 25, 125
    DT_FLOAT8_E4M3FNUZ, DT_FLOAT8_E4M3FNUZ_REF = 26, 126
    DT_FLOAT8_E4M3B11FNUZ, DT_FLOAT8_E4M3B11FNUZ_REF = 27, 127
    DT_FLOAT8_E5M2FNUZ, DT_FLOAT8_E5M2FNUZ_REF = 28, 128
    DT_INT4, DT_INT4_REF = 29, 129
    DT_UINT4, DT_UINT4_REF = 30, 130
    DT_INT2, DT_INT2_REF = 31, 131
    DT_UINT2, DT_UINT2_REF = 32, 132
    DT_FLOAT4_E2M1FN, DT_FLOAT4_E2M1FN_REF = 33, 133


@message("tensorflow.TensorShapeProto")
class TensorShapeProto(Message):
    """A shape. With no `dim` it is a scalar's, unless `unknown_rank` is set."""

    @message("tensorflow.TensorShapeProto.Dim")
    class Dim(Message):
        """One axis. A size of -1 is not known."""

        size: int = field(1, INT64)
        name: str = field(2, STRING)

    dim: list[TensorShapeProto.Dim] = repeated(2, Dim)
    unknown_rank: bool = field(3, BOOL)


@message("tensorflow.ResourceHandleProto")
class ResourceHandleProto(Message):
    """A reference to state that lives on a device, such as a variable."""

    @message("tensorflow.ResourceHandleProto.DtypeAndShape")
    class DtypeAndShape(Message):
        """The type of one tensor behind a handle."""

        dtype: DataType | int = field(1, DataType)
        shape: TensorShapeProto | None = field(2, TensorShapeProto)

    device: str = field(1, STRING)
    container: str = field(2, STRING)
    name: str = field(3, STRING)
    hash_code: int = field(4, UINT64)
    maybe_type_name: str = field(5, STRING)
    dtypes_and_shapes: list[ResourceHandleProto.DtypeAndShape] = repeated(6, DtypeAndShape)


@message("tensorflow.TensorProto")
class TensorProto(Message):
    """A tensor's value: raw in `tensor_content`, or in the list that suits its `dtype`."""

    dtype: DataType | int = field(1, DataType)
    tensor_shape: TensorShapeProto | None = field(2, TensorShapeProto)
    version_number: int = field(3, INT32)
    tensor_content: bytes = field(4, BYTES)
    float_val: list[float] = repeated(5, FLOAT)
    double_val: list[float] = repeated(6, DOUBLE)
    int_val: list[int] = repeated(7, INT32)
    string_val: list[bytes] = repeated(8, BYTES)
    scomplex_val: list[float] = repeated(9, FLOAT)
    int64_val: list[int] = repeated(10, INT64)
    bool_val: list[bool] = repeated(11, BOOL)
    dcomplex_val: list[float] = repeated(12, DOUBLE)
    half_val: list[int] = repeated(13, INT32)
    resource_handle_val: list[ResourceHandleProto] = repeated(14, ResourceHandleProto)
    variant_val: list[VariantTensorDataProto] = repeated(15, lambda: VariantTensorDataProto)
    uint32_val: list[int] = repeated(16, UINT32)
    uint64_val: list[int] = repeated(17, UINT64)
    float8_val: bytes = field(18, BYTES)


@message("tensorflow.VariantTensorDataProto")
class VariantTensorDataProto(Message):
    """One element of a DT_VARIANT tensor: a C++ object, flattened."""

    type_name: str = field(1, STRING)
    metadata: bytes = field(2, BYTES)
    tensors: list[TensorProto] = repeated(3, TensorProto)


@message("tensorflow.AttrValue")
class AttrValue(Message):
    """The value of one attr. At most one field is set."""

    @message("tensorflow.AttrValue.ListValue")
    class ListValue(Message):
        """The value of an attr whose type is a list."""

        s: list[bytes] = repeated(2, BYTES)
        i: list[int] = repeated(3, INT64)
        f: list[float] = repeated(4, FLOAT)
        b: list[bool] = repeated(5, BOOL)
        type: list[DataType | int] = repeated(6, DataType)
        shape: list[TensorShapeProto] = repeated(7, TensorShapeProto)
        tensor: list[TensorProto] = repeated(8, TensorProto)
        func: list[NameAttrList] = repeated(9, lambda: NameAttrList)

    list: AttrValue.ListValue | None = field(1, ListValue, oneof="value")
    s: bytes | None = field(2, BYTES, oneof="value")
    i: int | None = field(3, INT64, oneof="value")
    f: float | None = field(4, FLOAT, oneof="value")
    b: bool | None = field(5, BOOL, oneof="value")
    type: DataType | int | None = field(6, DataType, oneof="value")
    shape: TensorShapeProto | None = field(7, TensorShapeProto, oneof="value")
    tensor: TensorProto | None = field(8, TensorProto, oneof="value")
    placeholder: str | None = field(9, STRING, oneof="value")
    func: NameAttrList | None = field(10, lambda: NameAttrList, oneof="value")


@message("tensorflow.NameAttrList")
class NameAttrList(Message):
    """A function by name, with the attrs to instantiate it with."""

    name: str = field(1, STRING)
    attr: dict[str, AttrValue] = mapping(2, STRING, AttrValue)


class FullTypeId(IntEnum):
    """The constructor at the head of a `FullTypeDef`."""

    TFT_UNSET = 0
    TFT_VAR = 1
    TFT_ANY = 2
    TFT_PRODUCT = 3
    TFT_NAMED = 4
    TFT_FOR_EACH = 20
    TFT_CALLABLE = 100
    TFT_BOOL = 200
    TFT_UINT8 = 201
    TFT_UINT16 = 202
    TFT_UINT32 = 203
    TFT_UINT64 = 204
    TFT_INT8 = 205
    TFT_INT16 = 206
    TFT_INT32 = 207
    TFT_INT64 = 208
    TFT_HALF = 209
    TFT_FLOAT = 210
    TFT_DOUBLE = 211
    TFT_COMPLEX64 = 212
    TFT_COMPLEX128 = 213
    TFT_STRING = 214
    TFT_BFLOAT16 = 215
    TFT_TENSOR = 1000
    TFT_ARRAY = 1001
    TFT_OPTIONAL = 1002
    TFT_LITERAL = 1003
    TFT_ENCODED = 1004
    TFT_SHAPE_TENSOR = 1005
    TFT_DATASET = 10102
    TFT_RAGGED = 10103
    TFT_ITERATOR = 10104
    TFT_MUTEX_LOCK = 10202
    TFT_LEGACY_VARIANT = 10203


@message("tensorflow.FullTypeDef")
class FullTypeDef(Message):
    """A type as a tree, such as a dataset of tensors of floats."""

    type_id: FullTypeId | int = field(1, FullTypeId)
    args: list[FullTypeDef] = repeated(2, lambda: FullTypeDef)
    s: str | None = field(3, STRING, oneof="attr")
    i: int | None = field(4, INT64, oneof="attr")


@message("tensorflow.NodeDef")
class NodeDef(Message):
    """One use of an op. An input reads `node`, `node:output`, or `^node` for ordering alone."""

    @message("tensorflow.NodeDef.ExperimentalDebugInfo")
    class ExperimentalDebugInfo(Message):
        """What a node was before optimisation. The two lists are not parallel."""

        original_node_names: list[str] = repeated(1, STRING)
        original_func_names: list[str] = repeated(2, STRING)

    name: str = field(1, STRING)
    op: str = field(2, STRING)
    input: list[str] = repeated(3, STRING)
    device: str = field(4, STRING)
    attr: dict[str, AttrValue] = mapping(5, STRING, AttrValue)
    experimental_debug_info: NodeDef.ExperimentalDebugInfo | None = field(6, ExperimentalDebugInfo)
    experimental_type: FullTypeDef | None = field(7, FullTypeDef)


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
