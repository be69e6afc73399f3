"""One direction's bytes as HTTP/2 frames, by RFC 9113. After a gap, it searches for a frame."""

from __future__ import annotations

import re
import struct
from collections.abc import Iterator

PREFACE = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n"
DATA, HEADERS, RESET, PROMISE, GOAWAY, CONTINUATION = 0, 1, 3, 5, 7, 9

_LONGEST_SEARCH = 16 << 20  # A connection that shows no frame in as many bytes is not HTTP/2.
_HEADER = struct.Struct(">IBI").unpack_from
# A frame's header as peers really write one: a length, a type, its flags, and a stream.
_ODD = rb"[\0-\x03]..[" + re.escape(bytes(range(1, 256, 2))) + rb"]"
_LIKELY = re.compile(
    rb"(?:(?!\0\0\0\0\0)[\0-\x40]..\0[\0\1\x08\x09]|\0..\x01[\0\1\4\5\x08\x09\x0c\x0d\x20\x21\x24\x25]"
    rb"|\0..\x09[\0\4]|\0\0\x05\x02\0|\0\0\x04[\x03\x08]\0)" + _ODD + rb"|"
    rb"(?:\0\0.\x04[\0\1]|\0\0\x08\x06[\0\1]|\0..\x07\0|\0\0\x04\x08\0)\0{4}",
    re.S,
)


class Framer:
    """Unless it `is_aligned`, the next byte may be inside a frame."""

    def __init__(self, is_aligned: bool) -> None:
        self.is_aligned, self.has_frames = is_aligned, False
        self._buffer = bytearray()
        self._skip = self._searched = 0

    def frames(self, data: bytes, is_last: bool = False) -> Iterator[tuple[int, int, int, bytes]]:
        """`(type, flags, stream, payload)` of each frame that `data` completes."""
        buffer, at, end = self._buffer, 0, len(data)
        if self.is_aligned and not (buffer or self._skip):  # The fast path copies nothing twice.
            while at + 9 <= end:
                head, flags, stream = _HEADER(data, at)
                if (stop := at + 9 + (head >> 8)) > end:
                    break
                self.has_frames = True
                yield head & 255, flags, stream & 0x7FFFFFFF, data[at + 9 : stop]
                at = stop
            if at == end:
                return
        buffer += data[at + self._skip :]
        self._skip = max(0, self._skip - end)
        while len(buffer) >= 9 and (self.is_aligned or self._search(is_last)):
            head, flags, stream = _HEADER(buffer)
            if (stop := 9 + (head >> 8)) > len(buffer):
                return
            payload, self.has_frames = bytes(memoryview(buffer)[9:stop]), True
            del buffer[:stop]
            yield head & 255, flags, stream & 0x7FFFFFFF, payload

    def unfinished(self) -> tuple[int, int] | None:
        """The type and the stream of a frame that has begun and not ended."""
        if not self.is_aligned or len(self._buffer) < 9:
            return None
        return self._buffer[3], _HEADER(self._buffer)[2] & 0x7FFFFFFF

    def lose(self, size: int | None) -> bool:
        """Step over a gap. Returns whether all of it is inside one DATA frame."""
        left = self._skip
        if (found := self.unfinished()) and found[0] == DATA:
            left = 9 + (_HEADER(self._buffer)[0] >> 8) - len(self._buffer)
        self._buffer.clear()
        self.is_aligned = size is not None and size <= left
        self._skip = left - size if size is not None and self.is_aligned else 0
        return self.is_aligned

    def _search(self, is_last: bool) -> bool:
        """Drop bytes up to where headers lead from one to the next: three times, or to the end."""
        buffer, start = self._buffer, 0
        is_hopeless = self._searched > _LONGEST_SEARCH and not self.has_frames
        while not is_hopeless and (found := _LIKELY.search(buffer, start)):
            at, seen = found.start(), 0
            while seen < 3 and _LIKELY.match(buffer, at):
                at, seen = at + 9 + (_HEADER(buffer, at)[0] >> 8), seen + 1
            self.is_aligned = seen == 3 or at == len(buffer)
            if self.is_aligned or (at + 9 > len(buffer) and not is_last):
                del buffer[: found.start()]
                return self.is_aligned
            start = found.start() + 1
        self._searched += len(buffer)
        del buffer[:-8]
        return False
