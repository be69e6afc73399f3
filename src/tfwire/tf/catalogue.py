"""What tfwire knows of TensorFlow's messages beyond their fields, as three tables.

`DETECTED` lists the types that are told by content, `SENSE` what their real values look like, and
`METHODS` the gRPC methods. The tables hold names, so nothing is imported until it is needed.
"""

from __future__ import annotations

from typing import NamedTuple


class Detected(NamedTuple):
    """A type that is told by content. A real one has at least one of the fields in `needs`."""

    name: str
    needs: str = ""
    unmistakable: bool = False  # No other type has its shape, so plenty of evidence settles it.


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
    Detected("tensorflow.MetaGraphDef", "graph_def meta_info_def"),
    Detected("tensorflow.ServerDef", "cluster"),
    Detected("tensorflow.ConfigProto"),
    Detected("tensorflow.CreateSessionRequest", "graph_def"),
    Detected("tensorflow.RegisterGraphRequest", "graph_def"),
    Detected("tensorflow.CreateWorkerSessionRequest", "server_def"),
    Detected("tensorflow.eager.CreateContextRequest", "server_def"),
    Detected("tensorflow.eager.EnqueueRequest", "context_id"),
]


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
    "GraphDebugInfo": {"files": Sense(telling=rb".*\.py", bits=8)},
    "MetaGraphDef.MetaInfoDef": {"tags": Sense(telling=rb"serve|train", bits=8)},
}

_SERVICES = {
    "tensorflow.MasterService": "CloseSession CreateSession RunStep",
    "tensorflow.WorkerService": """CleanupGraph CreateWorkerSession DeleteWorkerSession GetStatus
        RecvTensor RegisterGraph RunGraph""",
    "tensorflow.eager.EagerService": "CreateContext Enqueue RunComponentFunction StreamingEnqueue",
}
# The methods whose messages are named after something else.
_STEMS = {"StreamingEnqueue": "Enqueue"}

# By path: the full names of the request and the response.
METHODS = {
    f"/{service}/{method}": (stem + "Request", stem + "Response")
    for service, methods in _SERVICES.items()
    for method in methods.split()
    for stem in [f"{service.rpartition('.')[0]}.{_STEMS.get(method, method)}"]
}
