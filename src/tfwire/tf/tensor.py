"""Tensors, their shapes and their element types."""

from __future__ import annotations

from enum import IntEnum

from .._kinds import (
    BOOL,
    BYTES,
    DOUBLE,
    FLOAT,
    INT32,
    INT64,
    STRING,
    UINT32,
    UINT64,
)
from .._message import Message, field, message, repeated


class DataType(IntEnum):
    """A tensor's element type. The `_REF` forms, 100 higher, are TensorFlow 1's variables."""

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
