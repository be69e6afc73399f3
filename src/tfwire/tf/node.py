"""One node of a graph, and the attrs and types that it carries."""

from __future__ import annotations

from enum import IntEnum

from .._kinds import (
    BOOL,
    BYTES,
    FLOAT,
    INT64,
    STRING,
)
from .._message import Message, field, mapping, message, repeated
from .tensor import DataType, TensorProto, TensorShapeProto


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
