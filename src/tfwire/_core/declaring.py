"""Declaring messages: `@message` makes a descriptor of a class's `field(...)` lines.

Annotations are for readers and type checkers, and are never evaluated.
"""

from __future__ import annotations

from .base import Message
from .decoding.unread import Container
from .schema.descriptor import UNKNOWN, Descriptor, Field
from .schema.kinds import Enum, Integer, Kind, String
from .schema.registry import DECLARED

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, TypeVar

    from typing_extensions import dataclass_transform

    from .schema.descriptor import FieldType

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
    json_name: str = "",
) -> Any:
    """Declare a single value of a kind, an IntEnum, a message class, or `lambda: LaterClass`.

    A message, a member of a `oneof` and an `optional` field are None until set.
    """
    return Field(number, type_, oneof=oneof, optional=optional, json_name=json_name)


def repeated(
    number: int, type_: FieldType, *, packed: bool | None = None, json_name: str = ""
) -> Any:
    """Declare a list. Numbers are written packed in proto3, unless `packed` says otherwise."""
    return Field(number, type_, repeated=True, packed=packed, json_name=json_name)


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
        body = vars(cls)
        fields = [f.bind(name, proto2=proto2) for name, f in body.items() if isinstance(f, Field)]
        annotated = body.get("__annotations__", {}).items()
        if UNKNOWN in body or any(
            not isinstance(body.get(name), Field) and "ClassVar" not in str(annotation)
            for name, annotation in annotated
        ):
            raise TypeError(
                f"each attribute of {cls.__qualname__} needs field(), repeated() or mapping(), "
                "and none may be called unknown_fields"
            )
        install(Descriptor(full_name, cls, fields, reserved))
        DECLARED.classes.setdefault(full_name, []).append(cls)
        return cls

    return declare


def install(descriptor: Descriptor) -> None:
    """Give a descriptor's class its defaults, and so make it a message."""
    cls: Any = descriptor.cls
    for each in descriptor.fields:
        setattr(cls, each.attribute, each.default() if each.singular else Container(each))
    cls.__attributes__ = frozenset([UNKNOWN, *descriptor.by_attribute])
    cls.__descriptor__ = descriptor
    # Only where it is needed, because it makes every assignment to the class's instances slower.
    if not all(each.singular for each in descriptor.fields):
        cls.__delattr__ = _delete
    if hasattr(cls, "__post_init__"):
        cls.__init__ = _init_and_then_post_init


def _delete(self: Message, name: str) -> None:
    """`del` empties a list or a map, whether or not it has been read."""
    field = self.__descriptor__.by_attribute.get(name)
    if field is None or field.singular:
        object.__delattr__(self, name)
    else:
        self.__dict__.pop(field.unread, None)
        self.__dict__.pop(name, None)


def _init_and_then_post_init(self: Any, /, **values: Any) -> None:
    Message.__init__(self, **values)
    self.__post_init__()
