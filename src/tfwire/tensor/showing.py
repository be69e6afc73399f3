"""Tensors as text: in a line, whole, and as JSON. Each is written a block at a time."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator
from itertools import accumulate, chain, islice
from json import dumps
from typing import Any

from .._formats.floats import format_single
from ..errors import DecodeError, count, printable
from ..text.literals import quote_bytes
from ..tf.graph import TensorProto
from ..tf.names import dtype_name
from .dtypes import Floats
from .search import AtStep, Named
from .values import MAX_FILL, Values, own, shape_of

_FIRST = 6
_LONGEST_STRING = 24


def _formatter(values: Values, longest: int | None = None) -> Callable[[Any], str]:
    """Floats get the fewest digits that the dtype reads back to the same value."""
    dtype = values.dtype

    def real(value: float) -> str:
        if dtype.size >= 4 or not math.isfinite(value):
            return format_single(value) if dtype.size == 4 * dtype.per_value else repr(value)
        for digits in range(1, 6):
            try:
                if dtype.unpack(dtype.pack([short := float(f"{value:.{digits}g}")]))[0] == value:
                    return repr(short if abs(value) < 1 or not value.is_integer() else value)
            except ValueError:  # Rounded up past the largest.
                continue
        return repr(value)

    if dtype.numpy == "O":
        return lambda raw: quote_bytes(raw[:longest]) + "..." * (len(raw) > (longest or len(raw)))
    if dtype.per_value == 2:
        return lambda value: f"{real(value.real)}+{real(value.imag)}j".replace("+-", "-")
    return real if isinstance(dtype, Floats) else str


def _heading(t: TensorProto) -> str:
    return f"{dtype_name(t.dtype)} {shape_of(t)[:32]}"


def _first_values(values: Values) -> str:
    shown = ", ".join(map(_formatter(values, _LONGEST_STRING), values.unpacked(0, _FIRST)))
    return f"[{shown}{', ...' * (values.size > _FIRST)}]" if values.shape else shown


def note(t: Any) -> str:
    """The comment that `decode` puts on a tensor, whose class may be a loaded schema's."""
    try:
        t = own(t)
    except DecodeError:
        return "not TensorFlow's tensor"
    try:
        return f"{_heading(t)} = {_first_values(Values(t, _FIRST))}"
    except ValueError as error:
        return f"{_heading(t)}: {error}"


def summary(named: Named) -> str:
    """One line: the name, dtype, shape, range, count of NaNs and first values."""
    step = f"  step {named.step}" if isinstance(named, AtStep) else ""
    opening = f"{printable(named.name)}{step}  {_heading(named.tensor)}"
    try:
        values = Values(named.tensor)
    except ValueError as error:
        return f"{opening}  ({error})\n"
    low, high, nans = values.extremes()
    facts = (
        [" to ".join(map(_formatter(values), (low, high)))]
        if low is not None and values.size > 1
        else []
    )
    if isinstance(values.dtype, Floats) and (values.size > 1 or nans):
        facts.append(count(nans, "NaN"))
    return "  ".join(filter(None, [opening, ", ".join(facts), _first_values(values)])) + "\n"


def _nested(values: Values, format_value: Callable[[Any], str], is_laid_out: bool) -> Iterator[str]:
    """The values between brackets. If it `is_laid_out`, each row has a line."""
    words: Iterator[str] = chain.from_iterable(
        map(format_value, each) for each in values.blocks(values.size)
    )
    shape = values.shape
    if 0 in shape:  # What is left of such a tensor is its empty lists.
        shape = shape[: shape.index(0)]
        words = ("[]" for _ in range(math.prod(shape)))
    if not shape:
        yield from words
        return
    spans = list(accumulate(shape[-2::-1], int.__mul__))  # Rows in each outer list, inner first.
    for row in range(math.prod(shape[:-1])):
        opened = 1 + sum(row % span == 0 for span in spans)
        gap = "\n" + " " * (len(shape) - opened) if is_laid_out else " "
        yield ("," + gap) * (row > 0) + "[" * opened
        for at in range(0, shape[-1], 4096):
            yield ", " * (at > 0) + ", ".join(islice(words, min(4096, shape[-1] - at)))
        yield "]" * (1 + sum((row + 1) % span == 0 for span in spans))


def whole(named: Named) -> Iterator[str]:
    """The summary, and then every value. Raises ValueError as `to_list` does."""
    values = Values(named.tensor)
    values.check_fill(MAX_FILL, nested=True)
    yield summary(named)
    yield from _nested(values, _formatter(values), True)
    yield "\n"


def _in_json(value: Any) -> str:
    if type(value) is bytes:
        return dumps(value.decode("utf-8", "surrogateescape"))
    if type(value) is complex:
        return f"[{_in_json(value.real)}, {_in_json(value.imag)}]"
    if type(value) is float and not math.isfinite(value):
        return f'"{dumps(value)}"'
    return dumps(value) if type(value) is bool else repr(value)


def _values_in_json(t: TensorProto) -> Iterator[str]:
    try:
        values = Values(t)
        values.check_fill(MAX_FILL, nested=True)
    except ValueError as error:
        yield f', "values": null, "error": {dumps(str(error))}'
    else:
        yield ', "values": '
        yield from _nested(values, _in_json, False)


def _stats_in_json(t: TensorProto) -> Iterator[str]:
    try:
        low, high, nans = Values(t).extremes()
    except ValueError as error:
        yield f', "error": {dumps(str(error))}'
    else:
        low, high = ("null" if each is None else _in_json(each) for each in (low, high))
        yield f', "min": {low}, "max": {high}, "nans": {nans}'


def as_json(tensors: Iterable[Named], *, stats: bool = False) -> Iterator[str]:
    """One list of `{"name", "dtype", "shape", "values"}`. With no values, "error" says why.

    With `stats`, "min", "max" and "nans" stand in place of the values.
    """
    yield "["
    separator = ""
    for named in tensors:
        t = named.tensor
        about: dict[str, Any] = {"name": named.name}
        about |= {"step": named.step} if isinstance(named, AtStep) else {}
        about |= {"dtype": dtype_name(t.dtype), "shape": shape_of(t)}
        yield separator + dumps(about)[:-1]
        yield from _stats_in_json(t) if stats else _values_in_json(t)
        yield "}"
        separator = ", "
        del named, t  # Only one is in memory at a time.
    yield "]\n"
