"""Input other than `bytes`. It can change or close, so it is copied, unless most is skipped."""

from __future__ import annotations

from ...wire import check_size

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ...wire import Buffer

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
