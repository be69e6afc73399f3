"""Sparing copies of the input.

Any buffer but `bytes` can change or close, so it is copied, unless most of it is skipped.
"""

from __future__ import annotations

from ...wire import check_size, decode_field
from .loop import container

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ...wire import Buffer
    from ..descriptors.descriptor import Field
    from .loop import FastPath

_WORTH_A_VIEW = 16384


class _InPlace:
    """A buffer whose slices are bytes, so that the loop can read it without one whole copy."""

    def __init__(self, view: memoryview) -> None:
        self.view = view

    def __len__(self) -> int:
        return len(self.view)

    def __getitem__(self, index: Any) -> Any:
        return self.view[index].tobytes() if index.__class__ is slice else self.view[index]


def sliceable(data: Buffer, max_size: int, *, copy: bool = True) -> Any:
    """`data` as something whose items are ints and whose slices are bytes."""
    if type(data) is bytes or (type(data).__module__ == "mmap" and not copy):
        return data
    try:
        view = memoryview(data)
    except TypeError:
        raise TypeError(f"expected bytes or a buffer, got a {type(data).__qualname__}") from None
    check_size(view.nbytes, max_size)
    if copy or view.nbytes <= _WORTH_A_VIEW or not view.c_contiguous:
        return view.tobytes()
    return _InPlace(view.cast("B"))


def release_pages(b: Any, before: int) -> None:
    """Unmap what lies behind, in a read-only map: touching one byte may map 2 MB around it."""
    if hasattr(b, "madvise"):
        from contextlib import suppress
        from mmap import MADV_DONTNEED, PAGESIZE

        with memoryview(b) as view, suppress(OSError):
            if view.readonly:  # A private map would lose its changes.
                b.madvise(MADV_DONTNEED, 0, before - before % PAGESIZE)


def view_of(field: Field) -> FastPath:
    """The fast path that gives a `bytes` value as a memoryview, and so does not copy it."""

    def fast_path(fields: dict[str, Any], b: bytes, p: int, end: int, depth: int) -> int:
        found = decode_field(b, p, end)
        view = memoryview(b)[found.start : found.stop]
        value = view if len(view) > _WORTH_A_VIEW else bytes(view)
        if field.is_singular:
            fields[field.attribute] = value
        else:
            container(fields, field).append(value)
        return found.end

    return fast_path
