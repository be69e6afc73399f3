"""Opening a capture: from a file, a stream or a paste to its messages."""

from __future__ import annotations

import os
from dataclasses import dataclass
from io import BytesIO
from itertools import chain

from .._decode import decode
from .._decode.salvage import salvage
from ..errors import DecodeError, error_in_text, quote
from ..wire import MAX_SIZE
from .detect import (
    CLEAR,
    UnknownTypeError,
    best_fits,
    check_fit,
    choose_type,
    detect_type,
    name_of,
    named_types,
)
from .diagnose import damage_without_type, likely_cause, refuse_foreign
from .framing import FRAMINGS, salvage_frames
from .reading import DAMAGED_FIT, FIT, HEAD, WELL_FORMED, Reading, read_as
from .recognize import FORMS, looks_like_text, unwrap
from .source import Source, model_file

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator
    from typing import Any, TypeAlias

    from .._message import Message
    from ..wire import Buffer
    from .framing import Reader

    Input: TypeAlias = Buffer | str | os.PathLike[str] | Reader

_CHECKED = 32  # How many messages of a stream are held against the type.
_LOOKED_AHEAD = 256


@dataclass(slots=True)
class Payload:
    """The bytes of one message. `damage` is set if what carried them was cut off or broken."""

    data: bytes
    number: int
    damage: DecodeError | None = None


