"""The packets in a pcap or pcapng file, as they arrive.

dpkt's own readers believe any length, cannot tell a cut file from a whole one, and know only a
file's first interface.
"""

from __future__ import annotations

from collections.abc import Iterator
from struct import Struct, unpack_from
from typing import TypeAlias

from ....errors import DecodeError
from ...source import Source, read_up_to
from .keylog import KeyLog

Packet: TypeAlias = tuple[int, float, bytes]  # Its link type, its time and its bytes.

LARGEST_PACKET = 16 << 20

_NANOSECONDS = 0xA1B23C4D
_INTERFACE, _OBSOLETE_PACKET, _SIMPLE_PACKET, _PACKET, _SECRETS = 1, 2, 3, 6, 10  # pcapng's blocks.
_RESOLUTION, _OFFSET = 9, 14  # An interface's options.
_TLS_KEY_LOG = 0x544C534B


def packets_in(source: Source, keys: KeyLog) -> Iterator[Packet]:
    """Raises DecodeError, struct.error or LookupError on damage. Embedded keys go to `keys`."""
    return _blocks(source, keys) if source.peek(1) == b"\n" else _records(source)


def _rest(source: Source, size: int) -> bytes:
    if not 0 <= size <= LARGEST_PACKET:
        raise DecodeError(
            f"the capture file has an impossible length before offset {source.consumed}"
        )
    if len(data := read_up_to(source.read, size)) < size:
        raise DecodeError("the capture file is cut off inside a packet")
    return data


def _records(source: Source) -> Iterator[Packet]:
    order = ">" if (start := _rest(source, 24))[0] == 0xA1 else "<"
    magic, link = unpack_from(order + "I16xI", start)
    link, unit = link & 0xFFFF, 1e9 if magic == _NANOSECONDS else 1e6
    unpack = Struct(order + "3I").unpack_from
    while True:
        buffer, first = source.buffered()
        at, end = first, len(buffer)
        while at + 16 <= end:  # The fast path, for the packets that are whole in the buffer.
            seconds, part, size = unpack(buffer, at)
            if (stop := at + 16 + size) > end:
                break
            yield link, seconds + part / unit, buffer[at + 16 : stop]
            at = stop
        source.skip(at - first)
        if not (header := source.read(16)):
            return
        seconds, part, size = unpack(header + _rest(source, 16 - len(header)))
        yield link, seconds + part / unit, _rest(source, size)


def _blocks(source: Source, keys: KeyLog) -> Iterator[Packet]:
    order, interfaces = "<", list[tuple[int, float, int]]()
    while first := source.read(12):
        start = first if len(first) == 12 else first + _rest(source, 12 - len(first))
        if start[:4] == b"\n\r\r\n":
            order, interfaces = ">" if start[8] == 0x1A else "<", []
        kind, size, word = unpack_from(order + "3I", start)
        block = _rest(source, size - 12)  # What follows the first word of its body.
        if kind in (_PACKET, _OBSOLETE_PACKET):
            high, low, size = unpack_from(order + "3I", block)
            index = word if kind == _PACKET else unpack_from(order + "H", start, 8)[0]
            link, unit, offset = interfaces[index]
            yield (
                link,
                offset + (high << 32 | low) / unit,
                block[16 : min(16 + size, len(block) - 4)],
            )
        elif kind == _SIMPLE_PACKET:
            yield interfaces[0][0], 0.0, block[:-4][:word]
        elif kind == _INTERFACE:
            interfaces.append((unpack_from(order + "H", start, 8)[0], *_clock(block[4:-4], order)))
        elif kind == _SECRETS and word == _TLS_KEY_LOG:
            keys.add(block[4 : 4 + unpack_from(order + "I", block)[0]])


def _clock(options: bytes, order: str) -> tuple[float, int]:
    """The parts of a second that an interface counts in, and the seconds to add."""
    found, at = {_RESOLUTION: b"\6", _OFFSET: bytes(8)}, 0
    while at + 4 <= len(options):
        code, size = unpack_from(order + "2H", options, at)
        found[code], at = options[at + 4 : at + 4 + size], at + 4 + size + -size % 4
    power = found[_RESOLUTION][0]
    return (2 if power > 127 else 10) ** (power & 127), unpack_from(order + "q", found[_OFFSET])[0]
