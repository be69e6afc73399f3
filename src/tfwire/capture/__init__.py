"""Bytes as people capture them: any form, any framing, and no word of their type.

An input goes one way through these stages, and each has a folder:

    locating -> containers -> forms -> framing -> detection

`recognition` ranks the ways that they offer to read an input, and keeps the best. Only then does
`input` give out its messages. Traffic takes another way, through `calls`.
"""

from .calls.call import Call, Origin
from .detection.judge import UnknownTypeError, detect_type
from .framing.frame import Frame
from .framing.reading import read_frames, salvage_frames
from .framing.writing import Writer, write_frames
from .payload import Payload
from .reader import Capture
from .source import Reader

__all__ = [
    "Call",
    "Capture",
    "Frame",
    "Origin",
    "Payload",
    "Reader",
    "UnknownTypeError",
    "Writer",
    "detect_type",
    "read_frames",
    "salvage_frames",
    "write_frames",
]
