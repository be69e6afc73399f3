"""What recognition is given, and what it gives back."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from ..._core import Message
from ...errors import DecodeError
from ..calls.call import Call, Choice
from ..detection.judge import Judge, Types
from ..payload import Part, Payload
from ..source import Reader

if TYPE_CHECKING:
    from ..calls.traffic import Traffic


class Wanted(NamedTuple):
    """What the caller has said of the input. None is left to be recognised."""

    judge: Judge
    form: str | None
    framing: str | None
    lines: str | None
    max_size: int
    skip: int
    choice: Choice  # It counts if the input turns out to be calls.
    file_name: str = ""
    is_records: bool = False  # Whether a TFRecord file is expected, as by the file's name.
    damage: Callable[[], DecodeError | None] = lambda: None  # To any layer around this one.


class Recognition(NamedTuple):
    """What an input is. `form` reads like `base64+gzip`.

    `types` are those that its messages may have. If there are none, `untyped` says why.
    """

    form: str
    framing: str
    parts: Iterator[Part]
    types: Types
    first: Payload = Payload(b"", 1)  # The first message that is not empty, if the type needed it.
    untyped: DecodeError | None = None
    tf_config: bytes | None = None  # All of the input, if it is a TF_CONFIG and so no message.
    traffic: Traffic | None = None  # Set if the input is calls, which say their own types.
    call: Call | None = None  # Set if the input is one saved HTTP message, and that is a call's.
    is_also_binary: bool = False  # Whether a paste that reads badly is well-formed as it stands.


class Layer(NamedTuple):
    """A form that holds another input."""

    form: str
    inside: Reader
    damage: Callable[[], DecodeError | None]
    inner_form: str | None = None  # If it says.
    inner_framing: str | None = None
    call: Call | None = None
    ending: Sequence[Payload] = ()  # What follows the messages inside it.
    inner_type: type[Message] | None = None
