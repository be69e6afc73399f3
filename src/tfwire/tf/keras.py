"""What Keras 2 adds to a SavedModel. Its package is not TensorFlow's, so its names recur."""

from __future__ import annotations

from .._core import INT32, STRING, Message, field, message, repeated


@message("third_party.tensorflow.python.keras.protobuf.VersionDef")
class VersionDef(Message):
    """Which version of Keras wrote an object, and which may read it."""

    producer: int = field(1, INT32)
    min_consumer: int = field(2, INT32)
    bad_consumers: list[int] = repeated(3, INT32)


@message("third_party.tensorflow.python.keras.protobuf.SavedObject")
class SavedObject(Message):
    """One layer or model. Its `metadata` is JSON."""

    node_id: int = field(2, INT32)
    node_path: str = field(3, STRING)
    identifier: str = field(4, STRING)
    metadata: str = field(5, STRING)
    version: VersionDef | None = field(6, VersionDef)


@message("third_party.tensorflow.python.keras.protobuf.SavedMetadata")
class SavedMetadata(Message):
    """The keras_metadata.pb that Keras 2 puts in a SavedModel."""

    nodes: list[SavedObject] = repeated(1, SavedObject)
