"""Putting a tensor together from its slices."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import product
from math import prod
from typing import Any

from ..errors import DecodeError
from ..tensor.dtypes import DTYPES, STRING
from .entries import WHOLE, Entry


def bounded(extents: list[tuple[int, int]], shape: tuple[int, ...]) -> list[range]:
    """The indices that a slice has along each axis."""
    if len(extents) != len(shape):
        raise DecodeError("a slice has another number of axes than the tensor")
    spans = [
        range(start, whole if length == WHOLE else start + length)
        for (start, length), whole in zip(extents, shape, strict=True)
    ]
    if not all(0 <= s.start <= s.stop <= whole for s, whole in zip(spans, shape, strict=True)):
        raise DecodeError("a slice lies outside the tensor")
    return spans


def joined(entry: Entry, slices: list[list[range]], values: Iterable[Any]) -> Any:
    """The bytes or the strings of a whole tensor, from those of its slices."""
    if (total := prod(entry.shape)) != sum(prod(map(len, spans)) for spans in slices):
        raise DecodeError("its slices do not add up to it")
    width, is_filled = DTYPES[entry.dtype].size or 1, bytearray(total)
    whole: Any = [b""] * total if DTYPES[entry.dtype] is STRING else bytearray(total * width)
    for spans, part in zip(slices, values, strict=True):
        at = 0
        for start, size in runs(spans, entry.shape):
            whole[start * width : (start + size) * width] = part[at : at + size * width]
            is_filled[start : start + size] = b"\1" * size
            at += size * width
    if 0 in is_filled:
        raise DecodeError("its slices overlap")
    return whole


def runs(spans: list[range], shape: tuple[int, ...]) -> Iterator[tuple[int, int]]:
    """Where each unbroken run of a slice's values starts in the whole tensor, and its length."""
    if not all(spans):
        return
    cut = max((axis for axis, span in enumerate(spans) if len(span) != shape[axis]), default=None)
    if cut is None:
        yield 0, prod(shape)
        return
    steps = [prod(shape[axis + 1 :]) for axis in range(cut + 1)]
    for index in product(*spans[:cut], [spans[cut].start]):
        yield (
            sum(i * step for i, step in zip(index, steps, strict=True)),
            len(spans[cut]) * steps[-1],
        )
