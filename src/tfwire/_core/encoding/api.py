"""`encode` and its variants."""

from __future__ import annotations

from ...errors import TOO_DEEP_FOR_STACK, EncodeError, quote
from ...wire import MAX_SIZE
from ..descriptors.descriptor import schema_table
from .cycle import find_cycle
from .jobs import ascii_rows, write_ascii
from .writers import AFRESH, PARTIAL, SORTED, message_writer

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ..base import Message
    from .writers import Writer

_writer_with = schema_table(message_writer)


def encode(m: Message, *, deterministic: bool = False, partial: bool = False) -> bytes:
    """The bytes of `m`: fields in number order, then unknown fields. Raises EncodeError.

    Maps are written in dict order, and a list or map that was never read keeps its input's
    encoding. `deterministic` sorts the keys and encodes everything afresh. `partial` lets required
    fields be missing.
    """
    try:
        write, rows = type(m).__descriptor__._writer
    except (AttributeError, TypeError):
        write = _writer(m, 0)
        rows = ascii_rows(m.__descriptor__)
        m.__descriptor__._writer = write, rows
    if deterministic or partial:
        write = _writer(m, (SORTED | AFRESH if deterministic else 0) | (PARTIAL if partial else 0))
    elif rows:
        try:
            return write_ascii(m, rows).encode("ascii")
        except (LookupError, TypeError, UnicodeEncodeError):
            pass
    out = _output(write, m)
    return out if type(out) is bytes else bytes(out)


def _writer(m: Message, options: int) -> Writer:
    if not hasattr(type(m), "__descriptor__"):
        raise EncodeError(f"expected a message, got {quote(m)}") from None
    return _writer_with(m.__descriptor__, options)


def _output(write: Writer, m: Message) -> Any:
    try:
        out = write(m, 0)
    except RecursionError:
        if path := find_cycle(m):
            raise EncodeError("the message contains itself", path) from None
        raise EncodeError(f"the message is {TOO_DEEP_FOR_STACK}") from None
    if len(out) > MAX_SIZE:
        raise EncodeError(f"{len(out)} bytes are past protobuf's size limit of 2 GiB")
    return out


def encode_part(m: Message, *, afresh: bool = False) -> bytes:
    """As `encode`, but required fields may be missing. With `afresh`, lazy bytes are not reused."""
    return bytes(_output(_writer(m, PARTIAL | AFRESH * afresh), m))


def check_part(m: Message) -> None:
    """Raise what `encode_part` would. Large values are not copied."""
    _output(_writer(m, PARTIAL), m)
