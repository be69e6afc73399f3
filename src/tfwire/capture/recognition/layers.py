"""Removing an input's layers until its messages are reached."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from io import BytesIO
from itertools import chain
from typing import NamedTuple

from ...errors import DecodeError
from ..containers import snappy
from ..containers.compression import (
    GZIP_MAGIC,
    Inflating,
    compression_of,
    inflate,
    inflate_start,
    is_zlib,
)
from ..containers.foreign import refuse_foreign
from ..containers.traffic import Traffic, opens_packets
from ..detection.causes import damage_without_type
from ..detection.fit import has_control, is_well_formed
from ..detection.judge import Judge, Types, UnknownTypeError, name_of
from ..forms import table as forms
from ..forms.table import Spelling
from ..framing import tfrecord
from ..framing.table import TABLE, salvage_frames
from ..payload import Payload
from ..source import HEAD, Reader, Source
from .candidates import (
    FIT,
    NONSENSE,
    WELL_FORMED,
    Reading,
    readings,
    settle_lines,
)

_MOST_LAYERS = 4
_LOOKED_AHEAD = 256  # Empty messages, in search of one that shows the type.
_HTTP = rb"HTTP/[\d.]+ \d\d\d[ \r\n]|(?:POST|PUT|PATCH) \S+ HTTP/[\d.]+\r?\n"
_HAR = rb'(?:\xef\xbb\xbf)?\s*\{\s*"log"\s*:\s*\{'
_LARGEST_SNAPPY = 64 << 20
_BLANK = rb"(?:\xef\xbb\xbf)?[ \t\r\n]*|\xff\xfe|\xfe\xff"


class Wanted(NamedTuple):
    """What the caller has said of the input. None is left to be recognised."""

    judge: Judge
    form: str | None
    framing: str | None
    lines: str | None
    max_size: int
    file_name: str
    skip: int
    traffic: Traffic  # It is filled in if the input turns out to be calls.


class Recognition(NamedTuple):
    """What an input is. `form` reads like `base64+gzip`.

    `types` are those that its messages may have. If there are none, `untyped` says why.
    """

    form: str
    framing: str
    payloads: Iterator[Payload]
    types: Types
    first: Payload = Payload(b"", 1)  # The first message that is not empty, if the type needed it.
    untyped: DecodeError | None = None
    is_live: bool = False  # Whether messages are read as they arrive.
    tf_config: bytes | None = None  # All of the input, if it is a TF_CONFIG and so no message.
    traffic: Traffic | None = None  # Set if the input is calls, which say their own types.
    is_also_binary: bool = False  # Whether a paste that reads badly is well-formed as it stands.


def recognize(source: Source, wanted: Wanted) -> Recognition:
    """Raises DecodeError if the input is no message, or if it has two good readings."""
    layers: list[str] = []
    carriers: list[Callable[[], DecodeError | None]] = []  # Each gives any damage to one layer.

    def damage() -> DecodeError | None:
        return next(filter(None, (each() for each in carriers)), None)

    for _ in range(_MOST_LAYERS + 1):
        found = _peel(source, wanted, damage)
        if isinstance(found, Recognition):
            form = "+".join(name for name in [*layers, found.form] if name != "binary")
            return found._replace(form=form or "binary")
        layers.append(found.form)
        carriers.append(found.damage)
        source, wanted = Source(found.inside), wanted._replace(form=found.inner_form)
    raise DecodeError("the input is compressed or spelt too many times over")


class _Layer(NamedTuple):
    """A form that holds another input."""

    form: str
    inside: Reader
    damage: Callable[[], DecodeError | None]
    inner_form: str | None = None  # If it says.


def _peel(
    source: Source, wanted: Wanted, damage: Callable[[], DecodeError | None]
) -> Recognition | _Layer:
    form, framing = wanted.form, wanted.framing
    # A live stream must not wait for a full head, if the caller has said what it is.
    if framing in TABLE and form in (None, "binary") and not wanted.skip:
        row = TABLE[framing]
        if form or (row.opens and row.opens(source.peek(tfrecord.HEADER if row.is_file else 1))):
            live = Reading("binary", Spelling([]), framing)
            return _settled(live, [source], wanted, damage)._replace(is_live=True)
    if form is None and (contained := _in_container(source, wanted)):
        return contained
    head = source.peek(HEAD)
    is_stream = framing in TABLE or (not framing and tfrecord.is_named(wanted.file_name))
    if is_stream and not framing and 0 < len(head) < tfrecord.HEADER and not any(head[1:8]):
        form, wanted = "binary", wanted._replace(framing="tfrecord")  # Its writer has just begun.
    if form is None and tfrecord.opens(snappy.start_of_records(head)):
        stream = Inflating(source, snappy.record_pieces)
        return _Layer("snappy", stream, lambda: stream.damage)
    compression = None if tfrecord.opens(head) else compression_of(head)
    if compression and form in (None, compression):
        start = inflate_start(head)
        if compression != "zlib" or form or tfrecord.opens(start) or is_zlib(head):
            return _decompressed(source, compression, start, wanted)
    if form in ("gzip", "zlib"):
        raise DecodeError(f"the input is not {form}")
    if not head and is_stream and not damage():
        return Recognition("binary", framing or "tfrecord", iter(()), wanted.judge.given)
    if form != "binary" and len(head) < HEAD and re.fullmatch(_BLANK, head):
        # A space is the tag of field 4, so blanks can be a message of a type that has one.
        binary = (
            _printable_binary(head, wanted) if head and wanted.judge.given and not form else None
        )
        if not (
            binary
            and binary.quality == FIT
            and binary.verdict.fit
            and not binary.verdict.fit.against
        ):
            raise damage() or DecodeError("the input is empty")
        return _settled(binary, binary.spelling.chunks, wanted, damage)
    if form == "binary" or (form is None and not _looks_like_text(head)):
        if is_stream and not (framing or wanted.skip) and tfrecord.first_header(head):
            wanted = wanted._replace(framing="tfrecord")  # Its first length is damaged.
        if streamed := _as_stream(head, wanted):
            return _settled(streamed, [source], wanted, damage)
        data = source.whole(wanted.max_size)
        best = _best(_as_binary(data, wanted))
        if form is None and (inside := _unsnapped(data, best, wanted)):
            return _Layer("snappy", BytesIO(inside), lambda: None)
        return _settled(best, best.spelling.chunks, wanted, damage)
    return _peel_text(source, wanted, damage)


def _in_container(source: Source, wanted: Wanted) -> Recognition | _Layer | None:
    given, traffic = wanted.judge.given, wanted.traffic
    if opens_packets(source.peek(12)):
        from ..containers.packets import reading as packets

        is_live, payloads = (
            source.size() is None,
            packets.payloads(source, traffic, wanted.max_size),
        )
        return Recognition("pcap", "grpc", payloads, given, is_live=is_live, traffic=traffic)
    head = source.peek(HEAD)
    if re.match(_HTTP, head):
        from ..containers.http import body_of

        body, is_binary, cut = body_of(source.whole(wanted.max_size)[:])
        return _Layer("http", BytesIO(body), lambda: cut, "binary" if is_binary else None)
    if re.match(_HAR, head) and re.search(rb'"(?:entries|creator|pages)"', head):
        from ..containers import har

        if (
            entries := har.entries_of(whole := source.peek_to(re.compile(b"(?!)"), wanted.max_size))
        ) is not None:
            source.skip(len(whole))
            payloads = har.payloads(entries, traffic, wanted.max_size)
            return Recognition("har", "none", payloads, given, traffic=traffic)
    return None


def _unsnapped(data: bytes, best: Reading, wanted: Wanted) -> bytes | None:
    """What `data` holds, if it is no message itself and is bare Snappy of a well-formed one."""
    if best.quality not in (WELL_FORMED, FIT) and len(data) <= _LARGEST_SNAPPY:
        inside = snappy.if_bare(data, wanted.max_size)
        return inside if inside and is_well_formed(inside, sampled=False) else None
    return None


def _decompressed(source: Source, name: str, start: bytes, wanted: Wanted) -> _Layer:
    if tfrecord.opens(start) or opens_packets(start) or _as_stream(start, wanted):
        stream = Inflating(source)
        return _Layer(name, stream, lambda: stream.damage)
    data, cut = inflate(source.whole(wanted.max_size), wanted.max_size)
    return _Layer(name, BytesIO(data), lambda: cut)


def _peel_text(
    source: Source, wanted: Wanted, damage: Callable[[], DecodeError | None]
) -> Recognition | _Layer:
    from ..forms.tf_config import holds_tf_config
    from ..transcripts.opening import read_structured

    head = source.peek(HEAD)
    is_tensorflows = all(name_of(cls).startswith("tensorflow.") for cls in wanted.judge.given)
    may_be_config = is_tensorflows and (wanted.judge.given or not wanted.judge.registry.is_loaded)
    if wanted.form in (None, "json") and may_be_config and holds_tf_config(source):
        error = DecodeError("this is a TF_CONFIG and no message", code="tf_config")
        whole = source.whole(wanted.max_size)[:]
        return Recognition(
            "json", "none", iter(()), wanted.judge.given, untyped=error, tf_config=whole
        )
    found = read_structured(source, wanted.judge, wanted.form, wanted.max_size)
    if found and found.payloads and not damage():
        binary = (
            None if wanted.form or not 0 < len(head) < HEAD else _printable_binary(head, wanted)
        )
        if (
            binary and binary.quality == FIT and not found.first.data
        ):  # As text, it is only a comment.
            return _settled(binary, binary.spelling.chunks, wanted, damage)
        if not wanted.judge.given:
            _refuse_if_also_binary(found.form, binary)
        return Recognition(found.form, "none", found.payloads, found.types, found.first)
    if found and (found.payloads or wanted.form):
        raise damage() or found.reading.fault or AssertionError
    data = source.whole(wanted.max_size) or head  # Comments alone have been read to their end.
    if re.fullmatch(_BLANK, data):
        raise damage() or DecodeError("the input is empty")
    best = _best_spelling(data, wanted, [found.reading] if found else [])
    inner = best.spelling.chunks[0] if len(best.spelling.chunks) == 1 else b""
    # Such as base64 printed as Python's bytes, or a .pbtxt in base64.
    is_text = best.form != "binary" and best.quality < FIT and inner[8:] and _is_ascii_text(inner)
    if is_text or inner[:2] == GZIP_MAGIC:
        return _Layer(best.form, BytesIO(inner), lambda: best.spelling.damage)
    settled = _settled(best, best.spelling.chunks, wanted, lambda: damage() or best.spelling.damage)
    is_doubtful = best.quality < WELL_FORMED and best.form != "binary" and len(data) < HEAD
    return settled._replace(is_also_binary=is_doubtful and is_well_formed(data, sampled=False))


def _looks_like_text(head: bytes) -> bool:
    """Whether an input may be text. Binary can start as UTF-16's BOM does, so more is checked."""
    if head[:2] in (b"\xff\xfe", b"\xfe\xff"):
        text = head[:256].decode("utf-16", "ignore")
        return text[:4].isascii() and not has_control(text.encode())
    return not has_control(head, 0, 4096)


