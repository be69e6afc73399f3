"""Packet captures made up from gRPC calls, with nothing of tfwire's in them."""

import struct

import hpack
from hyperframe import frame as frames

PREFACE = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n"
SYN, FIN, ACK = 2, 1, 16
LINKS = {
    1: lambda v6: bytes(12) + (b"\x86\xdd" if v6 else b"\x08\0"),
    0: lambda v6: struct.pack("<I", 30 if v6 else 2),
    113: lambda v6: bytes(14) + (b"\x86\xdd" if v6 else b"\x08\0"),
    276: lambda v6: (b"\x86\xdd" if v6 else b"\x08\0") + bytes(18),
    101: lambda v6: b"",
}


class Talk:
    """One connection. Side 0 is the client, and `packets` are TCP segments with their senders."""

    def __init__(self, port=40000, size=1400, first=1000, opening=None):
        self.ports, self.size, self.numbers = (port, 8500), size, [first, 5000]
        self.encoders, self.packets = [hpack.Encoder(), hpack.Encoder()], []
        self.segment(0, b"", SYN)
        self.segment(1, b"", SYN | ACK)
        settings = frames.SettingsFrame().serialize()
        for side, data in enumerate(opening or (PREFACE + settings, settings)):
            self.send(side, data)

    def segment(self, side, data, flags=ACK):
        numbers = [self.numbers[each] % 2**32 for each in (side, 1 - side)]
        ports = self.ports[side], self.ports[1 - side]
        self.packets.append(
            (side, struct.pack(">HHIIBBH4x", *ports, *numbers, 80, flags, 1) + data)
        )
        self.numbers[side] += len(data) + bool(flags & (SYN | FIN))

    def send(self, side, data):
        for at in range(0, len(data), self.size):
            self.segment(side, data[at : at + self.size])

    def headers(self, side, stream, headers, ends=False, split=False):
        block, flags = self.encoders[side].encode(headers), ["END_STREAM"] * ends
        parts = [frames.HeadersFrame(stream, block, flags=[*flags, "END_HEADERS"])]
        if split:
            parts = [
                frames.HeadersFrame(stream, block[:2], pad_length=3, flags=[*flags, "PADDED"]),
                frames.ContinuationFrame(stream, block[2:], flags=["END_HEADERS"]),
            ]
        self.send(side, b"".join(each.serialize() for each in parts))

    def open(self, stream, path, split=False, content="application/grpc"):
        headers = {":method": "POST", ":path": path, "content-type": content}
        self.headers(0, stream, headers, split=split)

    def message(self, side, stream, data, ends=False, flag=0, padded=False):
        data = bytes([flag]) + len(data).to_bytes(4, "big") + data
        out = []
        for at in range(0, len(data), 16384):
            flags = ["END_STREAM"] * (ends and at + 16384 >= len(data)) + ["PADDED"] * padded
            part = frames.DataFrame(
                stream, data[at : at + 16384], pad_length=7 * padded, flags=flags
            )
            out.append(part.serialize())
        self.send(side, b"".join(out))

    def answer(self, stream, *messages, status=0):
        self.headers(1, stream, {":status": "200", "content-type": "application/grpc"})
        for each in messages:
            self.message(1, stream, each)
        self.headers(1, stream, {"grpc-status": str(status)}, ends=True)

    def call(self, stream, path, request, response):
        self.open(stream, path)
        self.message(0, stream, request, ends=True)
        self.answer(stream, response)

    def close(self):
        self.segment(0, b"", FIN | ACK)
        self.segment(1, b"", FIN | ACK)
        return self.packets


def pcap(packets, link=1, v6=False, snap=1 << 20, order="<", step=1000):
    """`step` is the microseconds from one packet to the next."""
    out = [struct.pack(order + "IHH4I", 0xA1B2C3D4, 2, 4, 0, 0, snap, link)]
    for index, (side, segment) in enumerate(packets):
        hosts = [bytes([10, *[0] * (14 if v6 else 2), 1 + each]) for each in (side, 1 - side)]
        if v6:
            header = struct.pack(">IHBB", 6 << 28, len(segment), 6, 64)
        else:
            header = struct.pack(">BBHHHBBH", 0x45, 0, 20 + len(segment), 0, 0x4000, 64, 6, 0)
        packet = LINKS[link](v6) + header + b"".join(hosts) + segment
        seconds, part = divmod(10**15 + index * step, 10**6)
        sizes = min(snap, len(packet)), len(packet)
        out.append(struct.pack(order + "4I", seconds, part, *sizes) + packet[:snap])
    return b"".join(out)
