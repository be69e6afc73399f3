"""What the name of `encode`'s output says that it should hold."""

from __future__ import annotations

import os
import re

from ..capture.framing import tfrecord
from ..capture.framing.table import TABLE
from ..capture.writing import Output
from .output import UsageError

_COMPRESSIONS = {".gz": "gzip", ".gzip": "gzip", ".z": "zlib", ".zz": "zlib", ".zlib": "zlib"}
_FORMS = {".hex": "hex", ".b64": "base64", ".base64": "base64"}
_FRAMINGS = {".grpc": "grpc", ".grpc-web": "grpc-web"}
_TEXT_FORMAT = (".pbtxt", ".pbtext", ".txtpb", ".textpb", ".textproto", ".prototxt", ".asciipb")
_JSON = (".json", ".jsonl", ".ndjson")
_NOT_WRITTEN = (".bz2", ".xz", ".zst", ".lz4", ".snappy", ".zip", ".tar", ".tgz", ".npz", ".proto")


def output_for(path: str, form: str | None, framing: str | None, compression: str | None) -> Output:
    """The flags, with what they leave out taken from the name. Raises UsageError if they clash."""
    name = os.path.basename(path)
    stem, ending = os.path.splitext(unsharded := re.sub(r"-\d+-of-\d+", "", name.lower()))
    if wrapping := _COMPRESSIONS.get(ending):
        stem, ending = os.path.splitext(stem)

    def clash(holds: str, advice: str) -> UsageError:
        return UsageError(f"the name {name!r} says {holds}; {advice}, or choose another name")

    if ending in _TEXT_FORMAT + _JSON:
        holds, flag = ("JSON", " --json") if ending in _JSON else ("text format", "")
        raise clash(f"{holds}, and encode writes bytes", f"print it with `tfwire decode{flag}`")
    if ending in _NOT_WRITTEN:
        raise clash(
            f"{ending[1:]}, which tfwire does not write", "pipe the output to a tool that does"
        )
    if ending == ".txt" and form in (None, "binary"):
        raise clash("text", "give --to hex or --to base64")
    if form not in (None, named_form := _FORMS.get(ending, form)):
        raise clash(str(named_form), f"give --to {named_form}")
    if ending in _FORMS:  # In `a.grpc.hex`, the name before the form says what is encoded.
        unsharded, ending, form = stem, os.path.splitext(stem)[1], None
    named = "tfrecord" if tfrecord.is_named(unsharded) else _FRAMINGS.get(ending)
    if named and (not (framing or named).startswith(named) or form not in (None, "binary")):
        raise clash(f"{named} framing", f"give --framing {named} and no --to")
    # A shard's number is only a hint, since other framings are sharded too.
    framing = framing or named or ("tfrecord" if tfrecord.is_named(name) else "none")
    if wrapping and compression and not framing.startswith("grpc"):
        if compression != wrapping:
            raise clash(wrapping, f"give --compress {wrapping}")
        compression = None
    if compression and not (framing in TABLE and TABLE[framing].opens):
        raise UsageError("--compress needs --framing tfrecord, grpc, grpc-web or connect")
    return Output(named_form or "binary", framing, compression, wrapping)
