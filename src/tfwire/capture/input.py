"""One recognised file or stream: its messages, their types, and decoding them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from .._core import (
    DECLARED,
    Message,
    decode,
    decode_to_print,
    describe,
    encode,
    has_required,
    salvage,
    schema_table,
)
from ..errors import DecodeError, Notice
from ..wire import encode_varint
from .detection.causes import add_likely_cause, behind_header
from .detection.fit import before_zeros
from .detection.judge import Types, UnknownTypeError, choose, name_of
from .framing.table import is_connects
from .locating.location import Location
from .payload import Batch, Part, Payload, each_payload
from .recognition.layers import recognize
from .recognition.outcome import Wanted
from .source import Source

_CHECKED = 32  # How many messages of a stream are checked against the type, however they start.
_MOST_TRAILERS = 16
_LARGE = 1 << 18


class Input:
    """What a `Capture` reads of one file or stream. `path` is None for a stream.

    If its type cannot be detected, it is taken to have the `earlier` types of the same capture.
    """

    def __init__(
        self,
        source: Source,
        location: Location,
        wanted: Wanted,
        earlier: Types,
        *,
        force: bool,
        partial: bool,
    ) -> None:
        self.source, self.location, self.path = source, location, wanted.file_name or None
        self.judge, self.count = wanted.judge, 0  # The messages that have been given out.
        self.skip, self.has_given_framing = wanted.skip, wanted.framing not in (None, "none")
        self.remarks: list[Notice] = []  # A reader may add its own notices.
        self.trailers: list[bytes] = []  # The last few that have been passed.
        self._wanted, self._force, self._partial = wanted, force, partial
        self._passed = Counter[int]()  # Checked messages, by their first byte.
        self._doubt: Notice | None = None  # A message fits badly, and no other type better.
        found = recognize(source, wanted)
        self._detected_from = None if self.judge.given or found.untyped else found.first.number
        if earlier and isinstance(found.untyped, UnknownTypeError):
            found = found._replace(types=earlier, untyped=None)
        self.recognition = found
        self.form, self.traffic, self.tf_config = found.form, found.traffic, found.tf_config

    @property
    def framing(self) -> str:
        """Only a trailer tells gRPC-Web from gRPC, so this changes on reaching one."""
        framing = self.recognition.framing
        if framing == "grpc-web" and self.trailers and is_connects(self.trailers[-1]):
            return "connect"
        is_web = self.trailers or self._wanted.framing
        return "grpc" if framing == "grpc-web" and not is_web else framing

    @property
    def wrapping(self) -> str:
        """The form and any framing, in words: `hex, grpc framing`."""
        return self.form if self.framing == "none" else f"{self.form}, {self.framing} framing"

    @property
    def is_plain(self) -> bool:
        """Whether it is bare binary, text or JSON, with nothing around that."""
        return self.wrapping in ("binary", "text", "json")

    @property
    def types(self) -> Types:
        """The type, or a method's two. Raises UnknownTypeError if it cannot be detected."""
        if self.tf_config is not None:
            raise _not_a_message()
        if self.recognition.untyped:
            raise self.recognition.untyped
        return self.recognition.types

    @property
    def message_type(self) -> type[Message]:
        """The type of the first message that is not empty."""
        if not self.types:
            raise DecodeError("there is no message in it")
        first = self.recognition.first
        return first.parsed_as or choose(first.data, self.types)

    @property
    def candidates(self) -> list[str]:
        """Where the type cannot be detected, the full names of those that fit, best first."""
        return getattr(self.recognition.untyped, "candidates", [])

    @property
    def is_guess(self) -> bool:
        """Whether tfwire, and not the caller, chose the type."""
        return len(self.judge.given) != 1

    def how_it_was_read(self, types: Types) -> list[Notice]:
        """A notice of whatever was recognised and not given, if anything was."""
        text = f"read as {' or '.join(map(name_of, types))} ({self.wrapping})"
        return [Notice(text)] if self.is_guess or not self.is_plain else []

    def notices(self) -> list[Notice]:
        """What a reader of the messages so far should also know."""
        name = "Connect trailer" if self.framing == "connect" else "gRPC-Web trailer"
        name = "the call failed" if self.recognition.call else name
        texts = [f"{name}: {' '.join(t.decode('latin-1').split())}" for t in self.trailers]
        texts += self.traffic.notes() if self.traffic else []
        return [*map(Notice, texts), *self.remarks, *filter(None, [self._doubt])]

    def parts(self) -> Iterator[Part]:
        """The messages and gRPC-Web trailers, in order. Most of a long stream comes in batches."""
        if self.tf_config is not None:
            raise _not_a_message()
        for part in self.recognition.parts:
            if isinstance(part, Payload):
                self.count = part.number
                if part.trailer and not self.traffic:
                    self.trailers = [*self.trailers[1 - _MOST_TRAILERS :], part.data]
                yield part
                continue
            self.count = part.number + len(part.messages) - 1
            if (checked := _CHECKED + 1 - part.number) > 0:
                yield from part._replace(messages=part.messages[:checked]).payloads()
                part = part._replace(messages=part.messages[checked:], number=_CHECKED + 1)
            if part.messages:
                yield part

    def payloads(self) -> Iterator[Payload]:
        """Each message's bytes, with no need of a type. Any may have `damage`."""
        return (payload for payload in each_payload(self.parts()) if not payload.trailer)

    def likely_type(self, payload: Payload) -> type[Message] | None:
        """The given type, or else the detected one if this payload fits it."""
        if payload.origin:
            return payload.typed_as
        types = self.recognition.types
        cls = payload.parsed_as or (choose(payload.data, types) if types else None)
        if self.judge.given or (cls and self.judge.is_plausible(payload.data, cls)):
            return cls
        return None

    def is_detected(self, payload: Payload) -> bool:
        """Whether the type of a call's message is neither its path's nor the caller's."""
        assert self.traffic and payload.origin
        path, side = payload.origin.call.path, payload.origin.side
        return not (self.judge.given or (side and self.traffic.methods.types_of(path)))

    def type_of(self, payload: Payload) -> type[Message]:
        """The type of one message. Raises DecodeError if it plainly has another.

        A message of a method that is not known is an `Empty`, all of whose fields are unknown.
        """
        if payload.origin:
            return payload.typed_as or empty_type()
        if payload.parsed_as:
            return payload.parsed_as
        data, types = payload.data, self.types
        try:
            cls = choose(data, types)
            is_usual = payload.number > _CHECKED and self._are_usual([data], cls)
            if not (self._force or is_usual or payload.number == self._detected_from):
                self._check(payload, cls)
        except DecodeError as error:
            raise self.explained(error, payload, None) from None
        return cls

    def type_of_all(self, batch: Batch) -> type[Message] | None:
        """The type of every message in a batch, unless some need a closer look."""
        types = [batch.parsed_as] if batch.parsed_as else self.recognition.types
        if len(types) != 1:
            return None
        is_sure = batch.parsed_as or self._force or self._are_usual(batch.messages, types[0])
        return types[0] if is_sure else None

    def _are_usual(self, messages: list[bytes], cls: type[Message]) -> bool:
        """Whether each starts with a field of `cls`, or as many that have been checked do."""
        others = {data[0] for data in messages if data} - _first_bytes(cls)
        return all(self._passed[byte] >= _CHECKED for byte in others)

    def _check(self, payload: Payload, cls: type[Message]) -> None:
        judge, name = self.judge, name_of(cls)
        is_plausible = judge.check(payload.data, cls) or payload.damage
        if not (is_plausible or judge.given):
            error = DecodeError(f"this does not fit {name}, as the first message does", code="type")
            if method := judge.method_of(cls):
                error.hint = f"it may be the response of {method[0]}"
            raise error
        if not (is_plausible or self._doubt):
            self._doubt = Notice(f"most of message {payload.number} does not fit {name}", "doubt")
            if found := behind_header(payload.data, judge):
                self._doubt = Notice(f"{self._doubt}, but {found}", "doubt", found.header_size)
        self._passed.update(payload.data[:1])

    def typed_payloads(self) -> Iterator[tuple[type[Message], Payload]]:
        """Each message's type and bytes."""
        for part in self.parts():
            cls = self.type_of_all(part) if isinstance(part, Batch) else None
            for payload in each_payload([part]):
                if not payload.trailer:
                    yield cls or self.type_of(payload), payload

    def decode(
        self, cls: type[Message], payload: Payload, only: Iterable[str] | None = None
    ) -> Any:
        """Decode one payload. An error says which message it was, and the likely cause."""
        if payload.damage:
            raise payload.damage
        try:
            return decode(
                payload.data, cls, only=only, partial=self._partial, max_size=self._wanted.max_size
            )
        except DecodeError as error:
            raise self.explained(error, payload, cls) from None

    def decode_to_print(self, cls: type[Message], payload: Payload) -> Message | None:
        """A large payload as a message that is only good for printing, or else None.

        `decode` builds most lists at once, and they then take many times their bytes.
        """
        if len(payload.data) < _LARGE or payload.damage:
            return None
        try:
            return decode_to_print(payload.data, cls, self._partial)
        except DecodeError as error:
            raise self.explained(error, payload, cls) from None

    def decode_all(self, part: Part, only: Iterable[str] | None = None) -> list[Message] | None:
        """The fast path: a batch's messages, or None if they must be read one by one."""
        if not isinstance(part, Batch) or (cls := self.type_of_all(part)) is None:
            return None
        try:
            if only is None and not self._partial:
                return [decode(data, cls) for data in part.messages]
            return [decode(data, cls, only=only, partial=self._partial) for data in part.messages]
        except DecodeError:
            return None

    def salvage(
        self, cls: type[Message], payload: Payload, only: Iterable[str] | None = None
    ) -> tuple[Message, DecodeError | None]:
        """Salvage one payload."""
        data, max_size = payload.data, self._wanted.max_size
        if payload.damage and payload.damage.code == "checksum":  # Any value may be the wrong one.
            data = b""
        m, error = salvage(data, cls, only=only, partial=self._partial, max_size=max_size)
        # A tail of zeros from an unfinished download must not be read as values.
        if error and (end := before_zeros(data)) < (error.offset or 0):
            m = salvage(data[:end], cls, only=only, max_size=max_size)[0]
        return m, payload.damage or (error and self.explained(error, payload, cls))

    def encoded(self) -> Iterator[Part]:
        """Each message and trailer, checked, as it should be written.

        Under a type that the caller gave, a message is encoded afresh. Under any other its bytes
        are kept, because a wrong guess would change them.
        """
        for part in self.parts():
            if part.parsed_as and (self._partial or not has_required(describe(part.parsed_as))):
                yield part  # The parser has checked all but the required fields.
            elif messages := self.decode_all(part):
                is_kept = self.is_guess or part.parsed_as
                yield (
                    part
                    if is_kept
                    else Batch([encode(m, partial=True) for m in messages], part.number)
                )
            else:
                for each in each_payload([part]):
                    yield each if each.trailer else each._replace(data=self._encoded(each))

    def _encoded(self, payload: Payload) -> bytes:
        try:
            cls = self.type_of(payload)
        except DecodeError as error:
            if error.code != "side" or payload.damage:
                raise
            return payload.data[:]  # It is valid as the request and as the response.
        is_kept = self.is_guess or payload.parsed_as or payload.origin
        if is_kept and self.decode_to_print(cls, payload) is not None:
            return payload.data
        m = self.decode(cls, payload)
        return payload.data[:] if is_kept else encode(m, partial=True)

    def explained(
        self, error: DecodeError, payload: Payload, cls: type[Message] | None
    ) -> DecodeError:
        """`error`, saying which message it was and what is likely to have caused it."""
        where = [] if self.form.endswith(("binary", "text", "json")) else [f"{self.form} input"]
        if payload.number > 1 or self.framing != "none":
            where.append(f"message {payload.number}")
        if cls and not self.judge.given:
            where.append(f"read as {name_of(cls)}")
        error.context = str(payload.origin or ", ".join(where))
        if error.offset is not None:
            add_likely_cause(error, payload.data, self.judge)
        return error


def empty_type() -> type[Message]:
    return DECLARED.message_type("google.protobuf.Empty")


def _not_a_message() -> DecodeError:
    return DecodeError("this is a TF_CONFIG and no message", code="tf_config")


@schema_table
def _first_bytes(cls: type[Message]) -> set[int]:
    """Those that a tag of one of its fields can start with."""
    tags = (field.number << 3 | low for field in describe(cls).fields for low in range(8))
    return {encode_varint(tag)[0] for tag in tags}
