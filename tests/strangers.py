"""Messages of other people's schemas, made up from the values that such messages hold."""

import struct

from google.protobuf import descriptor_pb2

from tests.support import delimited, read
from tfwire import wire

WORDS = (
    "alice Bob Smith Paris red OPEN Pending worker main GET Add user_id en-US v1.2.3 CPU T value"
)
TEXTS = [
    *WORDS.split(),
    "a@example.com",
    "https://example.com/a",
    "db.example.com:5432",
    "10.0.0.7",
]
TEXTS += ["Hello, world", "2024-05-01T10:00:00Z", "/var/log/app.log", "main.py", "3f9c2a71"]
SCALARS = [
    lambda rng, n: delimited(n, rng.choice(TEXTS).encode()),
    lambda rng, n: (
        wire.encode_tag(n, 0) + wire.encode_varint(rng.choice([1, 1, 2, 3, 7, 200, 2**40]))
    ),
    lambda rng, n: wire.encode_tag(n, 0) + b"\1",
    lambda rng, n: wire.encode_tag(n, 1) + struct.pack("<d", rng.uniform(0, 100)),
    lambda rng, n: wire.encode_tag(n, 5) + struct.pack("<f", rng.random()),
    lambda rng, n: delimited(n, rng.randbytes(16)),
]


def schema(rng, depth=3):
    """A function that writes one message of a new random type."""
    fields = []
    for number in range(1, rng.choice([1, 1, 2, 2, 3, 4, 6, 9]) + 1):
        if depth and rng.random() < 0.4:
            inner = schema(rng, depth - 1)
            fields.append((number, lambda rng, n, inner=inner: delimited(n, inner(rng)), 0.5))
        else:
            fields.append((number, rng.choices(SCALARS, [8, 4, 1, 1, 1, 1])[0], 0.1))
    fields = [(number, write, rng.random() < share) for number, write, share in fields]
    return lambda rng: b"".join(
        write(rng, number)
        for number, write, is_list in fields
        for _ in range(rng.randint(1, 6) if is_list else rng.random() < 0.85)
    )


def made_up(rng, count):
    return [data for _ in range(count) if (data := schema(rng)(rng))]


def descriptors():
    """Real messages that are not TensorFlow's: the parts of a FileDescriptorSet."""
    files = descriptor_pb2.FileDescriptorSet.FromString(read("tensorflow-2.21.desc")).file
    types = [each for file in files for each in (*file.message_type, *file.enum_type)]
    return [each.SerializeToString() for each in (*files, *types)]
