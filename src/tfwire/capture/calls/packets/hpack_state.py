"""One direction's HPACK state, which may have begun before the capture did."""

from __future__ import annotations

from binascii import b2a_base64
from itertools import starmap

import hpack

from ..headers import UNKNOWN, Headers

LARGEST_HEADERS = 1 << 20

_PLACEHOLDERS = 1 << 10
_MOST_REMEMBERED = 256


class HeaderDecoder:
    """Unless it `has_table`, numbered placeholders stand for the entries that were missed.

    New entries go in front of those, so every index still leads to the right one.
    """

    def __init__(self, has_table: bool, generation: int = 0) -> None:
        self._decoder = decoder = hpack.Decoder(LARGEST_HEADERS)
        decoder.max_allowed_table_size = LARGEST_HEADERS
        self._known: dict[bytes, Headers] = {}  # By block, while the table stays as it is.
        if not has_table:
            decoder.header_table_size = 1 << 16
            prefix = UNKNOWN.encode() + b"%d." % generation
            for number in range(_PLACEHOLDERS):
                decoder.header_table.add(prefix, prefix + b"%d" % number)

    def decode(self, block: bytes) -> Headers | None:
        """None if the block is damaged, after which the table cannot be trusted."""
        if (headers := self._known.get(block)) is not None:
            return headers
        table = self._decoder.header_table
        entries = table.dynamic_entries
        newest, size = entries[0] if entries else None, table.maxsize
        try:
            pairs = self._decoder.decode(block, raw=True)
        except hpack.HPACKError:
            return None
        headers = Headers(starmap(_as_text, pairs))
        is_same = newest is (entries[0] if entries else None) and size == table.maxsize
        if not is_same or len(self._known) > _MOST_REMEMBERED:
            self._known.clear()
        if is_same and len(block) < 4096:
            self._known[block] = headers
        return headers


def _as_text(name: bytes, value: bytes) -> tuple[str, str]:
    # gRPC's C core sends a binary value bare behind a zero byte, if its peer allows that.
    if name.endswith(b"-bin") and value[:1] == b"\0":
        value = b2a_base64(value[1:], newline=False)
    return str(name, "latin-1"), str(value, "utf-8", "replace")
