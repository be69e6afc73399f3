"""The Python objects of a TensorFlow 2 SavedModel."""

from __future__ import annotations

from enum import IntEnum

from .._kinds import (
    BOOL,
    INT32,
    INT64,
    STRING,
)
from .._message import Message, field, mapping, message, repeated
from .graph import VersionDef
from .structure import StructuredValue
from .tensor import DataType, TensorShapeProto
from .well_known import Any


class TrackableObjectGraph:
    """A namespace only. The message itself belongs to checkpoints, which tfwire does not read."""

    class TrackableObject:
        """A namespace only, for the two messages that a SavedModel borrows."""

        @message("tensorflow.TrackableObjectGraph.TrackableObject.ObjectReference")
        class ObjectReference(Message):
            """An attribute of one object that holds another."""

            node_id: int = field(1, INT32)
            local_name: str = field(2, STRING)

        @message("tensorflow.TrackableObjectGraph.TrackableObject.SlotVariableReference")
        class SlotVariableReference(Message):
            """The variable in which an optimizer keeps state about another."""

            original_variable_node_id: int = field(1, INT32)
            slot_name: str = field(2, STRING)
            slot_variable_node_id: int = field(3, INT32)


class VariableSynchronization(IntEnum):
    """When the replicas of a variable are brought into step."""

    VARIABLE_SYNCHRONIZATION_AUTO = 0
    VARIABLE_SYNCHRONIZATION_NONE = 1
    VARIABLE_SYNCHRONIZATION_ON_WRITE = 2
    VARIABLE_SYNCHRONIZATION_ON_READ = 3


class VariableAggregation(IntEnum):
    """How the replicas of a variable are combined."""

    VARIABLE_AGGREGATION_NONE = 0
    VARIABLE_AGGREGATION_SUM = 1
    VARIABLE_AGGREGATION_MEAN = 2
    VARIABLE_AGGREGATION_ONLY_FIRST_REPLICA = 3


@message("tensorflow.FunctionSpec")
class FunctionSpec(Message):
    """The Python parameters of a `tf.function`."""

    class JitCompile(IntEnum):
        """Whether XLA compiles it."""

        DEFAULT = 0
        ON = 1
        OFF = 2

    fullargspec: StructuredValue | None = field(1, StructuredValue)
    is_method: bool = field(2, BOOL)
    input_signature: StructuredValue | None = field(5, StructuredValue)
    jit_compile: FunctionSpec.JitCompile | int = field(6, JitCompile)


@message("tensorflow.SavedUserObject")
class SavedUserObject(Message):
    """An object that Python revives by its identifier, such as a module or a layer."""

    identifier: str = field(1, STRING)
    version: VersionDef | None = field(2, VersionDef)
    metadata: str = field(3, STRING)


@message("tensorflow.SavedAsset")
class SavedAsset(Message):
    """A file saved with the model, by its place in `asset_file_def`."""

    asset_file_def_index: int = field(1, INT32)


@message("tensorflow.SavedFunction")
class SavedFunction(Message):
    """A `tf.function`, and the names of its traces."""

    concrete_functions: list[str] = repeated(1, STRING)
    function_spec: FunctionSpec | None = field(2, FunctionSpec)


@message("tensorflow.CapturedTensor")
class CapturedTensor(Message):
    """A tensor of one function that another closes over."""

    name: str = field(1, STRING)
    concrete_function: str = field(2, STRING)


@message("tensorflow.SavedConcreteFunction")
class SavedConcreteFunction(Message):
    """One trace: what it captured, takes and returns."""

    bound_inputs: list[int] = repeated(2, INT32)
    canonicalized_input_signature: StructuredValue | None = field(3, StructuredValue)
    output_signature: StructuredValue | None = field(4, StructuredValue)


@message("tensorflow.SavedBareConcreteFunction")
class SavedBareConcreteFunction(Message):
    """A trace saved without its `tf.function`, as a serving signature is."""

    concrete_function_name: str = field(1, STRING)
    argument_keywords: list[str] = repeated(2, STRING)
    allowed_positional_arguments: int = field(3, INT64)
    function_spec: FunctionSpec | None = field(4, FunctionSpec)


@message("tensorflow.SavedConstant")
class SavedConstant(Message):
    """A constant, by the name of the node that holds it."""

    operation: str = field(1, STRING)


@message("tensorflow.SavedVariable")
class SavedVariable(Message):
    """All of a variable but its value, which is in the checkpoint."""

    dtype: DataType | int = field(1, DataType)
    shape: TensorShapeProto | None = field(2, TensorShapeProto)
    trainable: bool = field(3, BOOL)
    synchronization: VariableSynchronization | int = field(4, VariableSynchronization)
    aggregation: VariableAggregation | int = field(5, VariableAggregation)
    name: str = field(6, STRING)
    device: str = field(7, STRING)
    experimental_distributed_variable_components: list[SavedVariable] = repeated(
        8, lambda: SavedVariable
    )


@message("tensorflow.SavedResource")
class SavedResource(Message):
    """State other than a variable, such as a lookup table."""

    device: str = field(1, STRING)


@message("tensorflow.SaveableObject")
class SaveableObject(Message):
    """The ids of the two functions that checkpoint an object."""

    save_function: int = field(2, INT32)
    restore_function: int = field(3, INT32)


@message("tensorflow.SavedObject", reserved=("attributes",))
class SavedObject(Message):
    """One object, and its links to others."""

    children: list[TrackableObjectGraph.TrackableObject.ObjectReference] = repeated(
        1, TrackableObjectGraph.TrackableObject.ObjectReference
    )
    slot_variables: list[TrackableObjectGraph.TrackableObject.SlotVariableReference] = repeated(
        3, TrackableObjectGraph.TrackableObject.SlotVariableReference
    )
    user_object: SavedUserObject | None = field(4, SavedUserObject, oneof="kind")
    asset: SavedAsset | None = field(5, SavedAsset, oneof="kind")
    function: SavedFunction | None = field(6, SavedFunction, oneof="kind")
    variable: SavedVariable | None = field(7, SavedVariable, oneof="kind")
    bare_concrete_function: SavedBareConcreteFunction | None = field(
        8, SavedBareConcreteFunction, oneof="kind"
    )
    constant: SavedConstant | None = field(9, SavedConstant, oneof="kind")
    resource: SavedResource | None = field(10, SavedResource, oneof="kind")
    saveable_objects: dict[str, SaveableObject] = mapping(11, STRING, SaveableObject)
    captured_tensor: CapturedTensor | None = field(12, CapturedTensor, oneof="kind")
    registered_name: str = field(13, STRING)
    serialized_user_proto: Any | None = field(14, Any)
    dependencies: list[TrackableObjectGraph.TrackableObject.ObjectReference] = repeated(
        15, TrackableObjectGraph.TrackableObject.ObjectReference
    )
    registered_saver: str = field(16, STRING)


@message("tensorflow.SavedObjectGraph")
class SavedObjectGraph(Message):
    """Every saved object. An id is an index into `nodes`, and 0 is the root."""

    nodes: list[SavedObject] = repeated(1, SavedObject)
    concrete_functions: dict[str, SavedConcreteFunction] = mapping(2, STRING, SavedConcreteFunction)
