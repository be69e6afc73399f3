"""Declaring messages: `@message` makes a descriptor of a class's `field(...)` lines.

Annotations are for readers and type checkers, and are never evaluated.
"""

from __future__ import annotations

from .base import Message
from .decoding.materializing import Container
from .descriptors.descriptor import UNKNOWN, Descriptor, Field
from .descriptors.kinds import Enum, Integer, Kind, LaterEnum, String
from .descriptors.registry import DECLARED

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping
    from enum import IntEnum
    from typing import Any, TypeVar

    from typing_extensions import dataclass_transform

    from .descriptors.descriptor import FieldType

    E = TypeVar("E", bound=IntEnum)
    M = TypeVar("M", bound=Message)
else:

    def dataclass_transform(**_):
        return lambda decorator: decorator


def field(
    number: int,
    type_: FieldType,
    *,
    oneof: str | None = None,
    optional: bool = False,
    required: bool = False,
    default: object = None,
    group: bool = False,
    extension: str = "",
    name: str = "",
    json_name: str | None = None,
) -> Any:
    """Declare a single value of a kind, an IntEnum, a message class, or `lambda: LaterClass`.

    It is None until set, unless it is a scalar with none of the first five options. An enum's
    `default` may be a member's name. `name` is the field's name, if the attribute's is another.
    """
    return Field(
        number,
        type_,
        oneof=oneof,
        optional=optional,
        required=required,
        default=default,
        group=group,
        extension=extension,
        name=name,
        json_name=json_name,
    )


def repeated(
    number: int,
    type_: FieldType,
    *,
    packed: bool | None = None,
    group: bool = False,
    extension: str = "",
    name: str = "",
    json_name: str | None = None,
) -> Any:
    """Declare a list. Numbers are written packed in proto3, unless `packed` says otherwise."""
    return Field(
        number,
        type_,
        repeated=True,
        packed=packed,
        group=group,
        extension=extension,
        name=name,
        json_name=json_name,
    )


def mapping(
    number: int, key: Kind, value: FieldType, *, name: str = "", json_name: str | None = None
) -> Any:
    """Declare a dict. Keys are integers, bools or strings."""
    if not isinstance(key, (Integer, String)) or isinstance(key, Enum):
        raise TypeError(f"a map's key is an integer, bool or string kind, not {key!r}")
    return Field(number, value, key=key, name=name, json_name=json_name)


def later(find: Callable[[], type[IntEnum]]) -> Kind:
    """The type of a field whose enum is not yet defined, as in `later(lambda: Outer.Colour)`."""
    return LaterEnum(find)


def enumeration(
    full_name: str, *, closed: bool = False, names: Mapping[str, str] | None = None
) -> Callable[[type[E]], type[E]]:
    """Declare an IntEnum as the enum `full_name`. A `closed` one takes no number but its members'.

    `names` gives, by a member's name in Python, its own name where that is another.
    """

    def declare(cls: type[E]) -> type[E]:
        members = {(names or {}).get(name, name): each for name, each in cls.__members__.items()}
        kind = Enum(cls, dict(members), full_name=full_name, closed=closed)
        cls.__kind__ = kind  # type: ignore[attr-defined]
        return cls

    return declare


@dataclass_transform(kw_only_default=True)
def message(
    full_name: str,
    *,
    proto2: bool = False,
    reserved: tuple[str, ...] = (),
    message_set: bool = False,
) -> Callable[[type[M]], type[M]]:
    """Declare a subclass of `Message` as the message `full_name`.

    In `proto2`, single values have presence, lists are unpacked, and strings may hold any bytes.
    `reserved` names fields that were removed, which the text format steps over. A
    `message_set` writes its extensions in the old format of that name.
    """
    if not isinstance(full_name, str):
        raise TypeError('@message takes the full name: @message("package.Name")')

    def declare(cls: type[M]) -> type[M]:
        if not issubclass(cls, Message) or hasattr(cls, "__descriptor__"):
            raise TypeError(f"{cls.__qualname__} must derive from Message, and from no message")
        if "__init__" in vars(cls):
            raise TypeError(f"{cls.__qualname__} cannot have an __init__ of its own")
        body = vars(cls)
        fields = [
            each.bind(_attribute(cls, name, each), proto2=proto2, message_set=message_set)
            for name, each in body.items()
            if isinstance(each, Field)
        ]
        annotated = body.get("__annotations__", {}).items()
        if UNKNOWN in body or any(
            not isinstance(body.get(name), Field) and "ClassVar" not in str(annotation)
            for name, annotation in annotated
        ):
            raise TypeError(
                f"each attribute of {cls.__qualname__} needs field(), repeated() or mapping(), "
                "and none may be called unknown_fields"
            )
        descriptor = Descriptor(full_name, cls, fields, reserved)
        descriptor.is_message_set, descriptor.registry = message_set, DECLARED.seen_from(cls)
        install(descriptor)
        DECLARED.classes.setdefault(full_name, []).append(cls)
        return cls

    return declare


def _attribute(cls: type, name: str, field: Field) -> str:
    """In a class's body Python renames `__x`. A field that gives that as its `name` keeps it."""
    given = field._given_name
    return given if given[:2] == "__" and name == f"_{cls.__name__.lstrip('_')}{given}" else name


class _LaterDefault:
    """The class attribute for the zero of an enum that is not yet defined."""

    def __init__(self, field: Field) -> None:
        self.field = field

    def __get__(self, m: Message | None, cls: type | None = None) -> Any:
        setattr(
            self.field.containing_type.cls, self.field.attribute, zero := self.field.new_default()
        )
        return zero


def install(descriptor: Descriptor) -> None:
    """Give a descriptor's class its defaults, and so make it a message."""
    cls: Any = descriptor.cls
    for each in descriptor.fields:
        if each.is_singular and not each.has_presence and isinstance(each.kind, LaterEnum):
            setattr(cls, each.attribute, _LaterDefault(each))
        else:
            setattr(
                cls, each.attribute, each.new_default() if each.is_singular else Container(each)
            )
    cls.__attributes__ = frozenset([UNKNOWN, *descriptor.by_attribute])
    cls.__descriptor__ = descriptor
    # Only where it is needed, because it makes every assignment to the class's instances slower.
    if not all(each.is_singular for each in descriptor.fields):
        cls.__delattr__ = _delete
    if hasattr(cls, "__post_init__"):
        cls.__init__ = _init_and_then_post_init


def _delete(self: Message, name: str) -> None:
    """`del` empties a list or a map, whether or not it has been read."""
    field = self.__descriptor__.by_attribute.get(name)
    if field is None or field.is_singular:
        object.__delattr__(self, name)
    else:
        self.__dict__.pop(field.lazy_key, None)
        self.__dict__.pop(name, None)


def _init_and_then_post_init(self: Any, /, **values: Any) -> None:
    Message.__init__(self, **values)
    self.__post_init__()
