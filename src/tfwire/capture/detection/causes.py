"""The likely cause of an error in some bytes: what was done to them on their way here."""

from __future__ import annotations

from ..._core import Message
from ...errors import DecodeError, Notice, count
from ...wire import scan, skip_field
from .fit import before_zeros, is_well_formed
from .judge import Judge, decodes, name_of

_SAMPLE = 1 << 16
_LONGEST_HEADER = 64
_LARGEST_DECODED = 1 << 20


def add_likely_cause(error: DecodeError, data: bytes, judge: Judge) -> None:
    """Give an error at an offset of `data` a hint, if there is a sign of its cause."""
    error.hint = _altered(error, data)
    if not (error.hint or judge.weigh([data]).is_settled) and (found := behind_header(data, judge)):
        error.hint, error.header_size = found.text, found.header_size
    is_outermost = error.path and "." not in error.path and not error.subject
    if not error.hint and is_outermost and error.code == "cut":
        error.hint = "the input looks cut off"


def _altered(error: DecodeError, data: bytes) -> str:
    offset, head = error.offset or 0, data[:_SAMPLE]
    rest = data[offset : offset + 4096]
    if offset and rest.isspace() and rest.endswith(b"\n") and len(data) - offset <= 4:
        return f"a newline was added after {offset} good bytes, as by `echo` or an editor"
    if (zeros := before_zeros(data)) < len(data) and (error.code != "cut" or offset >= zeros):
        return (
            f"zero bytes follow {zeros} good ones, to the end; "
            "the download or the write probably stopped there"
        )
    if offset and rest and not any(rest):
        return f"zero bytes follow {offset} good ones"
    if messages := _between_newlines(head):
        return f"{messages} whole messages seem to be separated by newlines, which is no framing"
    if head.count(b"\r\n") == head.count(b"\n") > 2:
        return "each 0x0a has a 0x0d before it, so its line ends were converted as if it were text"
    if b"\xef\xbf\xbd" in head or (len(head) > 256 and _is_recoded(head)):
        return "it was probably passed through a text decoder"
    return ""


def behind_header(data: bytes, judge: Judge) -> Notice | None:
    """Where a good message starts, if one does a few bytes in and all before it is no message."""
    if is_well_formed(data):  # Its last fields, or a message inside it, may fit another type.
        return None
    for start in range(1, min(len(data), _LONGEST_HEADER + 1)):
        if is_well_formed(data, start):
            fit = judge.weigh([data[start : start + _SAMPLE]]).fit
            if (
                fit
                and judge.could_name(fit)
                and not fit.against
                and _is_whole(data, start, fit.cls)
            ):
                text = f"a good {name_of(fit.cls)} starts at offset {start}, "
                return Notice(f"{text}behind {count(start, 'byte')} of some header", "", start)
    return None


def _is_whole(data: bytes, start: int, cls: type[Message]) -> bool:
    if len(data) > _LARGEST_DECODED:
        return is_well_formed(data, start, sampled=False)
    return decodes(data[start:], cls)


def _between_newlines(data: bytes) -> int:
    """How many messages that start alike `data` holds with a line end after each, if several."""
    at, found = 0, 0
    try:
        while at < len(data):
            at = skip_field(data, at, len(data))
            for ending in (b"\r\n", b"\n"):
                if data[at : at + len(ending) + 1] in (ending, ending + data[:1]):
                    at, found = at + len(ending), found + 1
                    break
    except DecodeError as error:
        if not (len(data) == _SAMPLE and error.code == "cut"):
            return 0
    found += not data.endswith(b"\n")
    return found if found > 1 else 0


def _is_recoded(head: bytes) -> bool:
    """Whether the high bytes are all Latin-1 written as UTF-8, which long lengths never are."""
    leads = head.count(0xC2) + head.count(0xC3)
    return leads > 2 and abs(2 * leads - len(head.translate(None, bytes(range(128))))) <= 1


def damage_without_type(data: bytes, judge: Judge) -> DecodeError | None:
    """What is wrong with bytes of no known type, if anything."""
    try:
        for _ in scan(data):
            pass
    except DecodeError as error:
        error.context = "this is not a whole protobuf message, and its type cannot be detected"
        add_likely_cause(error, data, judge)
        if not error.hint and error.code == "cut":
            error.hint = "it may be cut off"
        error.code = "type"
        return error
    return None
