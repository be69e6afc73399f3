"""Recognising an input that looks like text: a TF_CONFIG, text format, JSON or pasted bytes."""

from __future__ import annotations

import re
from collections.abc import Iterator
from io import BytesIO

from ..._formats.reading import as_text
from ...errors import DecodeError
from ..containers.compression import GZIP_MAGIC
from ..containers.foreign import refuse_foreign
from ..detection.fit import is_well_formed
from ..detection.judge import name_of
from ..forms import table as forms
from ..forms.table import Decoded
from ..forms.tf_config import holds_tf_config
from ..source import HEAD, Source
from ..transcripts.opening import Structured, read_structured
from .binary import BLANK, as_binary, looks_like_text, printable_binary
from .candidates import FIT, NONSENSE, WELL_FORMED, Candidate, best_of, readings, settle_lines
from .outcome import Layer, Recognition, Wanted
from .settling import settled


def textual(source: Source, wanted: Wanted) -> Recognition | Layer:
    """Raises DecodeError if the text is none of those."""
    head, judge = source.peek(HEAD), wanted.judge
    is_tensorflows = all(name_of(cls).startswith("tensorflow.") for cls in judge.given)
    may_be_config = is_tensorflows and (judge.given or not judge.registry.is_loaded)
    if wanted.form in (None, "json") and may_be_config and holds_tf_config(source):
        whole = source.whole(wanted.max_size)[:]
        return Recognition("json", "none", iter(()), judge.given, tf_config=whole)
    found = read_structured(source, judge, wanted.form, wanted.max_size)
    if found and found.parts and not wanted.damage():
        return _structured(found, head, wanted)
    if found and (found.parts or wanted.form):
        raise wanted.damage() or found.candidate.fault or AssertionError
    data = source.whole(wanted.max_size) or head  # Comments alone have been read to their end.
    if re.fullmatch(BLANK, data):
        raise wanted.damage() or DecodeError("the input is empty")
    return _pasted(data, wanted, [found.candidate] if found else [])


def _structured(found: Structured, head: bytes, wanted: Wanted) -> Recognition:
    """Text format or JSON that parses, unless it is binary that happens to be printable."""
    assert found.parts is not None
    rival = None if wanted.form or not 0 < len(head) < HEAD else printable_binary(head, wanted)
    if rival and rival.quality == FIT and not found.first.data:  # As text, it is only a comment.
        return settled(rival, wanted)
    if not wanted.judge.given:
        _refuse_if_also_binary(found.form, rival)
    return Recognition(found.form, "none", found.parts, found.types, found.first)


def _pasted(data: bytes, wanted: Wanted, rivals: list[Candidate]) -> Recognition | Layer:
    best = _best_decoding(data, wanted, rivals)
    inner = best.decoded.chunks[0] if len(best.decoded.chunks) == 1 else b""
    # Such as base64 printed as Python's bytes, or a .pbtxt in base64.
    is_text = best.form != "binary" and best.quality < FIT and inner[8:] and _is_ascii_text(inner)
    if is_text or inner[:2] == GZIP_MAGIC:
        return Layer(best.form, BytesIO(inner), lambda: best.decoded.damage)
    found = settled(best, wanted._replace(damage=lambda: wanted.damage() or best.decoded.damage))
    is_doubtful = best.quality < WELL_FORMED and best.form != "binary" and len(data) < HEAD
    return found._replace(is_also_binary=is_doubtful and is_well_formed(data, sampled=False))


def _is_ascii_text(data: bytes) -> bool:
    return looks_like_text(data) and data[:64].removeprefix(b"\xef\xbb\xbf").isascii()


def _refuse_if_also_binary(form: str, binary: Candidate | None) -> None:
    if binary and binary.quality == FIT:
        raise DecodeError(f"this reads well as binary and as {form}", code="form")


def _best_decoding(data: bytes, wanted: Wanted, found: list[Candidate]) -> Candidate:
    """The best of `found` and of the candidates for `data` as a paste."""
    text = as_text(data, wanted.max_size)
    for form in forms.TABLE:
        if wanted.form in (None, form.name) and not any(each.is_decisive for each in found):
            found += _in_form(form, text, wanted)
    if wanted.form is None and (binary := printable_binary(data, wanted)):
        if spelt := [each for each in found if each.quality == FIT and not each.fault]:
            _refuse_if_also_binary(spelt[0].form, binary)
        found.append(binary)
    best = best_of(found) if found else None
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
    return next(as_binary(data, wanted))


def _in_form(form: forms.Form, text: str, wanted: Wanted) -> Iterator[Candidate]:
    if form.name != "escaped":  # Web pages paste their spaces as non-breaking ones.
        text = text.replace("\xa0", " ")
    try:
        for decoded in form.read(text, wanted.max_size):
            if wanted.skip:
                decoded = decoded._replace(chunks=[c[wanted.skip :] for c in decoded.chunks])
            if not (decoded.lines and wanted.lines) or decoded.lines == wanted.lines:
                for candidate in readings(
                    form.name, decoded, wanted.judge, wanted.framing, form.telling
                ):
                    yield candidate
                    if candidate.is_decisive and not decoded.lines:
                        return
    except DecodeError as error:
        yield Candidate(form.name, Decoded([]), is_telling=form.telling, fault=error)
