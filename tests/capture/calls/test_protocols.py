"""Every protocol on every carrier."""

import base64
import gzip
import json
from typing import NamedTuple

import pytest

from tests.packets import Talk, pcap
from tests.support import ROOT, delimited, framed, run

SHOP = "--schema", ROOT / "docs/examples/shop.proto"
ORDER, RECEIPT, PATH = b"\x08\xac\x02", b"\x08\x09", "/shop.Shop/Place"
DETAIL = b"\x0a\x02de"
STATUS = b"\x08\x05\x12\x04gone" + delimited(
    3, delimited(1, b"type.googleapis.com/google.rpc.LocalizedMessage") + delimited(2, DETAIL)
)
GRPC_FAILED = {"grpc-status": "5", "grpc-message": "gone"}
GRPC_FAILED["grpc-status-details-bin"] = base64.b64encode(STATUS).decode().rstrip("=")
CONNECT_ERROR = {"code": "not_found", "message": "gone"}
CONNECT_ERROR["details"] = [{"type": "google.rpc.LocalizedMessage", "value": "CgJkZQ"}]


class Http(NamedTuple):
    """One message. `start` is a request's method and target, or a response's status."""

    start: tuple
    content: str
    body: bytes
    headers: dict = {}  # noqa: RUF012
    trailers: dict = {}  # noqa: RUF012

    @property
    def pairs(self):
        return ({"content-type": self.content} if self.content else {}) | self.headers


def frame(flags, data):
    return bytes([flags]) + len(data).to_bytes(4, "big") + data


def lines(headers):
    return "".join(f"{name}: {value}\r\n" for name, value in headers.items()).encode()


def exchange(protocol, fails):
    def post(content, body, path=PATH, **headers):
        return Http(("POST", path), content, body, headers | {"authorization": "Bearer hunter2"})

    def unary(content, error):
        return (
            Http((404,), "application/json", json.dumps(error).encode())
            if fails
            else Http((200,), content, RECEIPT)
        )

    trailers, replies = (GRPC_FAILED, b"") if fails else ({"grpc-status": "0"}, framed([RECEIPT]))
    content = f"application/{protocol}"
    if protocol == "grpc":
        return post(content, framed([ORDER], compression="gzip")), Http(
            (200,), content, replies, {}, trailers
        )
    if protocol.startswith("grpc-web"):
        encode = base64.b64encode if "text" in protocol else bytes
        body = encode(replies) + encode(frame(0x80, lines(trailers)))
        return post(content, encode(framed([ORDER]))), Http((200,), content, body)
    if protocol == "connect+proto":
        end = json.dumps({"error": CONNECT_ERROR} if fails else {}).encode()
        return post(content, framed([ORDER])), Http((200,), content, replies + frame(2, end))
    if protocol == "connect":
        return post("application/proto", ORDER), unary("application/proto", CONNECT_ERROR)
    if protocol == "connect get":
        request = Http(("GET", PATH + "?encoding=proto&base64=1&message=CKwC"), "", b"")
        return request, unary("application/proto", CONNECT_ERROR)
    if protocol == "twirp":
        content = "application/protobuf"
        return post(content, ORDER, "/twirp" + PATH), unary(
            content, {"code": "not_found", "msg": "gone"}
        )
    content = "application/x-protobuf"
    request = post(content, gzip.compress(ORDER), **{"content-encoding": "gzip"})
    return request, Http((404,), content, STATUS) if fails else Http((200,), content, RECEIPT)


def http1_bytes(m, is_chunked):
    start = f"{m.start[0]} {m.start[1]} HTTP/1.1" if m.start[1:] else f"HTTP/1.1 {m.start[0]} X"
    if not (is_chunked or m.trailers):
        return (
            f"{start}\r\n".encode()
            + lines(m.pairs | {"content-length": len(m.body)})
            + b"\r\n"
            + m.body
        )
    chunks = b"".join(
        b"%x\r\n%s\r\n" % (len(each), each) for each in (m.body[:3], m.body[3:]) if each
    )
    head = f"{start}\r\n".encode() + lines(m.pairs | {"transfer-encoding": "chunked"}) + b"\r\n"
    return head + chunks + b"0\r\n" + lines(m.trailers) + b"\r\n"


