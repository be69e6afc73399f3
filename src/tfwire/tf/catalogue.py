"""What tfwire knows of TensorFlow's messages beyond their fields, as tables.

`DETECTED` lists the types that are detected by content, `SENSE` what their real values look like,
and `METHODS` the gRPC methods. The tables hold names, so nothing is imported until it is needed.
"""

from __future__ import annotations

from typing import NamedTuple

from .._core import Method


class Detected(NamedTuple):
    """A type that is detected by content. A real one has at least one of the fields in `needs`."""

    name: str
    needs: str = ""
    unmistakable: bool = False  # No other type has its shape, so plenty of evidence settles it.
    in_records: bool = False  # What a TFRecord file is likely to hold, so less is needed there.
    twin: str = ""  # A type of the same shape that no released server takes, so it is no rival.
    marker: bytes = b""  # Every real one holds this near its start, so no other input imports it.


# Tried in this order, which puts the types that are quick to import first.
DETECTED = [
    Detected("tensorflow.ClusterDef", "job", unmistakable=True),
    Detected(
        "tensorflow.GraphDebugInfo",
        "traces traces_by_id frames_by_id name_to_trace_id",
        unmistakable=True,
    ),
    Detected("tensorflow.GraphDef", "node library", unmistakable=True),
    Detected("tensorflow.SavedModel", "meta_graphs", unmistakable=True),
    Detected("tensorflow.MetaGraphDef", "graph_def meta_info_def", unmistakable=True),
    Detected("tensorflow.ServerDef", "cluster", unmistakable=True),
    Detected("tensorflow.ConfigProto", unmistakable=True),
    Detected("tensorflow.CreateSessionRequest", "graph_def", unmistakable=True),
    Detected("tensorflow.CreateWorkerSessionRequest", "server_def", unmistakable=True),
    Detected("tensorflow.eager.EnqueueRequest", "context_id", unmistakable=True),
    Detected(
        "tensorflow.serving.PredictRequest",
        "inputs",
        unmistakable=True,
        twin="tensorflow.serving.SessionRunRequest",
    ),
    Detected("tensorflow.serving.PredictResponse", "model_spec"),
    Detected("tensorflow.serving.ModelServerConfig", "model_config_list", unmistakable=True),
    Detected("tensorflow.RegisterGraphRequest", "graph_def"),
    Detected("tensorflow.ExtendSessionRequest", "graph_def"),
    Detected("tensorflow.eager.CreateContextRequest", "server_def"),
    Detected("tensorflow.eager.UpdateContextRequest", "server_def"),
    Detected("tensorflow.Example", "features", in_records=True),
    Detected("tensorflow.SequenceExample", "feature_lists", in_records=True),
    Detected("tensorflow.Event", "file_version summary graph_def", in_records=True),
    Detected(
        "tensorflow.serving.PredictionLog",
        """predict_log classify_log regress_log multi_inference_log session_run_log
        predict_streamed_log""",
        in_records=True,
    ),
    Detected("google.protobuf.FileDescriptorSet", "file", unmistakable=True, marker=b".proto"),
    Detected("google.protobuf.FileDescriptorProto", "message_type service", marker=b".proto"),
]


VARIABLE_OPS = ("VarHandleOp", "VariableV2", "Variable")

# A field that no real one of these requests lacks, which tells it from a response that also fits.
REQUEST_NEEDS = {
    "tensorflow.RunStepRequest": "session_handle",
    "tensorflow.RunGraphRequest": "graph_handle",
    "tensorflow.RegisterGraphRequest": "graph_def",
    "tensorflow.PartialRunSetupRequest": "fetch target",
}


class Sense(NamedTuple):
    """What a string field really holds, as patterns for its whole value.

    A value that is not `valid` counts against the type, and so does none if it is `required`. One
    that is `telling` is seldom seen outside TensorFlow, and counts for the type by `bits`.
    """

    valid: bytes = b""
    telling: bytes = b""
    bits: int = 0
    required: bool = False


_COMMON_OPS = rb"""(?x) Const | Placeholder\w* | Identity | NoOp | _Arg | _Retval | _Send | _Recv
    | \w*Variable(?:Op|V2) | VarHandleOp | \w*PartitionedCall | (?:Batch)?MatMul\w* | Conv[23]D\w*
    | BiasAdd | Add(?:V2|N)? | Sub | Mul | (?:Real)?Div | Neg | Exp | Sqrt | Pow | Cast | Sum | Mean
    | Relu6? | Softmax | Sigmoid | Tanh | (?:Max|Avg)Pool | FusedBatchNorm\w* | ArgMax | Reshape
    | Squeeze | ExpandDims | Transpose | StridedSlice | \w+V[2-5] | Assign | Assert | Gather"""
