"""gRPC calls in packet captures: tcpdump's own, and made-up ones."""

import gzip
import json
import random
import shutil
import subprocess
import sys

import pytest

import tfwire
from tests.packets import LINKS, Talk, pcap
from tests.support import DATA, ROOT, delimited, run
from tests.test_embedding import python
from tfwire import DecodeError
from tfwire.capture import Capture
from tfwire.capture.calls.packets import tcp

FOLDER = DATA / "packets"
SCHEMA = "--schema", FOLDER / "depot.proto"


def truth(name="depot"):
    return [json.loads(line) for line in (FOLDER / f"{name}.jsonl").read_text().splitlines()]


def decoded(name, *flags):
    done, rows = run("decode", FOLDER / name, *SCHEMA, "--json", *flags), []
    for each in (each for each in done.documents if "@status" not in each):
        message = {key: value for key, value in each.items() if key[0] != "@"}
        rows.append({"path": each["@path"], "side": each["@side"], "message": message})
    return done, rows


def by_side(rows):
    return sorted(rows, key=lambda row: row["side"])


def read(data, **options):
    """`(path, side, bytes)` for each message, and the damage."""
    found = []
    try:
        for each in Capture(data, **options).payloads():
            found.append((each.origin.call.path, each.origin.side, each.data))
    except DecodeError as error:
        return found, str(error)
    return found, None


def talk(calls=6, seed=0, **options):
    rng, made, expected = random.Random(seed), Talk(**options), []
    for index in range(calls):
        path = f"/a.B/M{index % 3}"
        pair = [delimited(1, rng.randbytes(rng.choice([5, 300, 40000]))) for _ in "qr"]
        made.call(2 * index + 1, path, *pair)
        expected += [(path, "request", pair[0]), (path, "response", pair[1])]
    return made.close(), expected


@pytest.mark.parametrize("name", ["depot.pcap", "depot_reordered.pcap", "ipv6.pcapng"])
def test_it_gives_what_the_server_saw(name):
    done, rows = decoded(name)
    assert (done.status, done.err) == (0, "")
    assert by_side(rows) == by_side(truth("ipv6" if "ipv6" in name else "depot"))


def test_a_lost_packet_costs_only_its_message():
    done, rows = decoded("depot_lost_packet.pcap")
    assert (done.status, done.err) == (
        1,
        "tfwire: call 2 (/depot.Depot/Get): a packet is missing\n",
    )
    assert by_side(rows) == by_side([row for row in truth() if "blob" not in row["message"]])
    assert run("info", FOLDER / "depot_lost_packet.pcap").status == 1


def test_a_late_start():
    done, rows = decoded("depot_late_start.pcap")
    assert done.status == 0 and "header table" in done.err and len(rows) == 13
    assert rows[-1]["path"] is None and rows[-1]["message"]["fields"][0]["type"] == "string"
    _, rows = decoded("depot_late_start.pcap", "--type", "/depot.Depot/Get")
    assert [row["message"] for row in rows[-2:]] == [row["message"] for row in truth()[-2:]]


def test_info_lists_the_calls():
    calls = json.loads(run("info", FOLDER / "depot.pcap", "--json").out)["calls"]
    names = [call["path"].rpartition("/")[2] for call in calls]
    assert names == ["Get", "Get", "Watch", "Swap", "Fail", "Get"]
    assert [call["status"] for call in calls] == [0, 0, 0, 0, 5, 0]
    assert "0 responses (0 B), status 5 no such shelf" in run("info", FOLDER / "depot.pcap").out


def test_call_and_side_select():
    watched = [r for r in truth() if r["path"].endswith("Watch") and r["side"] == "response"]
    for call in ("3", "/depot.Depot/Watch", "Depot/Watch", "Watch"):
        assert decoded("depot.pcap", "--call", call, "--side", "response")[1] == watched
    assert "not among its 6 calls" in decoded("depot.pcap", "--call", "atch")[0].err
    assert run("decode", ROOT / "docs/examples/cluster.pb", "--call", "1").status == 2


