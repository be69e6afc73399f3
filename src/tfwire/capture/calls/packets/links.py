"""The TCP segment or UDP datagram in a packet, through any VLAN tags and tunnels."""

from __future__ import annotations

import struct
from collections.abc import Callable
from typing import Any, TypeAlias

# `(key, flags, number, acknowledged, data, missing)`. The key is the sender's and the receiver's
# addresses, and then their ports. `missing` is how many bytes the snap length cut off.
Segment: TypeAlias = tuple[bytes, int, int, int, bytes, int]

FIN, SYN, RST, ACK = 1, 2, 4, 16
UDP = 1 << 16  # In place of TCP's flags.
EXPORTED = 252  # The link type of tshark's exported PDUs.

UNREADABLE = struct.error, LookupError, AttributeError, RecursionError, ValueError

# By the numbers of tcpdump.org's link types: where the EtherType is, and where the IP packet is.
_LINKS: dict[int, tuple[int | None, int]] = {1: (12, 14), 113: (14, 16), 276: (0, 20)}
_LINKS |= dict.fromkeys((0, 108), (None, 4)) | dict.fromkeys((12, 14, 101, 228, 229), (None, 0))
_VXLAN_PORTS = (4789, 8472)  # IANA's, and Linux's default, which Flannel and Cilium use.
_MOST_TUNNELS = 4
_IPV4_TCP = struct.Struct(">BxH2xHxB2x12sIIBB").unpack_from
_IPV6_TCP = struct.Struct(">B3xHBx36sIIBB").unpack_from


def is_known(link: int) -> bool:
    return link in _LINKS


def segment_in(link: int, packet: bytes) -> Segment | None:
    """None if it has neither TCP nor UDP, or cannot be read."""
    type_at, at = _LINKS[link]
    # The fast path is for TCP straight over IP, and dpkt reads all the rest.
    ether = packet[type_at : type_at + 2] if type_at is not None else None
    if len(packet) >= at + 40 and ether in (b"\x08\0", None):
        first, size, fragment, inner, key, number, acknowledged, words, flags = _IPV4_TCP(
            packet, at
        )
        start, end = at + 20 + (words >> 4) * 4, at + size
        if (
            first == 0x45
            and inner == 6
            and not fragment & 0x3FFF
            and at + 40 <= start <= end <= len(packet)
        ):
            return key, flags, number, acknowledged, packet[start:end], 0
    elif len(packet) >= at + 60 and ether == b"\x86\xdd":
        first, size, inner, key, number, acknowledged, words, flags = _IPV6_TCP(packet, at)
        start, end = at + 40 + (words >> 4) * 4, at + 40 + size
        if inner == 6 and at + 60 <= start <= end <= len(packet):
            return key, flags, number, acknowledged, packet[start:end], 0
    import dpkt

    try:
        if ether is None:
            return _innermost((dpkt.ip6.IP6 if packet[at] >> 4 == 6 else dpkt.ip.IP)(packet[at:]))
        return _innermost(dpkt.ethernet.Ethernet(bytes(12) + ether + packet[at:]).data)
    except (dpkt.Error, *UNREADABLE):
        return None


def _innermost(ip: Any) -> Segment | None:
    import dpkt

    for _ in range(_MOST_TUNNELS):
        inner = ip.data
        is_udp = type(inner) is dpkt.udp.UDP
        if is_udp and inner.dport in _VXLAN_PORTS and inner.data[0] & 8:
            ip = dpkt.ethernet.Ethernet(inner.data[8:]).data
        elif isinstance(inner, (dpkt.ip.IP, dpkt.ip6.IP6)):
            ip = inner
        elif is_udp or type(inner) is dpkt.tcp.TCP:
            key = ip.src + ip.dst + struct.pack(">2H", inner.sport, inner.dport)
            if is_udp:
                size = max(0, inner.ulen - 8)
                return key, UDP, 0, 0, inner.data[:size], max(0, size - len(inner.data))
            # A network card that cuts the segments itself leaves the length zero.
            missing = max(0, (ip.len if ip.v == 4 else ip.plen + 40) - len(ip))
            return key, inner.flags, inner.seq, inner.ack, inner.data, missing
        else:
            break
    return None


def reversed_key(key: bytes) -> bytes:
    half = len(key) // 2 - 2
    return key[half:-4] + key[:half] + key[-2:] + key[-4:-2]


def ports_of(key: bytes) -> tuple[int, int]:
    return int.from_bytes(key[-4:-2], "big"), int.from_bytes(key[-2:], "big")


def names_of(key: bytes) -> list[str]:
    from ipaddress import ip_address

    half = len(key) // 2 - 2
    hosts = map(ip_address, (key[:half], key[half:-4]))
    return [
        f"{host}:{port}" if half == 4 else f"[{host}]:{port}"
        for host, port in zip(hosts, ports_of(key), strict=True)
    ]


def exported_reader() -> Callable[[bytes], Segment | None]:
    """What reads tshark's exported PDUs. They are in order, so they are numbered as segments."""
    sent: dict[bytes, int] = {}

    def read(packet: bytes) -> Segment | None:
        tags, at, code = {}, 0, 1
        while code and at + 4 <= len(packet):
            code, size = struct.unpack_from(">2H", packet, at)
            tags[code], at = packet[at + 4 : at + 4 + size], at + 4 + size
        # By Wireshark's exported_pdu_tlvs.h: IPv4's addresses, IPv6's, and the ports.
        key = b"".join(
            tags.get(tag, b"")[-2 if tag > 24 else 0 :] for tag in (20, 21, 22, 23, 25, 26)
        )
        if len(key) not in (12, 36):
            return None
        if tags.get(24) == b"\0\0\0\3":
            return key, UDP, 0, 0, packet[at:], 0
        number = sent.get(key, 0)
        sent[key] = (number + len(packet[at:])) % 2**32
        return key, 0, number, 0, packet[at:], 0

    return read
