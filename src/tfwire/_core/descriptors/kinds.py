"""The kinds of value that a field can hold, and each kind's rule.

A kind says which Python values it accepts and how they look on the wire, alone and packed.
Errors from here carry a reason only; the caller knows the place.
"""

from __future__ import annotations

import operator
import struct
from enum import Enum as AnyEnum
from functools import cache, cached_property

from ... import wire
from ...errors import DecodeError, EncodeError, count, quote, same_name_hint, suggest
from .varints import encode_varint

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from enum import IntEnum
    from typing import Any


def _sort_of(value: object) -> str:
    """The letter that NumPy has for this sort of value: `b` for a bool, `c` for a complex number.

    Its bools, strings and arrays have `__float__` or `__index__`, so those do not say enough. Any
    other object counts as `i`, and `V` is what bfloat16 and its like are.
    """
    if isinstance(value, (bool, complex)):
        return "b" if isinstance(value, bool) else "c"
    if getattr(value, "ndim", 0):
        return "array"
    return getattr(getattr(value, "dtype", None), "kind", "i")


# From these lengths on, a packed list is quicker in bulk.
BULK_BYTES, BULK_VALUES = 160, 32
_TABLE_LOW, _TABLE_HIGH = -8192, 16384
_BLOCK = 4096  # Joining takes 80 bytes a part, so a long list is joined in blocks.


@cache
def _bulk() -> Any:
    from . import packed

    return packed


class _ShortVarints(dict):  # type: ignore[type-arg]
    """The results of a function of an integer. Those of small integers are kept."""

    def __init__(self, function: Callable[[int], Any]) -> None:
        self.function = function

    def __missing__(self, number: int) -> Any:
        result = self.function(number)
        if _TABLE_LOW <= number < _TABLE_HIGH:
            self[number] = result
        return result


class Kind:
    """A protobuf type, such as `INT32`. `name` is its word in a .proto file."""

    is_plain = False  # Whether a value from 0 to 2**31 - 1 is its own varint.

    def __init__(self, name: str, wire_type: int, default: Any) -> None:
        self.name = name
        self.wire_type = wire_type
        self.default = default
        self.usual: Any = type(default)  # Values of any other type get a closer look.

    def __repr__(self) -> str:
        return self.name.upper()

    def __reduce_ex__(self, protocol: Any) -> Any:
        # Kinds are told apart by identity, and cloudpickle copies a class that is in `__main__`.
        own = next((name for name, each in globals().items() if each is self), None)
        return own or super().__reduce_ex__(protocol)

    def encode(self, value: Any) -> bytes:
        """What follows the tag, less any length. Raises EncodeError on a value of another kind."""
        raise NotImplementedError

    def decode(self, raw: Any) -> Any:
        """The value of an unsigned varint, or of any other wire type's payload."""
        raise NotImplementedError

    def checked(self, value: Any) -> Any:
        """`value` as it would read back. Raises EncodeError on a value of another kind."""
        raw = self.encode(value)
        return self.decode(wire.decode_varint(raw)[0] if self.wire_type == wire.VARINT else raw)

    def encode_packed(self, values: Sequence[Any]) -> bytes | None:
        """A packed block, or None if the values need `encode` one by one."""
        raise NotImplementedError

    def decode_packed(self, block: bytes) -> list[Any]:
        """The values of a packed block, as a new list."""
        raise NotImplementedError

    def _are_usual(self, values: Sequence[Any]) -> bool:
        return list(map(type, values)).count(self.usual) == len(values)

    def _wrong_type(self, value: object, wanted: str) -> EncodeError:
        return EncodeError(f"expected {wanted}, got {quote(value)}")


