"""Hypothesis strategies for messages of any type, and for damage to their bytes. They shrink."""

from functools import cache

from hypothesis import strategies as st

import tfwire
from tests.generate import EDGES, UNKNOWN


def scalars(kind, enum=None):
    if kind.name == "string":
        return st.text(max_size=5) | st.integers(0, 140).map("n".__mul__)
    if kind.name == "bytes":
        return st.binary(max_size=5) | st.just(bytes(5000))
    if kind.name == "bool":
        return st.booleans()
    if kind.name in ("float", "double"):
        return st.floats(width=8 * kind.size)
    if enum:
        return st.sampled_from(list(enum))
    edges = [n for edge in EDGES for n in (edge, -edge) if kind.low <= n <= kind.high]
    return st.sampled_from(edges) | st.integers(kind.low, kind.high)


@cache
def values(field, depth):
    one = messages(field.message, depth - 1) if field.message else scalars(field.kind, field.enum)
    if field.key:
        return st.dictionaries(scalars(field.key), one, max_size=3)
    return st.lists(one, max_size=3 if field.message else 70) if field.repeated else one


@cache
def messages(cls, depth=3):
    fields = [field for field in tfwire.describe(cls).fields if depth > 0 or not field.message]
    # Half of the choices go to what nests, or few messages would be deep.
    nesting = [field for field in fields if field.message] or fields
    chosen = st.lists(st.sampled_from(nesting) | st.sampled_from(fields), max_size=4)

    @st.composite
    def message(draw):
        m = cls()
        for field in draw(chosen) if fields else ():
            tfwire.set_field(m, field, draw(values(field, depth)))
        if unknown := draw(st.sampled_from([""] * 20 + UNKNOWN)):
            m.unknown_fields = bytes.fromhex(unknown)
        return m

    return message()


@st.composite
def damaged(draw, data):
    """`data` with one stretch replaced."""
    at = draw(st.integers(0, len(data)))
    new = draw(st.binary(max_size=2) | st.sampled_from([b"\xff" * 11, b"\x0b", b"\0"]))
    return data[:at] + new + data[at + draw(st.sampled_from([len(new), 0, 1])) :]
