"""Printing the values of a `bytes` field, so that another command can read them."""

from __future__ import annotations

from binascii import b2a_base64

from ...text.literals import quote_bytes
from ..framing.writing import ENDINGS, FrameWriter, Writer
from .printing import Style


class BytesWriter:
    """Writes one value bare, and several as frames, since bare ones would merge.

    A stream that `is_live` gets frames from the start, because its second value may be long coming.
    JSON gets a string of base64 for each, and a terminal an escaped string.
    """

    def __init__(self, stream: Writer, framing: str, style: Style, is_live: bool) -> None:
        self.framing = "grpc" if framing == "none" or framing in ENDINGS else framing
        self.count, self.is_framed = 0, is_live and not (style.as_json or style.is_terminal)
        self._stream, self._style = stream, style
        self._frames = FrameWriter(stream, self.framing, None)
        self.pending: list[bytes] = []

    def write(self, value: bytes) -> None:
        self.count += 1
        if self._style.as_json:
            self._stream.write(b'"%s"\n' % b2a_base64(value, newline=False))
        elif self._style.is_terminal:
            self._stream.write(quote_bytes(value).encode() + b"\n")
        elif self.pending or self.is_framed:
            self._frames.write([*self.pending, value])
            self.pending, self.is_framed = [], True
        else:
            self.pending = [value]

    def finish(self) -> None:
        if self.pending:
            self._stream.write(self.pending.pop())