@pytest.mark.parametrize("flags", [SCHEMA, (*SCHEMA, "--json"), ("--raw",)])
def test_a_printed_call_encodes_to_its_bytes(flags):
    chosen = FOLDER / "depot.pcap", "--call", "4", "--side", "request"
    text = run("decode", *chosen, *flags).out.encode()
    reading = flags if "--raw" in flags else (*SCHEMA, "--type", "Ask")
    framing = "--framing", "grpc", "--to", "hex"
    expected = run("encode", *chosen, *framing).out
    assert run("encode", *reading, *framing, stdin=text).out == expected and len(expected) > 400


def test_tensorflows_methods_need_no_schema():
    path = ROOT / "docs/examples/loopback.pcap"
    assert "127.0.0.1:2223" in run("cluster", path).out and run("tensors", path).out
    assert "CreateSession), request, 20" in run("dump", path).out
    with Capture(path, call=1) as capture:
        assert list(map(type, capture.messages())) == [
            tfwire.tf.CreateSessionRequest,
            tfwire.tf.CreateSessionResponse,
        ]


@pytest.mark.parametrize("link", LINKS)
@pytest.mark.parametrize("v6", [False, True])
def test_every_link(link, v6):
    packets, expected = talk(2, first=2**32 - 50)
    assert read(pcap(packets, link, v6, order="<>"[v6])) == (expected, None)


def test_a_gzipped_capture():
    packets, expected = talk()
    assert read(gzip.compress(pcap(packets))) == (expected, None)


def test_interleaving_padding_continuation_and_compression():
    made = Talk(size=7)
    made.open(1, "/a.B/One", split=True)
    made.open(3, "/a.B/Two")
    made.open(5, "/index.html", content="text/html")
    made.message(0, 3, b"\x08\3", padded=True)
    made.message(0, 5, b"\x08\5")
    made.message(0, 1, gzip.compress(b"\x08\1"), flag=1)
    made.message(0, 3, b"")
    expected = [("Two", b"\x08\3"), ("One", b"\x08\1"), ("Two", b"")]
    assert read(pcap(made.close())) == ([(f"/a.B/{n}", "request", d) for n, d in expected], None)


def test_other_traffic_is_named():
    tls = Talk(1, opening=[b"\x16\3\1" + bytes(60), b"\x16\3\3" + bytes(60)]).close()
    web = Talk(2, opening=[b"GET / HTTP/1.1\r\n\r\n", b"HTTP/1.1 200 OK\r\n\r\n"]).close()
    assert "1 TLS connection; TLS is encrypted" in read(pcap(tls))[1]
    done = run("decode", stdin=pcap(tls + talk(1)[0] + web))
    assert done.status == 0 and "passed over 1 TLS connection, 1 other request" in done.err


def test_a_port_that_is_used_again():
    (first, before), (second, after) = talk(1), talk(1, seed=1, first=99999)
    assert read(pcap(first + first[-4:] + second)) == (before + after, None)
    assert read(pcap(first[:-2] + second)) == (before + after, None)


def test_a_short_snap_length():
    packets, expected = talk()
    found, damage = read(pcap(packets, snap=200))
    assert "snap length" in damage and found and {m[2] for m in found} < {m[2] for m in expected}


