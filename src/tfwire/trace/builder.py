"""Writing debug info."""

from __future__ import annotations

from ..tf.debug_info import GraphDebugInfo

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from traceback import FrameSummary


class DebugInfoBuilder:
    """Collects stacks in the layout of 2.14 on, sharing equal files, frames and stacks."""

    def __init__(self) -> None:
        self._files: dict[str, int] = {}
        self._frames: dict[tuple[int, int, str], int] = {}
        self._stacks: dict[tuple[int, ...], int] = {}
        self._names: dict[str, int] = {}

    def add(
        self, node: str, frames: Iterable[FrameSummary | tuple[str, int, str]], function: str = ""
    ) -> None:
        """Record a node's stack, outermost first, as `traceback.extract_stack()` gives it."""
        ids = []
        for file, line, func, *_ in frames:
            frame = self._files.setdefault(file, len(self._files)), line or 0, func
            ids.append(self._frames.setdefault(frame, len(self._frames) + 1))
        key = f"{node}@{function}" if function else node
        self._names[key] = self._stacks.setdefault(tuple(ids), len(self._stacks) + 1)

    def build(self) -> GraphDebugInfo:
        """A new message of all that has been added."""
        return GraphDebugInfo(
            files=list(self._files),
            frames_by_id={
                number: GraphDebugInfo.FileLineCol(file_index=file_index, line=line, func=func)
                for (file_index, line, func), number in self._frames.items()
            },
            traces_by_id={
                number: GraphDebugInfo.StackTrace(frame_id=list(ids))
                for ids, number in self._stacks.items()
            },
            name_to_trace_id=dict(self._names),
        )
