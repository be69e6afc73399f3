import gzip
import io
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

import tfwire
from tests.support import framed, read
from tfwire import DecodeError
from tfwire.capture import Capture, read_frames, salvage_frames
from tfwire.capture.containers.compression import inflate
from tfwire.tf import CreateWorkerSessionRequest, CreateWorkerSessionResponse

MESSAGES = [b"\n\1a", b"", b"\n\xc8\1" + b"b" * 200]


class Trickle(io.BytesIO):
    """Gives one byte a call, as a socket may."""

    def read(self, size):
        return super().read(1)


@pytest.mark.parametrize(
    ("framing", "compression"),
    [("grpc", None), ("grpc", "gzip"), ("grpc", "zlib"), ("grpc-web", None), ("delimited", None)],
)
def test_round_trip_and_every_cut(framing, compression):
    data = framed(MESSAGES, framing, compression=compression)
    frames = list(read_frames(Trickle(data), framing))
    assert [frame.data for frame in frames if not frame.trailer] == MESSAGES
    assert frames[-1].trailer == (framing == "grpc-web")
    starts = [frame.offset for frame in frames]
    for cut in range(len(data)):
        damage = [frame.damage for frame in salvage_frames(data[:cut], framing) if frame.damage]
        expected = [] if cut in starts else [max(start for start in starts if start < cut)]
        assert [error.offset for error in damage] == expected


def test_a_frame_is_given_before_the_next_is_read():
    stream = io.BytesIO(framed(MESSAGES))
    next(read_frames(stream))
    assert stream.tell() == 8
    stream.seek(0)
    may_block = SimpleNamespace(read=stream.read)
    next(Capture(may_block, "JobDef", framing="grpc").messages())
    assert stream.tell() == 8


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (b"\0\xff\xff\xff\xff", "over the size limit"),
        (b"\0\x7f\xff\xff\xffabc", "declares 2147483647 bytes and 3 remain"),
        (b"\2\0\0\0\0", "invalid flags 0x02"),
        (b"\0\0\0\0\0\n", "a newline was added"),
        (b"\x80\0\0\0\0", "read the stream as grpc-web"),
        (b"\1\0\0\0\3abc", "not gzip or zlib"),
        (b"\1\0\0\0\0", "cut off"),
    ],
)
def test_bad_stream(data, reason):
    with pytest.raises(DecodeError, match=reason):
        list(read_frames(data))


def test_a_bomb_is_refused_without_being_held():
    data = framed([bytes(80 << 20)], compression="zlib")
    tracemalloc.start()
    with pytest.raises(DecodeError, match=r"decompressed data .* size limit"):
        list(read_frames(data, max_size=64 << 20))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 24 << 20


def test_inflating_large_and_several_members():
    assert inflate(gzip.compress(b"a" * (17 << 20)) + gzip.compress(b"b"), 2**30) == (
        b"a" * (17 << 20) + b"b",
        None,
    )


def test_bad_arguments():
    for call in (
        lambda: list(read_frames(b"", "none")),
        lambda: framed([], "delimited", compression="gzip"),
    ):
        with pytest.raises(ValueError):
            call()


def test_a_real_grpc_call():
    grpc = pytest.importorskip("grpc")
    received = []

    def create(request, context):
        received.append(request)
        return CreateWorkerSessionResponse()

    handler = grpc.unary_unary_rpc_method_handler(
        create, tfwire.decoder(CreateWorkerSessionRequest), tfwire.encode
    )
    service = grpc.method_handlers_generic_handler(
        "tensorflow.WorkerService", {"CreateWorkerSession": handler}
    )
    server = grpc.server(ThreadPoolExecutor(1), [service])
    port = server.add_insecure_port("127.0.0.1:0")
    server.start()
    request = tfwire.decode(read("grpc/paste/message.pb"), CreateWorkerSessionRequest)
    try:
        with grpc.insecure_channel(f"127.0.0.1:{port}", [("grpc.enable_http_proxy", 0)]) as channel:
            path = "/tensorflow.WorkerService/CreateWorkerSession"
            call = channel.unary_unary(
                path, tfwire.encode, tfwire.decoder(CreateWorkerSessionResponse)
            )
            assert call(request, timeout=30) == CreateWorkerSessionResponse()
    finally:
        server.stop(None)
    assert received == [request]
