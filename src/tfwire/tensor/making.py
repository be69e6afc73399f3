"""Making a tensor from numbers, strings, nested lists or an array."""

from __future__ import annotations

import math
import operator
from collections.abc import Sequence
from itertools import chain
from typing import Any

from ..errors import count
from ..tf.graph import DataType, TensorProto
from ..tf.names import dtype_name
from .dtypes import DTYPES, STRING, Dtype, Floats, Ints, dtype_of, refusal
from .values import MOST_AXES, check_shape, without_values

_LEAST_FLOAT = 2.0**-126
_NUMPY_NAMES = {"float16": "HALF", "float32": "FLOAT", "float64": "DOUBLE"}


def make(
    values: Any, dtype: DataType | int | None = None, shape: Sequence[int] | None = None
) -> TensorProto:
    """A tensor of a number, bytes or a `str`, of nested lists of them, or of an array.

    With no `dtype`, an array keeps its own, and Python's values get TensorFlow's usual one, or a
    wider one if they need it. `shape` rearranges the values, or is filled by a single one. Raises
    ValueError where a value would be wrapped or cut; a float is only ever rounded to the nearest.
    """
    if dtype is not None and (isinstance(dtype, bool) or not isinstance(dtype, int)):
        raise TypeError(f"dtype is a DataType, such as DataType.DT_FLOAT, not {dtype!r}")
    if hasattr(values, "__array__") and not isinstance(values, (str, bytes)):
        dtype, own_shape, held = _from_array(values, dtype)
    else:
        own_shape, flat, arrays = _flattened(values)
        dtype, held = _from_values(flat, _common_dtype(arrays, flat) if dtype is None else dtype)
    sizes = own_shape if shape is None else _reshaped(own_shape, shape)
    t = without_values(DataType(dtype), sizes)
    if not math.prod(sizes):
        return t
    if DTYPES[dtype] is STRING:
        t.string_val = held
    elif math.prod(own_shape) == 1:  # As TensorFlow writes it, and the only encoding that fills.
        setattr(t, DTYPES[dtype].listed, DTYPES[dtype].to_listed(held))
    else:
        t.tensor_content = held
    return t


def _reshaped(own: list[int], shape: Sequence[int]) -> list[int]:
    sizes, given = list(map(operator.index, shape)), math.prod(own)
    check_shape(sizes)
    if given != math.prod(sizes) and (given != 1 or (own and not math.prod(sizes))):
        raise ValueError(f"the shape {sizes} needs {count(math.prod(sizes), 'value')}, not {given}")
    return sizes


def _plain(value: Any) -> Any:
    """An array, or one of NumPy's scalars, as Python's own."""
    if isinstance(value, (bytearray, memoryview)):
        return bytes(value)
    return (
        value.tolist()
        if hasattr(value, "tolist")
        else list(value)
        if type(value) is range
        else value
    )


def _flattened(values: Any) -> tuple[list[int], list[Any], list[Any]]:
    """The shape, the values as Python's own, and the arrays and NumPy scalars that they were in."""
    shape: list[int] = []
    arrays: list[Any] = []
    flat = [values]
    while len(shape) <= MOST_AXES:
        if set(map(type, flat)) - {list, tuple, int, float, bool, complex, str, bytes}:
            arrays += [each for each in flat if hasattr(each, "tolist")]
            flat = list(map(_plain, flat))
        nests = {issubclass(each, (list, tuple)) for each in set(map(type, flat))}
        if True not in nests:
            return shape, flat, arrays
        if False in nests or len(set(map(len, flat))) > 1:
            raise ValueError(f"the lists are ragged: they differ along axis {len(shape)}")
        shape.append(len(flat[0]))
        flat = list(chain.from_iterable(flat))
    raise ValueError(f"a tensor has at most {MOST_AXES} axes")


