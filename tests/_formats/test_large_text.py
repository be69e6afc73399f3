"""In a megabyte of text or JSON, long lists and maps are kept as bytes. No result may show that."""

import pytest

import tfwire
from tfwire import DecodeError, encode, tf

FORMATS = pytest.mark.parametrize("spelling", [tfwire.text, tfwire.json], ids=["text", "json"])
JOB = tf.JobDef(name="w", tasks={i: f"worker-{i}.example.com:2222" for i in range(32_000)})


@FORMATS
@pytest.mark.parametrize(
    "m",
    [
        JOB,
        tf.TensorProto(float_val=[i / 7 for i in range(120_000)], uint32_val=[300] * 30_000),
        tf.GraphDef(node=[tf.NodeDef(name="n" * 99, input=["a"] * (i % 9)) for i in range(9000)]),
    ],
    ids=["map", "numbers", "messages"],
)
def test_it_reads_back_to_the_same_bytes(spelling, m):
    printed = spelling.encode(m)
    found = spelling.decode(printed, type(m))
    assert len(printed) > 1 << 20 and any(key.endswith("(lazy)") for key in vars(found))
    assert encode(found) == encode(m) == encode(found, deterministic=True)


def test_a_key_that_comes_again_much_later():
    again = tfwire.text.decode(tfwire.text.encode(JOB) + "tasks { value: 'last' }", tf.JobDef)
    assert encode(again) == encode(tf.JobDef(name="w", tasks=JOB.tasks | {0: "last"}))
    with pytest.raises(DecodeError, match=r"tasks\['0'\]: given twice"):
        tfwire.json.decode(tfwire.json.encode(JOB)[:-2] + ', "0": ""}}', tf.JobDef)
