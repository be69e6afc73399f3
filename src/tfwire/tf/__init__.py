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
    "master": """CallableOptions ExtendSessionRequest ExtendSessionResponse ListDevicesRequest
        ListDevicesResponse MakeCallableRequest MakeCallableResponse PartialRunSetupRequest
        PartialRunSetupResponse ReleaseCallableRequest ReleaseCallableResponse ResetRequest
        ResetResponse RunCallableRequest RunCallableResponse TensorConnection""",
    "worker": """CleanupAllRequest CleanupAllResponse CompleteGroupRequest CompleteGroupResponse
        CompleteInstanceRequest CompleteInstanceResponse DeregisterGraphRequest
        DeregisterGraphResponse GetStepSequenceRequest GetStepSequenceResponse LabeledStepStats
        LoggingRequest LoggingResponse MarkRecvFinishedRequest MarkRecvFinishedResponse
        RecvBufRequest RecvBufRespExtra RecvBufResponse StepSequence TraceOpts TracingRequest
        TracingResponse""",
    "eager_context": """CloseContextRequest CloseContextResponse KeepAliveRequest KeepAliveResponse
        UpdateContextRequest UpdateContextResponse WaitQueueDoneRequest WaitQueueDoneResponse""",
    "coordination": """BarrierRequest BarrierResponse CancelBarrierRequest CancelBarrierResponse
        CoordinatedTask CoordinatedTaskState CoordinatedTaskStateInfo CoordinationServiceError
        DeleteKeyValueRequest DeleteKeyValueResponse DeviceInfo GetAliveTasksRequest
        GetAliveTasksResponse GetKeyValueDirRequest GetKeyValueDirResponse GetKeyValueRequest
        GetKeyValueResponse GetTaskStateRequest GetTaskStateResponse HeartbeatRequest
        HeartbeatResponse IncrementKeyValueRequest IncrementKeyValueResponse InsertKeyValueRequest
        InsertKeyValueResponse KeyValueEntry PollForErrorRequest PollForErrorResponse
        RegisterTaskRequest RegisterTaskResponse ReportErrorToServiceRequest
        ReportErrorToServiceResponse ReportErrorToTaskRequest ReportErrorToTaskResponse
        ResetTaskRequest ResetTaskResponse ShutdownTaskRequest ShutdownTaskResponse
        TryGetKeyValueRequest TryGetKeyValueResponse WaitForAllTasksRequest WaitForAllTasksResponse
        WatchJobStateRequest WatchJobStateResponse""",
    "example": """BytesList Example Feature FeatureList FeatureLists Features FloatList Int64List
        SequenceExample""",
    "event": """DataClass Event HistogramProto LogMessage SessionLog SourceMetadata Summary
        SummaryMetadata TaggedRunMetadata""",
    "checkpoint": "CheckpointState FingerprintDef",
    "keras": "SavedMetadata",
    "serving_config": """FileSystemStoragePathSourceConfig LogCollectorConfig LoggingConfig
        ModelConfig ModelConfigList ModelServerConfig ModelType PerTaskSamplingConfig
        SamplingConfig""",
    "serving": """Class ClassificationRequest ClassificationResponse ClassificationResult
        Classifications ClassifyLog ExampleList ExampleListWithContext GetModelMetadataRequest
        GetModelMetadataResponse GetModelStatusRequest GetModelStatusResponse InferenceResult
        InferenceTask Input LogMetadata Metric ModelSpec ModelVersionStatus MultiInferenceLog
        MultiInferenceRequest MultiInferenceResponse PredictLog PredictRequest PredictResponse
        PredictStreamedLog PredictStreamedOptions PredictionLog RegressLog Regression
        RegressionRequest RegressionResponse RegressionResult ReloadConfigRequest
        ReloadConfigResponse SessionRunLog SessionRunRequest SessionRunResponse SignatureDefMap
        StatusProto""",
}
_HOME = {name: module for module, names in _MODULES.items() for name in names.split()}
_ALSO_NESTED = ("BytesList", "FloatList", "Input", "Int64List", "ListValue")
# The top-level names of descriptor.proto, which is declared only when one of them is asked for.
_IN_DESCRIPTOR = {
    *(of + "DescriptorProto" for of in ("", "File", "Field", "Oneof", "Enum", "EnumValue")),
    *(of + "Options" for of in ("File", "Message", "Field", "Oneof", "Enum", "EnumValue")),
    *("ServiceDescriptorProto", "MethodDescriptorProto", "ServiceOptions", "MethodOptions"),
    *("FileDescriptorSet", "ExtensionRangeOptions", "UninterpretedOption", "FeatureSet"),
    *("FeatureSetDefaults", "SourceCodeInfo", "GeneratedCodeInfo", "Edition", "SymbolVisibility"),
}


def declare(name: str) -> None:
    """Import every module that may declare a message whose full name ends in `name`."""
    parts = name.split(".")
    top = next((part for part in parts if part in _HOME), None)
    if not _IN_DESCRIPTOR.isdisjoint(parts) and parts[0] != "tensorflow" and not top:
        modules = ["descriptor"]
    elif parts[:2] == ["google", "rpc"]:
        modules = ["google_rpc"]
    elif parts[0] == "google" or "keras" in parts:
        modules = ["keras" if "keras" in parts else "well_known"]
    else:
        modules = [_HOME[top]] if top and (top not in _ALSO_NESTED or parts[1:]) else list(_MODULES)
    for module in modules:
        with suppress(ModuleNotFoundError):  # An embedded copy keeps only what it needs.
            import_module(f".{module}", __name__)


TYPE_CHECKING = False
if TYPE_CHECKING:
    from . import eager as eager
    from . import error as error
    from .checkpoint import *
    from .config import *
    from .coordination import *
    from .debug_info import *
    from .eager import *
    from .eager_context import *
    from .error import *
    from .event import *
    from .example import *
    from .graph import *
    from .jobs import *
    from .keras import SavedMetadata as SavedMetadata
    from .master import *
    from .rpc import *
    from .saved_model import *
    from .serving import *
    from .serving_config import *
    from .well_known import Any as Any
    from .well_known import Int64Value as Int64Value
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
