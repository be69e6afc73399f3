"""The records of a dataset."""

from __future__ import annotations

from .._core import BYTES, FLOAT, INT64, STRING, Message, field, mapping, message, repeated


@message("tensorflow.BytesList")
class BytesList(Message):
    """A feature's strings."""

    value: list[bytes] = repeated(1, BYTES)


@message("tensorflow.FloatList")
class FloatList(Message):
    """A feature's floats."""

    value: list[float] = repeated(1, FLOAT)


@message("tensorflow.Int64List")
class Int64List(Message):
    """A feature's integers."""

    value: list[int] = repeated(1, INT64)


@message("tensorflow.Feature")
class Feature(Message):
    """A list of one of three kinds."""

    bytes_list: BytesList | None = field(1, BytesList, oneof="kind")
    float_list: FloatList | None = field(2, FloatList, oneof="kind")
    int64_list: Int64List | None = field(3, Int64List, oneof="kind")


@message("tensorflow.Features")
class Features(Message):
    """Features by name."""

    feature: dict[str, Feature] = mapping(1, STRING, Feature)


@message("tensorflow.FeatureList")
class FeatureList(Message):
    """One feature, over the steps of a sequence."""

    feature: list[Feature] = repeated(1, Feature)


@message("tensorflow.FeatureLists")
class FeatureLists(Message):
    """Sequences by name."""

    feature_list: dict[str, FeatureList] = mapping(1, STRING, FeatureList)


@message("tensorflow.Example")
class Example(Message):
    """One record of a dataset."""

    features: Features | None = field(1, Features)


@message("tensorflow.SequenceExample")
class SequenceExample(Message):
    """One record that has sequences, and a `context` that holds for all their steps."""

    context: Features | None = field(1, Features)
    feature_lists: FeatureLists | None = field(2, FeatureLists)
