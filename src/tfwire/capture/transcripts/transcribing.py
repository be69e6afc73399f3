"""Going through a capture to print it: all of `tfwire decode` but its arguments."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from ..._core import Message, plan_for, value_at
from ...errors import DecodeError, Notice
from ..framing.writing import Writer
from ..input import Input
from ..payload import Batch, Part, Payload, each_payload
from ..reader import Capture
from .marks import FAILED
from .printing import Style, Transcriber
from .values import BytesWriter

if TYPE_CHECKING:
    from ..schemaless.raw import RawField


class Selection(NamedTuple):
    """What to print of each message: the paths in `only`, or what is `at` one, or all `raw`."""

    only: list[str] | None = None
    at: str | None = None
    salvage: bool = False
    raw: bool = False


class PathError(ValueError):
    """No message of the type can have the path that `option`, "only" or "at", gives."""

    def __init__(self, reason: str, option: str) -> None:
        super().__init__(reason)
        self.option = option


def transcribe(
    capture: Capture,
    stream: Writer,
    style: Style,
    selection: Selection,
    report: Callable[[DecodeError | Notice], object],
) -> None:
    """Print each message. `report` gets notices, and any damage that does not stop the rest.

    Raises PathError if no message can have a path of the `selection`.
    """
    job = _Job(capture, stream, style, selection, report)
    try:
        for each in capture.inputs(report if selection.salvage else None):
            job.print_input(each)
    except BaseException:
        if not style.is_terminal:
            with suppress(OSError):
                job.fail()
        raise
    job.finish()


class _Job:
    def __init__(
        self,
        capture: Capture,
        stream: Writer,
        style: Style,
        selection: Selection,
        report: Callable[[DecodeError | Notice], object],
    ) -> None:
        self._capture, self._stream, self._report = capture, stream, report
        self._only, self._at, self._salvage, self._raw = selection
        registry = capture.current.judge.registry
        self._out = Transcriber(lambda text: stream.write(text.encode()), registry, style)
        self._values = BytesWriter(
            stream, capture.framing, style, capture.current.has_given_framing
        )
        self._said: set[str] = set()
        self._lacking: DecodeError | None = None  # Why a message lacked the path.
        self._has_printed = False

    def print_input(self, each: Input) -> None:
        self._out.types = self._out.types or each.recognition.types
        if self._only and not each.traffic and each.types:
            self._check_only(each.message_type)
        try:
            for part in each.parts():
                if not self._print_batch(each, part):
                    for payload in each_payload([part]):
                        self._print(each, payload)
        except DecodeError as error:
            if error.code != "lost":
                raise
            self._damage(error)

    def _check_only(self, cls: type[Message]) -> None:
        try:
            plan_for(cls, self._only)
        except ValueError as error:
            raise PathError(str(error), "only") from None

    def _print_batch(self, each: Input, part: Part) -> bool:
        """The fast path. Returns whether it printed the part."""
        if not isinstance(part, Batch) or self._at:
            return False
        if not self._raw:
            messages = each.decode_all(part, self._only)
            return bool(messages and self._out.messages(messages))
        from ..schemaless.raw import read_raw

        try:
            self._out.raw(list(map(read_raw, part.messages)))
        except DecodeError:
            return False
        return True

    def _print(self, each: Input, payload: Payload) -> None:
        if payload.trailer:
            self._print_trailer(payload)
            return
        try:
            if not (self._raw or (payload.origin and each.likely_type(payload) is None)):
                self._print_typed(each, payload)
            elif self._at or self._only:
                self._lack(DecodeError("a path needs a method that is known", code="type"))
            else:
                self._out.raw([_raw_fields(each, payload)], payload.origin)
                self._has_printed = True
        except DecodeError as error:
            if not payload.origin:
                raise
            self._damage(error)  # The other calls are none the worse for it.
        except PathError as error:
            if not payload.origin:
                raise
            self._lack(DecodeError(str(error)))  # Only some methods' messages may have the path.

    def _print_trailer(self, payload: Payload) -> None:
        if payload.origin and self._at:  # The output may be bytes, which have no place for it.
            call = payload.origin.call
            self._report(
                Notice(f"{call} failed with status {call.status} {call.status_message}".strip())
            )
        elif payload.origin:
            self._out.failure(payload.origin)
        elif not self._values.count:
            self._out.trailer(payload.data)

    def _print_typed(self, each: Input, payload: Payload) -> None:
        cls = each.type_of(payload)
        if self._only:
            self._check_only(cls)
        m, damage = self._read(each, cls, payload)
        if payload.number == 1 and not payload.origin:
            # An empty message has no known side.
            types = each.recognition.types if not len(payload.data) else ()
            for notice in each.how_it_was_read(types or [cls]):
                if notice.text not in self._said:
                    self._said.add(notice.text)
                    self._report(notice)
        try:
            value = value_at(m, self._at) if self._at else m
        except LookupError as error:  # Only some messages may have the path.
            self._lack(DecodeError(error.args[0]))
        except ValueError as error:
            raise PathError(str(error), "at") from None
        else:
            is_lost = damage and (payload.number > 1 or damage.code == "checksum") and m == cls()
            if not is_lost and isinstance(value, bytes):
                self._values.write(value)
            elif not is_lost:
                is_detected = bool(payload.origin and each.is_detected(payload))
                self._out.message(value, bool(self._at), payload.origin, is_detected)
            self._has_printed = True
        if damage:
            self._damage(damage)

    def _read(
        self, each: Input, cls: type[Message], payload: Payload
    ) -> tuple[Message, DecodeError | None]:
        with suppress(*[DecodeError] if self._salvage else []):
            if not (self._at or self._only) and (m := each.decode_to_print(cls, payload)):
                return m, None
        if self._salvage:
            return each.salvage(cls, payload, self._only)
        return each.decode(cls, payload, self._only), None

    def _lack(self, error: DecodeError) -> None:
        self._lacking = self._lacking or error

    def _damage(self, error: DecodeError) -> None:
        self._has_printed = True
        self._report(self._capture.named(error))

    def fail(self) -> None:
        """End what has been written, if anything, so that it cannot pass for the whole."""
        if self._values.count > len(self._values.pending):
            self._stream.write(f"\n{FAILED}\n".encode())
        else:
            self._out.fail()

    def finish(self) -> None:
        if self._lacking and not self._has_printed:
            raise self._lacking
        self._values.finish()
        if self._values.is_framed and self._values.count:
            self._report(Notice(f"wrote the values with {self._values.framing} framing"))
        if self._out.was_shortened:
            text = "long values were shortened for the terminal; a pipe or a file gets them whole"
            self._report(Notice(text))


def _raw_fields(each: Input, payload: Payload) -> list[RawField]:
    from ..schemaless.raw import read_raw

    try:
        if payload.damage:
            raise payload.damage
        return read_raw(payload.data)
    except DecodeError as error:
        error.code = "binary" if each.recognition.is_also_binary else error.code
        raise error if payload.damage else each.explained(error, payload, None) from None
