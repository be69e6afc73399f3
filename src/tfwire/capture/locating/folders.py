"""Listing a folder."""

from __future__ import annotations

import os
from collections.abc import Iterator


def tree_of(folder: str, *, hidden: bool = False) -> Iterator[str]:
    """The paths under a folder, sorted, each folder before what it holds. Links are followed.

    A hidden folder is never entered, even if `hidden` lists it.
    """
    queue = [(folder, frozenset([os.path.realpath(folder)]))]
    while queue:
        (folder, above), inner = queue.pop(), []
        for name in sorted(name for name in os.listdir(folder) if hidden or name[0] != "."):
            yield (path := os.path.join(folder, name))
            if name[0] != "." and os.path.isdir(path) and os.path.realpath(path) not in above:
                inner.append((path, above | {os.path.realpath(path)}))
        queue += reversed(inner)


def is_inside(path: str, folder: str) -> bool:
    """Whether `path` is `folder` or is under it, once links are followed."""
    inner, outer = (os.path.join(os.path.realpath(each), "") for each in (path, folder))
    return inner.startswith(outer)