def _is_ascii_text(data: bytes) -> bool:
    return _looks_like_text(data) and data[:64].removeprefix(b"\xef\xbb\xbf").isascii()


def _as_binary(data: bytes, wanted: Wanted) -> Iterator[Reading]:
    return readings(
        "binary",
        Spelling([data[wanted.skip :] if wanted.skip else data]),
        wanted.judge,
        wanted.framing,
    )


def _best(candidates: Iterable[Reading]) -> Reading:
    return max(candidates, key=Reading.rank)


def _as_stream(head: bytes, wanted: Wanted) -> Reading | None:
    """The framed reading of an input that goes on past `head`, if the head is enough to show it."""
    if len(head) < HEAD or wanted.skip or wanted.framing == "none" or _looks_like_text(head):
        return None
    best = _best(_as_binary(head, wanted))
    if best.framing == "none":
        return None
    is_sure = wanted.framing or TABLE[best.framing].opens or best.quality == FIT or best.is_decisive
    return best if is_sure else None


def _printable_binary(data: bytes, wanted: Wanted) -> Reading | None:
    """The reading of what looks like text as binary, if all of it is well-formed that way."""
    is_bare = is_well_formed(data, sampled=False)
    if not (is_bare or data[0] < len(data) < HEAD):
        return None
    # Even a run of spaces is a well-formed delimited stream, so that has to fit.
    found = [
        each
        for each in _as_binary(data, wanted)
        if (is_bare if each.framing == "none" else each.quality == FIT)
    ]
    return _best(found)._replace(is_telling=data[:1] in b"\t\n\r") if found else None