def _common_dtype(arrays: list[Any], flat: list[Any]) -> int | None:
    """The dtype that holds those of all the `arrays` in a list, and any of Python's own values."""
    if any(getattr(each, "typecode", "") == "d" for each in arrays):
        return DataType.DT_DOUBLE
    arrays = [each for each in arrays if hasattr(each, "dtype")]
    if not arrays or any(each.dtype.kind in "OSUT" for each in arrays):
        return None
    import numpy as np

    dtypes = {each.dtype for each in arrays}
    has_plain_values = sum(each.size for each in arrays) < len(flat)
    if has_plain_values or len(dtypes) > 1:
        usual = dtype_of(_from_values(flat, None)[0])
        if usual is STRING:
            return None
        if has_plain_values:
            dtypes.add(np.dtype(usual.numpy))
    try:
        common = np.result_type(*dtypes)
    except TypeError:  # Such as bfloat16 with float16.
        return None
    # NumPy makes floats of signed integers with uint64s.
    is_lossy = common.kind == "f" and all(each.kind in "biu" for each in dtypes)
    return None if is_lossy else _own_dtype(common)


def _own_dtype(dtype: Any) -> DataType | None:
    return DataType.__members__.get("DT_" + _NUMPY_NAMES.get(dtype.name, dtype.name.upper()))


def _usual_dtypes(flat: list[Any]) -> list[str]:
    types = set(map(type, flat))
    if any(issubclass(each, (str, bytes)) for each in types):
        return ["STRING"]
    if bool in types and len(types) > 1:
        raise ValueError("the values mix bools and numbers; give a dtype")
    if complex in types or bool in types:
        return ["BOOL" if bool in types else "COMPLEX128"]
    is_whole = types and all(issubclass(each, int) for each in types)
    if is_whole:
        return ["INT32", "INT64", "UINT64"]
    # Below its least normal value, a float32 keeps fewer and fewer digits, and in the end none.
    is_tiny = all(issubclass(each, (int, float)) for each in types) and any(
        0 < abs(each) < _LEAST_FLOAT for each in flat
    )
    return ["DOUBLE"] if is_tiny else ["FLOAT", "DOUBLE"]


def _from_values(flat: list[Any], dtype: int | None) -> tuple[int, Any]:
    choices = [DataType["DT_" + name] for name in _usual_dtypes(flat)] if dtype is None else [dtype]
    for choice in choices:
        each = dtype_of(choice)
        try:
            return choice, list(map(_as_bytes, flat)) if each is STRING else each.pack(flat)
        except ValueError as error:
            reason = f"as {dtype_name(choice)}, {error}"
    raise ValueError(reason)


def _as_bytes(value: Any) -> bytes:
    if isinstance(value, (str, bytes)):
        return value.encode() if isinstance(value, str) else bytes(value)
    raise refusal(value, "is not bytes or a str")


def _from_array(values: Any, dtype: int | None) -> tuple[int, list[int], Any]:
    import numpy as np

    array = np.asarray(values)
    own = _own_dtype(array.dtype)
    if own is None and array.dtype.kind not in "OSUT":
        raise ValueError(f"TensorFlow has no dtype for NumPy's {array.dtype.name}")
    dtype = own if dtype is None else dtype
    if dtype is not None and own is not None:
        cast = array if dtype == own else _cast(np, array, dtype_of(dtype))
        if cast is not None:
            if cast.dtype.str[0] == ">":
                cast = cast.astype(cast.dtype.newbyteorder("<"))
            return dtype, list(array.shape), cast.tobytes()
    # What NumPy could not convert safely goes value by value, which also names the one at fault.
    flat = list(map(_plain, array.ravel().tolist()))
    dtype, held = _from_values(flat, DataType.DT_STRING if dtype is None and not flat else dtype)
    return dtype, list(array.shape), held


def _cast(np: Any, array: Any, to: Dtype) -> Any:
    """The array in another of NumPy's own dtypes, or None unless that plainly loses nothing."""
    if to is STRING or to.is_converted or array.dtype.kind not in "biuf" or not array.size:
        return None
    with np.errstate(all="ignore"):
        cast = array.astype(to.numpy)
        if isinstance(to, Ints):
            is_within = to.low <= array.min().item() and array.max().item() <= to.high
            return cast if is_within and (cast == array).all() else None
        if array.dtype.kind == "f" and isinstance(to, Floats):
            return cast if (np.isinf(cast) == np.isinf(array)).all() else None
        is_small = max(array.max().item(), -array.min().item()) < 2**53
        return cast if is_small and (cast.astype("c16") == array).all() else None
