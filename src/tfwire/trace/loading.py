"""From a model on disk, and its debug info, to a tracer."""

from __future__ import annotations

from .._core import describe
from ..capture import Capture
from ..capture.locating.location import MODEL, FilePath, locate
from ..tf.debug_info import GraphDebugInfo
from ..wire import MAX_SIZE
from .graph import GRAPH_PATHS
from .tracer import TraceError, Tracer, graphs_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from os import PathLike
    from typing import Any

    from ..capture.source import Reader


_LONGEST_PATH = 4096


def _read(source: Any, max_size: int) -> Any:
    is_name = isinstance(source, str) and "\n" not in source and len(source) <= _LONGEST_PATH
    location = locate(FilePath(source) if is_name else source, [MODEL])
    with Capture([location], max_size=max_size) as capture:
        fields = describe(capture.message_type).by_name
        prefix = (
            "meta_graphs.graph_def."
            if "meta_graphs" in fields
            else "graph_def." * ("graph_def" in fields)
        )
        only = [prefix + path for path in GRAPH_PATHS] if prefix or "library" in fields else None
        return next(capture.messages(only)), location.debug_info


def load(
    model: str | PathLike[str] | bytes | Reader,
    debug_info: str | PathLike[str] | bytes | Reader | None = None,
    *,
    max_size: int = MAX_SIZE,
) -> Tracer:
    """A tracer for a SavedModel's folder, or a file, bytes or stream in any form that tfwire reads.

    A `str` is pasted text, as it is to `Capture`, unless it is one short line: that is a path.
    Debug info comes from `debug_info`, else from beside the model, else from inside it.
    """
    message, beside = _read(model, max_size)
    source = beside if debug_info is None else debug_info
    if source is None:
        return Tracer(message)
    info, beside = _read(source, max_size)
    if not isinstance(info, GraphDebugInfo):  # Another model, such as the one before optimisation.
        embedded = [graph.debug_info for graph in graphs_of(info) if graph.debug_info]
        if not (beside or embedded):
            raise TraceError("what was given as debug info is a model that has none")
        info = _read(beside, max_size)[0] if beside else embedded[0]
    return Tracer(message, info)
