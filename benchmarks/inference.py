"""The share of fields that `tfwire infer` and blackboxprotobuf type rightly, from one sample each.

Run `python -m benchmarks.inference`, or give it a schema, a type and some files of your own. Each
path of field numbers in a sample counts once. Integers, bools and enums are one sort, since no
bytes tell them apart. The fields inside a message that was not recognised are all wrong.
"""

import sys
from pathlib import Path

import blackboxprotobuf

import tfwire
from tfwire.capture.schemaless.inference import infer
from tfwire.wire import LEN, scan

from .workloads import DATA

SORTS = {"sint32": "sint", "sint64": "sint", "sfixed32": "fixed32", "sfixed64": "fixed64"}
SORTS |= dict.fromkeys(["int32", "int64", "uint32", "uint64", "uint", "bool", "enum"], "int")


def sort_of(name, is_packed):
    return "packed " * is_packed + SORTS.get(name, name)


def sorts_in(data, descriptor, path=()):
    """`(path, sort)` for each field of the sample, as the descriptor has it."""
    for found in scan(data):
        if field := descriptor.by_number.get(found.number):
            inner, here = field.nested_type, (*path, found.number)
            is_packed = not inner and found.wire_type == LEN != field.kind.wire_type
            yield here, "message" if inner else sort_of(field.kind.name, is_packed)
            if inner:
                yield from sorts_in(data[found.start : found.stop], inner, here)


def theirs(typedef, path=()):
    for number, field in typedef.items():
        here, name = (*path, int(number)), field["type"]
        yield here, sort_of(name.removeprefix("packed_"), name.startswith("packed_"))
        yield from theirs(field.get("message_typedef", {}), here)


def samples():
    if sys.argv[1:]:
        cls = tfwire.schema.load(sys.argv[1]).message_type(sys.argv[2])
        return [(Path(path), cls) for path in sys.argv[3:]]
    rows = [line.split("\t") for line in (DATA / "MANIFEST.tsv").read_text().splitlines()]
    found = [(DATA / row[0], row[1]) for row in rows if row[0].endswith((".pb", ".meta"))]
    return [(path, tfwire.message_type(name)) for path, name in found if name.startswith("tensorf")]


def main():
    total, right, files = 0, {"tfwire": 0, "blackboxprotobuf": 0}, samples()
    for path, cls in files:
        data = path.read_bytes()
        truth = dict(sorts_in(data, tfwire.describe(cls)))
        root = tfwire.schema.loads(infer([data])).message_type("Root")
        total += len(truth)
        guesses = (
            sorts_in(data, tfwire.describe(root)),
            theirs(blackboxprotobuf.decode_message(data)[1]),
        )
        for name, guess in zip(right, guesses, strict=True):
            right[name] += len(truth.items() & dict(guess).items())
    for name, count in right.items():
        print(f"{name}: {count / total:.1%} of {total} fields in {len(files)} files")


if __name__ == "__main__":
    main()
