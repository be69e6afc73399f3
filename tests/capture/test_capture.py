"""Recognising forms, framings, types, and things that are not messages."""

import base64
import gzip
import re
import shutil
import subprocess
import sys
import textwrap
import zlib

import pytest

import tfwire
from tests.fuzz.targets import real_messages
from tests.support import (
    BINARY,
    DATA,
    VECTORS,
    assert_same_values,
    framed,
    google,
    read,
    run,
    samples,
    table,
)
from tfwire import DecodeError, decode, encode
from tfwire.capture import Capture, UnknownTypeError, detect_type
from tfwire.tf import (
    AttrValue,
    ClusterDef,
    CreateWorkerSessionRequest,
    GraphDef,
    JobDef,
    NodeDef,
    SavedModel,
    TensorProto,
)

Names = NodeDef.ExperimentalDebugInfo
RAW = read("grpc/paste/message.pb")
REQUEST = decode(RAW, CreateWorkerSessionRequest)
CLUSTER = read("cluster/small.cluster_def.pb")
WITH_HEADERS = ("tcp_payload.txt", "whole_packet.txt")
PASTES = [path for path, _ in samples(".txt") if not path.endswith(WITH_HEADERS)]


def b64(data):
    return base64.b64encode(data).decode()


def messages(source, cls=None, **options):
    with Capture(source, cls, **options) as capture:
        return list(capture.messages())


def as_saved(text):
    """The ways that a paste reaches a file."""
    yield text
    yield text.strip()
    yield b"\xef\xbb\xbf" + text.replace(b"\n", b"\r\n")
    yield b"\n\n    " + text.replace(b"\n", b"\n\n    ")
    yield b"\t" + text.replace(b"\n", b" \r\n\t")
    yield text.replace(b"\n", b"\r")
    if text.isascii():
        yield text.decode().encode("utf-16")


def rows(data, offset="{:08x}: ", width=16, spell=lambda row: row.hex(" ", -2), gap="  "):
    lines = []
    for at in range(0, len(data), width):
        row = data[at : at + width]
        shown = "".join(chr(byte) if 32 <= byte < 127 else "." for byte in row)
        lines.append(offset.format(at) + spell(row).ljust(len(spell(bytes(width)))) + gap + shown)
    return "\n".join(lines)


