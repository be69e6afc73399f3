"""Removing an input's layers, outermost first, until its messages are reached."""

from __future__ import annotations

import re
from io import BytesIO
from itertools import chain

from ...errors import DecodeError
from ..containers import snappy
from ..containers.compression import Inflating, compression_of, inflate, inflate_start, is_zlib
from ..containers.foreign import opens_packets
from ..detection.judge import Judge
from ..forms.table import Decoded
from ..framing import tfrecord
from ..framing.table import TABLE
from ..source import HEAD, Source
from .binary import as_stream, binary, blank
from .candidates import Candidate
from .outcome import Layer, Recognition, Wanted
from .settling import settled

_MOST_LAYERS = 4
_HTTP = rb"HTTP/[\d.]+ \d\d\d[ \r\n]|(?:GET|POST|PUT|PATCH) \S+ HTTP/[\d.]+\r?\n"
_HAR = rb'(?:\xef\xbb\xbf)?\s*\{\s*"log"\s*:\s*\{'


def recognize(source: Source, wanted: Wanted) -> Recognition:
    """Raises DecodeError if the input is no message, or if it has two good candidates."""
    layers: list[Layer] = []
    wanted = wanted._replace(
        damage=lambda: next(filter(None, (each.damage() for each in layers)), None)
    )
    while isinstance(found := _peel(source, wanted), Layer):
        if len(layers) == _MOST_LAYERS:
            raise DecodeError("the input is compressed or encoded too many times over")
        layers.append(found)
        source, framing = Source(found.inside), found.inner_framing or wanted.framing
        wanted = wanted._replace(form=found.inner_form, framing=framing)
        if found.inner_type:
            wanted = wanted._replace(judge=Judge(found.inner_type, wanted.judge.registry))
    for each in filter(lambda each: each.call, layers):
        found = found._replace(call=each.call, parts=chain(found.parts, each.ending))
    names = [*(each.form for each in layers), found.form]
    return found._replace(form="+".join(name for name in names if name != "binary") or "binary")


def _peel(source: Source, wanted: Wanted) -> Recognition | Layer:
    """What the first step that knows the input makes of it."""
    for step in (_live, _packets, _http, _har, _new_stream, _compressed, blank, binary):
        if found := step(source, wanted):
            return found
    from .textual import textual

    return textual(source, wanted)


def _live(source: Source, wanted: Wanted) -> Recognition | None:
    """A live stream must not wait for a full head, if the caller has said what it is."""
    is_dataset = wanted.is_records and wanted.judge.given and not wanted.form
    framing = wanted.framing or ("tfrecord" if is_dataset else "none")
    if framing not in TABLE or wanted.form not in (None, "binary") or wanted.skip:
        return None
    row = TABLE[framing]
    if wanted.form or (row.opens and row.opens(source.peek(tfrecord.HEADER if row.is_file else 1))):
        source.expect_live()
        return settled(Candidate("binary", Decoded([]), framing), wanted, source)
    return None


def _packets(source: Source, wanted: Wanted) -> Recognition | None:
    if wanted.form or not opens_packets(source.peek(12)):
        return None
    from importlib.util import find_spec

    for name in ("dpkt", "hpack", "hyperframe", "h11", "cryptography"):
        if not find_spec(name):
            reason = f"this is a packet capture, and reading one needs {name}"
            raise DecodeError(f"{reason}; run `pip install 'tfwire[pcap]'`")
    from ..calls.packets.reading import read_packets
    from ..calls.traffic import Traffic

    source.expect_live()
    traffic = Traffic(wanted.choice, wanted.judge, wanted.max_size)
    traffic.is_live = source.size() is None and type(source.stream) is not Inflating
    parts = traffic.payloads(read_packets(source, traffic))
    return Recognition("pcap", "grpc", parts, wanted.judge.given, traffic=traffic)


def _http(source: Source, wanted: Wanted) -> Layer | None:
    if wanted.form or not re.match(_HTTP, source.peek(HEAD)):
        return None
    from ..calls.curl import read_saved
    from ..calls.traffic import Traffic

    traffic = Traffic(wanted.choice._replace(side=None), wanted.judge, wanted.max_size)
    saved = read_saved(source.whole(wanted.max_size)[:], traffic)
    inside, known = BytesIO(saved.body), (saved.form, saved.framing)
    is_open = not wanted.judge.given or (wanted.judge.method and not wanted.choice.side)
    cls = (
        saved.typed_as
        if is_open and saved.call and (saved.call.path or wanted.judge.method)
        else None
    )
    return Layer("http", inside, lambda: saved.damage, *known, saved.call, saved.ending, cls)


def _har(source: Source, wanted: Wanted) -> Recognition | None:
    head = source.peek(HEAD)
    if wanted.form or not (re.match(_HAR, head) and re.search(rb'"(entries|creator|pages)"', head)):
        return None
    from ..calls import har
    from ..calls.traffic import Traffic

    whole = source.peek_to(re.compile(b"(?!)"), wanted.max_size)
    if (entries := har.entries_of(whole)) is None:
        return None
    source.skip(len(whole))
    traffic = Traffic(wanted.choice, wanted.judge, wanted.max_size)
    parts = traffic.payloads(har.read_entries(entries, traffic))
    return Recognition("har", "none", parts, wanted.judge.given, traffic=traffic)


def _new_stream(source: Source, wanted: Wanted) -> Recognition | Layer | None:
    """A stream whose writer has written nothing yet, or only part of the first header."""
    head, is_records = source.peek(HEAD), wanted.is_records and not wanted.framing
    if is_records and 0 < len(head) < tfrecord.HEADER and not any(head[1:8]):
        return binary(source, wanted._replace(form="binary", framing="tfrecord"))
    is_stream = (is_records or wanted.framing in TABLE) and wanted.form not in ("gzip", "zlib")
    if is_stream and not head and not wanted.damage():
        return Recognition("binary", wanted.framing or "tfrecord", iter(()), wanted.judge.given)
    return None


def _compressed(source: Source, wanted: Wanted) -> Layer | None:
    head, form = source.peek(HEAD), wanted.form
    if form is None and tfrecord.opens(snappy.start_of_records(head)):
        stream = Inflating(source, snappy.record_pieces)
        return Layer("snappy", stream, lambda: stream.damage)
    name = None if tfrecord.opens(head) else compression_of(head)
    if name and form in (None, name):
        start = inflate_start(head)
        if name != "zlib" or form or tfrecord.opens(start) or is_zlib(head):
            return _decompressed(source, name, start, wanted)
    if form in ("gzip", "zlib"):
        raise DecodeError(f"the input is not {form}")
    return None


def _decompressed(source: Source, name: str, start: bytes, wanted: Wanted) -> Layer:
    if tfrecord.opens(start) or opens_packets(start) or as_stream(start, wanted):
        stream = Inflating(source)
        return Layer(name, stream, lambda: stream.damage)
    data, cut = inflate(source.whole(wanted.max_size), wanted.max_size)
    return Layer(name, BytesIO(data), lambda: cut)
