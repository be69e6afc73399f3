"""A capture: from files, a stream or a paste to their messages."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import TYPE_CHECKING, Any, TypeVar

from .._core import Message, Registry, freeze_paths
from ..errors import DecodeError, Notice, in_file, quote
from ..wire import MAX_SIZE
from .calls.call import SIDES, Choice
from .detection.judge import Judge, Types
from .forms.table import FORMS, LINES
from .framing import tfrecord
from .framing.frame import Frame
from .framing.table import FRAMINGS
from .input import Input
from .locating.location import ANYTHING, MESSAGES, Location, locate_all
from .payload import Payload, each_payload
from .recognition.outcome import Wanted
from .source import Reader, Source, as_stream

if TYPE_CHECKING:
    from ..wire import Buffer

T = TypeVar("T")

_LIKE_A_PATH = r"(?![\da-fA-F :-]*$)(?:[A-Za-z]:)?[\w./\\~ -]{1,4096}"


class Capture:
    """The messages in some input, whatever form and framing it has. It can be gone through once.

    `source` is bytes, pasted text, a `Path`, a binary stream or a list of those. The type, `form`
    and `framing` are recognised unless given; the type may be a class, a name or a gRPC method's
    path. `lines` is "join" or "split", for pasted lines that read well both ways. With a `schema`,
    the type is one of its messages. With `force`, a type that does not fit is used anyway, and with
    `partial` required fields may be missing. `skip` steps over a header of that many bytes.
    With `weights`, a path may also name a checkpoint.

    `side` is "request" or "response", for a method or for traffic. `call` is the number or the path
    of the calls to keep, or a list of those, and `failed` keeps only those that failed. In a packet
    capture, only the traffic of `port` is read, and `keylog` is the path of a TLS key log.

    `on_read` is called before each read that may block, with the messages and the bytes so far, and
    the input's size if that is known. Input that is no message raises DecodeError.
    """

    def __init__(
        self,
        source: Buffer | str | os.PathLike[str] | Reader | Iterable[Any],
        message_type: type[Message] | str | None = None,
        *,
        form: str | None = None,
        framing: str | None = None,
        lines: str | None = None,
        schema: Registry | None = None,
        side: str | None = None,
        call: str | int | Iterable[str | int] | None = None,
        failed: bool = False,
        port: int | None = None,
        keylog: str | os.PathLike[str] | None = None,
        skip: int = 0,
        force: bool = False,
        partial: bool = False,
        weights: bool = False,
        on_read: Callable[[int, int, int | None], object] | None = None,
        max_size: int = MAX_SIZE,
    ) -> None:
        for value, names in ((form, FORMS), (framing, FRAMINGS), (lines, LINES), (side, SIDES)):
            if value not in (None, *names):
                raise ValueError(f"expected one of {', '.join(names)}, got {quote(value)}")
        if skip < 0:
            raise ValueError("the bytes to skip cannot be fewer than none")
        calls = [call] if isinstance(call, (str, int)) else call or ()
        judge = Judge(message_type, schema, side)
        choice = Choice(list(map(str, calls)), side, failed, port, keylog, framing)
        self._wanted = Wanted(judge, form, framing, lines, max_size, skip, choice)
        self._force, self._partial = force, partial
        self._on_read, self._types, self._name = on_read, judge.given, ""
        self.locations = locate_all([source], ANYTHING if weights else MESSAGES)
        self._notices = [each for location in self.locations for each in location.notices]
        self._file: Any = None
        self._input: Input | None = None
        self._unopened = (
            (location, path)
            for location in self.locations
            if location.has_messages
            for path in location.files or [""]
        )
        self._open_next()

    def _open_next(self) -> Input | None:
        if (following := next(self._unopened, None)) is None:
            return None
        location, path = following
        self.close()
        self._name = path if location.is_sharded else location.name
        self._notices, self._input = self.notices, None
        self._file = open(path, "rb") if path else None  # noqa: SIM115
        try:
            source = Source(self._file or as_stream(location.content))
            self._input = self._recognised(source, location, path)
        except BaseException as error:
            self._name_error(error)
            self.close()
            raise
        return self._input

    def _recognised(self, source: Source, location: Location, path: str) -> Input:
        wanted = self._wanted._replace(
            file_name=path,
            is_records=location.is_records or tfrecord.is_named(path),
        )
        if on_read := self._on_read:
            size = source.size()
            source.on_read = lambda: on_read(
                self._input.count if self._input else 0, source.consumed, size
            )
        earlier: Types = () if wanted.judge.given else self._types
        found = Input(source, location, wanted, earlier, force=self._force, partial=self._partial)
        self._types = self._types or found.recognition.types
        choice = wanted.choice
        if (choice.port is not None or choice.keylog) and not found.form.endswith("pcap"):
            raise ValueError("a port or a key log needs a packet capture")
        if (choice.calls or choice.failed) and not (found.traffic or "http" in found.form):
            raise ValueError("choosing calls needs a packet capture, a HAR file or curl's output")
        if choice.side and not (found.traffic or wanted.judge.method):
            raise ValueError("a side needs a gRPC method's path as the type, or a packet capture")
        if wanted.skip and (found.traffic or found.form.endswith(("text", "json"))):
            raise ValueError("only bytes have a header to skip, and not calls, text or JSON")
        return found

    def _name_error(self, error: object) -> None:
        """Make an error say which file it is in."""
        if isinstance(error, DecodeError):
            in_file(self._name).named(error)
            text = self.locations[0].content
            if isinstance(text, str) and re.fullmatch(_LIKE_A_PATH, text):
                error.hint = "a str is read as pasted text; to open a file, pass a Path"

    def inputs(self, on_missing: Callable[[DecodeError], object] | None = None) -> Iterator[Input]:
        """Each file or stream in turn. A missing shard is raised first, or goes to `on_missing`."""
        for error in filter(None, (each.missing for each in self.locations)):
            if on_missing is None:
                raise error
            on_missing(error)
        each = self._input
        while each:
            yield each
            each = self._open_next()

    @property
    def current(self) -> Input:
        """The input that is being read."""
        if self._input is None:
            raise DecodeError("there is no message in it")
        return self._input

    @property
    def form(self) -> str:
        """What the bytes were encoded or compressed as, outermost first: `base64+gzip`."""
        return self.current.form

    @property
    def framing(self) -> str:
        """The framing. Only a trailer tells gRPC-Web from gRPC, so this changes on reaching one."""
        return self.current.framing

    @property
    def trailers(self) -> list[bytes]:
        """The last few gRPC-Web trailers that have been passed."""
        return self.current.trailers

    @property
    def notices(self) -> list[Notice]:
        """What the caller should know so far, such as the files of a folder that are not read."""
        return self._notices + (self._input.notices() if self._input else [])

    @property
    def message_type(self) -> type[Message]:
        """The type of the first message that is not empty. Raises UnknownTypeError if unclear."""
        try:
            return self.current.message_type
        except DecodeError as error:
            self._name_error(error)
            raise

    def each(
        self,
        read: Callable[[Input], Iterable[T]],
        on_missing: Callable[[DecodeError], object] | None = None,
    ) -> Iterator[T]:
        """What `read` gives for each input. An error that it raises says which file it is in."""
        try:
            yield from chain.from_iterable(map(read, self.inputs(on_missing)))
        except DecodeError as error:
            self._name_error(error)
            raise

    def named(self, damage: T) -> T:
        """Damage that is only reported, saying which file it is in if there are several."""
        if self.is_sharded:
            self._name_error(damage)
        return damage

    @property
    def is_sharded(self) -> bool:
        """Whether it is of several files, or of a folder of records."""
        return len(self.locations) > 1 or any(each.is_sharded for each in self.locations)

    def payloads(self) -> Iterator[Payload]:
        """Each message's bytes, with no need of a type. Any may have `damage`."""
        return self.each(Input.payloads)

    def messages(self, only: Iterable[str] | None = None) -> Iterator[Message]:
        """Each message, decoded. Raises DecodeError on reaching damage."""
        only = freeze_paths(only)

        def read(each: Input) -> Iterator[Message]:
            for part in each.parts():
                one_by_one = (one for one in each_payload([part]) if not one.trailer)
                yield from each.decode_all(part, only) or (
                    each.decode(each.type_of(one), one, only) for one in one_by_one
                )

        return self.each(read)

    def salvage(
        self, only: Iterable[str] | None = None
    ) -> Iterator[tuple[Message, DecodeError | None]]:
        """Each message as far as it can be read, and its error or None.

        A missing shard comes first, as an empty message with that error.
        """
        only, missing = freeze_paths(only), list[DecodeError]()

        def read(each: Input) -> Iterator[tuple[Message, DecodeError | None]]:
            for cls, payload in each.typed_payloads():
                while missing:
                    yield cls(), missing.pop(0)
                m, error = each.salvage(cls, payload, only)
                yield m, self.named(error)

        return self.each(read, missing.append)

    def frames(self) -> Iterator[Frame]:
        """Each message and trailer, checked, for `write_frames`.

        Under a type that the caller gave, a message is encoded afresh. Under any other its bytes
        are kept, because a wrong guess would change them.
        """
        payloads = each_payload(self.each(Input.encoded))
        return (Frame(each.data, 0, trailer=each.trailer) for each in payloads)

    def close(self) -> None:
        """Close the file, if this opened one."""
        if self._file:
            self._file.close()

    def __enter__(self) -> Capture:
        return self

    def __exit__(self, cls: object, error: object, traceback: object) -> None:
        self._name_error(error)
        self.close()
