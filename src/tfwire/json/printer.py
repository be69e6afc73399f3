"""Wire bytes to JSON, written as text directly: dicts for `json.dumps` take twice as long.

`pad` is what starts a line at the current level: nothing, or with `indent` a newline and spaces.
"""

from __future__ import annotations

import math
from binascii import b2a_base64
from functools import partial
from json import dumps
from json.encoder import encode_basestring_ascii as _string

from .._core.decode import decode_part
from .._core.encode import encode_part
from .._core.schema.descriptor import describe
from .._core.schema.kinds import BOOL, BYTES, Enum, Float, Integer, Kind
from .._formats import outline
from .._formats.floats import all_shortest, is_odd_nan, shortest
from .._formats.outline import LARGE, Outline, Place, entries, numbers, outline_of, spans
from .._formats.packed import unpack
from .._formats.printing import LONGEST_VALUE, MOST_ELEMENTS, BasePrinter
from ..errors import EncodeError
from ..wire import encode_tag
from .syntax import TYPE_KEY, UNKNOWN_KEY

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from .._core.schema.registry import Registry
    from .._formats.outline import Part

_BLOCK = 3 << 16  # A multiple of 3, which base64 needs no padding for.


def _base64(raw: bytes) -> str:
    return f'"{b2a_base64(raw, newline=False).decode()}"'


def _float(value: float, kind: Float) -> str:
    if math.isfinite(value):
        return repr(shortest(value, kind))
    return '"NaN"' if value != value else '"Infinity"' if value > 0 else '"-Infinity"'


def _formatter(kind: Kind) -> Callable[[Any], str]:
    if isinstance(kind, Float):
        return partial(_float, kind=kind)
    if isinstance(kind, Enum):
        names = {n: "null" if kind.is_null else _string(name) for n, name in kind.names.items()}
        return lambda value: names.get(value) or str(value)
    if kind is BOOL:
        return ("false", "true").__getitem__
    if isinstance(kind, Integer):
        return str if kind.mask < 2**32 else '"{}"'.format
    return _base64 if kind is BYTES else _string


class _Spelling:
    """A field's quoted `name`, its function to `show` a scalar, and its `small` varints."""

    def __init__(self, place: Place) -> None:
        self.name, self.show = _string(place.field.json_name), _formatter(place.kind)
        self.small: list[str | None] = [None] * 128
        self.is_float = isinstance(place.kind, Float)
        place.json = self


