"""The base of every message.

An instance holds in its `__dict__` only the fields that are set, and its class holds the defaults.
It is a dataclass to all of the `dataclasses` module, but that module takes longer to import than
tfwire does, so what it looks for is made when it first looks.
"""

from __future__ import annotations

from reprlib import recursive_repr

from .decoding.loop import Kept
from .decoding.materializing import has_elements, peek, span_of
from .descriptors.descriptor import LAZY, UNKNOWN, Descriptor, Field, schema_table
from .descriptors.kinds import Float

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from dataclasses import dataclass
    from typing import Any, ClassVar, TypeVar

    M = TypeVar("M", bound="Message")
else:

    def dataclass(**_):
        return lambda cls: cls


class _UnknownFields:
    """The attribute `unknown_fields`. It gives as bytes what the decoder has gathered in pieces."""

    def __get__(self, m: Message | None, cls: type | None = None) -> Any:
        fields = b"" if m is None else m.__dict__.get(UNKNOWN, b"")
        return fields.joined() if type(fields) is Kept else fields

    def __set__(self, m: Message, value: bytes) -> None:
        m.__dict__[UNKNOWN] = value

    def __delete__(self, m: Message) -> None:
        m.__dict__.pop(UNKNOWN, None)


class _OfDataclass:
    """A class attribute that is taken, when asked for, from a dataclass with the same fields."""

    def __init__(self, take: Callable[[Any], Any]) -> None:
        self.take = take

    def __get__(self, m: Message | None, cls: type[Message]) -> Any:
        is_declared = hasattr(cls, "__descriptor__")
        return self.take(_dataclass_of(cls) if is_declared else _as_dataclass(cls))


def _as_dataclass(cls: type[Message]) -> type:
    import dataclasses

    descriptor = getattr(cls, "__descriptor__", None)
    written = getattr(descriptor.cls, "__annotations__", {}) if descriptor else {}
    annotations, body = {UNKNOWN: "bytes"}, {UNKNOWN: dataclasses.field(default=b"")}
    for field in descriptor.declared_fields if descriptor else ():
        annotations[field.attribute] = written.get(field.attribute, "typing.Any")
        body[field.attribute] = (
            dataclasses.field(default=field.new_default())
            if field.is_singular
            else dataclasses.field(default_factory=type(field.new_default()))
        )
    twin = type("_", (), {**body, "__annotations__": annotations, "__doc__": "Its fields."})
    return dataclasses.dataclass(twin, kw_only=True, repr=False, eq=False)


_dataclass_of = schema_table(_as_dataclass)


def _signature(cls: type) -> Any:
    from inspect import signature

    return signature(cls)


@dataclass(kw_only=True)
class Message:
    """The base of every message. `unknown_fields` holds what the schema lacks, as wire bytes."""

    if TYPE_CHECKING:
        __descriptor__: ClassVar[Descriptor]
        __attributes__: ClassVar[frozenset[str]]
        unknown_fields: bytes = b""
    else:
        __annotations__ = {UNKNOWN: "bytes"}
        __attributes__ = frozenset([UNKNOWN])
        __match_args__ = ()
        __dataclass_fields__ = _OfDataclass(lambda twin: twin.__dataclass_fields__)
        __dataclass_params__ = _OfDataclass(lambda twin: twin.__dataclass_params__)
        __signature__ = _OfDataclass(_signature)
        unknown_fields = _UnknownFields()

        def __init__(self, /, **values):
            if not self.__attributes__.issuperset(values):
                stray = next(name for name in values if name not in self.__attributes__)
                raise TypeError(self.__descriptor__.no_such_field(stray, self.__attributes__))
            self.__dict__ = values

        def __replace__(self, /, **changes):
            every = {name: getattr(self, name) for name in self.__attributes__ - changes.keys()}
            return type(self)(**every, **changes)

        __copy__ = __replace__

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Message) or other.__class__ is not self.__class__:
            return NotImplemented
        ours, others = self.__dict__, other.__dict__
        for name in {key.removesuffix(LAZY) for key in (*ours, *others)}:
            field = self.__descriptor__.by_attribute.get(name)
            # An attribute that is no field is misspelt, and `encode` refuses such a message.
            is_stray = field is None and name != UNKNOWN
            if is_stray and not (name in ours and name in others and ours[name] == others[name]):
                return False
            if field is None or _same_bytes(field, ours, others):
                continue
            mine, theirs = peek(field, ours), peek(field, others)
            # NaN equals NaN here, or a message would differ from its own round trip.
            if mine != theirs and not (
                isinstance(field.kind, Float) and _without_nan(mine) == _without_nan(theirs)
            ):
                return False
        return self.unknown_fields == other.unknown_fields

    @recursive_repr()
    def __repr__(self) -> str:
        shown = []
        for name, value in _changed(self).items():
            shown.append(f"{name}={value!r}")
        return f"{type(self).__qualname__}({', '.join(shown)})"

    def __reduce__(self) -> tuple[Any, ...]:
        # By name over the defaults, so that a pickle still loads after a field is added.
        return type(self), (), _changed(self, keep=True)

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)

    def __deepcopy__(self: M, memo: dict[int, Any]) -> M:
        from copy import deepcopy

        # The default takes nine frames a level, too many for a message at the depth limit.
        twin = memo[id(self)] = object.__new__(type(self))
        for key, value in self.__dict__.copy().items():
            twin.__dict__[key] = value if key.endswith(LAZY) else deepcopy(value, memo)
        return twin


def set_fields(m: Message) -> list[Field]:
    """The fields of `m` that `encode` would write, in number order. Nothing is built."""
    fields = m.__dict__.copy()
    return [
        field
        for field in m.__descriptor__.fields
        if (
            field.is_written(fields[field.attribute])
            if field.attribute in fields
            else field.lazy_key in fields and has_elements(field, fields)
        )
    ]


def _changed(m: Message, *, keep: bool = False) -> dict[str, Any]:
    """Every attribute that differs from its default, valid or not."""
    fields, changed = m.__dict__.copy(), {}
    for field in m.__descriptor__.fields:
        if field.attribute in fields or field.lazy_key in fields:
            value = getattr(m, field.attribute) if keep else peek(field, fields)
            if type(value) is not type(field.new_default()) or value or field.is_written(value):
                changed[field.attribute] = value
    if m.unknown_fields != b"":
        changed[UNKNOWN] = m.unknown_fields
    strays = (key for key in fields if key.removesuffix(LAZY) not in m.__attributes__)
    return changed | {key: fields[key] for key in strays}


def _same_bytes(field: Field, ours: dict[str, Any], others: dict[str, Any]) -> bool:
    """Whether both hold the field lazily, as the same bytes."""
    lazy = ours.get(field.lazy_key)
    is_read = field.attribute in ours or field.attribute in others
    if lazy is None or is_read or (other := others.get(field.lazy_key)) is None:
        return False
    (a, start, end), (b, p, q) = span_of(lazy), span_of(other)
    return end - start == q - p and b.startswith(memoryview(a)[start:end], p)


def _without_nan(value: Any) -> Any:
    if isinstance(value, list):
        return [_without_nan(each) for each in value]
    if isinstance(value, dict):
        return {key: _without_nan(each) for key, each in value.items()}
    return value if value == value else "nan"