FORMATTED = [
    RAW.hex().upper(),
    RAW.hex(" "),
    RAW.hex("-").upper(),
    RAW.hex(" ", -2),
    RAW.hex(" ", -4),
    "0x" + RAW.hex(),
    f'"{RAW.hex(":")}",',
    textwrap.fill(RAW.hex(), 75),
    textwrap.fill(RAW.hex(" "), 48),
    textwrap.fill(RAW.hex(":"), 48),
    " ".join(f"{byte:x}" for byte in RAW),
    ":".join(f"{byte:x}" for byte in RAW),
    ",".join(f"{byte:02x}" for byte in RAW),
    textwrap.fill(", ".join(f"0X{byte:X}" for byte in RAW).join("[]")),
    "unsigned char m[] = {\n"
    + textwrap.fill(", ".join(map(hex, RAW)))
    + "\n};\nunsigned int n = 192;",
    "".join(f"\\x{byte:02x}" for byte in RAW),
    base64.urlsafe_b64encode(RAW).decode(),
    textwrap.fill(base64.b64encode(RAW).decode(), 70, break_on_hyphens=False),
    base64.b64encode(framed([RAW])).decode().rstrip("="),
    base64.b64encode(framed([RAW])).decode() + base64.b64encode(framed([], "grpc-web")).decode(),
    base64.b64encode(gzip.compress(RAW, mtime=0)).decode(),
    f"({RAW[:50]!r}\n {RAW[50:]!r})",
    repr(bytearray(RAW)),
    repr(base64.b64encode(RAW)),
    base64.b64encode(tfwire.text.encode(REQUEST).encode()).decode(),
    textwrap.fill(str(list(RAW))),
    str([byte - 256 * (byte > 127) for byte in RAW]).replace(",", ""),
    textwrap.fill(framed([RAW]).hex(), 50),
    rows(RAW, offset="{:06x} ", spell=lambda row: row.hex(" ")) + "\n0000c0\nme:~$ ",
    "I0102 10:00:00.1 7 worker.cc:12] request: " + tfwire.text.encode(AttrValue(s=RAW))[3:],
    "$ xxd m.pb\n" + rows(RAW),
    rows(RAW).upper(),
    rows(RAW).replace(" ", "\xa0"),
    rows(RAW, width=32),
    rows(RAW, width=256),
    rows(RAW, offset="\t0x{:04x}:  "),
    rows(RAW, offset="{:04x}   ", spell=lambda row: row.hex(" "), gap="   "),
    rows(
        RAW,
        offset="{:08X}  ",
        spell=lambda row: f"{row[:8].hex(' ')}  {row[8:].hex(' ')}",
        gap="   ",
    ),
    f"Uint8Array({len(RAW)}) [\n" + textwrap.fill(str(list(RAW))[1:], 60),
    str(list(RAW))[1:-1].replace(" ", ""),
    '{"type":"Buffer","data":' + str(list(RAW)) + "}",
    str({str(index): byte for index, byte in enumerate(RAW)}).replace("'", '"'),
    f"<Buffer {RAW.hex(' ')}>",
    "[]byte{" + ", ".join(map(hex, RAW)) + "}",
    "[192]uint8{" + ", ".join(map(hex, RAW)) + "}",
    f"array({list(RAW)}, dtype=uint8)",
    f"<tf.Tensor: shape=(), dtype=string, numpy={RAW!r}>",
    f"<tf.Tensor: shape=(1,), dtype=string, numpy=\narray([{RAW!r}],\n  dtype=object)>",
    "goo.gle/debugstr  " + " ".join(tfwire.text.encode(REQUEST).split()),
    "E0102 worker.cc:12] bad request: goo.gle/debugproto\n" + tfwire.text.encode(REQUEST),
    tfwire.text.encode(REQUEST),
    tfwire.json.encode(REQUEST, indent=2),
]


@pytest.mark.parametrize(
    "text",
    [*map(read, PASTES), *(each.encode() for each in FORMATTED)],
    ids=lambda t: ascii(t[:24]),
)
def test_pasted_form(text):
    for saved in as_saved(text):
        assert messages(saved, CreateWorkerSessionRequest) == [REQUEST]
        assert messages(saved) == [REQUEST]
    form = Capture(text).form.partition("+")[0]
    assert messages(text, form=form) == messages(gzip.compress(text, mtime=0)) == [REQUEST]


def test_hexdump_with_repeated_lines_and_with_words():
    tensor = TensorProto(tensor_content=bytes(64) + b"\1")
    canonical = (
        '00000000  22 41 00 00 00 00 00 00  00 00 00 00 00 00 00 00  |"A..............|\n'
        "00000010  00 00 00 00 00 00 00 00  00 00 00 00 00 00 00 00  |................|\n*\n"
        "00000040  00 00 01                                          |...|\n00000043\n"
    )
    words = (
        "0000000 4122"
        + " 0000" * 7
        + "\n0000010"
        + " 0000" * 8
        + "\n*\n0000040 0000 0001\n0000043\n"
    )
    assert messages(canonical, TensorProto) == messages(words, TensorProto) == [tensor]
    with pytest.raises(DecodeError, match="size limit"):
        messages(canonical.replace("00000040", "7777777777777770"), TensorProto)
    with pytest.raises(DecodeError, match=r"line 3, .*lines are missing"):
        messages(canonical.replace("*\n", ""), TensorProto)


