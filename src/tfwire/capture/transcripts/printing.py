"""Writing the transcript of a stream: its messages as text or JSON, and what `parsing` reads."""

from __future__ import annotations

import re
from collections.abc import Callable
from itertools import chain, repeat
from json import JSONEncoder, dumps
from json.encoder import encode_basestring_ascii as _quoted
from typing import TYPE_CHECKING, Any, NamedTuple

from ..._core import Message, Registry, describe, set_fields
from ...errors import printable, some_of
from ...text import encode, separator
from ...text.literals import quote_bytes, quote_string
from ...text.printer import Printer
from ..detection.judge import Types, name_of
from ..framing.table import SUCCESS
from .marks import CALL_KEYS, FAILED, STATUS_KEY, TRAILER_KEY, VALUE_KEY

if TYPE_CHECKING:
    from ..calls.call import Origin
    from ..schemaless.raw import RawField

_FIRST = "# ---- message 1 ----\n"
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
        if origin and origin.call.path is None and origin.call.candidates:
            keys["@candidates"] = origin.call.candidates
        to_json = JSONEncoder(indent=self._indent, check_circular=False).encode
        for fields in messages:
            self._messages += 1
            if self._as_json:
                parts += to_json(keys | {"fields": raw_tree(fields)}), "\n"
            else:
                parts += self._separator(), comment or ("" if fields else _EMPTY)
                parts += raw_lines(fields)
        self._write("".join(parts))

    def _print(self, m: Message, type_url: str = "") -> None:
        if self._as_json:
            self._printer.type_url = type_url
        self._printer.run(m, is_valid=True)

    def _separator(self) -> str:
        """The first message needs one too if a trailer came before it."""
        return separator(self._messages) or (_FIRST if self._trailers else "")

    def _in_call(self, m: Message, origin: Origin, is_labelled: bool) -> None:
        self._messages += 1
        name = m.__descriptor__.full_name
        if not self._as_json:
            self._write(f"{self._separator()}{_comment(origin)}# proto-message: {name}\n")
            self._print(m)
            return
        pieces: list[str] = []
        self._printer.write = pieces.append
        self._print(m, f"type.googleapis.com/{name}" if is_labelled else "")
        self._printer.write = self._write
        body = "".join(pieces)
        if not body.startswith("{"):  # A well-known type with a form of its own.
            body = f'{{"{VALUE_KEY}":{body}}}'
        self._write(f"{self._opening(origin)}{'' if body == '{}' else ','}{body[1:]}\n")

    def _opening(self, origin: Origin) -> str:
        """A JSON object of the call's keys, left open."""
        if self._indent:
            return dumps(_keys_of(origin), indent=self._indent)[:-1].rstrip()
        call, side, moment = origin.call, origin.side, origin.moment
        path, side, time = (_quoted(each) if each else "null" for each in (call.path, side, moment))
        return f'{{"@call":{call.number},"@path":{path},"@side":{side},"@time":{time}'

    def failure(self, origin: Origin) -> None:
        """The end of a call that failed."""
        from ..calls.status import details_as_json, status_name

        call, registry = origin.call, self._printer.registry
        self._trailers += 1
        if self._as_json:
            document = _keys_of(origin) | {STATUS_KEY: call.status, "@message": call.status_message}
            document["@details"] = details_as_json(call.details, registry)
            document |= {"@inferred_from": call.inferred_from} if call.inferred_from else {}
            separators = ",", ": " if self._indent else ":"
            self._write(dumps(document, indent=self._indent, separators=separators) + "\n")
            return
        about = ", ".join(filter(None, (f"{call} failed", origin.moment)))
        about += f"; its status is inferred from {call.inferred_from}" if call.inferred_from else ""
        status = "unknown" if call.status is None else f"{call.status} {status_name(call.status)}"
        lines = [
            printable(about),
            f"---- status {status}: {quote_string(call.status_message)} ----",
        ]
        for each in call.details:
            lines += encode(each, schema=registry).split("\n")[:-1]
        self._write("".join(f"# {line}\n" for line in lines))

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

    def message(
        self,
        m: Message,
        is_part: bool = False,
        origin: Origin | None = None,
        is_detected: bool = False,
    ) -> None:
        """Print `m`. If it `is_part` of a larger message, text names its type in a comment.

        In a call, JSON names a type that `is_detected`, since no path shows it.
        """
        if origin:
            self._in_call(m, origin, is_detected and not self._style.drop_unknown)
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
        self._write(self._separator() + label)
        self._print(m)

    def trailer(self, data: bytes) -> None:
        self._release()
        self._held = data
        self._trailers += 1
        # `write_frames` ends with success anyway. A program that reads JSON expects messages
        # alone, so there success is left out however it is written.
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
    if not origin:
        return ""
    methods = some_of(origin.call.candidates) if origin.call.path is None else ""
    return f"# {printable(str(origin))}{methods and '; the methods that fit are '}{methods}\n"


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
