"""Wire bytes to text, in the layout that Google's printers use."""

from __future__ import annotations

from functools import partial

from .._core.schema.descriptor import describe
from .._core.schema.kinds import BOOL, BYTES, Enum, Float, Kind, String
from .._formats import outline
from .._formats.floats import all_shortest
from .._formats.outline import LARGE, Outline, Place, entries, numbers, spans
from .._formats.packed import unpack
from .._formats.printing import LONGEST_VALUE, MOST_ELEMENTS, BasePrinter
from .literals import format_float, is_plain, is_type_url, quote_bytes, quote_string
from .unknown import unknown_lines

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping
    from typing import Any

    from .._core.schema.registry import Registry

_NESTING = (outline.MESSAGE, outline.MESSAGES, outline.ENTRIES)


def formatter(kind: Kind) -> Callable[[Any], str]:
    """The function that spells one value of a scalar kind."""
    if isinstance(kind, String):
        return quote_string
    if isinstance(kind, Float):
        return partial(format_float, kind=kind)
    if isinstance(kind, Enum):
        return lambda value: kind.names.get(value) or str(value)
    if kind is BOOL:
        return ("false", "true").__getitem__
    return quote_bytes if kind is BYTES else str


class _Spelling:
    """A field's `name`, its function to `show` a scalar, and the `lines` of one-byte varints."""

    def __init__(self, place: Place) -> None:
        self.name, self.show = place.field.text_name, formatter(place.kind)
        self.lines: list[str | None] = [None] * 128
        place.text = self


