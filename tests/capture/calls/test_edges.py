"""Traffic that is unusual in one way each."""

import json
import tracemalloc

import pytest
from hyperframe import frame as frames

from tests.packets import Talk, pcap
from tests.support import ROOT, delimited, framed, run

SHOP = "--schema", ROOT / "docs/examples/shop.proto"
PLACE, ORDER, RECEIPT = "/shop.Shop/Place", b"\x08\x07\x12\x03ann", b"\x08\x09"


def http(opening, content, body, more=""):
    head = f"{opening}\r\nContent-Type: {content}\r\nContent-Length: {len(body)}\r\n{more}\r\n"
    return head.encode() + body


def exchanged(*messages, closes=True):
    talk = Talk(opening=(b"", b""))
    for index, each in enumerate(messages):
        talk.send(index % 2, each)
    return pcap(talk.close() if closes else talk.packets)


def calls(data, *flags):
    return run("info", *SHOP, *flags, "--json", stdin=data).documents[0]["calls"]


def test_a_new_connection_does_not_inherit_a_closed_ones_method(tmp_path):
    (schema := tmp_path / "ab.proto").write_text(
        "syntax = 'proto3'; service S { rpc A(One) returns (One); rpc B(Two) returns (Two); }"
        "message One { string a = 1; string b = 2; string c = 3; }"
        "message Two { string d = 4; string e = 5; string f = 6; }"
    )
    packets, expected = [], []
    for index in range(60):
        talk, name = Talk(40000 + index), "AB"[index * index % 7 > 1]
        data = b"".join(delimited(n + 3 * (name == "B"), b"some words") for n in (1, 2, 3))
        for stream in range(1, 42, 2):
            talk.call(stream, f"/S/{name}", data, data)
            if stream == 1:
                talk.packets.clear()
        packets, expected = packets + talk.close(), expected + [f"/S/{name}"] * 40
    found = run("decode", "--schema", schema, "--json", stdin=pcap(packets)).documents
    assert [each["@path"] for each in found] == expected


@pytest.mark.parametrize("request_", [b"(A0B", b""])
def test_an_unlabelled_body_of_a_known_method_is_a_message(request_):
    content = "application/octet-stream"
    data = exchanged(
        http(f"POST {PLACE} HTTP/1.1", content, request_), http("HTTP/1.1 200 OK", content, b"\x08")
    )
    result = run("decode", *SHOP, "--json", stdin=data)
    assert [each["@side"] for each in result.documents] == ["request"] and result.status == 1


def test_a_saved_request_names_its_type_and_no_credentials():
    saved = http(
        f"POST http://bob:secret@a{PLACE}?k=secret HTTP/1.1", "application/proto", b"\x08\1"
    )
    assert run("decode", *SHOP, stdin=saved).out == "id: 1\n"
    assert "secret" not in run("info", *SHOP, "--headers", stdin=saved).out
    saved = http("HTTP/1.1 200 OK", "application/proto", RECEIPT, "Location: /#token=secret\r\n")
    assert run("decode", *SHOP, "--type", PLACE, stdin=saved).out.endswith("order_id: 9\n")
    assert "secret" not in run("info", *SHOP, "-t", PLACE, "--headers", stdin=saved).out


@pytest.mark.parametrize("block", [b"\x0f\x30\x1a/shop.Shop/Place?k=secrets", b"\0\0\1a"])
def test_literal_headers_on_an_open_connection(block):
    talk = Talk()
    talk.call(1, PLACE, ORDER, RECEIPT)
    talk.packets.clear()
    talk.send(
        0, frames.HeadersFrame(3, b"\x83" + block + b"\xbe", flags=["END_HEADERS"]).serialize()
    )
    talk.message(0, 3, ORDER, True)
    result = run("decode", *SHOP, stdin=pcap(talk.packets))
    assert result.status == 0 and "ann" in result.out and "secret" not in result.out


