"""Which lists hold a stack's frames. They have a fast path in each direction."""

from __future__ import annotations

from .descriptor import Field, describe

_FRAME = {"file_index": (1, "int32"), "line": (2, "int32"), "func": (4, "string")}


def holds_frames(field: Field) -> bool:
    """Whether `field` is a list of TensorFlow's FileLineCol, be that declared or loaded."""
    frame = describe(field.message) if field.message and field.repeated else None
    if not frame or frame.full_name != "tensorflow.GraphDebugInfo.FileLineCol" or field.group:
        return False
    plain = {
        f.attribute: (f.number, f.kind.name) for f in frame.fields if f.has_presence and not f.oneof
    }
    return plain.items() >= _FRAME.items() and not any(f.required for f in frame.fields)
