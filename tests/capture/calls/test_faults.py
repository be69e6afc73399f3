"""The captures in `faults/traffic`, which tfwire once got wrong."""

import pytest
from google.rpc import error_details_pb2, status_pb2

import tfwire
from tests.packets import Talk, pcap
from tests.support import DATA, framed, run
from tests.test_growth import lines_run
from tfwire.capture import Capture
from tfwire.capture.calls.packets import http2

FOLDER = DATA / "faults/traffic"
SHOP, ORDERS, DEMO = "--schema shop.proto", "--schema orders.binpb", "--schema demo.proto"
WATCH = f"{ORDERS} -t /acme.orders.v1.Orders/WatchOrders"
PLACED = [{"id": "7"}, {"orderId": "9"}]
ANN = {"id": 150, "name": "ann", "sub": {"n": 5}}


@pytest.fixture(autouse=True)
def in_the_folder(monkeypatch):
    monkeypatch.chdir(FOLDER)


def failure(status, message="", details=(), cause=None):
    inferred = {"@inferred_from": cause} if cause else {}
    return {"@status": status, "@message": message, "@details": list(details)} | inferred


def documents(command):
    result = run("decode", *command.split(), "--json")
    assert result.status == 0, result.err
    keys = "@call", "@path", "@side", "@time"
    return [{k: v for k, v in each.items() if k not in keys} for each in result.documents]


WHOLE = """ct_web.pcap keepalive_real.pcap keepalive_first.pcap proxy_v1.pcap proxy_v2.pcap
    connect.pcap h2c.pcap vxlan.pcap ipip.pcap sll_vlan.pcap le_latin1comment.pcapng
    connect_get.har"""
ORDER = {"id": "7", "customer": "ann"}
EXPECTED = {f"{name} {SHOP}": PLACED for name in WHOLE.split()} | {
    "two.pcap --schema two.proto --call 1 --call 2": [{"name": "x"}, {}, {"name": "y"}, {}],
    f"status-details.pcap {DEMO}": [
        ANN,
        failure(3, "bad id", [{"@type": "type.googleapis.com/demo.Sub", "n": 5}]),
    ],
    f"udp.pcap {DEMO} -t M --port 8127": [ANN],
    f"udp.pcap {DEMO} --port 8127": [{"@type": "type.googleapis.com/demo.M"} | ANN],
    f"http503.pcap {SHOP}": [PLACED[0], failure(14, cause="HTTP 503")],
    f"http404_nobody.pcap {SHOP}": [PLACED[0], failure(12, cause="HTTP 404")],
    f"rst0.pcap {SHOP}": [PLACED[0], failure(13, cause="a reset by the server, with code 0")],
    f"goaway.pcap {SHOP}": [PLACED[0], failure(14, cause="the server's GOAWAY")],
    f"web_fail_chunked.http {SHOP} -t Order": [failure(16, "no token")],
    f"webtext_fail.http {SHOP} -t Order": [failure(16, "no token")],
    f"web_ok_empty.http {SHOP} -t Order": [],
    f"chunk_trailer.http {SHOP} -t Order": [ORDER],
    f"connect_err.http {SHOP} -t Order": [failure(5, "no such order")],
    f"connect_err.har {SHOP}": [ORDER, failure(5, "no such order")],
    f"err_proto.har {SHOP}": [ORDER, failure(13, cause="HTTP 400")],
    f"id300.har {SHOP}": [{"id": "300"}, PLACED[1]],
    f"utf8.har {SHOP}": [{"customer": "Zoë"}, PLACED[1]],
    f"latin1-response.har {DEMO}": [ANN],
    f"octet.har {DEMO} -t M": [ANN],
    f"websocket.har {DEMO} -t M": [ANN, ANN],
}


@pytest.mark.parametrize("command", EXPECTED)
def test_the_whole_output(command):
    assert documents(command) == EXPECTED[command]


@pytest.mark.parametrize(
    ("command", "said"),
    [
        ("decode cut_grpc.http --raw", "14 of its 700 bytes"),
        ("decode overflow.har", "entry 1 of the HAR file is malformed"),
        ("decode udp.pcap", "port UDP 8127; --port N"),
        ("infer full.pcap", "choose with --call and --side"),
        ("decode two.pcap --call 1 --call 9", "'9' is not among its 2 calls"),
    ],
)
def test_refusals(command, said):
    result = run(*command.split())
    assert result.status == 1 and said in result.err


def test_a_body_that_only_looks_chunked():
    assert run("decode", "looks_chunked.http", "--raw").out == '6 {\n  1: "hello world"\n}\n'


@pytest.mark.parametrize("flags", [[], ["--json"]])
@pytest.mark.parametrize(
    ("name", "schema"),
    [("two.pcap", "two.proto"), ("full.pcap", "orders.binpb"), ("midstream.pcap", "orders.binpb")],
)
def test_each_message_is_encoded_as_its_own_type(name, schema, flags):
    printed = run("decode", name, "--schema", schema, *flags).out
    with Capture(FOLDER / name, schema=tfwire.schema.load(schema)) as capture:
        expected = framed(map(tfwire.encode, capture.messages()))
    assert run("encode", "--schema", schema, "--framing", "grpc", stdin=printed).raw == expected