_OP = Sense(rb"[A-Za-z_\x80-\xff][\w<>.\x80-\xff-]*", _COMMON_OPS, 12, required=True)
_DEVICE = Sense(telling=rb"(?i)/(?:job|device|[cg]pu):.*", bits=4)
_ATTR = Sense(telling=rb"T|dtype|value|shape|_output_shapes", bits=8)

# By message, less `tensorflow.`, and field. A map's halves are `field.key` and `field.value`.
SENSE = {
    "NodeDef": {
        "name": Sense(rb"[^\s@]+", required=True),
        "op": _OP,
        "device": _DEVICE,
        "attr.key": _ATTR,
    },
    "eager.Operation": {"name": _OP, "device": _DEVICE, "attrs.key": _ATTR},
    "eager.RemoteTensorHandle": {"device": _DEVICE},
    "JobDef": {
        "name": Sense(rb"[\w-]+", rb"worker|ps|chief|master|evaluator", 9, required=True),
        "tasks.value": Sense(rb".*:\d+", rb"[\w.:\[\]/,%-]*[\w\]]:\d{1,5}", 10),
    },
    "ServerDef": {"protocol": Sense(telling=rb"grpc(?:\+\w+)?", bits=8)},
    "ConfigProto": {"device_count.key": Sense(rb"\w+", rb"(?:XLA_)?[CGT]PU", 12)},
    "GPUOptions": {"visible_device_list": Sense(rb"[\d, ]*", rb"\d(?:,\d)*", 6)},
    "Event": {"file_version": Sense(telling=rb"brain\.Event:\d+", bits=16)},
    "serving.ModelSpec": {
        "name": Sense(rb"[^\s/]+", required=True),
        "signature_name": Sense(telling=rb"serving_default", bits=12),
    },
    "serving.ModelConfig": {
        "base_path": Sense(rb".*/.*", required=True),
        "model_platform": Sense(telling=rb"tensorflow", bits=12),
    },
    "GraphDebugInfo": {"files": Sense(telling=rb".*\.py", bits=8)},
    "MetaGraphDef.MetaInfoDef": {"tags": Sense(telling=rb"serve|train", bits=8)},
}

_SERVICES = {
    "tensorflow.CoordinationService": """Barrier CancelBarrier DeleteKeyValue GetAliveTasks
        GetKeyValue GetKeyValueDir GetTaskState Heartbeat IncrementKeyValue InsertKeyValue
        PollForError RegisterTask ReportErrorToService ReportErrorToTask ResetTask ShutdownTask
        TryGetKeyValue WaitForAllTasks WatchJobState""",
    "tensorflow.MasterService": """CloseSession CreateSession ExtendSession ListDevices MakeCallable
        PartialRunSetup ReleaseCallable Reset RunCallable RunStep""",
    "tensorflow.WorkerService": """CleanupAll CleanupGraph CompleteGroup CompleteInstance
        CreateWorkerSession DeleteWorkerSession DeregisterGraph GetStatus GetStepSequence Logging
        MarkRecvFinished RecvBuf RecvTensor RegisterGraph RunGraph Tracing""",
    "tensorflow.eager.EagerService": """CloseContext CreateContext Enqueue KeepAlive
        RunComponentFunction StreamingEnqueue UpdateContext WaitQueueDone""",
    "tensorflow.serving.ModelService": "GetModelStatus HandleReloadConfigRequest",
    "tensorflow.serving.PredictionService": """Classify GetModelMetadata MultiInference Predict
        Regress""",
    "tensorflow.serving.SessionService": "SessionRun",
}
# The methods whose messages are named after something else.
_STEMS = {
    "StreamingEnqueue": "Enqueue",
    "HandleReloadConfigRequest": "ReloadConfig",
    "Classify": "Classification",
    "Regress": "Regression",
}

# By path: the full names of the request and the response.
METHODS = {
    path: Method(path, stem + "Request", stem + "Response", *[method == "StreamingEnqueue"] * 2)
    for service, methods in _SERVICES.items()
    for method in methods.split()
    for path in [f"/{service}/{method}"]
    for stem in [f"{service.rpartition('.')[0]}.{_STEMS.get(method, method)}"]
}
