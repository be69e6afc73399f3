"""Bytes as people capture them: any form, any framing, and no word of their type."""

from __future__ import annotations

from .detect import UnknownTypeError, detect_type
from .diagnose import TfConfigError
from .framing import FRAMINGS, Frame, read_frames, salvage_frames, write_frames
from .reader import Capture, Payload
from .recognize import FORMS

__all__ = [
    "FORMS",
    "FRAMINGS",
    "Capture",
    "Frame",
    "Payload",
    "TfConfigError",
    "UnknownTypeError",
    "detect_type",
    "read_frames",
    "salvage_frames",
    "write_frames",
]
