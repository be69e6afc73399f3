"""Naming a file that is no message at all, and saying what to do with it."""

from __future__ import annotations

import re

from ...errors import DecodeError
from ..locating.checkpoints import DATA_SHARD, TABLE_MAGIC

_CAPTURE = "give tfwire the capture file itself, as `tcpdump -w` writes it"
_EXPORT = "not protobuf; export a SavedModel and read its saved_model.pb"
CHECKPOINT_PART = (
    "a part of a TensorFlow checkpoint, whose weights `tfwire tensors` reads; "
    "the graph is in the .meta file or saved_model.pb"
)
_KUBERNETES = b"k8s\0"
_BOM = rb"(?:\xef\xbb\xbf)?\s*"

# The first bytes of pcap, in either byte order and either precision, and of pcapng.
PACKETS = (
    rb"(?:\xd4\xc3|\x4d\x3c)\xb2\xa1|\xa1\xb2(?:\xc3\xd4|\x3c\x4d)"
    rb"|\n\r\r\n.{4}(?:M<\+\x1a|\x1a\+<M)"
)
_BY_START = [
    (
        _BOM + rb"version https://git-lfs",
        "a Git LFS pointer, not the file itself; run `git lfs pull`",
    ),
    (
        _BOM + rb"(?i:<!doctype|<html|<head|<body|<\?xml|<!--)",
        "an HTML or XML page; the download probably failed, or needs the raw link",
    ),
    (_BOM + rb"(?:all_)?model_checkpoint_path", f"a tensorflow.CheckpointState, {CHECKPOINT_PART}"),
    (_BOM + rb"```", "in a Markdown code fence; remove the ``` lines"),
    (_BOM + rb"(?://|/\*)[ *]", "text that opens with a comment, which JSON does not allow"),
    (
        rb"[ -~\s]*\x1b\[[\d;]*m",
        "text with a terminal's colour codes in it; save it without colour",
    ),
    (
        rb"\x83\xaf\x70\xd1\x0d\x88\x4a\x3f",  # The signature of a Riegeli file.
        "a Riegeli file, such as a chunked SavedModel (saved_model.cpb), which tfwire does not "
        "read; `tfwire tensors` reads the model's variables folder",
    ),
    (rb".{4}TFL3", "a TFLite model, which is a FlatBuffer and not protobuf"),
    (rb"\x89HDF\r\n", f"an HDF5 file, such as a Keras .h5 model, {_EXPORT}"),
    (rb"PK\x03\x04", f"a zip archive, such as a .keras model, {_EXPORT}"),
    (rb".{257}ustar", "a tar archive; unpack it first"),
    (rb"\xfd7zXZ|BZh\d1AY", "compressed with xz or bzip2; unpack it first"),
    (PACKETS, f"a packet capture (pcap) in another form; {_CAPTURE}"),
]
# A message could start like these, so they are tried only on what is not one.
_BY_SHAPE = [
    (rb"[^\0].{2}\0{5}.{4}[\t\n]", "a TFRecord file whose first length fails its checksum"),
    # IPv4 or IPv6 carrying TCP: bare, or behind a loopback, Ethernet or Linux cooked header.
    (
        rb"(?:|.\0\0\0|.{12}(?:\x08\0|\x86\xdd)|.{14}(?:\x08\0|\x86\xdd)|(?:\x08\0|\x86\xdd).{18})(?:\x45.{5}[\0\x40]\0.\x06.{30}|\x60.{5}\x06.{50})",
        f"a network packet with its headers (IP, TCP, HTTP/2) still on; {_CAPTURE}",
    ),
    (
        rb"HTTP/[\d.]+ \d\d\d|POST /\S* HTTP/",
        "an HTTP exchange with its headers still on; give it as `curl -i` saves it",
    ),
    (
        rb"\0{64,}\Z",
        "nothing but zero bytes at its start; it may have been reserved and never written",
    ),
]


def refuse_foreign(data: bytes, file_name: str = "", *, is_well_formed: bool = False) -> None:
    """Raise DecodeError, saying what they are, if these bytes are a known non-message."""
    head = data[:65536]
    if head.startswith(_KUBERNETES):
        error = DecodeError("this starts with the prefix that Kubernetes puts on its objects")
        error.hint, error.header_size = "a runtime.Unknown follows", len(_KUBERNETES)
        raise error
    known = _BY_START if is_well_formed else _BY_START + _BY_SHAPE
    what = next((what for start, what in known if re.match(start, head[:4096], re.S)), None)
    if not what and (data[-8:] == TABLE_MAGIC or re.search(DATA_SHARD + "$", file_name)):
        what = CHECKPOINT_PART
    if not (what or is_well_formed) and (head.startswith(b"PRI * HTTP/2") or _is_http2(head)):
        what = f"HTTP/2 traffic with its frame headers still on; {_CAPTURE}"
    if what:
        raise DecodeError(f"this is {what}") from None


def _is_http2(data: bytes) -> bool:
    """Whether 9-byte frame headers lead from one to the next, or exactly to the end."""
    at = frames = 0
    while at + 9 <= len(data) and frames < 3:
        size, sort, flags, stream = int.from_bytes(data[at : at + 3], "big"), *data[at + 3 : at + 6]
        if sort > 9 or flags & ~0x2D or stream or (sort == 0 and not any(data[at + 5 : at + 9])):
            return False
        at += 9 + size
        frames += 1
    return frames == 3 or (frames > 0 and at == len(data)) or (frames > 1 and at > len(data))


def opens_packets(start: bytes) -> bool:
    """Whether these are the first twelve bytes of a pcap or a pcapng file."""
    return bool(re.match(PACKETS, start, re.S))
