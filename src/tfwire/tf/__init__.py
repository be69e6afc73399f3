"""TensorFlow's messages and enums under TensorFlow's names. Each module loads on first use."""

from __future__ import annotations

from contextlib import suppress
from importlib import import_module

_MODULES = {
    "jobs": "ClusterDef JobDef",
    "debug_info": "GraphDebugInfo",
    "well_known": "Any",
    "tensor": "DataType ResourceHandleProto TensorProto TensorShapeProto VariantTensorDataProto",
    "node": "AttrValue FullTypeDef FullTypeId NameAttrList NodeDef",
    "graph": """FunctionDef FunctionDefLibrary GradientDef GraphDef OpDef OpDeprecation OpList
        RegisteredGradient VersionDef""",
    "structure": """BoundedTensorSpecProto DictValue ListValue NamedTupleValue NoneValue PairValue
        StructuredValue TensorSpecProto TupleValue TypeSpecProto""",
    "objects": """CapturedTensor FunctionSpec SaveableObject SavedAsset SavedBareConcreteFunction
        SavedConcreteFunction SavedConstant SavedFunction SavedObject SavedObjectGraph SavedResource
        SavedUserObject SavedVariable TrackableObjectGraph VariableAggregation
        VariableSynchronization""",
    "saved_model": """AssetFileDef CollectionDef MetaGraphDef SavedModel SaverDef SignatureDef
        TensorInfo""",
    "optimizers": """AutoParallelOptions GraphOptions OptimizerOptions RewriterConfig
        ScopedAllocatorOptions VerifierConfig""",
    "config": """ClusterDeviceFilters ConfigProto CoordinatedJob CoordinationServiceConfig
        GPUOptions JobDeviceFilters RPCOptions ServerDef SessionMetadata TaskDeviceFilters
        ThreadPoolOptionProto""",
    "devices": "DeviceAttributes DeviceLocality InterconnectLink LocalLinks",
    "stats": """AllocationDescription AllocationRecord AllocatorMemoryUsed CostGraphDef
        DeviceStepStats MemoryStats NodeExecStats NodeOutput StepStats TensorDescription""",
    "run": "DebugOptions DebugTensorWatch NamedTensorProto RunMetadata RunOptions",
    "error": "Code",
    "master": """CloseSessionRequest CloseSessionResponse CreateSessionRequest CreateSessionResponse
        RunStepRequest RunStepResponse""",
    "worker": """CleanupGraphRequest CleanupGraphResponse CreateWorkerSessionRequest
        CreateWorkerSessionResponse DeleteWorkerSessionRequest DeleteWorkerSessionResponse
        ExecutorOpts GetStatusRequest GetStatusResponse RecvTensorRequest RecvTensorResponse
        RegisterGraphRequest RegisterGraphResponse RunGraphRequest RunGraphResponse""",
    "eager": """CleanupFunctionOp CreateContextRequest CreateContextResponse EnqueueRequest
        EnqueueResponse Operation QueueItem QueueResponse RegisterFunctionOp RemoteTensorHandle
        RemoveFunctionOp ResourceDtypeAndShape RunComponentFunctionRequest
        RunComponentFunctionResponse SendPackedHandleOp SendTensorOp SyncRemoteExecutorForStream""",
}
_HOME = {name: module for module, names in _MODULES.items() for name in names.split()}


def declare(name: str) -> None:
    """Import every module that may declare a message whose full name ends in `name`."""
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
    from .devices import *
    from .eager import *
    from .error import *
    from .graph import *
    from .jobs import *
    from .master import *
    from .node import *
    from .objects import *
    from .optimizers import *
    from .run import *
    from .saved_model import *
    from .stats import *
    from .structure import *
    from .tensor import *
    from .well_known import *
    from .worker import *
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
