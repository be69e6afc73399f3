"""The message inside an `Any`."""

from __future__ import annotations

from .._core.decode import decode
from .._core.encode import encode
from .._core.schema.descriptor import Field
from .._core.schema.registry import find_exact
from ..errors import DecodeError
from ..wire import MAX_DEPTH

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, TypeAlias

    from .._core.schema.message import Message

    Show: TypeAlias = Callable[[Any], str]
    Row: TypeAlias = tuple[Field, str, Show]


ANY = "google.protobuf.Any"


def packed_type(url: str) -> type[Message] | None:
    """The class that an Any's URL names, if it is declared."""
    _, slash, name = url.rpartition("/")
    return find_exact(name) if slash else None


def unpack(m: Any, depth: int, *, exactly: bool) -> Message | None:
    """The message inside an Any that is `depth` levels down, if it can be read.

    With `exactly`, only if writing it again gives the same bytes.
    """
    cls = packed_type(m.type_url)
    if cls is None or depth >= MAX_DEPTH:
        return None
    try:
        inner = decode(m.value, cls, max_depth=MAX_DEPTH - depth - 1)
    except DecodeError:
        return None
    return None if exactly and encode(inner) != m.value else inner
