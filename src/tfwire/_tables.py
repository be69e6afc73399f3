"""The one kind of cache that outlives a call: a table built from the schema on first use.

Two threads may build the same table at once. Each gets a whole one, so no lock is needed.
"""

from __future__ import annotations

from functools import cache

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, TypeVar

    F = TypeVar("F", bound=Callable[..., Any])


def schema_table(build: F) -> F:
    """`functools.cache`, keeping the signature of `build` for type checkers."""
    cached: Any = cache(build)
    table: F = cached
    return table
