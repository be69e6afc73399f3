"""Writing messages in any form and framing: all of `tfwire encode` but its arguments."""

from __future__ import annotations

from binascii import b2a_base64
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any, NamedTuple

from ..errors import DecodeError
from .containers.compression import deflater
from .framing.writing import ENDINGS, FrameWriter, Writer
from .payload import Batch, Part, each_payload
from .reader import Capture

_BLOCK = 3 << 16  # A multiple of 3, which base64 needs no padding for.


class Output(NamedTuple):
    """`compression` is that of frames or records, and `wrapping` that of the whole file."""

    form: str = "binary"
    framing: str = "none"
    compression: str | None = None
    wrapping: str | None = None


def checked_start(parts: Iterator[Part], output: Output) -> Iterator[Part]:
    """`parts`, once its start has been read. Bad input is so refused before anything is written."""
    if output.framing != "none":
        return chain(list(islice(parts, 1)), parts)
    ahead = list(islice((each for each in each_payload(parts) if not each.trailer), 2))
    if len(ahead) != 1:
        reason = "there are several messages" if ahead else "there is no message"
        raise DecodeError(reason, code="unframed")
    return iter(ahead)


def write_parts(stream: Writer, parts: Iterator[Part], output: Output) -> None:
    encoder = _FormWriter(stream, output)
    if output.framing == "none":
        encoder.write(next(each_payload(parts)).data)
    else:
        frames = FrameWriter(encoder, output.framing, output.compression)
        for part in parts:
            if isinstance(part, Batch):
                frames.write(part.messages)
            elif part.trailer:
                frames.write_trailer(part.data)
            else:
                frames.write((part.data,))
        frames.finish()
    encoder.finish()


def keeps_everything(capture: Capture, output: Output) -> bool:
    """Whether the output holds all that has been read of the input, and so may replace it."""
    each = capture.current
    is_part = capture.is_sharded or each.traffic or each.tf_config is not None or each.skip
    loses_trailer = each.trailers and output.framing not in ENDINGS
    return not (is_part or loses_trailer or "http" in each.form)


class _FormWriter:
    """Writes bytes to `stream` as they come: bare or as a line of hex or base64, maybe packed."""

    def __init__(self, stream: Writer, wanted: Output) -> None:
        self.stream, self.form, self.left_over = stream, wanted.form, b""
        self.packer: Any = wanted.wrapping and deflater(wanted.wrapping)

    def write(self, data: bytes) -> None:
        if self.form == "binary":
            self._put(data)
            return
        for start in range(0, len(data), _BLOCK):
            block = self.left_over + data[start : start + _BLOCK]
            whole = len(block) - len(block) % 3
            self._encode(block[:whole])
            self.left_over = block[whole:]

    def finish(self) -> None:
        if self.form != "binary":
            self._encode(self.left_over)
            self._put(b"\n")
        if self.packer:
            self.stream.write(self.packer.flush())

    def _encode(self, data: bytes) -> None:
        self._put(data.hex().encode() if self.form == "hex" else b2a_base64(data, newline=False))

    def _put(self, data: bytes) -> None:
        self.stream.write(self.packer.compress(data) if self.packer else data)