def http1(request, response, is_chunked=False):
    opening = [http1_bytes(each, is_chunked) for each in (request, response)]
    return pcap(Talk(size=11, opening=opening).close())


def http2(request, response):
    talk = Talk(size=11)
    for side, m in enumerate((request, response)):
        pseudo = dict(
            zip([":status"] if side else [":method", ":path"], map(str, m.start), strict=True)
        )
        talk.headers(side, 1, pseudo | m.pairs)
        talk.send(
            side, len(m.body).to_bytes(3, "big") + bytes([0, not m.trailers, 0, 0, 0, 1]) + m.body
        )
        if m.trailers:
            talk.headers(side, 1, m.trailers, ends=True)
    return pcap(talk.close())


def har(request, response):
    def part(m, key):
        headers = [{"name": n, "value": v} for n, v in (m.pairs | m.trailers).items()]
        body = {
            "mimeType": m.content,
            "encoding": "base64",
            "text": base64.b64encode(m.body).decode(),
        }
        return {"headers": headers} | ({key: body} if m.content else {})

    method, target = request.start
    entry = {"request": {"method": method, "url": "https://a" + target} | part(request, "postData")}
    entry["response"] = {"status": response.start[0]} | part(response, "content")
    return json.dumps({"log": {"version": "1.2", "entries": [entry]}}).encode()


def curl(request, response):
    return (
        b"HTTP/2 %d\r\n" % response.start
        + lines(response.pairs)
        + b"\r\n"
        + response.body
        + lines(response.trailers)
    )


CARRIERS = {
    "http1": http1,
    "http1 chunked": lambda *both: http1(*both, is_chunked=True),
    "http2": http2,
    "har": har,
    "curl": curl,
    "curl --raw": lambda _, response: http1_bytes(response, True),
}
PROTOCOLS = {"grpc": "grpc", "grpc-web+proto": "grpc-web", "grpc-web-text": "grpc-web"}
PROTOCOLS |= dict.fromkeys(("connect", "connect get", "connect+proto"), "connect")
PROTOCOLS |= {"twirp": "twirp", "plain": "plain"}


@pytest.mark.parametrize("fails", [False, True])
@pytest.mark.parametrize("carrier", CARRIERS)
@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_every_protocol_on_every_carrier(protocol, carrier, fails):
    data, is_curl = CARRIERS[carrier](*exchange(protocol, fails)), "curl" in carrier
    flags = (*SHOP, "-t", "Receipt") if is_curl else SHOP
    result = run("decode", *flags, "--json", stdin=data)
    expected = [] if is_curl else [{"id": "300"}]
    if not fails:
        expected.append({"orderId": "9"})
    else:
        details = [{"@type": "type.googleapis.com/google.rpc.LocalizedMessage", "locale": "de"}]
        outcome = {
            "@status": 5,
            "@message": "gone",
            "@details": [] if protocol == "twirp" else details,
        }
        expected.append(
            outcome | ({"@status": 12, "@inferred_from": "HTTP 404"} if protocol == "plain" else {})
        )
    keys = "@call", "@path", "@side", "@time"
    assert [
        {k: v for k, v in each.items() if k not in keys} for each in result.documents
    ] == expected
    assert result.status == 0
    (call,) = run("info", *flags, "--json", "--headers", stdin=data).documents[0]["calls"]
    assert (call["status"], call["damage"]) == (expected[-1].get("@status", 0), None)
    assert is_curl or call["protocol"] == PROTOCOLS[protocol]
    assert "hunter2" not in str(call) and "content-type" in str(call["headers"])
    assert "content-type" not in run("info", *flags, "--json", stdin=data).out


@pytest.mark.parametrize("carrier", ["http1", "http2", "har"])
@pytest.mark.parametrize(
    ("content", "body"),
    [
        ("application/grpc+json", framed([b'{"id":7}'])),
        ("application/connect+json", framed([b'{"id":7}'])),
        ("application/x-protobuf", b'{"id":7}'),
    ],
)
def test_json_is_named_and_is_no_damage(carrier, content, body):
    response = Http(
        (200,), content, body, trailers={"grpc-status": "0"} if "grpc" in content else {}
    )
    data = CARRIERS[carrier](Http(("POST", PATH), content, body), response)
    result = run("decode", *SHOP, stdin=data)
    assert (result.status, result.out, result.err) == (
        0,
        "",
        "tfwire: passed over 2 JSON messages\n",
    )


