"""Writing the transcript of a stream: its messages as text or JSON, and what `parsing` reads."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from json import dumps
from typing import TYPE_CHECKING, Any

from ..._core import Message, Registry, describe, set_fields
from ..._formats.printing import BasePrinter
from ...errors import printable
from ...text import separator
from ...text.literals import quote_bytes
from ..detection.judge import Types, name_of
from ..framing.table import SUCCESS

if TYPE_CHECKING:
    from ..payload import Origin
    from ..schemaless.raw import RawField

TRAILER_KEY = "@trailer"
CALL_KEYS = ("@call", "@path", "@side", "@time")
# No parser of text format or JSON takes this, wherever it stands.
FAILED = "!! tfwire: this output is incomplete, because decoding failed here"

_SUCCESS = re.compile(rb"^grpc-status:\s*0\s*$", re.I | re.M).search


class Transcriber:
    """Gives `write` the transcript of a stream whose messages are of `types`.

    `options` go to the printer. `was_shortened` says whether it left anything out.
    """

    def __init__(
        self,
        write: Callable[[str], object],
        types: Types,
        registry: Registry,
        *,
        as_json: bool = False,
        indent: int | None = None,
        style: int = 0,
        notes: Mapping[str, Callable[[Message], str]] | None = None,
        **options: Any,
    ) -> None:
        self._write, self._types, self._registry = write, types, registry
        self._as_json, self._options = as_json, options
        self._indent, self._style, self._notes = indent, style, notes
        self._messages = self._trailers = 0
        self._held: bytes | None = None  # A trailer that need not be shown if it is the last.
        self.was_shortened = False

    def raw(self, fields: list[RawField], origin: Origin | None) -> None:
        """A message that was read with no schema."""
        from ..schemaless.raw import raw_lines, raw_tree

        self._release()
        self._messages += 1
        if self._as_json:
            document = _keys_of(origin) | {"fields": raw_tree(fields)}
            self._write(dumps(document, indent=self._indent) + "\n")
        else:
            about = _comment(origin) or "# an empty message\n" * (not fields)
            self._write(separator(self._messages) + about + "".join(raw_lines(fields)))

    def _print(self, m: Message, write: Callable[[str], object], type_url: str = "") -> None:
        printer: BasePrinter
        if self._as_json:
            from ...json.printer import Printer as JsonPrinter

            printer = JsonPrinter(
                write, self._registry, indent=self._indent, style=self._style, **self._options
            )
            printer.type_url = type_url
        else:
            from ...text.printer import Printer

            printer = Printer(write, self._registry, **self._options)
            printer.notes = self._notes
        printer.run(m, is_valid=True)
        self.was_shortened |= printer.was_shortened

    def _in_call(self, m: Message, origin: Origin) -> None:
        self._messages += 1
        if not self._as_json:
            label = f"# proto-message: {name_of(type(m))}\n"
            self._write(separator(self._messages) + _comment(origin) + label)
            self._print(m, self._write)
            return
        pieces: list[str] = []
        self._print(m, pieces.append)
        separators = ",", ": " if self._indent else ":"
        keys = dumps(_keys_of(origin), indent=self._indent, separators=separators)
        keys, body = keys[:-1].rstrip(), "".join(pieces)
        if not body.startswith("{"):  # A well-known type with a form of its own.
            body = f'{{"@value":{body}}}'
        self._write(keys + "," * (body != "{}") + body[1:] + "\n")

    def message(self, m: Message, is_part: bool = False, origin: Origin | None = None) -> None:
        """Print `m`. If it `is_part` of a larger message, text names its type in a comment."""
        if origin:
            self._in_call(m, origin)
            return
        is_unclear = type(m) in self._types and any(
            _could_pass_for(m, other) for other in self._types if other is not type(m)
        )
        # With no word at all, a lone empty message would be no input.
        is_blank = not (self._messages or set_fields(m)) and (
            self._options.get("drop_unknown") or not m.unknown_fields
        )
        is_labelled = is_unclear or (not self._as_json and bool(is_blank or is_part))
        cls = type(m)
        self._release()
        self._messages += 1
        if self._as_json:
            has_url = is_labelled and not self._options.get("drop_unknown")
            self._print(m, self._write, f"type.googleapis.com/{name_of(cls)}" * has_url)
            self._write("\n")
        else:
            label = f"# proto-message: {name_of(cls)}\n" * is_labelled
            if is_blank and not is_part and self._types[1:]:  # Nothing shows which side it is.
                label = "# an empty message\n"
            self._write(separator(self._messages) + label)
            self._print(m, self._write)

    def trailer(self, data: bytes) -> None:
        self._release()
        self._held = data
        self._trailers += 1
        # `write_frames` ends with success anyway. A program that reads JSON expects messages
        # alone, so there success is left out however it is spelt.
        is_success = _SUCCESS(data) if self._as_json else data == SUCCESS
        if not (is_success and self._messages and self._trailers == 1):
            self._release()

    def fail(self) -> None:
        """End what has been written, if anything, so that it cannot pass for the whole."""
        if self._messages or self._trailers:
            self._write(f"\n{FAILED}\n")

    def _release(self) -> None:
        if self._held is not None:
            as_json = dumps({TRAILER_KEY: self._held.decode("latin-1")})
            as_text = f"# ---- trailer {quote_bytes(self._held)} ----"
            self._write((as_json if self._as_json else as_text) + "\n")
            self._held = None


def _keys_of(origin: Origin | None) -> dict[str, Any]:
    if not origin:
        return {}
    values = origin.call.number, origin.call.path, origin.side, origin.moment
    return dict(zip(CALL_KEYS, values, strict=True))


def _comment(origin: Origin | None) -> str:
    return f"# {printable(str(origin))}\n" if origin else ""


def _could_pass_for(m: Message, other: type[Message]) -> bool:
    """Whether the text of `m` might also parse as `other`, and then to other bytes."""
    theirs = describe(other).by_name
    fields = set_fields(m)
    return all(f.name in theirs for f in fields) and (
        bool(m.unknown_fields)
        or any(
            (f.number, f.kind, f.message) != (t.number, t.kind, t.message)
            for f in fields
            for t in [theirs[f.name]]
        )
    )