class Printer(BasePrinter):
    def __init__(
        self,
        write: Callable[[str], object],
        registry: Registry | None = None,
        *,
        indent: int | None = None,
        drop_unknown: bool = False,
        sort: bool = False,
        shorten: bool = False,
        type_url: str = "",
    ) -> None:
        super().__init__(write, registry, drop_unknown, sort, shorten)
        self.step, self.colon = ("", ":") if indent is None else (" " * indent, ": ")
        self.top_pad = "" if indent is None else "\n"
        self.type_url = type_url  # To label the outermost message with.

    def whole(self, of: Outline, b: bytes) -> str:
        return self.message(of, b, 0, len(b), self.top_pad, 0, self.type_url)

    def message(
        self, of: Outline, b: bytes, p: int, end: int, pad: str, depth: int, url: str = ""
    ) -> str:
        """An object, with the key "@type" first if `url` is given."""
        parts, beyond_json = of.parts(b, p, end)
        if parts and parts[0][1] is not b and self.must_hold(end - p):
            return self.held(self.message, of, b, p, end, pad, depth, url)
        deeper, colon = pad + self.step, self.colon
        out, comma = (f'{{{deeper}"{TYPE_KEY}"{colon}{_string(url)}', ",") if url else ("{", "")
        if of.is_googles and (
            special := self.special(of, b[p:end], parts, beyond_json, deeper if url else pad, depth)
        ):
            if not url:
                return special()
            out = f'{out},{deeper}"value"{colon}'
            return f"{self.flush(out) if end - p > LARGE else out}{special()}{pad}}}"
        text: str | None
        for place, b, p, q in parts:
            spelling = place.json or _Spelling(place)
            holds = place.holds
            if holds == outline.STRING:
                text = _string(b[p:q].decode("utf-8", "surrogateescape"))
            elif holds == outline.NUMBER and q - p == 1:
                if (text := spelling.small[b[p]]) is None:
                    text = spelling.small[b[p]] = spelling.show(place.value(b, p, q))
            elif q - p > LARGE:
                out = self.flush(f"{out}{comma}{deeper}{spelling.name}{colon}")
                out += self.value(place, b, p, q, deeper, depth)
                text = None
            elif (text := self.known.get(key := (place, depth, b[p:q]))) is None:
                text = self.remember(key, self.value(place, b, p, q, deeper, depth))
            if text is not None:
                out += f"{comma}{deeper}{spelling.name}{colon}{text}"
            if spelling.is_float and (text is None or '"NaN"' in text):
                beyond_json = _with_odd_nan(place, b, p, q) + beyond_json
            comma = ","
        if beyond_json and not self.drop_unknown:
            out += f'{comma}{deeper}"{UNKNOWN_KEY}"{colon}{_base64(beyond_json)}'
            comma = ","
        return f"{out}{pad}}}" if comma else "{}"

    def value(self, place: Place, b: bytes, p: int, end: int, pad: str, depth: int) -> str:
        holds = place.holds
        if holds == outline.MESSAGE:
            return self.message(place.inner, b, p, end, pad, depth + 1)
        if place.singular:
            return self.scalar(place, b, p, end)
        if holds == outline.ENTRIES:
            return self.entries(place, b, p, end, pad, depth)
        deeper, is_large = pad + self.step, end - p > LARGE
        out, comma = "[", deeper
        if holds == outline.OTHERS and place.kind is not BYTES:
            for values in numbers(place, b, p, end):
                show = place.json.show
                if self.shorten and end - p > LONGEST_VALUE and len(values) > MOST_ELEMENTS:
                    self.was_shortened = True
                    shown = f",{deeper}".join(map(show, values[:MOST_ELEMENTS]))
                    return f"{out}{comma}{shown},{deeper}... shortened{pad}]"
                if place.json.is_float and math.isfinite(sum(values)):
                    values, show = all_shortest(values, place.kind), repr  # type: ignore[arg-type]
                out += comma + f",{deeper}".join(map(show, values))
                out, comma = self.flush(out) if is_large else out, "," + deeper
            return f"{out}{pad}]"
        for start, stop in spans(b, p, end):
            out += comma
            comma = "," + deeper
            if is_large and (stop - start > LARGE or len(out) > LARGE):
                out = self.flush(out)
            if holds == outline.MESSAGES:
                out += self.message(place.inner, b, start, stop, deeper, depth + 1)
            else:
                out += self.scalar(place, b, start, stop)
        return f"{out}{pad}]"

    def scalar(self, place: Place, b: bytes, p: int, end: int) -> str:
        if self.shorten and place.kind is BYTES and end - p > LONGEST_VALUE:
            self.was_shortened = True
            start = _base64(b[p : p + LONGEST_VALUE // 2])[:-1]
            return f"{start} ... shortened from {end - p:,} bytes"
        if end - p <= LARGE or place.kind is not BYTES:
            text: str = (place.json or _Spelling(place)).show(place.value(b, p, end))
            return text
        out = '"'
        for at in range(p, end, _BLOCK):
            out = self.flush(out + _base64(b[at : min(end, at + _BLOCK)])[1:-1])
        return out + '"'

    def entries(self, place: Place, b: bytes, p: int, end: int, pad: str, depth: int) -> str:
        key_place, value_place = place.inner.places.values()
        show_key = (key_place.json or _Spelling(key_place)).show
        deeper, is_large, is_text = (
            pad + self.step,
            end - p > LARGE,
            key_place.holds == outline.STRING,
        )
        out, comma, colon = "{", deeper, self.colon
        for key, (raw, start, stop) in entries(place, b, p, end, self.sort).items():
            name = _string(key) if is_text else '"' + show_key(key).strip('"') + '"'
            out += f"{comma}{name}{colon}"
            comma = "," + deeper
            if is_large and (stop - start > LARGE or len(out) > LARGE):
                out = self.flush(out)
            if stop - start > LARGE:
                out += self.value(value_place, raw, start, stop, deeper, depth + 1)
            elif (text := self.known.get(known := (value_place, depth, raw[start:stop]))) is None:
                out += self.remember(
                    known, self.value(value_place, raw, start, stop, deeper, depth + 1)
                )
            else:
                out += text
        return f"{out}{pad}}}"

    def special(
        self, of: Outline, raw: bytes, parts: list[Part], unknown: bytes, pad: str, depth: int
    ) -> Callable[[], str] | None:
        """The function that prints a well-known type, if it has a form of its own."""
        from .well_known import form_of

        if of.is_any:
            return partial(self.any, raw, parts, unknown, pad, depth)
        form = form_of(of.descriptor)
        return partial(self.in_form, form, of, raw, pad) if form else None

    def in_form(self, form: Any, of: Outline, raw: bytes, pad: str) -> str:
        m: Any = decode_part(raw, of.descriptor.cls, len(raw), at_once=True)
        keeps = not self.drop_unknown
        try:
            if keeps and m.unknown_fields:
                raise ValueError
            if form.show is None:
                (place,) = of.places.values()
                if keeps and isinstance(place.kind, Float) and is_odd_nan(m.value, place.kind):
                    raise ValueError
                return _formatter(place.kind)(m.value)
            value = form.show(m, keeps) if form.is_any_json else form.show(m)
        except ValueError:
            if keeps and not form.is_any_json:
                return self.verbatim(encode_part(m), pad)
            raise EncodeError(f"a {of.descriptor.name} holds what its JSON form cannot") from None
        indent = len(self.step) if self.top_pad else None
        text = dumps(value, indent=indent, separators=(",", self.colon), sort_keys=self.sort)
        return text.replace("\n", pad)

    def verbatim(self, raw: bytes, pad: str, url: str = "") -> str:
        members = [(TYPE_KEY, _string(url))] if url else []
        members += [] if url and self.drop_unknown else [(UNKNOWN_KEY, _base64(raw))]
        lines = (f'{pad}{self.step}"{key}"{self.colon}{value}' for key, value in members)
        return f"{{{','.join(lines)}{pad}}}"

    def any(self, raw: bytes, parts: list[Part], unknown: bytes, pad: str, depth: int) -> str:
        halves = {place.number: place.value(b, p, q) for place, b, p, q in parts}
        url, value = halves.get(1, ""), halves.get(2, b"")
        if not self.drop_unknown and (unknown or (value and not url)):
            return self.verbatim(raw, pad)
        if not url:
            return "{}"
        cls = unpack(url, value, self.registry, depth, exactly=not self.drop_unknown)
        if cls is None:
            return self.verbatim(value, pad, url)
        # Inside an Any a level is deeper than its indentation, so its text may not be shared.
        known, self.known = self.known, {}
        try:
            return self.message(
                outline_of(describe(cls)), value, 0, len(value), pad, depth + 1, url
            )
        finally:
            self.known = known


def _with_odd_nan(place: Place, b: bytes, p: int, end: int) -> bytes:
    """The field's bytes, if it has a NaN whose sign or payload "NaN" would lose."""
    kind: Any = place.kind
    if place.singular:
        tag = encode_tag(place.number, kind.wire_type)
        return tag + b[p:end] if is_odd_nan(place.value(b, p, end), kind) else b""
    if place.holds == outline.ENTRIES:
        blocks: Any = [
            [kind.decode(raw[i:j]) for raw, i, j in entries(place, b, p, end, False).values()]
        ]
    else:
        blocks = numbers(place, b, p, end)
    nans = (each for block in blocks if (total := sum(block)) != total for each in block)
    return b[p:end] if any(is_odd_nan(each, kind) for each in nans) else b""
