"""Reading a framed stream, and decompressing it or its frames."""

from __future__ import annotations

from collections.abc import Iterator
from io import BytesIO
from os import PathLike

from ...errors import DecodeError
from ...wire import MAX_SIZE
from ..containers import snappy
from ..containers.compression import Inflating, compression_of, inflate
from ..source import Reader, Source
from . import tfrecord
from .frame import Frame, FrameBatch, each_frame
from .table import framing_named


def read_frames(
    source: bytes | Reader, framing: str = "grpc", *, max_size: int = MAX_SIZE
) -> Iterator[Frame]:
    """Yield each frame as it arrives. A stream that stops inside a frame raises DecodeError.

    `max_size` bounds each message, before and after decompression, and not the stream.
    """
    for each in salvage_frames(source, framing, max_size=max_size):
        if each.damage:
            raise each.damage
        yield each


def salvage_frames(
    source: bytes | Reader, framing: str = "grpc", *, max_size: int = MAX_SIZE
) -> Iterator[Frame]:
    """As `read_frames`, but a damaged frame is yielded, with what there is of it.

    It is the last, unless it is a TFRecord that fails a checksum. Then the next intact one follows.
    """
    if isinstance(source, (str, PathLike)):
        raise TypeError('expected bytes or a binary stream, such as open(path, "rb") gives')
    # The caller may go on with a stream after any frame, so none of it is read ahead.
    is_stream = hasattr(source, "read")
    stream = Source(source, reads_ahead=False) if is_stream else Source(BytesIO(source))  # type: ignore[arg-type]
    yield from each_frame(batched_frames(stream, framing, max_size))


def batched_frames(source: Source, framing: str, max_size: int) -> Iterator[Frame | FrameBatch]:
    """As `salvage_frames`, but plain frames come in batches."""
    row, inflating = framing_named(framing), None
    if row.is_file and not tfrecord.opens(start := source.peek(tfrecord.HEADER)):
        if compression_of(start):
            source = Source(inflating := Inflating(source))
        elif tfrecord.opens(snappy.start_of_records(source.peek(68))):
            source = Source(inflating := Inflating(source, snappy.record_pieces))
    for each in row.frames(source, max_size):
        if isinstance(each, FrameBatch):
            yield each
            continue
        yield (each := _decompressed(each, max_size) if each.compressed else each)
        if each.damage and each.damage.code != "checksum":
            return
    if inflating and inflating.damage:
        yield Frame(b"", 0, damage=inflating.damage)


def _decompressed(frame: Frame, max_size: int) -> Frame:
    try:
        data, damage = inflate(frame.data, max_size)
    except DecodeError as error:
        data, damage = b"", error
    if damage:
        damage.context = f"the frame at offset {frame.offset}"
    return frame._replace(data=data, damage=frame.damage or damage)
