"""`tfwire encode`."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace
from binascii import b2a_base64
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from itertools import chain, islice
from typing import Any, BinaryIO

from .._core import encode
from ..capture import Capture, Frame, write_frames
from ..capture.containers.compression import deflater
from ..capture.framing.table import FRAMINGS
from ..errors import DecodeError
from .arguments import add_file, add_flag, add_reading
from .destination import replacing
from .inputs import opened, read_whole, say_how_it_was_read
from .naming import Output, output_for
from .output import UsageError, note, write_bytes

SUMMARY = "turn text format, JSON, a paste or a TF_CONFIG into bytes"
EXAMPLES = [
    "echo 'gpu_options { allow_growth: true }' | tfwire encode --type ConfigProto --to hex",
    "tfwire encode tf_config.json --type ClusterDef -o cluster.pb",
]

_BLOCK = 3 << 16  # A multiple of 3, which base64 needs no padding for.


def add_arguments(parser: ArgumentParser) -> None:
    add_file(parser)
    add_reading(parser, framing=False)
    add = parser.add_argument
    text = f"how to frame the output: {', '.join(FRAMINGS)}"
    add("--framing", dest="into", metavar="F", choices=FRAMINGS, type=str.lower, help=text)
    text = "compress each gRPC frame, or the whole of a TFRecord file"
    add("--compress", choices=("gzip", "zlib"), type=str.lower, help=text)
    text = "the output's form (default: binary)"
    add("--to", choices=("binary", "hex", "base64"), help=text)
    add(
        "-o",
        "--output",
        metavar="OUT",
        help="write here, whole or not at all, and as the name says",
    )
    add_flag(parser, "--raw", "read text by field numbers, as `decode --raw` prints it")
    add_flag(parser, "--force", "use --type even if another type fits better")


class _Spelt:
    """Writes bytes to `stream` as they come: bare or as a line of hex or base64, maybe packed."""

    def __init__(self, stream: BinaryIO, wanted: Output) -> None:
        self.stream, self.form, self.left_over = stream, wanted.form, b""
        self.packer: Any = wanted.wrapping and deflater(wanted.wrapping)

    def write(self, data: bytes) -> None:
        if self.form == "binary":
            self._put(data)
            return
        for start in range(0, len(data), _BLOCK):
            block = self.left_over + data[start : start + _BLOCK]
            whole = len(block) - len(block) % 3
            self._spell(block[:whole])
            self.left_over = block[whole:]

    def finish(self) -> None:
        if self.form != "binary":
            self._spell(self.left_over)
            self._put(b"\n")
        if self.packer:
            write_bytes(self.stream, self.packer.flush())

    def _spell(self, data: bytes) -> None:
        self._put(data.hex().encode() if self.form == "hex" else b2a_base64(data, newline=False))

    def _put(self, data: bytes) -> None:
        write_bytes(self.stream, self.packer.compress(data) if self.packer else data)


def run(args: Namespace) -> int:
    to_standard_output = args.output in (None, "-")
    wanted = output_for(args.output or "", args.to, args.into, args.compress)
    if wanted.form == "binary" and to_standard_output and sys.stdout.isatty():
        raise UsageError("binary would garble the terminal; use -o FILE, --to hex or --to base64")
    with ExitStack() as stack:
        if args.raw:
            frames = _raw_frames(args)
        else:
            capture = stack.enter_context(opened(args, is_quiet=not to_standard_output))
            frames = _frames(capture, args.type)
        if wanted.framing == "none":
            ahead = list(islice((each for each in frames if not each.trailer), 2))
            if len(ahead) != 1:
                reason = "there are several messages" if ahead else "there is no message"
                raise DecodeError(reason, code="unframed")
        else:
            ahead = list(islice(frames, 1))  # Bad input is refused before the output is touched.
        with replacing(args.output or "-") as to:
            out = _Spelt(to, wanted)
            if wanted.framing == "none":
                out.write(ahead[0].data)
            else:
                compression: Any = wanted.compression
                write_frames(out, chain(ahead, frames), wanted.framing, compression=compression)
            out.finish()
    return 0


def _raw_frames(args: Namespace) -> Iterator[Frame]:
    from ..capture.transcripts.raw import raw_frames

    if any((args.type, args.schema, args.form, args.lines, args.skip, args.side, args.call)):
        raise UsageError(
            "--raw reads plain text, so it takes no --type, --schema, --from or the like"
        )
    return raw_frames(read_whole(args.file, args.max_size), args.max_size)


def _frames(capture: Capture, type_name: str | None) -> Iterator[Frame]:
    if (text := capture._recognition.tf_config) is not None:
        from ..cluster import from_tf_config

        m = from_tf_config(text).to_message(capture._recognition.types)
        if not type_name:
            note("read as a TF_CONFIG, and written as tensorflow.ClusterDef")
        yield Frame(encode(m), 0)
        return
    is_said = bool(capture._recognition.traffic)
    for frame in capture.frames():
        if not (is_said or frame.trailer):
            # Bytes that fit both sides of a method are kept as they are.
            with suppress(DecodeError):
                say_how_it_was_read(capture, capture.message_type)
            is_said = True
        yield frame
