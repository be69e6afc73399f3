"""TLS: real servers' captures, and every AEAD suite of this Python's OpenSSL."""

import random
import shutil
import ssl
import struct
import subprocess

import pytest

from tests.capture.calls.test_packets import FOLDER, read
from tests.packets import pcap
from tests.support import delimited, run
from tests.tls import Encrypted, certificate

PLACE = "/shop.Shop/Place"


def pairs(*numbers):
    return [(PLACE, side, bytes([8, n])) for n in numbers for side in ("request", "response")]


def recorded(name):
    return (FOLDER / f"{name}.pcap").read_bytes(), FOLDER / f"{name}.keys"


def test_a_grpc_server():
    data, keys = recorded("tls_grpc")
    assert read(data, keylog=keys) == (pairs(1, 2, 3) + pairs(0)[:1], None)
    result = run("decode", "--keylog", keys, "--failed", "--json", stdin=data)
    assert (result.documents[-1]["@status"], result.err) == (5, "")


def test_key_updates_resumption_and_early_data():
    data, keys = recorded("tls_sessions")
    assert "CLIENT_EARLY_TRAFFIC_SECRET" in keys.read_text()
    assert read(data, keylog=keys) == (pairs(1, 2, 3, 4, 5, 6), None)


@pytest.mark.skipif(not shutil.which("tshark"), reason="needs tshark")
@pytest.mark.parametrize(
    ("name", "field"), [("tls_grpc", "grpc.message_data"), ("tls_sessions", "media.type")]
)
def test_tshark_decrypts_the_same(name, field, tmp_path):
    data, keys = recorded(name)
    command = ["tshark", "-r", FOLDER / f"{name}.pcap", "-o", f"tls.keylog_file:{keys}"]
    calls = run("info", "--keylog", keys, "--json", stdin=data).documents[0]["calls"]
    command += ["-d", f"tcp.port=={calls[0]['server'].rpartition(':')[2]},tls"]
    theirs = subprocess.run([*command, "-T", "fields", "-e", field], capture_output=True, text=True)
    ours = read(data, keylog=keys)[0]
    assert theirs.stdout.split() == [each.hex() for *_, each in ours]
    subprocess.run([*command, "-U", "OSI layer 7", "-w", tmp_path / "out"], capture_output=True)
    assert read((tmp_path / "out").read_bytes()) == (ours, None)


def test_keys_in_a_pcapng():
    data, keys = recorded("tls_grpc")

    def block(kind, body):
        body += bytes(-len(body) % 4)
        return struct.pack("<2I", kind, len(body) + 12) + body + struct.pack("<I", len(body) + 12)

    blocks = [block(0x0A0D0D0A, struct.pack("<IHHq", 0x1A2B3C4D, 1, 0, -1))]
    blocks.append(
        block(10, struct.pack("<2I", 0x544C534B, keys.stat().st_size) + keys.read_bytes())
    )
    blocks.append(block(1, struct.pack("<HHI", 1, 0, 0)))
    at = 24
    while at < len(data):
        (size,) = struct.unpack_from("<I", data, at + 8)
        blocks.append(block(3, struct.pack("<I", size) + data[at + 16 : (at := at + 16 + size)]))
    assert read(b"".join(blocks)) == read(data, keylog=keys)


def test_a_key_log_as_people_save_it(tmp_path):
    data, keys = recorded("tls_grpc")
    text = "# keys\n\n  " + keys.read_text().upper().replace("\n", " \r\n")
    for encoding in ("utf-8-sig", "utf-16"):
        (tmp_path / "keys").write_bytes(text.encode(encoding))
        assert read(data, keylog=tmp_path / "keys") == read(data, keylog=keys)


def test_missing_keys_are_named(tmp_path):
    data, keys = recorded("tls_grpc")
    assert "4 TLS connections; TLS is encrypted; give its key log" in run("decode", stdin=data).err
    other = run("decode", "--keylog", FOLDER / "tls_sessions.keys", stdin=data)
    assert other.status == 1 and "4 TLS connections with no keys in the key log" in other.err
    assert (
        "a private key will not do"
        in run("decode", "--keylog", certificate(tmp_path), stdin=data).err
    )
    lines = keys.read_text().splitlines(keepends=True)
    (tmp_path / "keys").write_text("".join(each for each in lines if "SERVER_" not in each))
    assert "lacks the keys of one direction" in read(data, keylog=tmp_path / "keys")[1]
    (tmp_path / "keys").write_text("".join(each for each in lines if "HANDSHAKE" not in each))
    assert read(data, keylog=tmp_path / "keys") == read(data, keylog=keys)
    (tmp_path / "keys").write_text("".join(each[:-9] + "00000000\n" for each in lines))
    assert (
        "4 TLS connections that its logged keys do not" in read(data, keylog=tmp_path / "keys")[1]
    )


def encrypted(folder, cipher=None, seed=0):
    rng, made, expected = random.Random(seed), Encrypted(folder, cipher), []
    start = len(made.packets)
    for index in range(8):
        pair = [delimited(1, rng.randbytes(rng.choice([5, 300, 40000]))) for _ in "qr"]
        made.call(2 * index + 1, PLACE, *pair)
        expected += [(PLACE, "request", pair[0]), (PLACE, "response", pair[1])]
    return made.packets, start, expected, made.keys


def aead_suites():
    (context := ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)).set_ciphers(
        "ECDHE+ECDSA+AES:ECDHE+ECDSA+CHACHA20"
    )
    return [
        each["name"]
        for each in context.get_ciphers()
        if each["aead"] and each["protocol"] == "TLSv1.2"
    ]


@pytest.mark.parametrize("cipher", [None, *aead_suites()])
def test_every_suite(tmp_path, cipher):
    packets, _, expected, keys = encrypted(tmp_path, cipher)
    assert read(pcap(packets), keylog=keys) == (expected, None)


def test_an_unsupported_suite_is_named(tmp_path):
    packets, _, _, keys = encrypted(tmp_path, "ECDHE-ECDSA-AES128-SHA256")
    assert "the unsupported suite 0xC023" in read(pcap(packets), keylog=keys)[1]


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("is_lost", [False, True])
def test_a_damaged_or_lost_record_is_loss_and_the_rest_is_read(tmp_path, seed, is_lost):
    cipher = [None, "ECDHE-ECDSA-AES128-GCM-SHA256", "ECDHE-ECDSA-CHACHA20-POLY1305"][seed % 3]
    packets, start, expected, keys = encrypted(tmp_path, cipher, seed)
    side, segment = packets[at := random.Random(seed).randrange(start, len(packets) - 1)]
    packets[at : at + 1] = [] if is_lost else [(side, segment[:-1] + bytes([segment[-1] ^ 1]))]
    found, damage = read(pcap(packets), keylog=keys)
    messages = {each[1:] for each in found}
    assert damage and messages <= {each[1:] for each in expected} and len(messages) >= 14
