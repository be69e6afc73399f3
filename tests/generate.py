"""Random valid messages of any declared type, and random damage.

Hypothesis supplies the seed. Drawing each value from it would make a message of many fields too
slow to try hundreds of times.
"""

import struct

import tfwire
from tests.support import delimited
from tfwire import wire

EDGES = [0, 1, 2, 127, 128, 300, 16383, 16384, 2**31 - 1, 2**31, 2**32 - 1, 2**63 - 1, 2**64 - 1]
TEXTS = ["", "a", "T", "dense/MatMul", "\n", "q\"\\'", "é", "层/😀", "\0\x7f\x9b", "\u202e", "#{"]
LENGTHS = [10, 18, 115, 121, 122, 123, 126, 127, 128, 1100]
UNKNOWN = ["c0a30901", "c2a309026869", "c2a309020801", "c5a30901020304", "c3a3090801c4a309"]
UNKNOWN += ["c1a3090102030405060708", "c0a3098100", "c2a30900", "c2a3098100ff"]


def scalar(rng, kind, enum=None):
    if kind.name == "string":
        return rng.choice(TEXTS) if rng.random() < 0.85 else "n" * rng.choice(LENGTHS)
    if kind.name == "bytes":
        return rng.randbytes(rng.choice([0, 1, 3, 130]))
    if kind.name == "bool":
        return rng.random() < 0.5
    if kind.name in ("float", "double"):
        code = "<f" if kind.name == "float" else "<d"
        value = struct.unpack(code, rng.randbytes(struct.calcsize(code)))[0]
        return rng.choice([0.0, -0.0, 0.5, float("inf"), float("-inf"), float("nan"), value, value])
    if enum and (kind.is_closed or rng.random() < 0.8):
        return rng.choice(list(enum))
    value = (
        rng.choice(EDGES) * rng.choice([1, 1, 1, -1]) if rng.random() < 0.5 else rng.randrange(9)
    )
    return max(kind.low, min(kind.high, value))


def message(rng, cls, depth=3, unknown=True):
    m = cls()
    fields = tfwire.describe(cls).fields
    chosen = rng.sample(fields, rng.randint(0, min(len(fields), 6)))
    for field in [*chosen, *(each for each in fields if each.required)]:
        if field.message and depth <= 0 and not field.required:
            continue

        def one(field=field):
            if field.message:
                return message(rng, field.message, depth - 1, unknown)
            return scalar(rng, field.kind, field.enum)

        count = rng.choice([1, 1, 2, 3, 6] if field.message else [1, 2, 5, 20])
        if field.key:
            value = {scalar(rng, field.key): one() for _ in range(count)}
        else:
            value = [one() for _ in range(count)] if field.repeated else one()
        for member in tfwire.describe(cls).oneofs.get(field.oneof, ()):
            setattr(m, member.attribute, None)
        setattr(m, field.attribute, value)
    if unknown and rng.random() < 0.15:
        m.unknown_fields = bytes.fromhex("".join(rng.choices(UNKNOWN, k=2)))
    return m


def damage(rng, data):
    """`data` with a few bytes changed, added, cut or repeated."""
    data = bytearray(data)
    for _ in range(rng.choice([1, 1, 1, 2, 4])):
        at = rng.randint(0, len(data))
        span = rng.choice([1, 1, 2, 9, 40])
        how = rng.randrange(7)
        if how == 0:
            del data[at:]
        elif how == 1:
            del data[at : at + span]
        elif how == 2:
            data[at:at] = data[at : at + span]
        elif how == 3:
            data[at : at + span] = bytes([rng.choice([0, 0x80, 0xFF])]) * span
        elif how == 4 and at < len(data):
            data[at] ^= 1 << rng.randrange(8)
        else:
            data[at : at + 1] = rng.randbytes(1)
    return bytes(data)


def damage_inside(rng, data):
    """Damage within one nested field, with the lengths around it made right again."""
    try:
        fields = [f for f in wire.scan(data) if f.wire_type == wire.LEN and f.stop > f.start]
    except tfwire.DecodeError:
        fields = []
    if not fields or rng.random() < 0.25:
        return damage(rng, data)
    field = rng.choice(fields)
    inner = damage_inside(rng, data[field.start : field.stop])
    return data[: field.offset] + delimited(field.number, inner) + data[field.end :]