def test_a_file_that_is_cut():
    packets, expected = talk()
    found, damage = read((data := pcap(packets))[: len(data) // 2])
    assert "cut off" in damage and found and found == expected[: len(found)]


def test_what_is_held_for_a_gap_is_limited(monkeypatch):
    monkeypatch.setattr(tcp, "MOST_HELD", 50_000)
    made = Talk()
    for stream in range(1, 400, 2):
        made.call(stream, "/a.B/C", b"", delimited(1, b"x" * 2000))
    capture = Capture(data := pcap(made.packets[:7] + made.packets[8:], step=1))
    next(each for each in capture.payloads() if each.origin.side == "response")
    assert capture.current.source.consumed < len(data) // 3


@pytest.mark.parametrize("seed", range(40))
def test_shuffled_and_repeated_segments(seed):
    rng = random.Random(seed)
    packets, expected = talk(seed=seed, size=rng.choice([100, 1400, 30000]))
    keyed = [
        (i + rng.uniform(0, 20), p)
        for i, p in enumerate(packets[2:])
        for _ in range(rng.choice([1, 1, 2]))
    ]
    found, damage = read(pcap(packets[:2] + [p for _, p in sorted(keyed)]))
    assert (sorted(found), damage) == (sorted(expected), None)


@pytest.mark.parametrize("seed", range(60))
def test_loss_is_told_and_nothing_is_spliced(seed):
    rng = random.Random(seed)
    packets, expected = talk(seed=seed, size=rng.choice([100, 1400, 30000]))
    lost = rng.sample(range(2, len(packets) - 2), rng.randint(1, 3))
    found, damage = read(pcap([p for i, p in enumerate(packets) if i not in lost]))
    paths = {(side, data): path for path, side, data in expected}
    assert damage and len(found) >= len(expected) - 4 * len(lost)
    assert all(path in (None, paths[side, data]) for path, side, data in found)


@pytest.mark.parametrize("name", ["depot_late_start.pcap", "ipv6.pcapng"])
def test_any_damage_is_a_decode_error(name):
    rng, whole, outcomes = random.Random(0), (FOLDER / name).read_bytes()[:8000], set()
    for _ in range(300):
        data = bytearray(whole)
        for _ in range(rng.randint(1, 8)):
            data[rng.randrange(12, len(data))] = rng.choice([0, 1, 255, rng.randrange(256)])
        outcomes.add(len(read(bytes(data))[0]))
    assert len(outcomes) > 2


def test_a_pipe_is_printed_as_it_comes():
    made = Talk()
    made.call(1, "/a.B/C", b"\x08\7", b"")
    command = [sys.executable, "-m", "tfwire", "decode", "--json"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdin.write(pcap(made.packets))
        process.stdin.flush()
        assert json.loads(process.stdout.readline())["fields"][0]["value"] == 7
        process.communicate()


def test_without_the_extra():
    code = "from tfwire.cli import main; main(['decode', sys.argv[1]])"
    assert b"pip install 'tfwire[pcap]'" in python(code, ROOT / "src", FOLDER / "depot.pcap").stderr


@pytest.mark.skipif(not shutil.which("tshark"), reason="needs tshark")
@pytest.mark.parametrize(
    ("path", "ports"),
    [(FOLDER / "ipv6.pcapng", "42649"), (ROOT / "docs/examples/loopback.pcap", "2222-2223")],
)
def test_tshark_finds_the_same_messages(path, ports):
    flags = f"-d tcp.port=={ports},http2 -Y grpc -T fields -e grpc.message_data".split()
    printed = subprocess.run(["tshark", "-r", path, *flags], capture_output=True, text=True).stdout
    theirs = [each for each in printed.replace(",", " ").split() if each != "<MISSING>"]
    assert sorted(theirs) == sorted(data.hex() for *_, data in read(path.read_bytes())[0] if data)


def test_a_loss_is_told_when_calls_are_chosen_by_path():
    packets, _ = talk()
    for lost in range(2, len(packets) - 2):
        whole, (found, damage) = 4, read(pcap(packets[:lost] + packets[lost + 1 :]), call="M1")
        assert damage or len(found) == whole


@pytest.mark.parametrize("tail", [b"\0\0\1\0\0" + b"y" * 50, bytes(5) + b"y" * 50, bytes(50)])
def test_the_middle_of_a_message_is_not_taken_for_a_start(tail):
    made = Talk()
    made.packets.clear()
    made.send(0, len(tail).to_bytes(3, "big") + b"\0\0\0\0\0\1" + tail)
    for number in (1, 2, 3):
        made.message(0, 1, bytes([8, number]))
    found, damage = read(pcap(made.packets))
    assert ([data for *_, data in found], damage) == ([b"\x08\1", b"\x08\2", b"\x08\3"], None)


def test_a_path_is_looked_for_in_each_method():
    done, rows = decoded("depot.pcap", "--only", "name", "--call", "Get")
    assert done.status == 0 and [list(row["message"]) for row in rows] == [["name"]] * 3
    for flags in (["--only", "name"], [*SCHEMA, "--only", "nothing"], [*SCHEMA, "--at", "nothing"]):
        assert run("decode", FOLDER / "depot.pcap", *flags).status == 1
    assert run("decode", FOLDER / "depot.pcap", "--skip", "2").status == 2