def test_a_dumps_text_column_is_never_read_as_hex():
    names = Names(original_node_names=["x" * 14 + "ab cd"])
    for dump in (
        rows(encode(names)),
        rows(encode(names), offset="{:04x}  ", spell=lambda r: r.hex(" "), gap="   "),
    ):
        assert messages(dump, Names) == [names]


@pytest.mark.parametrize(
    "spell",
    [bytes.hex, lambda data: data.hex(":"), lambda data: base64.b64encode(data).decode()],
)
def test_many_messages_by_lines_and_commas(spell):
    jobs = [JobDef(name=name) for name in ("aaaaaaa", "bbbbbbb", "ccccccc")]
    a, b, c = (spell(encode(job)) for job in jobs)
    for text in (f"{a}\n{b}\n{c}\n", f"{a},{b}\n\n{c}\n", f"{a},{b},{c}"):
        assert messages(text, JobDef) == jobs


@pytest.mark.parametrize("size", [28, 25, 10])
@pytest.mark.parametrize("spell", [bytes.hex, lambda data: data.hex(" "), b64])
def test_lines_that_read_well_both_ways_are_never_guessed_at(size, spell):
    one = Names(original_node_names=["n" * size])
    text = (spell(encode(one)) + "\n") * 3
    with pytest.raises(DecodeError, match="as one message wrapped over lines, and as 3"):
        messages(text, Names)
    assert messages(text, Names, lines="split") == [one] * 3
    assert messages(text, Names, lines="join") == [Names(original_node_names=["n" * size] * 3)]


@pytest.mark.parametrize("width", [64, 76])
def test_several_messages_that_are_each_wrapped(width):
    for spell in (bytes.hex, b64):
        wrapped = re.sub(f"(.{{{width}}})", r"\1\n", spell(CLUSTER + b"\n\0")) + "\n"
        assert messages(wrapped * 2) == [decode(CLUSTER + b"\n\0", ClusterDef)] * 2


def test_fields_put_on_lines_by_hand_are_one_message():
    assert messages("0a 01 61\n12 01 66\n", Names) == [decode(b"\n\1a\x12\1f", Names)]


def test_what_a_loop_printed_is_a_message_to_a_line():
    cluster = decode(CLUSTER, ClusterDef)
    for line in (repr(CLUSTER), f"tf.Tensor({CLUSTER!r}, shape=(), dtype=string)"):
        assert messages(f"{line}\n{line}\n") == [cluster] * 2
    assert (
        messages(f"tf.Tensor(\n[{CLUSTER!r}\n {CLUSTER!r}], shape=(2,), dtype=string)")
        == [cluster] * 2
    )


@pytest.mark.parametrize(
    "command",
    [
        *(
            f"od {flags}"
            for flags in ("", "-b", "-c", "-x", "-tx1", "-tx1z", "-tx4", "-tx8", "-tu1")
        ),
        *(f"od {flags}" for flags in ("-td1", "-Ax -tx1z", "-Ad -tx1", "-An -tx1", "-tx1 -w32")),
        *(f"hexdump {flags}" for flags in ("", "-C", "-x", "-b", "-c")),
        *(
            f"xxd {flags}"
            for flags in ("", "-e", "-e -g8", "-g1", "-g4", "-g0", "-c8", "-u", "-i", "-a")
        ),
    ],
)
def test_the_output_of_a_real_tool(command):
    if not shutil.which(command.split()[0]) or sys.platform != "linux":
        pytest.skip("needs the GNU tool")
    for size in range(64, 81):
        tensor = TensorProto(dtype=1, tensor_content=b"ab cd\xff " + bytes(size) + b" ab ")
        done = subprocess.run(
            command.split(), input=encode(tensor), capture_output=True, check=True
        )
        if "-An" not in command:  # With no offsets, a `*` stands for an unknown number of rows.
            assert messages(done.stdout, TensorProto) == [tensor]
    printed = subprocess.run(command.split(), input=RAW, capture_output=True, check=True).stdout
    for saved in as_saved(printed):
        assert messages(saved) == [REQUEST]


