"""A capture: from a file, a stream or a paste to its messages."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Any

from .._core import (
    DECLARED,
    Message,
    Registry,
    decode,
    decode_to_print,
    describe,
    encode,
    kept,
    salvage,
)
from ..errors import DecodeError, quote
from ..wire import MAX_SIZE
from .containers.traffic import Traffic
from .detection.causes import behind_header, likely_cause
from .detection.fit import before_zeros
from .detection.judge import SIDES, Judge, Types, choose, name_of
from .forms.table import FORMS, LINES
from .framing.table import FRAMINGS, Frame, is_connects
from .payload import Payload
from .recognition.layers import Wanted, recognize
from .source import Reader, Source, as_stream, model_file

if TYPE_CHECKING:
    from ..wire import Buffer
    from .schemaless.raw import RawField

_CHECKED = 32  # How many messages of a stream are held against the type, however they start.
_MOST_TRAILERS = 16
_MOST_METHODS = 4096
_LARGE = 1 << 18


class Capture:
    """The messages in some input, whatever form and framing it has. It can be gone through once.

    `source` is bytes, pasted text, a `Path` or a binary stream. The type, `form` and `framing` are
    recognised unless given; the type may be a class, a name or a gRPC method's path. `lines` is
    "join" or "split", for pasted lines that read well both ways. With a `schema`, the type is one
    of its messages. With `force`, a type that does not fit is used anyway, and with `partial`
    required fields may be missing. `side` is "request" or "response", for a method or a packet
    capture, and `call` is the number or the path of the calls to keep. `skip` steps over a header
    of that many bytes. Input that is no message raises DecodeError.
    """

    def __init__(
        self,
        source: Buffer | str | os.PathLike[str] | Reader,
        message_type: type[Message] | str | None = None,
        *,
        form: str | None = None,
        framing: str | None = None,
        lines: str | None = None,
        schema: Registry | None = None,
        side: str | None = None,
        call: str | int | None = None,
        skip: int = 0,
        force: bool = False,
        partial: bool = False,
        max_size: int = MAX_SIZE,
    ) -> None:
        for value, names in ((form, FORMS), (framing, FRAMINGS), (lines, LINES), (side, SIDES)):
            if value not in (None, *names):
                raise ValueError(f"expected one of {', '.join(names)}, got {quote(value)}")
        self._doubt = ""  # Set if a message fits the given type badly, and no other type better.
        # Called before each message with its number, the bytes read, and any size of the whole.
        self._progress: Callable[[int, int, int | None], None] | None = None
        self.trailers: list[bytes] = []  # The last few that have been passed.
        self._path = model_file(source) if isinstance(source, os.PathLike) else None
        is_method = isinstance(message_type, str) and "/" in message_type
        self._judge = Judge(message_type, schema, side if is_method else None)
        self._method = self._judge.registry.method_types(str(message_type)) if is_method else None
        self._methods: dict[str, tuple[type[Message], type[Message]] | None] = {}
        self._registry = self._judge.registry
        self._force, self._partial = force, partial
        if skip < 0:
            raise ValueError("the bytes to skip cannot be fewer than none")
        traffic, name = Traffic(call, side), self._path or ""
        self._wanted = Wanted(self._judge, form, framing, lines, max_size, name, skip, traffic)
        self._source = Source(open(self._path, "rb") if self._path else as_stream(source))  # noqa: SIM115
        try:
            self._recognition = recognize(self._source, self._wanted)
            if not self._recognition.traffic and (call is not None or (side and not is_method)):
                needs = (
                    "a call needs"
                    if call is not None
                    else "a side needs a gRPC method's path as the type, or"
                )
                raise ValueError(f"{needs} a packet capture")
            if skip and (self._recognition.traffic or self.form.endswith(("text", "json"))):
                raise ValueError("only bytes have a header to skip, and not calls, text or JSON")
        except BaseException:
            self.close()
            raise

    @property
    def form(self) -> str:
        """What the bytes were spelt or compressed as, outermost first: `base64+gzip`."""
        return self._recognition.form

    @property
    def framing(self) -> str:
        """The framing. Only a trailer tells gRPC-Web from gRPC, so this changes on reaching one."""
        framing = self._recognition.framing
        if framing == "grpc-web" and self.trailers and is_connects(self.trailers[-1]):
            return "connect"
        is_web = self.trailers or self._wanted.framing
        return "grpc" if framing == "grpc-web" and not is_web else framing

    @property
    def _wrapping(self) -> str:
        """The form and any framing, in words: `hex, grpc framing`."""
        return self.form if self.framing == "none" else f"{self.form}, {self.framing} framing"

    @property
    def _size(self) -> int:
        """How many bytes of the input have been read: all, once it has been gone through."""
        return self._source.consumed

    @property
    def _types(self) -> Types:
        """The type, or a method's two. Raises UnknownTypeError if it cannot be told."""
        if self._recognition.untyped:
            raise self._recognition.untyped
        return self._recognition.types

    @property
    def message_type(self) -> type[Message]:
        """The type of the first message that is not empty. Raises UnknownTypeError if unclear."""
        if not self._types:
            raise DecodeError("there is no message in it")
        first = self._recognition.first
        return first.parsed_as or choose(first.data, self._types)

    @property
    def _likeliest(self) -> str | None:
        """Where the type cannot be told, the full name of the one that fits best."""
        return next(iter(getattr(self._recognition.untyped, "candidates", ())), None)

    @property
    def _is_guess(self) -> bool:
        """Whether tfwire, and not the caller, chose the type."""
        return len(self._judge.given) != 1

    def _likely_type(self, payload: Payload) -> type[Message] | None:
        """The given type, or else the detected one if this payload fits it."""
        if payload.origin:
            return self._type_in_call(payload)
        types = self._recognition.types
        cls = payload.parsed_as or (choose(payload.data, types) if types else None)
        if self._judge.given or (cls and self._judge.is_plausible(payload.data, cls)):
            return cls
        return None

    def _type_in_call(self, payload: Payload) -> type[Message] | None:
        """The type that a call's method says, or for an unknown method the given type."""
        assert payload.origin
        path, side = payload.origin.call.path, payload.origin.side
        if path and path not in self._methods:
            # A gateway may put a prefix before the service.
            own = "/" + "/".join(path.split("/")[-2:])
            home = next((each for each in (self._registry, DECLARED) if own in each.methods), None)
            if len(self._methods) > _MOST_METHODS:
                self._methods.clear()
            self._methods[path] = home.method_types(own) if home else None
        if pair := self._methods.get(path or "") or self._method:
            return pair[SIDES.index(side)] if side else None
        return self._judge.given[0] if self._judge.given else None

    def _parts(self) -> Iterator[Payload]:
        """The bytes of each message and of each gRPC-Web trailer, in order."""
        if self._recognition.tf_config is not None:
            raise self._recognition.untyped or AssertionError
        total = self._source.size() if self._progress else None
        for payload in self._recognition.payloads:
            if self._progress:
                self._progress(payload.number, self._size, total)
            if payload.trailer:
                self.trailers = [*self.trailers[1 - _MOST_TRAILERS :], payload.data]
            yield payload

    def payloads(self) -> Iterator[Payload]:
        """Each message's bytes, with no need of a type. Any may have `damage`."""
        return (payload for payload in self._parts() if not payload.trailer)

    def _type_of(self, payload: Payload) -> type[Message]:
        """The type of one message. Raises DecodeError if it plainly has another.

        A message of a method that is not known is an `Empty`, all of whose fields are unknown.
        """
        if payload.origin:
            return self._type_in_call(payload) or _blank()
        if payload.parsed_as:
            return payload.parsed_as
        data, types = payload.data, self._types
        try:
            cls = choose(data, types)
        except DecodeError as error:
            raise self._explained(error, payload, None) from None
        is_usual = payload.number > _CHECKED and data and data[0] >> 3 in describe(cls).by_number
        was_detected = not self._judge.given and payload.number == self._recognition.first.number
        if not (self._force or is_usual or was_detected):
            try:
                self._check(payload, cls)
            except DecodeError as error:
                raise self._explained(error, payload, None) from None
        return cls

    def _check(self, payload: Payload, cls: type[Message]) -> None:
        judge, name = self._judge, name_of(cls)
        if judge.check(payload.data, cls) or payload.damage:
            return
        if not judge.given:
            error = DecodeError(f"this does not fit {name}, as the first message does", code="type")
            if method := judge.method_of(cls):
                error.hint = f"it may be the response of {method[0]}"
            raise error
        if not self._doubt:
            doubt = f"most of message {payload.number} does not fit {name}"
            self._doubt = ", but ".join(filter(None, (doubt, behind_header(payload.data, judge))))

    def _typed_payloads(self) -> Iterator[tuple[type[Message], Payload]]:
        """Each message's type and bytes."""
        return ((self._type_of(payload), payload) for payload in self.payloads())

    def messages(self, only: Iterable[str] | None = None) -> Iterator[Message]:
        """Each message, decoded. Raises DecodeError on reaching damage."""
        only = kept(only)
        return (self._decode(cls, payload, only) for cls, payload in self._typed_payloads())

    def _decode(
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
            raise self._explained(error, payload, cls) from None

    def _check_raw(self, payload: Payload) -> None:
        """Raise DecodeError unless one payload is well-formed."""
        self._decode(_blank(), payload)

    def _raw_fields(self, payload: Payload) -> list[RawField]:
        """One payload's fields, read with no schema."""
        from .schemaless.raw import read_raw

        try:
            if payload.damage:
                raise payload.damage
            return read_raw(payload.data)
        except DecodeError as error:
            error.code = "binary" if self._recognition.is_also_binary else error.code
            raise error if payload.damage else self._explained(error, payload, None) from None

    def salvage(
        self, only: Iterable[str] | None = None
    ) -> Iterator[tuple[Message, DecodeError | None]]:
        """Each message as far as it can be read, and its error or None."""
        only = kept(only)
        return (self._salvaged(cls, payload, only) for cls, payload in self._typed_payloads())

    def _salvaged(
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
        return m, payload.damage or (error and self._explained(error, payload, cls))

    def frames(self) -> Iterator[Frame]:
        """Each message and trailer, checked, for `write_frames`.

        Under a type that the caller gave, a message is encoded afresh. Under any other its bytes
        are kept, because a wrong guess would change them.
        """
        for payload in self._parts():
            data = payload.data
            if not payload.trailer:
                data = self._checked(payload)
            yield Frame(data, 0, trailer=payload.trailer)

    def _checked(self, payload: Payload) -> bytes:
        try:
            cls = self._type_of(payload)
        except DecodeError as error:
            if error.code != "side" or payload.damage:
                raise
            return payload.data[:]  # It is valid as the request and as the response.
        is_kept = self._is_guess or payload.parsed_as or payload.origin
        if is_kept and lightly_decoded(cls, payload) is not None:
            return payload.data
        m = self._decode(cls, payload)
        return payload.data[:] if is_kept else encode(m, partial=True)

    def _explained(
        self, error: DecodeError, payload: Payload, cls: type[Message] | None
    ) -> DecodeError:
        where = [] if self.form.endswith(("binary", "text", "json")) else [f"{self.form} input"]
        if payload.number > 1 or self.framing != "none":
            where.append(f"message {payload.number}")
        if cls and not self._judge.given:
            where.append(f"read as {name_of(cls)}")
        error.context = str(payload.origin or ", ".join(where))
        if error.offset is not None:
            error.hint = likely_cause(error, payload.data, self._judge)
        return error

    def close(self) -> None:
        """Close the file, if this opened one."""
        if self._path:
            self._source.stream.close()

    def __enter__(self) -> Capture:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def lightly_decoded(cls: type[Message], payload: Payload) -> Message | None:
    """A large payload as a message that is only good for printing, if it surely decodes.

    `decode` builds most lists at once, and they then take many times their bytes.
    """
    is_large = len(payload.data) >= _LARGE and not payload.damage
    return decode_to_print(payload.data, cls) if is_large else None


def _blank() -> type[Message]:
    return DECLARED.message_type("google.protobuf.Empty")
