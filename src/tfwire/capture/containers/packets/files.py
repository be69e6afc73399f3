"""The TCP segments in a pcap or pcapng file, as they arrive."""

from __future__ import annotations

import struct
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, TypeAlias

import dpkt
from dpkt import pcap, pcapng

from ....errors import DecodeError
from ...source import Source, read_up_to
from ..traffic import Traffic

Endpoint: TypeAlias = tuple[bytes, int]  # An address and a port.

LARGEST_PACKET = 16 << 20

_UNREADABLE = dpkt.Error, struct.error, IndexError, AttributeError, RecursionError, ValueError


class Segment(NamedTuple):
    """`missing` is how many bytes after `data` the snap length cut off."""

    time: float
    sender: Endpoint
    receiver: Endpoint
    flags: int
    number: int
    acknowledged: int
    data: bytes
    missing: int


def _bare(packet: bytes) -> Any:
    return (dpkt.ip6.IP6 if packet[0] >> 4 == 6 else dpkt.ip.IP)(packet)


# By the numbers of tcpdump.org's list of link types: what finds the IP packet.
_LINKS: dict[int, Callable[[bytes], Any]] = {
    1: lambda packet: dpkt.ethernet.Ethernet(packet).data,
    113: lambda packet: dpkt.sll.SLL(packet).data,
    276: lambda packet: dpkt.sll2.SLL2(packet).data,
    **dict.fromkeys((0, 108), lambda packet: _bare(packet[4:])),
    **dict.fromkeys((12, 14, 101, 228, 229), _bare),
}


def segments(source: Source, traffic: Traffic) -> Iterator[Segment]:
    """Any other packet is counted in `traffic`, and so is damage to the file, which ends it."""
    try:
        for link, time, packet in (_blocks if source.peek(1) == b"\n" else _records)(source):
            if link not in _LINKS:
                traffic.passed_over[f"link type {link} packet"] += 1
                continue
            try:
                ip = _LINKS[link](packet)
                tcp = ip.data
            except _UNREADABLE:
                ip = tcp = None
            if type(tcp) is dpkt.tcp.TCP:
                # A network card that cuts the segments itself leaves the length zero.
                size = ip.len if ip.v == 4 else ip.plen + 40
                ends = (ip.src, tcp.sport), (ip.dst, tcp.dport)
                missing = max(0, size - len(ip))
                yield Segment(time, *ends, tcp.flags, tcp.seq, tcp.ack, tcp.data, missing)
            else:
                traffic.passed_over["other packet"] += 1
    except DecodeError as error:
        traffic.damage(str(error))
    except _UNREADABLE:
        traffic.damage(f"the capture file is damaged before offset {source.consumed}")


def _rest(source: Source, size: int) -> bytes:
    if not 0 <= size <= LARGEST_PACKET:
        raise DecodeError(
            f"the capture file has an impossible length before offset {source.consumed}"
        )
    if len(data := read_up_to(source.read, size)) < size:
        raise DecodeError("the capture file is cut off inside a packet")
    return data


def _records(source: Source) -> Iterator[tuple[int, float, bytes]]:
    """pcap. dpkt's own reader believes any length, and cannot tell a cut file from a whole one."""
    start = _rest(source, 24)
    is_big = start[0] == 0xA1
    header = (pcap.FileHdr if is_big else pcap.LEFileHdr)(start)
    unit = 1e9 if header.magic == pcap.TCPDUMP_MAGIC_NANO else 1e6
    unpack = struct.Struct(">4I" if is_big else "<4I").unpack
    while first := source.read(16):
        seconds, part, size, _ = unpack(first + _rest(source, 16 - len(first)))
        yield header.linktype & 0xFFFF, seconds + part / unit, _rest(source, size)


def _blocks(source: Source) -> Iterator[tuple[int, float, bytes]]:
    """pcapng. dpkt's own reader knows only a file's first interface."""
    order, interfaces = "<", list[tuple[int, float, int]]()
    while first := source.read(12):
        start = first + _rest(source, 12 - len(first))
        if start[:4] == b"\n\r\r\n":
            order, interfaces = ">" if start[8] == 0x1A else "<", []
        sort, size = struct.unpack_from(order + "2I", start)
        block = start + _rest(source, size - 12)
        if sort == pcapng.PCAPNG_BT_IDB:
            interfaces.append(_interface(block, order))
        elif sort in (pcapng.PCAPNG_BT_EPB, pcapng.PCAPNG_BT_PB):
            layout = "4I" if sort == pcapng.PCAPNG_BT_EPB else "H2x3I"
            index, high, low, size = struct.unpack_from(order + layout, block, 8)
            link, unit, offset = interfaces[index]
            yield link, offset + (high << 32 | low) / unit, block[28:-4][:size]
        elif sort == pcapng.PCAPNG_BT_SPB:
            (size,) = struct.unpack_from(order + "I", block, 8)
            yield interfaces[0][0], 0.0, block[12:-4][:size]


def _interface(block: bytes, order: str) -> tuple[int, float, int]:
    """Its link type, the parts of a second that it counts in, and the seconds to add."""
    is_big = order == ">"
    found = (pcapng.InterfaceDescriptionBlock if is_big else pcapng.InterfaceDescriptionBlockLE)(
        block
    )
    options = {each.code: each.data for each in found.opts}
    power = options.get(pcapng.PCAPNG_OPT_IF_TSRESOL, b"\6")[0]
    (offset,) = struct.unpack(order + "q", options.get(pcapng.PCAPNG_OPT_IF_TSOFFSET, bytes(8)))
    return found.linktype, (2 if power > 127 else 10) ** (power & 127), offset