@pytest.mark.parametrize("carrier", ["http1", "http2", "har"])
@pytest.mark.parametrize("content", ["application/octet-stream", "text/plain", ""])
def test_a_type_or_a_call_overrides_the_content_type(carrier, content):
    data = CARRIERS[carrier](
        Http(("GET", "/latest"), "", b""), Http((200,), content or "x-unknown", RECEIPT)
    )
    refused = run("decode", stdin=data)
    assert refused.status == 1 and "which --type or --call reads" in refused.err
    assert (
        run("decode", *SHOP, "-t", "Receipt", "--json", stdin=data).documents[0]["orderId"] == "9"
    )
    for call in ("1", "latest"):
        assert run("decode", "--call", call, stdin=data).out.endswith("\n1: 9\n")


@pytest.mark.parametrize(
    ("http", "status"), [(400, 13), (401, 16), (403, 7), (404, 12), (429, 14), (500, 2), (504, 14)]
)
def test_an_http_status_is_mapped_as_grpc_maps_it(http, status):
    data = http2(exchange("grpc", False)[0], Http((http,), "text/html", b"<html>"))
    result = run("decode", "--json", stdin=data)
    assert (result.status, result.documents[-1]["@status"]) == (0, status)


def test_credentials_are_masked():
    names = "authorization cookie x-api-key x-auth-token proxy-authorization x-amz-security-token"
    headers = dict.fromkeys(names.split(), "hunter2") | {"x-forwarded": "Bearer hunter2"}
    headers |= {"referer": "https://ann:hunter2@a/b?code=hunter2", "x-tenant": "acme"}
    request = Http(("POST", PATH + "?key=hunter2"), "application/proto", ORDER, headers)
    data = http2(request, Http((200,), "application/proto", RECEIPT, {"set-cookie": "hunter2"}))
    shown = run("info", "--headers", stdin=data).out
    assert "x-tenant: acme" in shown and "authorization: ***" in shown and "hunter2" not in shown
    assert "acme" not in run("info", stdin=data).out + run("decode", stdin=data).out


def test_http1_goes_on_after_a_loss():
    talk, (request, response) = Talk(opening=[b"", b""]), exchange("connect", False)
    for number in range(1, 5):
        talk.send(0, http1_bytes(request._replace(body=bytes([8, number])), False))
        talk.send(1, http1_bytes(response._replace(body=bytes([8, number])), True))
    for lost, expected in ((4, "1 1 2 3 3 4 4"), (5, "1 1 2 3 3 4 4")):
        result = run("decode", "--json", stdin=pcap(talk.packets[:lost] + talk.packets[lost + 1 :]))
        found = [(each["@call"], each["fields"][0]["value"]) for each in result.documents]
        assert found == [(int(n), int(n)) for n in expected.split()]
        assert result.status == 1 and "a packet is missing" in result.err


@pytest.mark.parametrize("framing", ["delimited", "length-be", "grpc"])
def test_a_bare_tcp_stream(framing):
    stream = framed([ORDER, delimited(2, b"x" * 200_000)], framing)
    data = pcap(Talk(size=999, opening=[stream, framed([RECEIPT], framing)]).close())
    result = run(
        "decode", "--port", 8500, "--framing", framing, *SHOP, "-t", "Order", "--json", stdin=data
    )
    assert sorted((each["@side"], each.get("id", "")) for each in result.documents) == [
        ("request", ""),
        ("request", "300"),
        ("response", "9"),
    ]
    assert "give --framing" in run("decode", "--port", 8500, stdin=data).err
    assert "data went to port TCP 8500" in run("decode", "--port", 1, stdin=data).err
    cut = pcap(Talk(opening=[stream[:-1], b""]).close())
    assert "1 short" in run("decode", "--port", 8500, "--framing", framing, stdin=cut).err
