"""SavedModels and meta graphs: a graph with what it takes to load and serve it."""

from __future__ import annotations

from enum import IntEnum

from .._kinds import (
    BOOL,
    BYTES,
    FLOAT,
    INT32,
    INT64,
    STRING,
)
from .._message import Message, field, mapping, message, repeated
from .graph import GraphDef, OpList
from .objects import SavedObjectGraph
from .structure import TypeSpecProto
from .tensor import DataType, TensorProto, TensorShapeProto
from .well_known import Any


@message("tensorflow.SaverDef")
class SaverDef(Message):
    """The nodes that save and restore a graph's variables."""

    class CheckpointFormatVersion(IntEnum):
        """The layout of the checkpoint files."""

        LEGACY = 0
        V1 = 1
        V2 = 2

    filename_tensor_name: str = field(1, STRING)
    save_tensor_name: str = field(2, STRING)
    restore_op_name: str = field(3, STRING)
    max_to_keep: int = field(4, INT32)
    sharded: bool = field(5, BOOL)
    keep_checkpoint_every_n_hours: float = field(6, FLOAT)
    version: SaverDef.CheckpointFormatVersion | int = field(7, CheckpointFormatVersion)


@message("tensorflow.CollectionDef")
class CollectionDef(Message):
    """One of a TensorFlow 1 graph's named collections."""

    @message("tensorflow.CollectionDef.NodeList")
    class NodeList(Message):
        """Names of nodes or tensors."""

        value: list[str] = repeated(1, STRING)

    @message("tensorflow.CollectionDef.BytesList")
    class BytesList(Message):
        """Byte strings, often encoded messages."""

        value: list[bytes] = repeated(1, BYTES)

    @message("tensorflow.CollectionDef.Int64List")
    class Int64List(Message):
        """Whole numbers."""

        value: list[int] = repeated(1, INT64)

    @message("tensorflow.CollectionDef.FloatList")
    class FloatList(Message):
        """Single-precision numbers."""

        value: list[float] = repeated(1, FLOAT)

    @message("tensorflow.CollectionDef.AnyList")
    class AnyList(Message):
        """Messages that name their own types."""

        value: list[Any] = repeated(1, Any)

    node_list: CollectionDef.NodeList | None = field(1, NodeList, oneof="kind")
    bytes_list: CollectionDef.BytesList | None = field(2, BytesList, oneof="kind")
    int64_list: CollectionDef.Int64List | None = field(3, Int64List, oneof="kind")
    float_list: CollectionDef.FloatList | None = field(4, FloatList, oneof="kind")
    any_list: CollectionDef.AnyList | None = field(5, AnyList, oneof="kind")


@message("tensorflow.TensorInfo")
class TensorInfo(Message):
    """Where in the graph an input or output is, and its type."""

    @message("tensorflow.TensorInfo.CooSparse")
    class CooSparse(Message):
        """The three tensors that make a sparse one."""

        values_tensor_name: str = field(1, STRING)
        indices_tensor_name: str = field(2, STRING)
        dense_shape_tensor_name: str = field(3, STRING)

    @message("tensorflow.TensorInfo.CompositeTensor")
    class CompositeTensor(Message):
        """The tensors that make any other compound value, such as a ragged one."""

        type_spec: TypeSpecProto | None = field(1, TypeSpecProto)
        components: list[TensorInfo] = repeated(2, lambda: TensorInfo)

    name: str | None = field(1, STRING, oneof="encoding")
    dtype: DataType | int = field(2, DataType)
    tensor_shape: TensorShapeProto | None = field(3, TensorShapeProto)
    coo_sparse: TensorInfo.CooSparse | None = field(4, CooSparse, oneof="encoding")
    composite_tensor: TensorInfo.CompositeTensor | None = field(
        5, CompositeTensor, oneof="encoding"
    )


@message("tensorflow.SignatureDef")
class SignatureDef(Message):
    """One way to call a model: named inputs and outputs."""

    inputs: dict[str, TensorInfo] = mapping(1, STRING, TensorInfo)
    outputs: dict[str, TensorInfo] = mapping(2, STRING, TensorInfo)
    method_name: str = field(3, STRING)
    defaults: dict[str, TensorProto] = mapping(4, STRING, TensorProto)


@message("tensorflow.AssetFileDef")
class AssetFileDef(Message):
    """A file under `assets/`, and the tensor that is fed its path."""

    tensor_info: TensorInfo | None = field(1, TensorInfo)
    filename: str = field(2, STRING)


@message("tensorflow.MetaGraphDef")
class MetaGraphDef(Message):
    """A graph with its signatures, saver and objects. A `.meta` file is one."""

    @message("tensorflow.MetaGraphDef.MetaInfoDef")
    class MetaInfoDef(Message):
        """What wrote a meta graph, its tags, and the ops that it needs."""

        meta_graph_version: str = field(1, STRING)
        stripped_op_list: OpList | None = field(2, OpList)
        any_info: Any | None = field(3, Any)
        tags: list[str] = repeated(4, STRING)
        tensorflow_version: str = field(5, STRING)
        tensorflow_git_version: str = field(6, STRING)
        stripped_default_attrs: bool = field(7, BOOL)
        function_aliases: dict[str, str] = mapping(8, STRING, STRING)

    meta_info_def: MetaGraphDef.MetaInfoDef | None = field(1, MetaInfoDef)
    graph_def: GraphDef | None = field(2, GraphDef)
    saver_def: SaverDef | None = field(3, SaverDef)
    collection_def: dict[str, CollectionDef] = mapping(4, STRING, CollectionDef)
    signature_def: dict[str, SignatureDef] = mapping(5, STRING, SignatureDef)
    asset_file_def: list[AssetFileDef] = repeated(6, AssetFileDef)
    object_graph_def: SavedObjectGraph | None = field(7, SavedObjectGraph)


@message("tensorflow.SavedModel")
class SavedModel(Message):
    """The contents of `saved_model.pb`: one meta graph for each set of tags."""

    saved_model_schema_version: int = field(1, INT64)
    meta_graphs: list[MetaGraphDef] = repeated(2, MetaGraphDef)