@pytest.mark.parametrize(
    "text",
    [
        f"<Buffer {CLUSTER[:50].hex(' ')} ... 52 more bytes>",
        f"<Buffer {CLUSTER[:32].hex(' ')} ... 70 more bytes>",
        f"Uint8Array(102) [\n  {str(list(CLUSTER[:100]))[1:-1]},\n  ... 2 more items\n]",
        "array([10, 30, 10, ..., 50, 50, 50], dtype=uint8)",
        f"[{CLUSTER!r} ... {CLUSTER!r}]",
    ],
)
def test_a_shortened_paste_is_named_as_cut_off(text):
    for cls in (None, ClusterDef):
        with pytest.raises(DecodeError, match="paste is cut off"):
            messages(text, cls)


def test_a_list_in_text_with_a_fault_is_not_taken_for_bytes():
    for text in ("int_val: [8, 1] oops: 1", '{"intVal": [8, 1], "oops": 1}'):
        with pytest.raises(DecodeError, match="oops"):
            messages(text, TensorProto)


@pytest.mark.parametrize(
    "name", ["ab" * 16, "n" * 35, "0a" * 24, "A" * 65, "x: 1 " * 8, "{" * 123, "b'a'" + " " * 30]
)
def test_printable_binary_is_not_misread(name):
    names = Names(original_node_names=[name])
    assert messages(encode(names), Names) == [names]


def test_what_parses_as_text_of_the_given_type_is_text():
    name = 'riginal_node_names: "' + "n" * 89 + '"'
    data = encode(Names(original_node_names=[name]))
    assert messages(data, Names) == [Names(original_node_names=["n" * 89])]
    assert messages(data, Names, form="binary") == [Names(original_node_names=[name])]


@pytest.mark.parametrize(
    "vector", [v for v in VECTORS if v["hex"]], ids=lambda vector: vector["name"]
)
def test_recognition_changes_no_vectors_outcome(vector):
    data = bytes.fromhex(vector["hex"])
    for source in (data, data.hex()):
        if vector["expect"] == "ok":
            (m,) = messages(source, vector["type"])
            assert encode(m, deterministic=True).hex() == vector["canonical"]
        elif vector["name"] != "tag/text_format":
            with pytest.raises(DecodeError):
                messages(source, vector["type"])


@pytest.mark.parametrize("row", table("grpc/methods.tsv"), ids=lambda row: row["path"])
@pytest.mark.parametrize("side", ["request", "response"])
def test_captured_frames(row, side):
    data = read(f"grpc/frames/{row['path'].rpartition('.')[2].replace('/', '.')}.{side}.grpc")
    ours = messages(data, row[side])
    assert len(ours) == int(row[f"{side} frames"])
    for m in ours:
        size = int.from_bytes(data[1:5], "big")
        payload = zlib.decompress(data[5 : 5 + size], 47) if data[0] else data[5 : 5 + size]
        assert_same_values(m, google(row[side]).FromString(payload))
        data = data[5 + size :]
    raw = framed(map(encode, ours))
    by_path = messages(raw, row["path"])
    assert [m for m in by_path if encode(m)] == [m for m in ours if encode(m)]
    if any(map(encode, ours)):
        assert messages(framed(map(encode, ours), "delimited"), row[side]) == ours


@pytest.mark.parametrize("framing", ["grpc", "grpc-web", "delimited"])
@pytest.mark.parametrize("times", [1, 3, 2000])
def test_framing_is_recognised(framing, times):
    data = framed([b"", *[CLUSTER] * times], framing)
    capture = Capture(data)
    assert list(capture.messages()) == [ClusterDef(), *[decode(CLUSTER, ClusterDef)] * times]
    assert (capture.framing, capture.current.source.consumed) == (framing, len(data))
    with pytest.raises(DecodeError, match=r"frame at offset \d+ declares"):
        messages(data[:-3], ClusterDef)


