"""A type is named only on good evidence, and nothing is changed or lost under a guess."""

import random

import pytest

import tfwire
from tests import strangers
from tests.effort import sample
from tests.fuzz.targets import real_messages
from tests.support import BINARY, DATA, framed, read, run, table
from tfwire import DecodeError, decode, encode, tf
from tfwire.capture import Capture, Frame, UnknownTypeError
from tfwire.tf.methods import method_types

CLUSTER = read("cluster/small.cluster_def.pb")


def named(data):
    try:
        return Capture(data).message_type
    except DecodeError:
        return None


def test_real_sub_messages_are_seldom_misnamed():
    pairs = real_messages()
    wrong = [(cls, data) for cls, data in sample(pairs, 20) if named(data) not in (None, cls)]
    assert len(pairs) > 1500 and len(wrong) < len(sample(pairs, 20)) / 1000, wrong


def test_strangers_messages_are_seldom_named():
    """The weights were set on seed 0, and on none of the descriptors."""
    messages = strangers.made_up(random.Random(2027), 800) + strangers.descriptors()
    right = (None, tfwire.message_type("google.protobuf.FileDescriptorProto"))
    wrong = [data for data in sample(messages, 20) if named(data) not in right]
    assert len(messages) > 1000 and len(wrong) < len(sample(messages, 20)) / 500, wrong


def test_unknown_bytes_count_against_a_type():
    assert named(CLUSTER) is tf.ClusterDef is named(CLUSTER + b"\x48\1")
    assert named(CLUSTER[:32] + tfwire.wire.encode_tag(2, 2) + b"\x80\x20" + b"x" * 4096) is None


def test_a_refusal_lists_what_would_fit():
    with pytest.raises(UnknownTypeError, match="too little") as caught:
        tfwire.capture.detect_type(encode(tf.VersionDef(producer=9, bad_consumers=[3])))
    assert "tensorflow.VersionDef" in caught.value.candidates and "--" not in str(caught.value)


def test_text_is_not_guessed_at_where_its_numbers_depend_on_the_type():
    result = run("encode", stdin='node { name: "a" device: "/cpu:0" }')
    assert result.status == 1 and "GraphDef or tensorflow.CostGraphDef" in result.err


def test_a_later_message_of_another_type_is_refused():
    stream = read("grpc/paste/message.grpc") + framed([CLUSTER])
    result = run("decode", stdin=stream)
    assert result.status == 1 and "message 2: this does not fit" in result.err


def test_encode_keeps_the_bytes_under_a_guess_and_says_what_it_guessed():
    odd = read("cluster/config_proto.pb") + b"\x38\x02"
    result = run("encode", stdin=odd.hex())
    assert result.raw == odd and "read as tensorflow.ConfigProto (hex)" in result.err


@pytest.mark.parametrize(("path", "name"), sample((e for e in BINARY if len(read(e[0])) > 4000), 4))
def test_a_download_whose_tail_is_zeros(path, name):
    data, cls = read(path), tfwire.message_type(name)
    kept = data[: len(data) * 3 // 5].rstrip(b"\0")
    ((m, error),) = Capture(kept.ljust(len(data), b"\0")).salvage()
    assert f"zero bytes follow {len(kept)} good ones" in str(error)
    assert m == tfwire.salvage(kept, cls)[0] != cls()


def test_only_may_be_an_iterator():
    both = Capture(framed([CLUSTER] * 2)).messages(only=iter(["job.name"]))
    assert [[job.name for job in m.job] for m in both] == [["ps", "worker"]] * 2


def trailer(text):
    return Frame(text, 0, trailer=True)


def streams():
    for row in table("grpc/methods.tsv"):
        stem = f"grpc/frames/{row['path'].rpartition('.')[2].replace('/', '.')}"
        frames = [
            tfwire.capture.read_frames(read(f"{stem}.{s}.grpc")) for s in ("request", "response")
        ]
        yield (
            row["path"],
            "grpc",
            [  # TensorFlow writes one response's fields out of order, and text has no order.
                encode(decode(frame.data, cls))
                for side, cls in zip(frames, method_types(row["path"]), strict=True)
                for frame in side
            ],
        )
    yield "ClusterDef", "grpc", [b""]
    yield "ClusterDef", "delimited", [b"", b"", CLUSTER, b""]
    yield "ClusterDef", "grpc", [CLUSTER, b""] * 2000
    failed, fine = (
        trailer(b'grpc-status: 3\r\ngrpc-message: "\xe9"\r\n'),
        trailer(b"grpc-status:0\r\n"),
    )
    for frames in ([CLUSTER, failed], [failed], [fine], [b"", fine, CLUSTER, failed, b"", fine]):
        yield "ClusterDef", "grpc-web", frames


@pytest.mark.parametrize("flags", [[], ["--json"]])
@pytest.mark.parametrize(("name", "framing", "frames"), list(streams()), ids=lambda x: str(x)[-24:])
def test_decode_then_encode_gives_the_same_stream(name, framing, frames, flags):
    data = framed(frames, framing)
    printed = run("decode", "-t", name, *flags, stdin=data)
    assert printed.status == 0
    assert run("encode", "-t", name, "--framing", framing, stdin=printed.raw).raw == data


def test_a_response_that_could_pass_for_its_request_is_labelled():
    path = "/tensorflow.WorkerService/RecvTensor"
    options = tf.Any(type_url="x/y", value=b"1")
    data = framed(encode(cls(transport_options=options)) for cls in method_types(path))
    for flags in ([], ["--json"]):
        printed = run("decode", "-t", path, *flags, stdin=data).raw
        assert run("encode", "-t", path, "--framing", "grpc", stdin=printed).raw == data
    unlabelled = run("encode", "-t", path, stdin='transport_options { type_url: "a" }')
    assert unlabelled.status == 1 and "--side" in unlabelled.err


def test_a_faulty_cluster_is_still_shown_by_the_command_that_asks_for_one():
    data = encode(tf.ClusterDef(job=[tf.JobDef(name="w", tasks={0: "host"})]))
    assert named(data) is None and decode(data, tf.ClusterDef)
    assert "host" in run("cluster", stdin=data).out


def test_a_name_is_suggested_only_if_it_is_close():
    for name, near in [("RecvTensr", True), ("recvtensor", True), ("RecvBlob", False)]:
        for spec in (f"/tensorflow.WorkerService/{name}", f"{name}Request"):
            assert ("did you mean" in run("decode", DATA / "tiny", "-t", spec).err) == near
