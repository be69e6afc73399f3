"""What a capture is, and a summary of its first message. Only what that needs is decoded."""

from __future__ import annotations

from collections import Counter

from .._core.schema.descriptor import describe, schema_table
from .._core.schema.message import set_fields
from .._core.schema.registry import built_in, is_built_in
from ..capture import Capture
from ..capture.source import FilePath, debug_file
from ..errors import DecodeError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .._core.schema.message import Message
    from ..cluster import Cluster


_DEBUG_PATHS = ["files", "traces.frame_id", "name_to_trace_id"]
_GRAPH_PATHS = ["node.op", "versions", "library.function.node_def.op"]
_GRAPH_PATHS += ["debug_info." + path for path in _DEBUG_PATHS]
_META_PATHS = ["meta_info_def.tags", "meta_info_def.tensorflow_version", "signature_def"]
_META_PATHS += ["graph_def." + path for path in _GRAPH_PATHS]
_PATHS = {
    "tensorflow.GraphDebugInfo": _DEBUG_PATHS,
    "tensorflow.GraphDef": _GRAPH_PATHS,
    "tensorflow.MetaGraphDef": _META_PATHS,
    "tensorflow.SavedModel": ["meta_graphs." + path for path in _META_PATHS],
}


def summarize(capture: Capture) -> dict[str, Any]:
    """The facts about a capture, as plain data that `json.dumps` takes. Raises DecodeError."""
    about = {"form": capture.form, "framing": "none", "size": capture.size, "messages": 1}
    if (text := capture.recognition.tf_config) is not None:
        from ..cluster import from_tf_config

        return {"type": "TF_CONFIG"} | about | _cluster(from_tf_config(text))
    cls = capture.message_type
    facts: dict[str, Any] = {}
    messages = 0
    for each, payload in capture.typed_payloads():
        messages += 1
        if payload.damage or (not facts and len(payload.data)):
            each = built_in(each)
            facts = _facts(capture.decode(each, payload, _paths(each)))
    if capture.path and "debug_info" in facts and (beside := debug_file(capture.path)):
        facts["debug_info"] = _debug_beside(beside)
    return {
        "type": describe(cls).full_name,
        "form": capture.form,
        "framing": capture.framing,
        "size": capture.size,
        "messages": messages,
    } | facts


def _cluster(cluster: Cluster) -> dict[str, Any]:
    jobs = {job.name: len(job.tasks) for job in cluster.cluster_def.job}
    task = {"type": cluster.job_name, "index": cluster.task_index}
    return {"jobs": jobs, "task": task} if cluster.job_name else {"jobs": jobs}


def _debug_beside(path: str) -> dict[str, Any] | None:
    try:
        with Capture(FilePath(path), "tensorflow.GraphDebugInfo") as debug:
            return _debug_info(next(debug.messages(_DEBUG_PATHS)))
    except DecodeError as error:
        error.context = path
        raise


@schema_table
def _paths(cls: type[Message]) -> tuple[str, ...] | None:
    descriptor = describe(cls)
    if descriptor.full_name in _PATHS:
        return tuple(_PATHS[descriptor.full_name])
    if not is_built_in(cls) or "graph_def" not in descriptor.by_name:
        return None
    others = [field.name for field in descriptor.fields if field.name != "graph_def"]
    return (*others, *("graph_def." + path for path in _GRAPH_PATHS))


def _facts(m: Any) -> dict[str, Any]:
    name = describe(m).name if is_built_in(type(m)) else ""
    if name in ("SavedModel", "MetaGraphDef"):
        metas = m.meta_graphs if name == "SavedModel" else [m]
        facts = [_meta_graph(meta) for meta in metas]
        return {**facts[0], "other_meta_graphs": facts[1:]} if facts else {}
    if name == "GraphDef":
        return _graph(m)
    if name == "GraphDebugInfo":
        return _debug_info(m) or {}
    from ..cluster import find

    fields = [field.name for field in set_fields(m)]
    found: dict[str, Any] = {"fields": fields}
    for cluster in find(m)[:1]:
        found |= _cluster(cluster)
    return found | (_graph(m.graph_def) if name and getattr(m, "graph_def", None) else {})


def _meta_graph(meta: Any) -> dict[str, Any]:
    about = meta.meta_info_def
    signatures = {
        name: {"inputs": _tensors(signature.inputs), "outputs": _tensors(signature.outputs)}
        for name, signature in sorted(meta.signature_def.items())
    }
    return {
        "tensorflow_version": (about and about.tensorflow_version) or None,
        "tags": about.tags if about else [],
        "signatures": signatures,
    } | (_graph(meta.graph_def) if meta.graph_def else {})


def _tensors(tensors: dict[str, Any]) -> dict[str, Any]:
    facts = {}
    for name, tensor in sorted(tensors.items()):
        shape = tensor.tensor_shape
        facts[name] = {
            "tensor": tensor.name,
            "dtype": getattr(tensor.dtype, "name", tensor.dtype),
            "shape": [dim.size for dim in shape.dim] if shape and not shape.unknown_rank else None,
        }
    return facts


def _graph(graph: Any) -> dict[str, Any]:
    functions = graph.library.function if graph.library else []
    in_functions = [node.op for function in functions for node in function.node_def]
    ops = Counter([node.op for node in graph.node] + in_functions)
    return {
        "producer": graph.versions.producer if graph.versions else None,
        "nodes": len(graph.node),
        "functions": len(functions),
        "function_nodes": len(in_functions),
        "ops": dict(ops.most_common()),
        "debug_info": _debug_info(graph.debug_info),
    }


def _debug_info(debug: Any) -> dict[str, Any] | None:
    if debug is None or not (debug.traces or debug.name_to_trace_id or debug.files):
        return None
    return {
        "layout": "traces" if debug.traces else "ids",
        "traces": len(debug.traces.keys() | debug.name_to_trace_id.keys()),
        "source_paths": debug.files,
    }
