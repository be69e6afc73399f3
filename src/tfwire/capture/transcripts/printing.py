"""Writing the transcript of a stream: its messages as text or JSON, and what `parsing` reads."""

from __future__ import annotations

import re
from collections.abc import Callable
from itertools import chain, repeat
from json import JSONEncoder, dumps
from typing import TYPE_CHECKING, Any, NamedTuple

from ..._core import Message, Registry, describe, set_fields
from ...errors import printable
from ...text import separator
from ...text.literals import quote_bytes
from ...text.printer import Printer
from ..detection.judge import Types, name_of
from ..framing.table import SUCCESS
from .marks import CALL_KEYS, FAILED, TRAILER_KEY

if TYPE_CHECKING:
    from ..payload import Origin
    from ..schemaless.raw import RawField

_EMPTY = "# an empty message\n"
_SUCCESS = re.compile(rb"^grpc-status:\s*0\s*$|\A\{\}\Z", re.I | re.M).search


class Style(NamedTuple):
    """How to print. For a terminal, JSON is indented and long values are shortened."""

    as_json: bool = False
    is_terminal: bool = False
    drop_unknown: bool = False
    sort: bool = False
    proto_names: bool = False
    enum_numbers: bool = False
    defaults: bool = False


class Transcriber:
    """Gives `write` the transcript of a stream, through one printer.

    `types` are those that a parser will assume, so a message of any other type is labelled.
    """

    def __init__(self, write: Callable[[str], object], registry: Registry, style: Style) -> None:
        self.types: Types = ()
        self._write, self._style, self._as_json = write, style, style.as_json
        self._indent = 2 if style.is_terminal else None
        self._messages = self._trailers = 0
        self._held: bytes | None = None  # A trailer that need not be shown if it is the last.
        options = write, registry, style.drop_unknown, style.sort, style.is_terminal
        self._printer: Any
        if style.as_json:
            from ...json import printer

            bits = printer.style_of(style.proto_names, style.enum_numbers, style.defaults)
            self._printer = printer.Printer(*options, self._indent, bits)
        else:
            self._printer = Printer(*options)
            self._printer.notes = {"tensorflow.TensorProto": _tensor_note}

    @property
    def was_shortened(self) -> bool:
        return bool(self._printer.was_shortened)

    def raw(self, messages: list[list[RawField]], origin: Origin | None = None) -> None:
        """Messages that were read with no schema."""
        from ..schemaless.raw import raw_lines, raw_tree

        self._release()
        parts, keys, comment = list[str](), _keys_of(origin), _comment(origin)
        encode = JSONEncoder(indent=self._indent, check_circular=False).encode
        for fields in messages:
            self._messages += 1
            if self._as_json:
                parts += encode(keys | {"fields": raw_tree(fields)}), "\n"
            else:
                parts += separator(self._messages), comment or ("" if fields else _EMPTY)
                parts += raw_lines(fields)
        self._write("".join(parts))

    def _print(self, m: Message, type_url: str = "") -> None:
        if self._as_json:
            self._printer.type_url = type_url
        self._printer.run(m, is_valid=True)

    def _in_call(self, m: Message, origin: Origin) -> None:
        self._messages += 1
        if not self._as_json:
            label = f"# proto-message: {name_of(type(m))}\n"
            self._write(separator(self._messages) + _comment(origin) + label)
            self._print(m)
            return
        pieces: list[str] = []
        self._printer.write = pieces.append
        self._print(m)
        self._printer.write = self._write
        separators = ",", ": " if self._indent else ":"
        keys = dumps(_keys_of(origin), indent=self._indent, separators=separators)
        keys, body = keys[:-1].rstrip(), "".join(pieces)
        if not body.startswith("{"):  # A well-known type with a form of its own.
            body = f'{{"@value":{body}}}'
        self._write(keys + "," * (body != "{}") + body[1:] + "\n")

    def messages(self, messages: list[Message]) -> bool:
        """The fast path, for later messages of one type. Returns whether it printed them."""
        if not self._messages or list(self.types) != [type(messages[0])]:
            return False
        self._release()
        first, self._messages = self._messages + 1, self._messages + len(messages)
        if self._as_json:
            is_printed = self._printer.run_each(messages, chain([""], repeat("\n")), "\n")
        else:
            openings = map(separator, range(first, self._messages + 1))
            is_printed = self._printer.run_each(messages, openings, "")
        self._messages = self._messages if is_printed else first - 1
        return bool(is_printed)

    def message(self, m: Message, is_part: bool = False, origin: Origin | None = None) -> None:
        """Print `m`. If it `is_part` of a larger message, text names its type in a comment."""
        if origin:
            self._in_call(m, origin)
            return
        cls, keeps_unknown = type(m), not self._style.drop_unknown
        if cls in self.types:
            is_unclear = any(_could_pass_for(m, other) for other in self.types if other is not cls)
        else:
            is_unclear = not is_part
        # With no word at all, a lone empty message would be no input.
        is_blank = not (self._messages or set_fields(m) or (keeps_unknown and m.unknown_fields))
        self._release()
        self._messages += 1
        if self._as_json:
            has_url = is_unclear and keeps_unknown
            self._print(m, f"type.googleapis.com/{name_of(cls)}" if has_url else "")
            self._write("\n")
            return
        label = f"# proto-message: {name_of(cls)}\n" if is_unclear or is_blank or is_part else ""
        if is_blank and not is_part and self.types[1:]:  # Nothing shows which side it is.
            label = _EMPTY
        self._write(separator(self._messages) + label)
        self._print(m)

    def trailer(self, data: bytes) -> None:
        self._release()
        self._held = data
        self._trailers += 1
        # `write_frames` ends with success anyway. A program that reads JSON expects messages
        # alone, so there success is left out however it is spelt.
        is_success = _SUCCESS(data) if self._as_json else data in (SUCCESS, b"{}")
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


def _tensor_note(m: Message) -> str:
    from ...tensor.showing import note

    return note(m)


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