class Integer(Kind):
    """An integer written as a varint, unless a subclass says otherwise."""

    is_zigzag = False

    def __init__(self, name: str, bits: int, *, signed: bool, wire_type: int = wire.VARINT) -> None:
        super().__init__(name, wire_type, 0)
        self.is_plain = type(self) is Integer
        self.bits, self.mask = bits, (1 << bits) - 1
        self.low = -(1 << bits - 1) if signed else 0
        self.high = self.low + self.mask

    def check(self, value: Any) -> int:
        if type(value) is int and self.low <= value <= self.high:
            return value
        if _sort_of(value) not in "iu" or not hasattr(value, "__index__"):
            raise self._wrong_type(value, "an int")
        try:
            number = operator.index(value)
        except TypeError:
            raise self._wrong_type(value, "an int") from None
        if not self.low <= number <= self.high:
            raise EncodeError(f"{quote(number)} is out of range for {self.name}")
        return number

    def encode(self, value: Any) -> bytes:
        return encode_varint(self.check(value))

    def decode(self, raw: Any) -> Any:
        return (raw - self.low & self.mask) + self.low

    def encode_packed(self, values: Sequence[Any]) -> bytes | None:
        if not self._are_usual(values):
            return None
        encode: Any = self.varints.__getitem__
        if len(values) >= BULK_VALUES:
            # The table is quicker still, if it holds the values. A sample shows whether it does.
            sample = values[:: len(values) // 7]
            if min(sample) < _TABLE_LOW or max(sample) >= _TABLE_HIGH:
                return _bulk().encode(values, self)  # type: ignore[no-any-return]
        elif self.is_plain and values and not 0 <= values[-1] < _TABLE_HIGH:
            if min(values) < self.low or max(values) > self.high:
                return None
            encode = encode_varint
        try:
            if len(values) <= _BLOCK:
                return b"".join(map(encode, values))
            blocks = (values[at : at + _BLOCK] for at in range(0, len(values), _BLOCK))
            return b"".join(b"".join(map(encode, block)) for block in blocks)
        except EncodeError:
            return None

    def decode_packed(self, block: bytes) -> list[Any]:
        if block.isascii():
            return list(block if self.is_plain else map(self.values.__getitem__, block))
        if len(block) >= BULK_BYTES and (numbers := _bulk().decode(block, self)):
            return self._from_numbers(numbers)
        values = wire.decode_varints(block)
        if self.is_plain and max(values) <= self.high:
            return values
        return list(map(self.values.__getitem__, values))

    def _from_numbers(self, numbers: list[int]) -> list[Any]:
        return numbers

    @cached_property
    def values(self) -> dict[int, Any]:
        """`decode` as a table."""
        return _ShortVarints(self.decode)

    @cached_property
    def varints(self) -> dict[int, bytes]:
        """`encode` as a table, for values of the usual type."""
        return _ShortVarints(self.encode)


class Zigzag(Integer):
    is_zigzag = True

    def encode(self, value: Any) -> bytes:
        return encode_varint(wire.encode_zigzag(self.check(value)))

    def decode(self, raw: Any) -> Any:
        return wire.decode_zigzag(raw & self.mask)


class Bool(Integer):
    def __init__(self) -> None:
        super().__init__("bool", 64, signed=False)
        self.default, self.usual = False, bool

    def encode(self, value: Any) -> bytes:
        if _sort_of(value) != "b":
            raise self._wrong_type(value, "a bool")
        return b"\1" if value else b"\0"

    def decode(self, raw: Any) -> Any:
        return raw & self.mask != 0

    def _from_numbers(self, numbers: list[int]) -> list[Any]:
        return list(map(bool, numbers))


def _origin(enum: type) -> object:
    """What identifies an enum. A loaded one's copy, as cloudpickle makes, counts as the same."""
    return getattr(enum, "__home__", enum)


class Enum(Integer):
    """An enum. A known number is its member. Any other stays an int, unless the enum is closed.

    `names` gives the members by their names in the .proto file, where Python cannot have those.
    """

    def __init__(
        self,
        enum: type[IntEnum],
        names: dict[str, IntEnum] | None = None,
        *,
        full_name: str = "",
        closed: bool = False,
    ) -> None:
        super().__init__("enum", 32, signed=True)
        self.enum, self.usual, self.is_closed, self.full_name = enum, enum, closed, full_name
        self.is_null = full_name == "google.protobuf.NullValue"  # In JSON it is null.
        self.by_name = names or dict(enum.__members__)
        self.members = {int(member): member for member in self.by_name.values()}
        self.names = {int(member): name for name, member in reversed(self.by_name.items())}
        self.default = next(iter(self.members.values())) if closed else self.members.get(0, 0)

    def check(self, value: Any) -> int:
        if isinstance(value, AnyEnum) and _origin(type(value)) != _origin(self.enum):
            given = f"{type(value).__qualname__}.{value.name}{same_name_hint(self.enum, value)}"
            raise EncodeError(f"expected a {self.enum.__qualname__} or an int, got {given}")
        number = super().check(value)
        if self.is_closed and number not in self.members:
            raise EncodeError(f"{self.enum.__name__} has no value {number}")
        return number

    def no_such_value(self, name: str) -> str:
        """The reason to give for a name that is not a member."""
        return f"{self.enum.__name__} has no value {quote(name)}{suggest(name, self.by_name)}"

    def decode(self, raw: Any) -> Any:
        number = super().decode(raw)
        return self.members.get(number, number)

    def _from_numbers(self, numbers: list[int]) -> list[Any]:
        return list(map(self.members.get, numbers, numbers))

    def _are_usual(self, values: Sequence[Any]) -> bool:
        are_ints = set(map(type, values)) <= {self.usual, int}
        return are_ints and not (self.is_closed and set(values) - self.members.keys())


def enum_kind(enum: Any) -> Enum:
    """The kind of an IntEnum. One that was not declared with `@enumeration` is open."""
    if "__kind__" not in vars(enum):
        enum.__kind__ = Enum(enum)
    kind: Enum = enum.__kind__
    return kind


class LaterEnum(Enum):
    """The kind of an enum that is not yet defined. It becomes that kind when it is first used."""

    def __init__(self, find: Callable[[], type[IntEnum]]) -> None:
        self.name, self.wire_type, self._find = "enum", wire.VARINT, find

    def __getattr__(self, name: str) -> Any:
        if name[0] == "_":
            raise AttributeError(name)
        vars(self).update(vars(enum_kind(self._find())))
        return object.__getattribute__(self, name)


class _FixedWidth(Kind):
    """What fixed-width integers and floats share. `code` is the `struct` format."""

    code: str
    size: int

    def _set_code(self, code: str) -> None:
        self.code = code
        self.size = struct.calcsize("<" + code)
        self.wire_type = wire.I32 if self.size == 4 else wire.I64

    def decode(self, raw: Any) -> Any:
        return self.decode_packed(raw)[0]

    def encode_packed(self, values: Sequence[Any]) -> bytes | None:
        if not self._are_usual(values):
            return None
        try:
            return struct.pack(f"<{len(values)}{self.code}", *values)
        except (struct.error, OverflowError):
            return None

    def decode_packed(self, block: bytes) -> list[Any]:
        if len(block) % self.size:
            raise DecodeError(f"packs {count(len(block), 'byte')}, not a multiple of {self.size}")
        return [*struct.unpack(f"<{len(block) // self.size}{self.code}", block)]


class Fixed(_FixedWidth, Integer):
    def __init__(self, name: str, code: str) -> None:
        self._set_code(code)
        super().__init__(name, 8 * self.size, signed=code.islower(), wire_type=self.wire_type)

    def encode(self, value: Any) -> bytes:
        return (self.check(value) & self.mask).to_bytes(self.size, "little")


class Float(_FixedWidth):
    """A float or a double.

    The processor's conversion between the two sets a NaN's quiet bit, so a float's NaN is widened
    and narrowed here by moving its bits.
    """

    def __init__(self, name: str, code: str) -> None:
        super().__init__(name, wire.I32, 0.0)
        self._set_code(code)

    def encode(self, value: Any) -> bytes:
        if _sort_of(value) not in "iufV" or not hasattr(value, "__float__"):
            raise self._wrong_type(value, "a float")
        try:
            number = float(value)
            if number == number or self.size == 8:
                return struct.pack("<" + self.code, number)
        except OverflowError:
            raise EncodeError(f"{quote(value)} is out of range for {self.name}") from None
        except (TypeError, ValueError):
            raise self._wrong_type(value, "a float") from None
        bits = int.from_bytes(struct.pack("<d", number), "little")
        payload = bits >> 29 & 0x7FFFFF or 0x400000
        return (bits >> 63 << 31 | 0x7F800000 | payload).to_bytes(4, "little")

    def encode_packed(self, values: Sequence[Any]) -> bytes | None:
        block = super().encode_packed(values)
        return None if block and self._may_hold_narrow_nan(values) else block

    def decode_packed(self, block: bytes) -> list[Any]:
        values = super().decode_packed(block)
        if not self._may_hold_narrow_nan(values):
            return values
        pairs = zip(values, struct.unpack(f"<{len(values)}I", block), strict=True)
        return [value if value == value else self._widen_nan(bits) for value, bits in pairs]

    def _may_hold_narrow_nan(self, values: Sequence[float]) -> bool:
        return self.size == 4 and (total := sum(values)) != total

    @staticmethod
    def _widen_nan(bits: int) -> Any:
        wide = bits >> 31 << 63 | 0x7FF << 52 | (bits & 0x7FFFFF) << 29
        return struct.unpack("<d", wide.to_bytes(8, "little"))[0]


class String(Kind):
    """UTF-8 text. `errors` is "strict" in proto3; proto2 lets any bytes through."""

    def __init__(self, errors: str) -> None:
        super().__init__("string", wire.LEN, "")
        self.errors = errors

    def encode(self, value: Any) -> bytes:
        if not isinstance(value, str):
            raise self._wrong_type(value, "a str")
        try:
            return value.encode("utf-8", self.errors)
        except UnicodeEncodeError as error:
            raise EncodeError(f"character {error.start} is a lone surrogate") from None

    def decode(self, raw: Any) -> Any:
        try:
            return raw.decode("utf-8", self.errors)
        except UnicodeDecodeError as error:
            bad = f"byte {error.start} of it is 0x{raw[error.start]:02x}"
            raise DecodeError(f"is not valid UTF-8 ({bad})") from None


class Bytes(Kind):
    def encode(self, value: Any) -> bytes:
        if isinstance(value, bytes):
            return bytes(value)
        try:
            view = memoryview(value)
        except (TypeError, ValueError):
            raise self._wrong_type(value, "bytes") from None
        # NumPy's scalars and strings are buffers too, and an array of objects is one of pointers.
        if not view.ndim or view.format[-1] in "OwuP" or getattr(value, "ndim", 1) == 0:
            raise self._wrong_type(value, "bytes")
        return view.tobytes()

    def decode(self, raw: Any) -> Any:
        return raw


INT32 = Integer("int32", 32, signed=True)
INT64 = Integer("int64", 64, signed=True)
UINT32 = Integer("uint32", 32, signed=False)
UINT64 = Integer("uint64", 64, signed=False)
SINT32 = Zigzag("sint32", 32, signed=True)
SINT64 = Zigzag("sint64", 64, signed=True)
FIXED32 = Fixed("fixed32", "I")
FIXED64 = Fixed("fixed64", "Q")
SFIXED32 = Fixed("sfixed32", "i")
SFIXED64 = Fixed("sfixed64", "q")
FLOAT = Float("float", "f")
DOUBLE = Float("double", "d")
BOOL = Bool()
STRING = String("strict")
PROTO2_STRING = String("surrogateescape")
BYTES = Bytes("bytes", wire.LEN, b"")
MESSAGE = Kind("message", wire.LEN, None)

# By their words in a .proto file.
SCALARS = {
    kind.name: kind
    for kind in (
        *(INT32, INT64, UINT32, UINT64, SINT32, SINT64, FIXED32, FIXED64, SFIXED32, SFIXED64),
        *(FLOAT, DOUBLE, BOOL, STRING, BYTES),
    )
}
