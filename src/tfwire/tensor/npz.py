"""Writing tensors as NumPy's .npz, with no NumPy: a zip of .npy files of version 1.0."""

from __future__ import annotations

import struct
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import BinaryIO

from ..errors import printable, quote
from ..tf.graph import TensorProto
from .dtypes import DTYPES, STRING
from .search import Named
from .values import MAX_FILL, Values

_BLOCK = 1 << 16
_DROPS_ZEROS = "NumPy would drop the zero bytes that end a string of it"


def write_npz(stream: BinaryIO, tensors: Iterable[Named], *, max_fill: int = MAX_FILL) -> list[str]:
    """Write each tensor under its name, and return the names used. Raises ValueError.

    A name that recurs gets `#2` and so on. Dtypes are those of `to_numpy`, but strings have a fixed
    width, so that loading needs no pickle. If one ends in a zero byte they are NumPy's raw `void`.
    """
    import zipfile

    used: dict[str, None] = {}
    copies: dict[str, int] = {}
    with zipfile.ZipFile(stream, "w") as archive:
        for named in tensors:
            # A name is data, and must not lead out of the folder if the archive is unpacked.
            parts = printable(named.name)[:4096].replace("\\", "_").split("/")
            name = stem = "/".join("_" if part in ("", ".", "..") else part for part in parts)
            # NumPy also finds the array `a` under the name `a.npy`.
            while not used.keys().isdisjoint((name, name + ".npy", name.removesuffix(".npy"))):
                copies[stem] = copies.get(stem, 1) + 1
                name = f"{stem}#{copies[stem]}"
            used[name] = None
            try:
                with archive.open(name + ".npy", "w", force_zip64=True) as file:
                    file.writelines(_npy(Values(named.tensor), max_fill))
            except ValueError as error:
                raise ValueError(f"the tensor {quote(named.name)}: {error}") from None
            del named  # Only one is in memory at a time.
    return list(used)


def why_unwritable(t: TensorProto) -> str:
    """A clause that says why an .npz cannot hold a valid tensor, or nothing if it can."""
    if t.dtype not in DTYPES:
        return "which holds no numbers or strings"
    with suppress(ValueError):  # `write_npz` reports one that is not valid.
        if DTYPES[t.dtype] is STRING and _loses_zeros(Values(t).held):
            return f"since {_DROPS_ZEROS}"
    return ""


def _loses_zeros(strings: list[bytes]) -> bool:
    return any(each.endswith(b"\0") for each in strings) and len(set(map(len, strings))) > 1


def _npy(values: Values, max_fill: int) -> Iterator[bytes]:
    dtype = values.dtype
    values.check_fill(max_fill)
    width = max(map(len, values.held), default=0) or 1 if dtype is STRING else 0
    sort = "S"
    if width:
        if any(each.endswith(b"\0") for each in values.held):  # NumPy's strings drop those.
            sort = "V"
            if _loses_zeros(values.held):
                raise ValueError(_DROPS_ZEROS)
        if width * values.size - sum(map(len, values.held)) > 8 * max(max_fill, MAX_FILL):
            raise ValueError("its strings would take too much room at one width")
    about = {"descr": f"|{sort}{width}" if width else "<" + dtype.numpy, "fortran_order": False}
    header = repr(about | {"shape": tuple(values.shape)})
    header += " " * (-(len(header) + 11) % 64) + "\n"
    yield b"\x93NUMPY\1\0" + len(header).to_bytes(2, "little") + header.encode()
    if width:
        for block in values.blocks(values.size):
            yield from (each.ljust(width, b"\0") for each in block)
    elif dtype.is_converted:
        code = "f" if dtype.numpy == "f4" else dtype.code
        yield from (
            struct.pack(f"<{len(each)}{code}", *each) for each in values.blocks(values.size)
        )
    else:
        yield values.held
        for at in range(values.given, values.size, _BLOCK):
            yield values.last * min(_BLOCK, values.size - at)