class Capture:
    """The messages in some input, whatever form and framing it has. It can be gone through once.

    `source` is bytes, pasted text, a `Path` or a binary stream. The type, `form` and `framing` are
    recognised unless given; the type may be a class, a name or a gRPC method's path. With `force`,
    a type that does not fit is used anyway. Input that is no message raises DecodeError.
    """

    def __init__(
        self,
        source: Input,
        message_type: type[Message] | str | None = None,
        *,
        form: str | None = None,
        framing: str | None = None,
        force: bool = False,
        max_size: int = MAX_SIZE,
    ) -> None:
        for value, names in ((form, FORMS), (framing, FRAMINGS)):
            if value not in (None, *names):
                raise ValueError(f"expected one of {', '.join(names)}, got {quote(value)}")
        self.form = "binary"
        self.framing = "none"
        self.is_live = False  # Whether messages are read as they arrive.
        self.doubt = ""  # Set if a message fits its type badly, and no other type better.
        self.trailers: list[bytes] = []
        self.path = model_file(source) if isinstance(source, os.PathLike) else None
        self._types = named_types(message_type)
        self._given = bool(self._types)
        self._force = force
        self._max_size = max_size
        self._damage: DecodeError | None = None
        self._source = Source(open(self.path, "rb") if self.path else _as_stream(source))  # noqa: SIM115
        try:
            self._payloads = self._unframed(self._open(form, framing), framing)
        except BaseException:
            self.close()
            raise

    def _open(self, form: str | None, framing: str | None) -> Iterable[Any]:
        """Settle the form and the framing, and return the chunks."""
        source = self._source
        may_stream = form in (None, "binary")
        # A live stream must not wait for a full head, if the caller has said what it is.
        if may_stream and framing not in (None, "none"):
            start = source.peek(1)
            if form or (start in (b"\0", b"\1") and framing != "delimited"):
                self.framing, self.is_live = framing, True
                return [source]
        head = source.peek(HEAD)
        if may_stream and len(head) == HEAD and not looks_like_text(head) and framing != "none":
            reading = read_as("binary", [head], self._types, framing)
            in_doubt = reading.framing == "delimited" and reading.quality == DAMAGED_FIT
            if reading.framing != "none" and not (in_doubt and reading.evidence < CLEAR):
                self._accept(reading, forced=bool(framing))
                return [source]
        data = source.whole(self._max_size)
        reading, self._damage = unwrap(data, self._types, form, framing, self._max_size)
        self._accept(reading, forced=bool(framing))
        return reading.chunks

    def _accept(self, reading: Reading, forced: bool) -> None:
        # Zeros and packet headers are well-formed gRPC, so that proves less than it does bare.
        is_sound = reading.quality == WELL_FORMED and (forced or reading.framing == "none")
        if reading.quality != FIT:
            refuse_foreign(reading.chunks[0], self.path or "", is_well_formed=is_sound)
        self.form, self.framing = reading.form, reading.framing
        if reading.types:
            self._types = reading.types
            # What was parsed as a type, or was one message that clearly fitted it, needs no check.
            self._force |= self.framing == "none"

    def _unframed(self, chunks: Iterable[Any], given: str | None) -> Iterator[Payload]:
        framing = self.framing
        if framing == "grpc-web" and not given:
            self.framing = "grpc"  # Until a trailer shows otherwise.

        def payloads() -> Iterator[Payload]:
            number = 0
            for chunk in chunks:
                if framing == "none":
                    number += 1
                    yield Payload(chunk, number, self._damage)
                    continue
                for frame in salvage_frames(chunk, framing, max_size=self._max_size):
                    if frame.trailer and not frame.damage:
                        self.framing = framing
                        self.trailers = [*self.trailers[-15:], frame.data]
                        continue
                    number += 1
                    if frame.damage and frame.damage.subject:
                        frame.damage.subject = f"the {self.framing} frame"
                    yield Payload(
                        frame.data, number, frame.damage and (self._damage or frame.damage)
                    )
                    if frame.damage:
                        return
                if self._damage:
                    yield Payload(b"", number + 1, self._damage)

        return payloads()

    @property
    def wrapping(self) -> str:
        """The form and any framing, in words: `hex, grpc framing`."""
        return self.form if self.framing == "none" else f"{self.form}, {self.framing} framing"

    @property
    def size(self) -> int:
        """How many bytes of the input have been read: all, once it has been gone through."""
        return self._source.consumed

    @property
    def message_type(self) -> type[Message]:
        """The type of the first message that is not empty. Raises UnknownTypeError if unclear."""
        if len(self._types) == 1:
            return self._types[0]
        ahead = []
        for payload in self._payloads:
            ahead.append(payload)
            if len(payload.data) or len(ahead) == _LOOKED_AHEAD:
                break
        self._payloads = chain(ahead, self._payloads)
        last = ahead[-1] if ahead else Payload(b"", 1)
        if self._types:
            return choose_type(last.data, self._types)
        try:
            self._types = [detect_type(last.data)]
        except UnknownTypeError as unknown:
            unknown.context = "cannot tell the type"
            if not unknown.candidates and (damage := last.damage or damage_without_type(last.data)):
                raise damage from None
            raise
        return self._types[0]

    def likely_type(self, payload: Payload) -> type[Message] | None:
        """The given type, or else the one that this payload alone fits, if there is just one."""
        if self._types:
            return choose_type(payload.data, self._types)
        fits = best_fits(payload.data)
        return fits[0].cls if len(fits) == 1 else None

    def payloads(self) -> Iterator[Payload]:
        """Each message's bytes, with no need of a type. Only the last can have `damage`."""
        return self._payloads

    def typed_payloads(self) -> Iterator[tuple[type[Message], Payload]]:
        """Each message's type and bytes. One that plainly has another type raises DecodeError."""
        if not self._types:
            _ = self.message_type
        for payload in self._payloads:
            cls = choose_type(payload.data, self._types)
            if payload.number <= _CHECKED and not self._force:
                try:
                    if not check_fit(payload.data, cls) and not self.doubt:
                        self.doubt = f"most of message {payload.number} does not fit {name_of(cls)}"
                except DecodeError as error:
                    raise self._explained(error, payload, None) from None
            yield cls, payload

    def messages(self, only: Iterable[str] | None = None) -> Iterator[Message]:
        """Each message, decoded. Raises DecodeError on reaching damage."""
        for cls, payload in self.typed_payloads():
            yield self.decode(cls, payload, only)

    def decode(
        self, cls: type[Message], payload: Payload, only: Iterable[str] | None = None
    ) -> Any:
        """Decode one payload. An error says which message it was, and the likely cause."""
        if payload.damage:
            raise payload.damage
        try:
            return decode(payload.data, cls, only=only, max_size=self._max_size)
        except DecodeError as error:
            raise self._explained(error, payload, cls) from None

    def salvage(
        self, only: Iterable[str] | None = None
    ) -> Iterator[tuple[Message, DecodeError | None]]:
        """Each message as far as it can be read, and its error or None."""
        for cls, payload in self.typed_payloads():
            m, error = salvage(payload.data, cls, only=only, max_size=self._max_size)
            yield m, payload.damage or (error and self._explained(error, payload, cls))

    def _explained(
        self, error: DecodeError, payload: Payload, cls: type[Message] | None
    ) -> DecodeError:
        where = (
            [f"message {payload.number}"] if payload.number > 1 or self.framing != "none" else []
        )
        if not self.form.endswith(("binary", "text", "json")):
            where.insert(0, f"{self.form} input")
        if cls and not self._given:
            where.append(f"read as {name_of(cls)}")
        error.context = ", ".join(where)
        if error.offset is not None:
            error.hint = likely_cause(error, payload.data)
        return error

    def close(self) -> None:
        """Close the file, if this opened one."""
        if self.path:
            self._source.stream.close()

    def __enter__(self) -> Capture:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def _as_stream(source: Any) -> Any:
    if isinstance(source, str):
        try:
            return BytesIO(source.encode("utf-8", "surrogateescape"))
        except UnicodeEncodeError as error:
            raise error_in_text("a lone surrogate", source, error.start) from None
    return source if hasattr(source, "read") and not hasattr(source, "rfind") else BytesIO(source)
