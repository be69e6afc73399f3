"""Declaring messages: `@message` turns a class of `field(...)` lines into a slotted dataclass.

Annotations are for readers and type checkers and are never evaluated. `repr`, `==` and copying are
inherited from `Message`, because a dataclass that writes its own takes twice as long to create.
"""

from __future__ import annotations

import dataclasses
from reprlib import recursive_repr

from ._descriptor import Descriptor, Field
from ._kinds import Enum, Float, Integer, Kind, String

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, ClassVar, TypeVar

    from typing_extensions import dataclass_transform

    from ._descriptor import FieldType

    M = TypeVar("M", bound="Message")
else:

    def dataclass_transform(**_):
        return lambda decorator: decorator


DECLARED: dict[str, list[type[Message]]] = {}


@dataclasses.dataclass(slots=True, kw_only=True, repr=False, eq=False)
class Message:
    """The base of every message. `unknown_fields` holds what the schema lacks, as wire bytes."""

    if TYPE_CHECKING:
        __descriptor__: ClassVar[Descriptor]

    unknown_fields: bytes = b""

    def __eq__(self, other: object) -> bool:
        if other.__class__ is not self.__class__:
            return NotImplemented
        for field in self.__descriptor__.fields:
            mine, theirs = getattr(self, field.attribute), getattr(other, field.attribute)
            # NaN equals NaN here, or a message would differ from its own round trip.
            if mine != theirs and not (
                isinstance(field.kind, Float) and _without_nan(mine) == _without_nan(theirs)
            ):
                return False
        return self.unknown_fields == other.unknown_fields

    @recursive_repr()
    def __repr__(self) -> str:
        shown = []
        for name, value in self._changed().items():
            shown.append(f"{name}={value!r}")
        return f"{type(self).__qualname__}({', '.join(shown)})"

    def __reduce__(self) -> tuple[Any, ...]:
        # By name over the defaults, so that a pickle still loads after a field is added.
        return type(self), (), self._changed()

    def __setstate__(self, state: dict[str, Any]) -> None:
        for name, value in state.items():
            setattr(self, name, value)

    def __copy__(self: M) -> M:
        return dataclasses.replace(self)

    def __deepcopy__(self: M, memo: dict[int, Any]) -> M:
        from copy import deepcopy

        # The default takes nine frames a level, too many for a message at the depth limit.
        twin = memo[id(self)] = type(self)()
        for name, value in self._changed().items():
            setattr(twin, name, deepcopy(value, memo))
        return twin

    def _changed(self) -> dict[str, Any]:
        changed = {}
        for field in self.__descriptor__.fields:
            value, default = getattr(self, field.attribute), field.default()
            if type(value) is not type(default) or field.is_set(value):
                changed[field.attribute] = value
        if self.unknown_fields != b"":
            changed["unknown_fields"] = self.unknown_fields
        return changed


def _without_nan(value: Any) -> Any:
    if isinstance(value, list):
        return [_without_nan(each) for each in value]
    if isinstance(value, dict):
        return {key: _without_nan(each) for key, each in value.items()}
    return value if value == value else "nan"


def field(
    number: int, type_: FieldType, *, oneof: str | None = None, optional: bool = False
) -> Any:
    """Declare a single value of a kind, an IntEnum, a message class, or `lambda: LaterClass`.

    A message, a member of a `oneof` and an `optional` field are None until set.
    """
    return Field(number, type_, oneof=oneof, optional=optional)


def repeated(number: int, type_: FieldType, *, packed: bool | None = None) -> Any:
    """Declare a list. Numbers are written packed in proto3, unless `packed` says otherwise."""
    return Field(number, type_, repeated=True, packed=packed)


def mapping(number: int, key: Kind, value: FieldType) -> Any:
    """Declare a dict. Keys are integers, bools or strings."""
    if not isinstance(key, (Integer, String)) or isinstance(key, Enum):
        raise TypeError(f"a map's key is an integer, bool or string kind, not {key!r}")
    return Field(number, value, key=key)


@dataclass_transform(kw_only_default=True)
def message(
    full_name: str, *, proto2: bool = False, reserved: tuple[str, ...] = ()
) -> Callable[[type[M]], type[M]]:
    """Declare a subclass of `Message` as the message `full_name`.

    In `proto2`, single values have presence, lists are unpacked, and strings may hold any bytes.
    `reserved` names fields that were removed, which the text format steps over.
    """
    if not isinstance(full_name, str):
        raise TypeError('@message takes the full name: @message("package.Name")')

    def declare(cls: type[M]) -> type[M]:
        if not issubclass(cls, Message) or hasattr(cls, "__descriptor__"):
            raise TypeError(f"{cls.__qualname__} must derive from Message, and from no message")
        if "__init__" in vars(cls):
            raise TypeError(f"{cls.__qualname__} cannot have an __init__ of its own")
        fields = []
        for name, declared in list(vars(cls).items()):
            if isinstance(declared, Field):
                fields.append(declared.bind(name, proto2=proto2))
                default = declared.default()
                if declared.singular:
                    setattr(cls, name, dataclasses.field(default=default))
                else:
                    setattr(cls, name, dataclasses.field(default_factory=type(default)))
        cls.__doc__ = cls.__doc__ or full_name  # Else `dataclass` builds one, slowly.
        cls = dataclasses.dataclass(slots=True, kw_only=True, repr=False, eq=False)(cls)
        names = [each.name for each in dataclasses.fields(cls) if each.name != "unknown_fields"]
        if names != [each.attribute for each in fields]:
            raise TypeError(
                f"each attribute of {cls.__qualname__} needs field(), repeated() or mapping(), "
                "and none may be called unknown_fields"
            )
        cls.__descriptor__ = Descriptor(full_name, cls, fields, reserved)
        DECLARED.setdefault(full_name, []).append(cls)
        return cls

    return declare