def test_raw_messages_and_failures_survive_in_text():
    flags = *ORDERS.split(), "--framing", "grpc"
    expected = framed(each.data for each in Capture(FOLDER / "mid.pcap").payloads())
    assert run("encode", *flags, stdin=run("decode", "mid.pcap", *flags[:2]).out).raw == expected
    for more in ([], ["--json"]):
        failed = run("decode", "connect_err.har", "--side", "response", *more).out
        written = run("encode", *flags[:2], "--framing", "grpc-web", stdin=failed).raw
        assert written[0] == 0x80 and b"grpc-status: 5" in written


def test_failures_in_text():
    printed = run("decode", "full.pcap", *ORDERS.split(), "--failed").out
    assert (
        '# ---- status 3 INVALID_ARGUMENT: "bad name: é" ----\n# [type.googleapis.com/google.rpc.'
        in printed
    )
    assert "inferred from a reset by the client" in printed and "call 1 " not in printed


def test_a_connection_that_was_already_open():
    whole, late = (documents(f"{name} {ORDERS}") for name in ("full.pcap", "mid.pcap"))
    assert [each.get("@message") for each in late if "@status" in each] == ["bad name: é"]
    assert sum("fields" in each for each in late) == 4 and len(late) == len(whole) - 4
    calls = run("info", "mid.pcap", *ORDERS.split(), "--json").documents[0]["calls"]
    names = [(call["path"] or "").rpartition("/")[2] for call in calls]
    assert names == ["", "", "UpdateOrder", "", "WatchOrders", "Import", "Chat"]
    assert "/acme.orders.v1.Orders/DeleteOrder" in calls[3]["candidates"]
    assert len(documents(f"mid.pcap {ORDERS} --call Import")) == 3


@pytest.mark.parametrize("flags", [ORDERS, WATCH, f"{WATCH} --side response"])
def test_a_stream_that_was_already_open(flags):
    assert [each["name"][:7] for each in documents(f"midstream.pcap {flags}")] == ["orders/"] * 10
    assert "127.0.0.1:44519 <-> 127.0.0.1:59648" in run("info", "midstream.pcap").out


def test_calls_with_one_index_pool_their_evidence():
    chosen = run("decode", "full.pcap", *ORDERS.split(), "--call", "UpdateOrder", "--side=request")
    update, talk = run("encode", *ORDERS.split(), stdin=chosen.raw).raw, Talk()
    for stream, request in ((1, b""), (3, b""), (5, update)):
        if stream == 3:
            talk.packets.clear()
        talk.call(stream, "/acme.orders.v1.Orders/UpdateOrder", request, b"")
    calls = run("info", *ORDERS.split(), "--json", stdin=pcap(talk.packets)).documents[0]["calls"]
    assert [call["path"] for call in calls] == ["/acme.orders.v1.Orders/UpdateOrder"] * 2


def test_other_carriers():
    calls = run("info", "otlp.pcap", "--json").documents[0]["calls"]
    expected = [("plain", 0), ("plain", 0), ("twirp", 0), ("plain", 5)]
    assert [(call["protocol"], call["status"]) for call in calls] == expected
    assert all(0 < call["duration"] < 0.01 for call in calls)
    for name in ("connect_h2.pcap", "pdu.pcapng"):
        assert [each["name"] for each in documents(f"{name} {ORDERS}")] == ["orders/1"] * 2


def one_direction(calls):
    talk = Talk()
    for index in range(calls):
        talk.open(2 * index + 1, "/a.B/C")
        talk.message(0, 2 * index + 1, b"\x08\1", ends=index % 2)
    return pcap(each for n, each in enumerate(talk.packets) if not each[0] and n % 20 != 19)


def test_loss_takes_linear_time():
    small, large = one_direction(300), one_direction(1200)
    assert lines_run(lambda: run("info", stdin=large)) < 5 * lines_run(
        lambda: run("info", stdin=small)
    )


def test_streams_that_never_finish_are_dropped(monkeypatch):
    monkeypatch.setattr(http2, "_MOST_OPEN", 10)
    sizes, stream = [], http2.Http2._stream
    monkeypatch.setattr(
        http2.Http2,
        "_stream",
        lambda self, *a: sizes.append(len(self._streams)) or stream(self, *a),
    )
    assert run("decode", stdin=one_direction(200)).out.count("1: 1") > 150 and max(sizes) == 21


def test_the_standard_details_are_googles():
    def fields(theirs):
        return {f.number: (f.name, f.is_repeated, f.has_presence) for f in theirs.fields}

    names = [
        *error_details_pb2.DESCRIPTOR.message_types_by_name.values(),
        status_pb2.Status.DESCRIPTOR,
    ]
    for theirs in [
        *names,
        *(n for each in names for n in each.nested_types if "Entry" not in n.name),
    ]:
        ours = tfwire.describe(tfwire.message_type(theirs.full_name))
        assert {
            f.number: (f.name, not f.is_singular, f.has_presence) for f in ours.fields
        } == fields(theirs)
