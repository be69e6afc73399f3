"""Why a message that opened well then failed: what commonly happens to bytes on their way."""

from __future__ import annotations

from ..errors import DecodeError
from ..wire import scan

_SAMPLE = 1 << 16


def likely_cause(error: DecodeError, data: bytes) -> str:
    """A hint for an error at an offset of `data`, or nothing."""
    offset, head = error.offset or 0, data[:_SAMPLE]
    rest = data[offset : offset + 4096]
    if offset and rest.isspace() and rest.endswith(b"\n") and len(data) - offset <= 4:
        return f"a newline was added after {offset} good bytes, as by `echo` or an editor"
    if offset and rest and not any(rest):
        return f"zero bytes follow {offset} good ones"
    if head.count(b"\r\n") == head.count(b"\n") > 2:
        return "each 0x0a has a 0x0d before it, so its line ends were converted as if it were text"
    if b"\xef\xbf\xbd" in head or (len(head) > 256 and _is_recoded(head)):
        return "it was probably passed through a text decoder"
    is_outermost = error.path and "." not in error.path and not error.subject
    return "the input looks cut off" if is_outermost and "short)" in error.reason else ""


def _is_recoded(head: bytes) -> bool:
    """Whether the high bytes are all Latin-1 written as UTF-8, which long lengths never are."""
    leads = head.count(0xC2) + head.count(0xC3)
    return leads > 2 and abs(2 * leads - len(head.translate(None, bytes(range(128))))) <= 1


def damage_without_type(data: bytes) -> DecodeError | None:
    """What is wrong with bytes of no known type, if anything."""
    try:
        for _ in scan(data):
            pass
    except DecodeError as error:
        error.context = "this is not a whole protobuf message, and its type cannot be told"
        advice = "name it with --type, or see the bytes with `tfwire dump`"
        cut = "it may be cut off" if "short)" in error.reason else ""
        error.hint = "; ".join(filter(None, (likely_cause(error, data) or cut, advice)))
        return error
    return None
