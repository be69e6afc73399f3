"""Nested Python values, as saved in the signatures of functions."""

from __future__ import annotations

from enum import IntEnum

from .._kinds import (
    BOOL,
    DOUBLE,
    INT32,
    SINT64,
    STRING,
)
from .._message import Message, field, mapping, message, repeated
from .tensor import DataType, TensorProto, TensorShapeProto


@message("tensorflow.NoneValue")
class NoneValue(Message):
    """Python's None."""


@message("tensorflow.ListValue")
class ListValue(Message):
    """A Python list."""

    values: list[StructuredValue] = repeated(1, lambda: StructuredValue)


@message("tensorflow.TupleValue")
class TupleValue(Message):
    """A Python tuple."""

    values: list[StructuredValue] = repeated(1, lambda: StructuredValue)


@message("tensorflow.DictValue")
class DictValue(Message):
    """A Python dict with string keys."""

    fields: dict[str, StructuredValue] = mapping(1, STRING, lambda: StructuredValue)


@message("tensorflow.PairValue")
class PairValue(Message):
    """One field of a named tuple."""

    key: str = field(1, STRING)
    value: StructuredValue | None = field(2, lambda: StructuredValue)


@message("tensorflow.NamedTupleValue")
class NamedTupleValue(Message):
    """A named tuple: its class name, and its fields in order."""

    name: str = field(1, STRING)
    values: list[PairValue] = repeated(2, PairValue)


@message("tensorflow.TensorSpecProto")
class TensorSpecProto(Message):
    """A `tf.TensorSpec`."""

    name: str = field(1, STRING)
    shape: TensorShapeProto | None = field(2, TensorShapeProto)
    dtype: DataType | int = field(3, DataType)


@message("tensorflow.BoundedTensorSpecProto")
class BoundedTensorSpecProto(Message):
    """A tensor spec that also bounds the values."""

    name: str = field(1, STRING)
    shape: TensorShapeProto | None = field(2, TensorShapeProto)
    dtype: DataType | int = field(3, DataType)
    minimum: TensorProto | None = field(4, TensorProto)
    maximum: TensorProto | None = field(5, TensorProto)


@message("tensorflow.TypeSpecProto")
class TypeSpecProto(Message):
    """The `tf.TypeSpec` of a value made of several tensors."""

    class TypeSpecClass(IntEnum):
        """Which subclass of `tf.TypeSpec` it is."""

        UNKNOWN = 0
        SPARSE_TENSOR_SPEC = 1
        INDEXED_SLICES_SPEC = 2
        RAGGED_TENSOR_SPEC = 3
        TENSOR_ARRAY_SPEC = 4
        DATA_DATASET_SPEC = 5
        DATA_ITERATOR_SPEC = 6
        OPTIONAL_SPEC = 7
        PER_REPLICA_SPEC = 8
        VARIABLE_SPEC = 9
        ROW_PARTITION_SPEC = 10
        REGISTERED_TYPE_SPEC = 12
        EXTENSION_TYPE_SPEC = 13

    type_spec_class: TypeSpecProto.TypeSpecClass | int = field(1, TypeSpecClass)
    type_state: StructuredValue | None = field(2, lambda: StructuredValue)
    type_spec_class_name: str = field(3, STRING)
    num_flat_components: int = field(4, INT32)


@message("tensorflow.StructuredValue")
class StructuredValue(Message):
    """One Python value: a scalar, a tensor, a spec, or a container of more."""

    none_value: NoneValue | None = field(1, NoneValue, oneof="kind")
    float64_value: float | None = field(11, DOUBLE, oneof="kind")
    int64_value: int | None = field(12, SINT64, oneof="kind")
    string_value: str | None = field(13, STRING, oneof="kind")
    bool_value: bool | None = field(14, BOOL, oneof="kind")
    tensor_shape_value: TensorShapeProto | None = field(31, TensorShapeProto, oneof="kind")
    tensor_dtype_value: DataType | int | None = field(32, DataType, oneof="kind")
    tensor_spec_value: TensorSpecProto | None = field(33, TensorSpecProto, oneof="kind")
    type_spec_value: TypeSpecProto | None = field(34, TypeSpecProto, oneof="kind")
    bounded_tensor_spec_value: BoundedTensorSpecProto | None = field(
        35, BoundedTensorSpecProto, oneof="kind"
    )
    list_value: ListValue | None = field(51, ListValue, oneof="kind")
    tuple_value: TupleValue | None = field(52, TupleValue, oneof="kind")
    dict_value: DictValue | None = field(53, DictValue, oneof="kind")
    named_tuple_value: NamedTupleValue | None = field(54, NamedTupleValue, oneof="kind")
    tensor_value: TensorProto | None = field(55, TensorProto, oneof="kind")
    numpy_value: TensorProto | None = field(56, TensorProto, oneof="kind")