class Printer(BasePrinter):
    """`notes` gives, by a type's full name, a function from its bytes to a comment on them."""

    def __init__(
        self,
        write: Callable[[str], object],
        registry: Registry | None = None,
        *,
        drop_unknown: bool = False,
        sort: bool = False,
        notes: Mapping[str, Callable[[bytes, int, int], str]] | None = None,
        shorten: bool = False,
    ) -> None:
        super().__init__(write, registry, drop_unknown, sort, shorten)
        self.notes = notes

    def whole(self, of: Outline, b: bytes) -> str:
        return self.message(of, b, 0, len(b), "")

    def message(self, of: Outline, b: bytes, p: int, end: int, pad: str) -> str:
        parts, unknown = of.parts(b, p, end)
        if parts and parts[0][1] is not b and self.must_hold(end - p):
            return self.held(self.message, of, b, p, end, pad)
        out = ""
        if self.notes and (note := self.notes.get(of.descriptor.full_name)):
            out = f"{pad}# {note(b, p, end)}\n"
        if of.is_any and (expanded := self.expanded_any(parts, pad)) is not None:
            out, parts = expanded, []
        for place, b, p, q in parts:
            spelling = place.text or _Spelling(place)
            holds = place.holds
            if q - p > LONGEST_VALUE and (q - p > LARGE or self.shorten) and holds not in _NESTING:
                out = self.long(out, place, b, p, q, pad)
            elif holds == outline.STRING:
                if is_plain(raw := b[p:q]):
                    out += f'{pad}{spelling.name}: "{raw.decode()}"\n'
                else:
                    out += f"{pad}{spelling.name}: {quote_string(place.kind.decode(raw))}\n"
            elif holds == outline.NUMBER and q - p == 1:
                line = spelling.lines[b[p]]
                if line is None:
                    value = spelling.show(place.value(b, p, q))
                    line = spelling.lines[b[p]] = f"{spelling.name}: {value}\n"
                out += pad + line
            elif holds == outline.NUMBER or holds == outline.OTHER:
                out += f"{pad}{spelling.name}: {spelling.show(place.value(b, p, q))}\n"
            elif q - p > LARGE:
                out = self.flush(out) + self.several(place, b, p, q, pad)
            elif (text := self.known.get(key := (place, pad, b[p:q]))) is None:
                out += self.remember(key, self.several(place, b, p, q, pad))
            else:
                out += text
        if unknown and not self.drop_unknown:
            for line in unknown_lines(unknown, pad):
                out = self.flush(out + line) if len(unknown) > LARGE else out + line
        return out

    def several(self, place: Place, b: bytes, p: int, end: int, pad: str) -> str:
        """A sub-message, a list or a map."""
        name, holds, is_large, out = place.text.name, place.holds, end - p > LARGE, ""
        if holds == outline.ENTRIES:
            return self.entries(place, b, p, end, pad)
        if holds == outline.MESSAGE or holds == outline.MESSAGES:
            inner, deeper = place.inner, pad + "  "
            for start, stop in ((p, end),) if place.singular else spans(b, p, end):
                out += f"{pad}{name} {{\n"
                if is_large and (stop - start > LARGE or len(out) > LARGE):
                    out = self.flush(out)
                out += f"{self.message(inner, b, start, stop, deeper)}{pad}}}\n"
            return out
        show, decode = place.text.show, place.kind.decode
        if place.kind is BYTES or holds == outline.STRINGS:
            for start, stop in spans(b, p, end):
                out += f"{pad}{name}: {show(decode(b[start:stop]))}\n"
            return out
        return "".join(self.number_lines(place, each, pad) for each in numbers(place, b, p, end))

    def number_lines(self, place: Place, values: Any, pad: str) -> str:
        kind, show = place.kind, place.text.show
        if isinstance(kind, Float) and (total := sum(values)) == total:
            values, show = all_shortest(values, kind), repr
        opening = f"{pad}{place.text.name}: "
        return opening + f"\n{opening}".join(map(show, values)) + "\n"

    def entries(self, place: Place, b: bytes, p: int, end: int, pad: str) -> str:
        key_place, value_place = place.inner.places.values()
        show_key = (key_place.text or _Spelling(key_place)).show
        show = (value_place.text or _Spelling(value_place)).show
        name, is_large, deeper, out = place.text.name, end - p > LARGE, pad + "    ", ""
        for key, (raw, start, stop) in entries(place, b, p, end, self.sort).items():
            out += f"{pad}{name} {{\n{pad}  key: {show_key(key)}\n"
            if is_large and (stop - start > LARGE or len(out) > LARGE):
                out = self.flush(out)
            if value_place.holds != outline.MESSAGE:
                if stop - start > (LONGEST_VALUE if self.shorten else LARGE):
                    out = self.long(out, value_place, raw, start, stop, pad + "  ") + f"{pad}}}\n"
                else:
                    out += f"{pad}  value: {show(value_place.value(raw, start, stop))}\n{pad}}}\n"
                continue
            out += f"{pad}  value {{\n"
            if stop - start > LARGE:
                out = self.flush(out) + self.message(value_place.inner, raw, start, stop, deeper)
            elif (text := self.known.get(known := (place.inner, pad, raw[start:stop]))) is None:
                out += self.remember(
                    known, self.message(value_place.inner, raw, start, stop, deeper)
                )
            else:
                out += text
            out += f"{pad}  }}\n{pad}}}\n"
        return out

    def long(self, out: str, place: Place, b: bytes, p: int, end: int, pad: str) -> str:
        """A long string, or a long list of scalars: shortened, or else written in blocks."""
        name, left_out = place.text.name, 0
        if place.kind is not BYTES and not isinstance(place.kind, String):
            shown = 0
            for values in numbers(place, b, p, end):
                kept = values[: MOST_ELEMENTS - shown] if self.shorten else values
                shown, left_out = shown + len(kept), left_out + len(values) - len(kept)
                out += self.number_lines(place, kept, pad) if kept else ""
                out = out if self.shorten else self.flush(out)
        else:
            for index, (start, stop) in enumerate(
                ((p, end),) if place.singular else spans(b, p, end)
            ):
                if self.shorten and index >= MOST_ELEMENTS:
                    left_out += 1
                elif self.shorten and stop - start > LONGEST_VALUE:
                    # With no closing quote, text that has lost something cannot be parsed.
                    shown_part = quote_bytes(b[start : start + LONGEST_VALUE // 2])[:-1]
                    out += f"{pad}{name}: {shown_part} ... shortened from {stop - start:,} bytes\n"
                    self.was_shortened = True
                elif stop - start > LARGE and place.kind is BYTES:
                    out += f'{pad}{name}: "'
                    for at in range(start, stop, LARGE):
                        out = self.flush(out + quote_bytes(b[at : min(stop, at + LARGE)])[1:-1])
                    out += '"\n'
                else:
                    out += f"{pad}{name}: {place.text.show(place.kind.decode(b[start:stop]))}\n"
                    out = self.flush(out) if len(out) > LARGE and not self.shorten else out
        if left_out:
            out += f"{pad}... shortened: {left_out:,} more of {name}\n"
            self.was_shortened = True
        return out

    def expanded_any(self, parts: list[Any], pad: str) -> str | None:
        """An Any as the message inside it, if that reads back the same."""
        halves = {place.number: place.value(b, p, q) for place, b, p, q in parts}
        url, value = halves.get(1, ""), halves.get(2, b"")
        if not is_type_url(url):
            return None
        cls = unpack(url, value, self.registry, len(pad) // 2, exactly=not self.drop_unknown)
        if cls is None:
            return None
        out = f"{pad}[{url}] {{\n"
        out = self.flush(out) if len(value) > LARGE else out
        inner = outline.outline_of(describe(cls))
        return f"{out}{self.message(inner, value, 0, len(value), pad + '  ')}{pad}}}\n"
