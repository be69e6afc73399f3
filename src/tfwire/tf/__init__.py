"""TensorFlow's messages and enums under TensorFlow's names. Each module loads on first use."""

from __future__ import annotations

from contextlib import suppress
from importlib import import_module

_MODULES = {
    "jobs": "ClusterDef JobDef",
    "debug_info": "GraphDebugInfo",
    "well_known": "Any Int64Value",
    "graph": """AttrValue DataType FullTypeDef FullTypeId FunctionDef FunctionDefLibrary GradientDef
        GraphDef NameAttrList NodeDef OpDef OpDeprecation OpList RegisteredGradient
        ResourceHandleProto TensorProto TensorShapeProto VariantTensorDataProto VersionDef""",
    "saved_model": """AssetFileDef BoundedTensorSpecProto CapturedTensor CollectionDef DictValue
        FunctionSpec ListValue MetaGraphDef NamedTupleValue NoneValue PairValue SaveableObject
        SavedAsset SavedBareConcreteFunction SavedConcreteFunction SavedConstant SavedFunction
        SavedModel SavedObject SavedObjectGraph SavedResource SavedUserObject SavedVariable SaverDef
        SignatureDef StructuredValue TensorInfo TensorSpecProto TrackableObjectGraph TupleValue
        TypeSpecProto VariableAggregation VariableSynchronization""",
    "config": """AutoParallelOptions ClusterDeviceFilters ConfigProto CoordinatedJob
        CoordinationServiceConfig GPUOptions GraphOptions JobDeviceFilters OptimizerOptions
        RPCOptions RewriterConfig ScopedAllocatorOptions ServerDef SessionMetadata TaskDeviceFilters
        ThreadPoolOptionProto VerifierConfig""",
    "rpc": """AllocationDescription AllocationRecord AllocatorMemoryUsed CleanupGraphRequest
        CleanupGraphResponse CloseSessionRequest CloseSessionResponse CostGraphDef
        CreateSessionRequest CreateSessionResponse CreateWorkerSessionRequest
        CreateWorkerSessionResponse DebugOptions DebugTensorWatch DeleteWorkerSessionRequest
        DeleteWorkerSessionResponse DeviceAttributes DeviceLocality DeviceStepStats ExecutorOpts
        GetStatusRequest GetStatusResponse InterconnectLink LocalLinks MemoryStats NamedTensorProto
        NodeExecStats NodeOutput RecvTensorRequest RecvTensorResponse RegisterGraphRequest
        RegisterGraphResponse RunGraphRequest RunGraphResponse RunMetadata RunOptions RunStepRequest
        RunStepResponse StepStats TensorDescription""",
    "error": "Code",
    "eager": """CleanupFunctionOp CreateContextRequest CreateContextResponse EnqueueRequest
        EnqueueResponse Operation QueueItem QueueResponse RegisterFunctionOp RemoteTensorHandle
        RemoveFunctionOp ResourceDtypeAndShape RunComponentFunctionRequest
        RunComponentFunctionResponse SendPackedHandleOp SendTensorOp SyncRemoteExecutorForStream""",
}
_HOME = {name: module for module, names in _MODULES.items() for name in names.split()}


def declare(name: str) -> None:
    """Import every module that may declare a message whose full name ends in `name`."""
    if name.startswith("google.protobuf."):
        name = "Any"
    top = next((part for part in name.split(".") if part in _HOME), None)
    # ListValue is the one top-level name that is also nested in another module.
    for module in [_HOME[top]] if top and top != "ListValue" else _MODULES:
        with suppress(ModuleNotFoundError):  # An embedded copy keeps only what it needs.
            import_module(f".{module}", __name__)


TYPE_CHECKING = False
if TYPE_CHECKING:
    from . import eager as eager
    from . import error as error
    from .config import *
    from .debug_info import *
    from .eager import *
    from .error import *
    from .graph import *
    from .jobs import *
    from .rpc import *
    from .saved_model import *
    from .well_known import Any as Any
    from .well_known import Int64Value as Int64Value
else:
    __all__ = sorted(_HOME)

    def __getattr__(name):
        if name in _MODULES:
            return import_module(f".{name}", __name__)
        if name not in _HOME:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        found = globals()[name] = getattr(import_module(f".{_HOME[name]}", __name__), name)
        return found

    def __dir__():
        return __all__