def _refuse_if_also_binary(form: str, binary: Reading | None) -> None:
    if binary and binary.quality == FIT:
        raise DecodeError(f"this reads well as binary and as {form}", code="form")


def _best_spelling(data: bytes, wanted: Wanted, found: list[Reading]) -> Reading:
    """The best of `found` and of the readings of `data` as a paste."""
    from ..._formats.reading import as_text

    text = as_text(data, wanted.max_size)
    for form in forms.TABLE:
        if wanted.form in (None, form.name) and not any(each.is_decisive for each in found):
            found += _in_form(form, text, wanted)
    if wanted.form is None and (binary := _printable_binary(data, wanted)):
        if spelt := [each for each in found if each.quality == FIT and not each.fault]:
            _refuse_if_also_binary(spelt[0].form, binary)
        found.append(binary)
    best = _best(found) if found else None
    if best and best.quality > NONSENSE and not best.fault:
        return settle_lines(best, found)
    refuse_foreign(data)
    if best and best.fault:
        raise best.fault
    if best:
        return best
    if wanted.form:
        raise DecodeError(f"the input is not {wanted.form}")
    # With a type given, what opens as field 1 does is left to the decoder to explain.
    if _is_ascii_text(data) and not (wanted.judge.given and data[:1] == b"\n"):
        reason = "this is text, but not hex, base64, an escaped string, text format or JSON"
        raise DecodeError(reason, code="form")
    return next(_as_binary(data, wanted))


