"""The facts about one message."""

from __future__ import annotations

from typing import Any

from .._core import Message, describe, is_built_in, schema_table, set_fields
from ..capture import Capture, Payload
from ..capture.input import Input
from ..capture.locating.location import FilePath
from ..tf.names import dtype_name
from .graphs import graph_facts, sizes

_DEBUG_PATHS = ["files", "traces.frame_id", "name_to_trace_id"]
_GRAPH_PATHS = ["node", "versions", "library.function.node_def.op"]
_GRAPH_PATHS += ["debug_info." + path for path in _DEBUG_PATHS]
_META_PATHS = ["meta_info_def.tags", "meta_info_def.tensorflow_version", "signature_def"]
_META_PATHS += ["graph_def." + path for path in _GRAPH_PATHS]
_PATHS = {
    "tensorflow.GraphDebugInfo": _DEBUG_PATHS,
    "tensorflow.GraphDef": _GRAPH_PATHS,
    "tensorflow.MetaGraphDef": _META_PATHS,
    "tensorflow.SavedModel": ["meta_graphs." + path for path in _META_PATHS],
}
# Nothing of a mapped file can be left unread, so there the weights are stepped over by name.
_NODE_PATHS = ["name", "op", "input", "attr.type", "attr.shape", "attr.list.shape"]
_NODE_PATHS += ["attr.tensor.tensor_shape"]


def message_facts(each: Input, cls: type[Message], payload: Payload) -> dict[str, Any]:
    """Only the fields that the facts need are decoded."""
    facts = _facts(each.decode(cls, payload, _paths(cls, type(payload.data) is not bytes)))
    if "nodes" in facts:
        from .._paths.files import paths_in_message

        facts["paths"] = paths_in_message(describe(cls), payload.data)
    return facts


def cluster_facts(cluster: Any) -> dict[str, Any]:
    jobs = {job.name: len(job.tasks) for job in cluster.cluster_def.job}
    task = {"type": cluster.job_name, "index": cluster.task_index if cluster.has_index else None}
    return {"jobs": jobs, "task": task} if cluster.job_name else {"jobs": jobs}


def debug_info_facts(path: str) -> dict[str, Any] | None:
    with Capture(FilePath(path), "tensorflow.GraphDebugInfo") as debug:
        return _debug_info(next(debug.messages(_DEBUG_PATHS)))


@schema_table
def _paths(cls: type[Message], is_mapped: bool) -> tuple[str, ...] | None:
    descriptor = describe(cls)
    paths = _PATHS.get(descriptor.full_name)
    if not paths and is_built_in(cls) and "graph_def" in descriptor.by_name:
        paths = [field.name for field in descriptor.fields if field.name != "graph_def"]
        paths += ["graph_def." + path for path in _GRAPH_PATHS]
    if paths and is_mapped:
        narrowed = [
            [f"{p}.{rest}" for rest in _NODE_PATHS] if p.endswith("node") else [p] for p in paths
        ]
        paths = [path for each in narrowed for path in each]
    return tuple(paths) if paths else None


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

    found: dict[str, Any] = {"fields": [field.name for field in set_fields(m)]}
    if name in ("PredictRequest", "PredictResponse"):
        side = "inputs" if name == "PredictRequest" else "outputs"
        found["model"] = m.model_spec and m.model_spec.name
        found[side] = [
            {"name": key, "dtype": dtype_name(t.dtype), "shape": sizes(t.tensor_shape)}
            for key, t in sorted(getattr(m, side).items())
        ]
    for cluster in find(m)[:1] if name else ():
        found |= cluster_facts(cluster)
    return found | (_graph(m.graph_def) if name and getattr(m, "graph_def", None) else {})


def _meta_graph(meta: Any) -> dict[str, Any]:
    about = meta.meta_info_def
    signatures = {
        name: {"inputs": _tensors(signature.inputs), "outputs": _tensors(signature.outputs)}
        for name, signature in sorted(meta.signature_def.items())
    }
    facts = {
        "tensorflow_version": (about and about.tensorflow_version) or None,
        "tags": about.tags if about else [],
        "signatures": signatures,
    }
    # A graph with a signature also holds savers and initialisers, so its loose ends mean little.
    served = [
        name for name in ("serving_default", *signatures) if name in signatures and name[:2] != "__"
    ]
    for side, tensors in signatures[served[0]].items() if served else ():
        facts[side] = [
            {"name": t["tensor"].partition(":")[0], "key": key} | t for key, t in tensors.items()
        ]
    return facts | (_graph(meta.graph_def, with_ends=not served) if meta.graph_def else {})


def _tensor_name(info: Any) -> str:
    """A sparse or ragged tensor is several, and goes by the one that holds its values."""
    if info.composite_tensor and info.composite_tensor.components:
        return info.composite_tensor.components[0].name or ""
    return str(info.coo_sparse.values_tensor_name if info.coo_sparse else info.name or "")


def _tensors(tensors: dict[str, Any]) -> dict[str, Any]:
    return {
        name: {
            "tensor": _tensor_name(t),
            "dtype": dtype_name(t.dtype),
            "shape": sizes(t.tensor_shape),
        }
        for name, t in sorted(tensors.items())
    }


def _graph(graph: Any, *, with_ends: bool = True) -> dict[str, Any]:
    return graph_facts(graph, with_ends=with_ends) | {"debug_info": _debug_info(graph.debug_info)}


def _debug_info(debug: Any) -> dict[str, Any] | None:
    if debug is None or not (debug.traces or debug.name_to_trace_id or debug.files):
        return None
    return {
        "layout": "traces" if debug.traces else "ids",
        "traces": len(debug.traces.keys() | debug.name_to_trace_id.keys()),
        "source_paths": debug.files,
    }
