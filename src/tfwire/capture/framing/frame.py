"""What a framing's reader yields."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ...errors import DecodeError


class Frame(NamedTuple):
    """One message's bytes, decompressed, and the `offset` of its header in the stream."""

    data: bytes
    offset: int
    compressed: bool = False
    trailer: bool = False  # gRPC-Web's last frame, which holds HTTP headers and no message.
    damage: DecodeError | None = None  # Set only by `salvage_frames`.


class FrameBatch(NamedTuple):
    """Consecutive frames that are intact, uncompressed and no trailer."""

    messages: list[bytes]
    offsets: list[int]


def each_frame(parts: Iterable[Frame | FrameBatch]) -> Iterator[Frame]:
    for part in parts:
        if isinstance(part, Frame):
            yield part
        else:
            yield from map(Frame, *part)