def test_broken_answers_are_failures():
    request = http(f"POST {PLACE} HTTP/1.1", "application/proto", ORDER)
    assert calls(exchanged(request, http("HTTP/1.1 200 OK", "text/html", b"<p>")))[0]["status"] == 2
    talk = Talk()
    talk.open(1, PLACE)
    talk.headers(1, 1, {":status": "200", "content-type": "application/grpc"})
    talk.message(1, 1, RECEIPT, True)
    assert calls(pcap(talk.packets))[0]["status"] == 13
    cut = exchanged(
        request, http("HTTP/1.1 200 OK", "application/proto", RECEIPT)[:-2], closes=False
    )
    assert run("decode", *SHOP, stdin=cut).status == 1


def test_a_failure_ends_a_call_whose_client_goes_on():
    talk = Talk()
    talk.open(1, PLACE)
    talk.answer(1, status=7)
    talk.call(3, PLACE, ORDER, RECEIPT)
    talk.message(0, 1, ORDER)
    data = pcap(talk.close())
    for flags, numbers in (([], [1, 2, 2, 1]), (["--failed"], [1, 1])):
        found = run("decode", *SHOP, "--json", *flags, stdin=data).documents
        assert [each["@call"] for each in found] == numbers and found[0]["@status"] == 7
    assert calls(data)[0]["duration"] == 0.002


def test_evidence_takes_bounded_memory(tmp_path):
    answer = http("HTTP/1.1 200 OK", "application/x-protobuf", delimited(2, b"a" * 1_000_000))
    talk = Talk(size=60000, opening=(b"", b""))
    for index in range(60):
        talk.send(0, b"GET /%d HTTP/1.1\r\n\r\n" % index)
        talk.send(1, answer)
    (path := tmp_path / "a.pcap").write_bytes(pcap(talk.packets))
    tracemalloc.start()
    run("info", path, *SHOP)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 45 << 20


def test_a_message_with_no_type_comes_back_from_json():
    odd = b"\x08\x80\0\x15\0\0\xc0\x3f\x1b\x08\1\x1c\x22\2\xff\xfe" + delimited(5, ORDER)
    odd += delimited(6, b"\x81\1\2\x83\1\4") + b"\x38" + b"\xff" * 9 + b"\1"
    talk = Talk()
    talk.call(1, "/x.Y/Z", odd, b"")
    talk.call(3, PLACE, ORDER, RECEIPT)
    printed = run("decode", *SHOP, "--json", stdin=pcap(talk.packets))
    again = run("encode", *SHOP, "--framing", "grpc", stdin=printed.raw)
    assert again.raw == framed([odd, b"", ORDER, RECEIPT])
    broken = json.dumps(printed.documents[0] | {"fields": [{"number": 1}]})
    assert '"fields" is not' in run("encode", *SHOP, stdin=broken).err


def test_a_long_url():
    query = f"encoding=proto&message=%12%A0%9C%01{'a' * 20000}"
    data = exchanged(f"GET {PLACE}?{query} HTTP/1.1\r\n\r\n".encode(), closes=False)
    assert run("decode", *SHOP, "--json", stdin=data).documents[0]["customer"] == "a" * 20000


def test_bare_streams_that_start_short_or_like_tls():
    flags = *SHOP, "--type", "Order", "--port", "8500", "--json", "--framing"
    found = run("decode", *flags, "delimited", stdin=exchanged(b"\2\x08\1", b"\x0e" + ORDER * 2))
    assert [each["@side"] for each in found.documents] == ["request", "response"]
    data = exchanged(b"\x14\3\0\0" + delimited(2, b"a" * 785))
    assert run("decode", *flags, "length-le", stdin=data).documents[0]["customer"] == "a" * 785
    data = exchanged(b"\x07" + ORDER)
    assert "pipe `tfwire decode" in run("encode", *SHOP, "--port", "8500", stdin=data).err
