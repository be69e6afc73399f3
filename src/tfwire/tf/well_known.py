"""Protobuf's well-known types, which have forms of their own in JSON. Loaded schemas use these."""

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
    enumeration,
    field,
    mapping,
    message,
    repeated,
)


@message("google.protobuf.Any")
class Any(Message):
    """The bytes of some other message, and a URL that ends in its type's full name."""

    type_url: str = field(1, STRING)
    value: bytes = field(2, BYTES)


@message("google.protobuf.Empty")
class Empty(Message):
    """The request or response of a call that has nothing to say."""


@message("google.protobuf.Duration")
class Duration(Message):
    """A span of time. Its two parts have the same sign."""

    seconds: int = field(1, INT64)
    nanos: int = field(2, INT32)


@message("google.protobuf.Timestamp")
class Timestamp(Message):
    """A moment, counted from 1970 in UTC. `nanos` is never negative."""

    seconds: int = field(1, INT64)
    nanos: int = field(2, INT32)


@message("google.protobuf.FieldMask")
class FieldMask(Message):
    """Some fields of a message, as dotted paths."""

    paths: list[str] = repeated(1, STRING)


@enumeration("google.protobuf.NullValue")
class NullValue(IntEnum):
    """JSON's null."""

    NULL_VALUE = 0


@message("google.protobuf.Value")
class Value(Message):
    """Any JSON value."""

    null_value: NullValue | int | None = field(1, NullValue, oneof="kind")
    number_value: float | None = field(2, DOUBLE, oneof="kind")
    string_value: str | None = field(3, STRING, oneof="kind")
    bool_value: bool | None = field(4, BOOL, oneof="kind")
    struct_value: Struct | None = field(5, lambda: Struct, oneof="kind")
    list_value: ListValue | None = field(6, lambda: ListValue, oneof="kind")


@message("google.protobuf.Struct")
class Struct(Message):
    """A JSON object."""

    fields: dict[str, Value] = mapping(1, STRING, Value)


@message("google.protobuf.ListValue")
class ListValue(Message):
    """A JSON array."""

    values: list[Value] = repeated(1, Value)


@message("google.protobuf.DoubleValue")
class DoubleValue(Message):
    """A double that can be absent."""

    value: float = field(1, DOUBLE)


@message("google.protobuf.FloatValue")
class FloatValue(Message):
    """A float that can be absent."""

    value: float = field(1, FLOAT)


@message("google.protobuf.Int64Value")
class Int64Value(Message):
    """An int64 that can be absent."""

    value: int = field(1, INT64)


@message("google.protobuf.UInt64Value")
class UInt64Value(Message):
    """A uint64 that can be absent."""

    value: int = field(1, UINT64)


@message("google.protobuf.Int32Value")
class Int32Value(Message):
    """An int32 that can be absent."""

    value: int = field(1, INT32)


@message("google.protobuf.UInt32Value")
class UInt32Value(Message):
    """A uint32 that can be absent."""

    value: int = field(1, UINT32)


@message("google.protobuf.BoolValue")
class BoolValue(Message):
    """A bool that can be absent."""

    value: bool = field(1, BOOL)


@message("google.protobuf.StringValue")
class StringValue(Message):
    """A string that can be absent."""

    value: str = field(1, STRING)


@message("google.protobuf.BytesValue")
class BytesValue(Message):
    """A bytes value that can be absent."""

    value: bytes = field(1, BYTES)