def _in_form(form: forms.Form, text: str, wanted: Wanted) -> Iterator[Reading]:
    if form.name != "escaped":  # Web pages paste their spaces as non-breaking ones.
        text = text.replace("\xa0", " ")
    try:
        for spelling in form.read(text, wanted.max_size):
            if wanted.skip:
                spelling = spelling._replace(chunks=[c[wanted.skip :] for c in spelling.chunks])
            if not (spelling.lines and wanted.lines) or spelling.lines == wanted.lines:
                for reading in readings(
                    form.name, spelling, wanted.judge, wanted.framing, form.telling
                ):
                    yield reading
                    if reading.is_decisive and not spelling.lines:
                        return
    except DecodeError as error:
        yield Reading(form.name, Spelling([]), is_telling=form.telling, fault=error)


def _settled(
    reading: Reading,
    chunks: Iterable[bytes | Reader],
    wanted: Wanted,
    damage: Callable[[], DecodeError | None],
) -> Recognition:
    """The winning reading, with its type concluded."""
    if wanted.skip and not all(reading.spelling.chunks):
        raise DecodeError(f"nothing is left after skipping {wanted.skip} bytes")
    # Zeros and packet headers are well-formed gRPC, so that proves less than it does bare.
    is_sound = reading.quality == WELL_FORMED and (
        bool(wanted.framing) or reading.framing == "none"
    )
    is_certain = reading.framing in TABLE and TABLE[reading.framing].is_file
    if reading.quality != FIT and reading.spelling.chunks and not is_certain:
        refuse_foreign(reading.spelling.chunks[0], wanted.file_name, is_well_formed=is_sound)
    payloads = _unframed(chunks, reading.framing, wanted.max_size, damage)
    found = Recognition(reading.form, reading.framing, payloads, wanted.judge.given)
    if len(found.types) == 1:
        return found
    ahead, first = [], Payload(b"", 1)
    for payload in payloads:
        ahead.append(payload)
        first = first if payload.trailer else payload
        if len(first.data) or len(ahead) == _LOOKED_AHEAD:
            break
    found = found._replace(payloads=chain(ahead, payloads), first=first)
    if found.types:
        return found
    verdict = reading.verdict
    if not verdict.fit and reading.framing != "none":  # The head may have ended before it.
        verdict = wanted.judge.weigh([first.data], reading.framing == "tfrecord")
    try:
        return found._replace(types=[wanted.judge.conclude(verdict, first.data)])
    except UnknownTypeError as unknown:
        unknown.context = "cannot tell the type"
        cause = (
            None if verdict.fit else first.damage or damage_without_type(first.data, wanted.judge)
        )
        return found._replace(untyped=cause or unknown)


def _with_cause(cut: DecodeError, cause: DecodeError | None) -> DecodeError:
    """A frame's damage, with that of the layer around it if that is what stopped it."""
    cut.hint = str(cause) if cause else cut.hint
    return cut


def _unframed(
    chunks: Iterable[bytes | Reader],
    framing: str,
    max_size: int,
    damage: Callable[[], DecodeError | None],
) -> Iterator[Payload]:
    number = 0
    for chunk in chunks:
        if framing == "none":
            number += 1
            yield Payload(chunk, number, damage())  # type: ignore[arg-type]
            continue
        for data, _, _, is_trailer, cut in salvage_frames(chunk, framing, max_size=max_size):
            if cut and cut.code != "checksum":
                yield Payload(data, number + 1, _with_cause(cut, damage()))
                return
            number += not is_trailer
            yield Payload(data, number, cut, is_trailer)
    if framing != "none" and (cut := damage()):
        yield Payload(b"", number + 1, cut)
