"""An Example to and from `{name: list}`."""

from __future__ import annotations

from collections.abc import Mapping
from numbers import Integral, Real
from typing import Any

from .._core import FLOAT, INT64, STRING
from ..errors import EncodeError, quote
from ..tf.example import BytesList, Example, Feature, Features, FloatList, Int64List


def values_of(feature: Feature) -> list[Any]:
    """A new list of a feature's values. One of no kind has none."""
    for held in (feature.int64_list, feature.float_list, feature.bytes_list):
        if held is not None:
            return list(held.value)
    return []


def to_dict(m: Example) -> dict[str, list[Any]]:
    """Each feature's values by its name: ints, floats or bytes."""
    if not hasattr(m, "features"):
        raise TypeError(f"expected an Example, got {quote(m)}")
    features = m.features.feature if m.features else {}
    return {name: values_of(feature) for name, feature in features.items()}


def from_dict(features: Mapping[str, Any]) -> Example:
    """An Example of single values, lists or arrays. Raises EncodeError.

    Strings become bytes, and bools ints. One float makes a list one of floats. An empty list has no
    kind, unless it is an array, and TensorFlow parses such a feature as missing.
    """
    if not isinstance(features, Mapping):
        raise TypeError(f"expected a dict of features, got {quote(features)}")
    made = {}
    for name, values in features.items():
        try:
            if not isinstance(name, str):
                raise EncodeError("a feature's name is a str")
            made[name] = _feature(values)
        except EncodeError as error:
            error.prepend(f"feature[{quote(name)}]")
            raise
    return Example(features=Features(feature=made))


def _type_in(array: Any) -> type | None:
    """The type of an array's values, which an empty one cannot show. None for anything else."""
    if hasattr(array, "typecode"):
        return float if array.typecode in "fd" else int
    if (dtype := getattr(array, "dtype", None)) is None:
        return None
    if "float" in str(dtype):  # bfloat16 and its like are of no kind that NumPy knows.
        return float
    return {"c": complex, **dict.fromkeys("SUOT", bytes)}.get(getattr(dtype, "kind", ""), int)


def _feature(values: Any) -> Feature:
    sort = _type_in(values)
    if hasattr(values, "tolist") and not isinstance(values, memoryview):
        values = values.tolist()
    values = list(values) if isinstance(values, (list, tuple, range)) else [values]
    if set(map(type, values)) - {int, float, bytes, str}:
        values = [each.item() if getattr(each, "ndim", 1) == 0 else each for each in values]
    types = set(map(type, values)) or {sort or int}
    if not (values or sort):
        return Feature()
    if all(issubclass(each, (str, bytes, bytearray, memoryview)) for each in types):
        raw = [STRING.encode(each) if isinstance(each, str) else bytes(each) for each in values]
        return Feature(bytes_list=BytesList(value=raw))
    if all(issubclass(each, Integral) for each in types):
        numbers = list(map(int, values))
        for extreme in (min(numbers, default=0), max(numbers, default=0)):
            INT64.check(extreme)
        return Feature(int64_list=Int64List(value=numbers))
    if not all(issubclass(each, Real) for each in types):
        raise EncodeError(
            f"expected a flat list of numbers, or one of strings; got {_kinds(types)}"
        )
    if types != {float} or FLOAT.encode_packed(values) is None:
        for each in values:
            if FLOAT.decode(FLOAT.encode(each)) != each and isinstance(each, int):
                raise EncodeError(f"{quote(each)} would be rounded in a list of floats")
    return Feature(float_list=FloatList(value=list(map(float, values))))


def _kinds(types: set[type]) -> str:
    return " and ".join(sorted(each.__name__ for each in types))