@pytest.mark.parametrize("framing", ["grpc", "delimited"])
def test_a_frame_larger_than_the_sample(framing):
    data = read("mobilenetv2/debug/saved_model_debug_info.pb")
    assert [encode(m) for m in messages(framed([data] * 2, framing))] == [data] * 2


@pytest.mark.parametrize(("path", "name"), BINARY + samples(".pbtxt"))
def test_type_is_detected(path, name):
    assert tfwire.describe(Capture(read(path)).message_type).full_name == name
    if not path.endswith(".pbtxt"):
        cut = Capture(read(path)[: len(read(path)) * 2 // 3])
        assert tfwire.describe(cut.message_type).full_name == name


@pytest.mark.parametrize(
    "method", ["CreateSession", "RegisterGraph", "CreateWorkerSession", "CreateContext"]
)
def test_requests_are_detected(method):
    (path,) = DATA.glob(f"grpc/frames/*.{method}.request.grpc")
    assert {type(m).__name__ for m in messages(path)} == {method + "Request"}


def test_other_messages_are_not_taken_for_a_detected_type():
    for path, name in samples(".grpc"):
        try:
            assert tfwire.describe(Capture(read(path)).message_type).full_name == name
        except UnknownTypeError:
            continue


@pytest.mark.whole
def test_each_real_message_is_read_right_bare_and_delimited():
    for cls, data in real_messages():
        for source in (data, framed([data], "delimited")):
            assert [encode(m) for m in messages(source, cls)] == [data]


def test_wrapped_grpc_is_not_taken_for_empty_delimited_messages():
    data = read("grpc/frames/MasterService.CloseSession.request.grpc")
    assert len(messages(textwrap.fill(data.hex(), 50), "CloseSessionRequest")) == 2


def test_a_bracketed_list_is_decimal():
    assert messages("[8, 20]", "Dim")[0].size == 20


@pytest.mark.parametrize("hexed", ["08031200", "0a0f3a0d120b08ffffffffffffffffff01"])
def test_nameless_structure_identifies_nothing(hexed):
    with pytest.raises(UnknownTypeError):
        messages(hexed)


def test_a_bad_fit_with_no_better_one_is_doubted():
    data = read("grpc/frames/WorkerService.RecvTensor.request.grpc")
    assert "does not fit" in run("decode", "--type", "RunGraphRequest", stdin=data).err


def test_a_tie_is_named():
    with pytest.raises(UnknownTypeError) as caught:
        detect_type(encode(ClusterDef(job=[JobDef(name="a")])))
    assert caught.value.candidates[0] == "tensorflow.ClusterDef"
    assert "tensorflow.GraphDef" in caught.value.candidates
    with pytest.raises(UnknownTypeError, match="MetaGraphDef or"):
        messages("graph_def { node { name: 'a' } }")


@pytest.mark.parametrize(
    "wrong",
    [
        "GraphDef",
        "SavedModel",
        "MetaGraphDef",
        "GraphDebugInfo",
        "ClusterDef",
        "ServerDef",
        "ConfigProto",
    ],
)
def test_a_wrong_type_is_refused_with_the_right_one(wrong):
    for path, name in BINARY + samples("small.cluster_def.pbtxt", "server_def.pbtxt"):
        if name != f"tensorflow.{wrong}":
            with pytest.raises(DecodeError, match=f"fits {name}"):
                messages(read(path), wrong)


def test_force_uses_the_type_anyway():
    data = bytes.fromhex("0801120d120b0a090a016112044e6f4f70")
    assert messages(data, GraphDef, force=True) == [decode(data, GraphDef)]


@pytest.mark.parametrize("cls", [None, SavedModel])
@pytest.mark.parametrize(
    ("data", "named"),
    [
        (b"", "empty"),
        (b"\xef\xbb\xbf \r\n", "empty"),
        (b"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 1\n", "Git LFS"),
        (b"\n\n<!DOCTYPE html>\n<html></html>", "HTML"),
        (b"\x1c\0\0\0TFL3\x14\0\x20\0", "TFLite"),
        (b"\x89HDF\r\n\x1a\n\0\0", "HDF5"),
        (b"PK\3\4\x14\0\0\0metadata.json", ".keras"),
        (b'model_checkpoint_path: "ckpt-1"\n', "checkpoint"),
        (b"\0\0\6\x08\1\x1a\2\x08\1" + bytes.fromhex("57fb808b247547db"), "checkpoint"),
        (b"\n\r\r\n\x1c\0\0\0M<+\x1a\1\0", "capture file is cut off"),
        (read("grpc/paste/tshark_fields_tcp_payload.txt"), "HTTP/2"),
        (read("grpc/paste/tshark_x_whole_packet.txt"), "headers"),
        (bytes(100000), "zero bytes"),
        (gzip.compress(bytes(100000)), "zero bytes"),
        (read("tiny/saved_model.pb") + b"\n", "a newline was added"),
        (read("tiny/saved_model.pb") + b"\r\n", "a newline was added"),
        (read("tiny/saved_model.pb") + bytes(7), "zero bytes follow"),
        (read("tiny/saved_model.pb")[:9000], "cut off"),
        (gzip.compress(read("tiny/saved_model.pb"))[:2000], "cut off"),
        (read("tiny/saved_model.pb").hex().encode()[:-1], "odd number"),
        (read("cluster/small.tf_config.json"), "TF_CONFIG"),
        (b"```json\n{}\n```\n", "code fence"),
        (b"// mine\n{}", "comment"),
        (b"00000000: \x1b[1;32m0a\x1b[0m", "colour codes"),
        (b"hello world\n", "this is text"),
        (b"12\t0a016112\n", "a column before the hex"),
        (b"0005  abcd\n0006\n0005\n0004\n", "lines are missing"),
        (b"\2" + bytes(7) + b"crc!\n\0crc!", "TFRecord file whose first length"),
        (gzip.compress(gzip.compress(read("tiny/saved_model.pb")))[:-4], "cut off"),
        (read("tiny/saved_model.pb").replace(b"\n", b"\r\n"), "line ends were converted"),
        (read("tiny/saved_model.pb").decode("latin-1").encode(), "text decoder"),
        (b"Dear reader, this is a letter.\n", "this is text"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_not_a_message_is_named(data, named, cls):
    with pytest.raises(DecodeError, match=named):
        messages(data, cls)


def test_an_empty_message_can_be_asked_for():
    assert messages(b"", ClusterDef, form="binary") == [ClusterDef()]


def test_salvage_reaches_through_a_cut_frame_and_a_cut_gzip():
    graph = read("graphs/tiny_frozen.pb")
    whole = decode(graph, GraphDef)
    for data in (
        framed([graph]),
        framed([graph], compression="gzip"),
        gzip.compress(graph, mtime=0),
        gzip.compress(framed([graph])),
    ):
        ((m, error),) = Capture(data[: len(data) // 2]).salvage()
        assert error and len(m.node) > 10 and m.node[:-1] == whole.node[: len(m.node) - 1]


def test_a_fault_in_text_of_no_given_type_is_placed():
    with pytest.raises(
        DecodeError, match=r"read as tensorflow.GraphDef: line 2, column 8: .*'name'"
    ):
        messages("node { op: 'A' }\nnode { nmae: 'a' }")


@pytest.mark.parametrize("spell", [base64.encodebytes, lambda data: repr(data).encode()])
def test_long_pastes_are_read_in_blocks(spell):
    data = read("mobilenetv2/saved_model.pb") * 2
    assert [each.data for each in Capture(spell(data)).payloads()] == [data]


@pytest.mark.parametrize("around", ["can't parse {!r}", "{{'request': {!r}}}"])
def test_bytes_in_a_line_of_a_log(around):
    data = read("cluster/small.cluster_def.pb")
    assert [each.data for each in Capture(around.format(data)).payloads()] == [data]
