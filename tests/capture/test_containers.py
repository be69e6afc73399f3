"""Messages inside HTTP, HAR files, other framings and other compressions."""

import base64
import gzip
import json
import sys

import pytest

from tests.support import DATA, framed, run

FOLDER = DATA / "faults/pasted"
TYPE = "--schema", DATA / "faults/schemas/demo.proto", "--type", "M"
BYTES = bytes.fromhex("08071205616e6e3f3e1a020805")
M = {"id": 7, "name": "ann?>", "sub": {"n": 5}}
OK = b"HTTP/1.1 200 OK\r\n"
CHUNKED = OK + b"Transfer-Encoding: chunked\r\n\r\n"


def messages(data, *flags):
    done = run("decode", *TYPE, "--json", *flags, stdin=data)
    assert done.status == 0, done.err
    rows = [{k: v for k, v in json.loads(e).items() if k[0] != "@"} for e in done.out.splitlines()]
    return [each for each in rows if each]


def refusal(data, *flags):
    done = run("decode", *TYPE, *flags, stdin=data)
    assert done.status == 1
    return done.err


@pytest.mark.parametrize(
    "name", ["postgres.txt", "percent.txt", "curl_i.http", "browser.har", "connect.bin"]
)
def test_as_it_was_captured(name):
    assert messages((FOLDER / name).read_bytes()) == [M]


@pytest.mark.parametrize(
    "data",
    [
        b"HTTP/2 200 \r\ncontent-length: 13\r\n\r\n" + BYTES + b"\n",
        b"HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 302 Found\r\nLocation: /\r\n\r\n"
        + OK
        + b"\r\n"
        + BYTES,
        b"POST /m HTTP/1.1\nContent-Length: 13\n\n" + BYTES,
        CHUNKED + b"3\r\n" + BYTES[:3] + b"\r\nA\r\n" + BYTES[3:] + b"\r\n0\r\n\r\n",
        CHUNKED + BYTES,
        OK + b"Content-Encoding: gzip\r\n\r\n" + gzip.compress(BYTES, mtime=1),
        OK + b"Content-Encoding: gzip\r\nContent-Length: 33\r\n\r\n" + BYTES,
        b"HTTP/2 200\r\ncontent-type: application/grpc\r\n\r\n"
        + framed([BYTES])
        + b"grpc-status: 0\r\n",
        b" '\\\\X" + BYTES.hex().upper().encode() + b"'::bytea\r\n",
    ],
)
def test_other_spellings(data):
    assert messages(data) == [M]


@pytest.mark.parametrize(
    ("data", "said"),
    [
        (OK + b"Content-Length: 13\r\n\r\n" + BYTES[:9], "after 9 of its 13"),
        (OK + b"Content-Length: 9\r\n\r\n" + BYTES, "more follows"),
        (CHUNKED + b"2\r\n\x08\7\r\n", "cut off"),
        ((CHUNKED + b"2\r\n\x08\7\r\n0\r\n\r\n") * 2, "more follows"),
        (b"HTTP/1.1 404 Not Found\r\n\r\n<p>", "404 Not Found"),
        (OK + b"Content-Encoding: br\r\n\r\n\x0b\x06\x80\x08", "Brotli"),
        (b"\xff\x06\0\0sNaPpY\1\2\3", "Snappy"),
    ],
)
def test_what_is_refused(data, said):
    assert said in refusal(data)


def har(**content):
    entry = {"request": {"url": "https://example.com/a.B/C"}, "response": {"content": content}}
    return json.dumps({"log": {"version": "1.2", "entries": [entry]}}, indent=2).encode()


def test_a_har_file():
    text = base64.b64encode(framed([BYTES, BYTES], "grpc-web")).decode()
    assert messages(b"\xef\xbb\xbf" + har(mimeType="application/grpc-web-text", text=text)) == [
        M,
        M,
    ]
    assert "changed its bytes" in refusal(har(mimeType="application/x-protobuf", text="\x08\ufffd"))
    assert "did not save" in refusal(har(mimeType="application/x-protobuf", size=5))
    assert "has protobuf" in refusal(har(mimeType="text/html", text="<p>"))


@pytest.mark.parametrize("framing", ["length-be", "length-le", "connect"])
def test_framings_are_recognised_and_written(framing):
    data = framed([BYTES, BYTES], framing)
    assert messages(data) == [M, M]
    text = run("decode", *TYPE, stdin=data).out.encode()
    assert (
        run("encode", *TYPE, "--framing", framing, "--to", "hex", stdin=text).out
        == data.hex() + "\n"
    )
    assert framed([BYTES] * 2, "length-be") == (FOLDER / "length_prefixed.bin").read_bytes()
    assert framed([BYTES], "connect") == (FOLDER / "connect.bin").read_bytes()


def test_skip():
    data = (FOLDER / "schema_registry.bin").read_bytes()
    assert "--skip 6" in refusal(data) and "nothing is left" in refusal(data, "--skip", "99")
    assert messages(data, "--skip", "6") == [M]
    assert messages(f"{data.hex()}\n".encode() * 2, "--skip", "6", "--lines", "split") == [M, M]


def test_snappy_and_zstd():
    longer = [M | {"name": "abc" * 8}]
    snappy, zstd = ((FOLDER / name).read_bytes() for name in ("snappy.bin", "zstd.grpc"))
    assert messages(snappy) == messages(b"\1\0\0\0\x11" + snappy) == longer
    for data in (zstd, zstd[5:]):
        if sys.version_info >= (3, 14):
            assert messages(data) == longer
        else:
            assert "zstd" in refusal(data)


def test_a_failed_calls_status_is_shown():
    start = b"HTTP/2 200\r\ncontent-type: application/grpc\r\n"
    for rest in (
        b"grpc-status: 5\r\n\r\n",
        b"\r\n" + framed([BYTES]) + b"grpc-status: 5\r\nx-id: 4\r\n",
    ):
        done = run("decode", *TYPE, stdin=start + rest)
        assert done.status == 0 and "grpc-status: 5" in done.err
    end = b'{"error":{"code":"not_found"}}'
    text = base64.b64encode(b"\2\0\0\0" + bytes([len(end)]) + end).decode()
    data = har(mimeType="application/connect+proto", encoding="base64", text=text)
    assert "status 5" in run("info", stdin=data).out


def test_a_body_that_is_said_to_be_protobuf_is_not_taken_for_a_paste():
    start = OK + b"Content-Type: application/x-protobuf\r\n\r\n"
    assert run("decode", "--raw", stdin=start + b"(1").out == "5: 49\n"
    assert run("decode", *TYPE, "--json", stdin=start).out == "{}\n"
    assert "--from binary" in run("decode", "--raw", stdin=b"(1").err
