"""Descriptors: what a declaration says, in the form that every codec reads."""

from __future__ import annotations

from enum import IntEnum
from functools import cached_property, wraps
from keyword import iskeyword
from sys import intern

from ... import wire
from ...errors import EncodeError, quote, suggest
from .kinds import MESSAGE, PROTO2_STRING, STRING, Enum, Kind, enum_kind
from .registry import DECLARED, Registry

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator
    from typing import Any, TypeAlias, TypeVar

    from ..base import Message

    F = TypeVar("F", bound=Callable[..., Any])
    FieldType: TypeAlias = Kind | type[IntEnum] | type[Message] | Callable[[], type[Message]]


LAZY = " (lazy)"  # After a field's attribute, it is the key of that field's lazy bytes.
UNKNOWN = "unknown_fields"


def schema_table(build: F) -> F:
    """Cache a function of a descriptor or a message class, and of any further arguments.

    The result is kept on the descriptor, so it is freed with its schema. Two threads may build the
    same table at once. Both then get the first, so no lock is needed.
    """

    @wraps(build)
    def cached(of: Any, *rest: Any) -> Any:
        tables = (of if isinstance(of, Descriptor) else describe(of))._tables
        try:
            return tables[build, of, rest]
        except KeyError:
            return tables.setdefault((build, of, rest), build(of, *rest))

    table: Any = cached
    typed: F = table
    return typed


def implied_name(attribute: str) -> str:
    """A field's name, if it is given none: its attribute, less the underscore after a keyword."""
    return attribute[:-1] if attribute[-1] == "_" and iskeyword(attribute[:-1]) else attribute


def is_field_number(number: int, is_item: bool) -> bool:
    """An item of a message set has its number in a varint of its own, and not in a tag."""
    most = 2**31 - 2 if is_item else wire.MAX_FIELD_NUMBER
    return 1 <= number <= most and not 19000 <= number <= 19999


def camel_case(name: str) -> str:
    first, *rest = name.split("_")
    return first + "".join(word[:1].upper() + word[1:] for word in rest)


class Field:
    """One field of a message.

    `name` is its name in the .proto file and `attribute` its name in Python. For a map, `key` is
    the keys' kind, and `kind`, `message` and `enum` describe the values.
    A `group` is written between two tags, and not behind a length. `extension` is the full name of
    a field that extends its message from outside, and in a message set such a field is an item.
    """

    def __init__(
        self,
        number: int,
        type_: FieldType,
        *,
        repeated: bool = False,
        key: Kind | None = None,
        oneof: str | None = None,
        optional: bool = False,
        required: bool = False,
        default: Any = None,
        packed: bool | None = None,
        group: bool = False,
        extension: str = "",
        name: str = "",
        json_name: str | None = None,
    ) -> None:
        if not is_field_number(number, bool(extension)):
            raise ValueError(f"{number} is not a field number that protobuf allows")
        self.containing_type: Descriptor
        self.number, self.repeated, self.key, self.oneof = number, repeated, key, oneof
        self.required, self.group, self.extension = required, group, extension
        self.name, self.attribute, self.lazy_key = f"({extension})" if extension else name, "", ""
        self.packed = self._is_item = False
        self._type, self._packed, self._given_default = type_, packed, default
        self._given_name = name
        if extension or json_name is not None:
            self.json_name = f"[{extension}]" if extension else str(json_name)
        if isinstance(type_, Kind):
            self.kind = type_
        elif isinstance(type_, type) and issubclass(type_, IntEnum):
            self.kind = enum_kind(type_)
        elif hasattr(type_, "__descriptor__") or (callable(type_) and not isinstance(type_, type)):
            self.kind = MESSAGE
        else:
            raise TypeError(f"a field holds a kind, an IntEnum or a message, not {type_!r}")
        if packed and self.kind.wire_type == wire.LEN:
            raise TypeError(f"a {self.kind.name} field cannot be packed")
        if group and self.kind is not MESSAGE:
            raise TypeError("a group holds a message")
        self.is_singular = not repeated and key is None
        is_tracked = optional or required or oneof or extension or default is not None
        self.has_presence = self.is_singular and bool(is_tracked or self.kind is MESSAGE)

    def bind(self, attribute: str, *, proto2: bool = False, message_set: bool = False) -> Field:
        """Take an attribute, and the defaults of the message's syntax."""
        self.attribute, self.lazy_key = intern(attribute), intern(attribute + LAZY)
        self.name = self.name or implied_name(attribute)
        self._is_item = message_set and bool(self.extension)
        if not is_field_number(self.number, self._is_item):
            raise ValueError(f"{self.number} is not a field number that protobuf allows")
        if self.repeated and self.kind.wire_type != wire.LEN:
            self.packed = not proto2 if self._packed is None else self._packed
        if proto2:
            self.has_presence = self.is_singular
            self.kind = PROTO2_STRING if self.kind is STRING else self.kind
            self.key = PROTO2_STRING if self.key is STRING else self.key
        return self

    @cached_property
    def enum(self) -> type[IntEnum] | None:
        """The class of an enum field's values, else None."""
        return self.kind.enum if isinstance(self.kind, Enum) else None

    @cached_property
    def declared_default(self) -> Any:
        """What `[default = ...]` says, else None. An unset field is still None."""
        is_name = isinstance(self.kind, Enum) and isinstance(self._given_default, str)
        return self.kind.by_name[self._given_default] if is_name else self._given_default  # type: ignore[attr-defined]

    @cached_property
    def message(self) -> type[Message] | None:
        """The class of a message field's values, else None."""
        if self.kind is not MESSAGE:
            return None
        declared: Any = self._type
        cls: type[Message] = declared if isinstance(declared, type) else declared()
        return describe(cls).cls

    @cached_property
    def json_name(self) -> str:
        """The name in lowerCamelCase, as JSON has it."""
        return camel_case(self.name)

    @cached_property
    def text_name(self) -> str:
        """The name in the text format, which differs for a group and for an extension."""
        if not (self.extension or self.group):
            return self.name
        held = describe(self.message).full_name if self.message else ""
        if self.extension:  # An item goes by its type's name, if that is where it is declared.
            is_own = self._is_item and self.extension.rpartition(".")[0] == held
            return f"[{held if is_own else self.extension}]"
        scope, _, name = held.rpartition(".")
        return (
            name
            if scope == self.containing_type.full_name and name.lower() == self.name
            else self.name
        )

    @property
    def _is_closed(self) -> bool:
        """Whether this holds an enum that takes no number but its members'."""
        return isinstance(self.kind, Enum) and self.kind.is_closed

    @cached_property
    def map_entry(self) -> Descriptor:
        """A map's entry: on the wire and in text, a message of a key and a value."""
        assert self.key is not None
        key = Field(1, self.key, optional=True).bind("key")
        value = Field(2, self._type if self.kind is MESSAGE else self.kind, optional=True)
        cls: Any = MapEntry
        return Descriptor(f"{self.name} entry", cls, [key, value.bind("value")])

    @property
    def nested_type(self) -> Descriptor | None:
        """What the field's bytes hold, if they are a message or a map's entry."""
        return self.map_entry if self.key else describe(self.message) if self.message else None

    def _items_in(self, value: Any) -> Iterable[tuple[Any, Any]]:
        """Each value of a field that is set, with its key or its index."""
        each: Iterable[Any] = (
            value.items() if self.key else enumerate(value if self.repeated else (value,))
        )
        return each

    def checked_container(self, value: Any) -> Any:
        """A list's or a map's value as one of Python's own. Raises EncodeError if it is neither."""
        if isinstance(value, dict if self.key else (list, tuple)):
            return value
        # An `array`, or NumPy's of one axis.
        is_array = getattr(value, "ndim", 0) == 1 or hasattr(value, "typecode")
        if (
            is_array
            and self.repeated
            and self.kind.wire_type != wire.LEN
            and hasattr(value, "tolist")
        ):
            return value.tolist()
        raise EncodeError(f"expected a {'dict' if self.key else 'list'}, got {quote(value)}")

    def accepts(self, wire_type: int) -> bool:
        """Whether this number with this wire type is this field, and not an unknown one."""
        if self.group:
            return wire_type == wire.START_GROUP
        if wire_type == wire.LEN and not self.is_singular:
            return True
        return wire_type == self.kind.wire_type and not self.key

    def new_default(self) -> Any:
        """A new value for the field when it is not set."""
        if self.is_singular:
            return None if self.has_presence else self.kind.default
        return [] if self.repeated else {}

    def is_written(self, value: Any) -> bool:
        """Whether a valid `value` is written, in any format. With no presence, zero is not."""
        if not self.is_singular:
            return len(value) > 0
        if self.has_presence:
            return value is not None
        if type(value) is memoryview:  # It may be too large to copy.
            return value.nbytes > 0
        raw = self.kind.encode(value)
        return bool(raw) if self.kind.wire_type == wire.LEN else any(raw)  # So -0.0 is written.

    @cached_property
    def writes_zero(self) -> bool:
        """Whether a scalar that is its kind's zero is written. In a list or a map it always is."""
        return not self.is_singular or self.is_written(self.kind.default)

    def oneof_conflict(self, other: str) -> str:
        """The reason to give for this being set as well as `other`, of the same oneof."""
        return f"{other} is set too, and the oneof {self.oneof!r} holds only one"

    def __repr__(self) -> str:
        return f"<field {self.name} = {self.number}>"


class MapEntry:
    """The class of every map's entry. It is never instantiated: an entry is read into a dict."""


class Descriptor:
    """A message type: its `full_name`, its `fields` in number order, and its `oneofs` by name."""

    registry: Registry = DECLARED  # Where the type of an `Any` inside it is looked up.
    is_message_set = False
    # `decode` and `encode` keep their tables here: a `schema_table` is too slow for small input.
    _reader: Any = None
    _writer: Any = None

    def __init__(
        self,
        full_name: str,
        cls: type[Message],
        fields: list[Field],
        reserved: tuple[str, ...] = (),
    ) -> None:
        self.full_name = full_name
        self.name = full_name.rpartition(".")[2]
        self.cls = cls
        self._tables: dict[Any, Any] = {}
        self.reserved_names = frozenset(reserved)
        self.is_map_entry = cls is MapEntry  # type: ignore[comparison-overlap]
        self.declared_fields = tuple(fields)  # In the order of the class's body.
        self.fields = tuple(sorted(fields, key=lambda field: field.number))
        self.by_number = {field.number: field for field in fields}
        self.by_name = {field.name: field for field in fields}
        self.by_attribute = {field.attribute: field for field in fields}
        if len(self.by_number) < len(fields):
            raise ValueError(f"{full_name} uses a field number twice")
        members: dict[str, list[Field]] = {}
        for field in self.fields:
            field.containing_type = self
            if field.oneof:
                members.setdefault(field.oneof, []).append(field)
        self.oneofs = {name: tuple(each) for name, each in members.items()}
        self._members = {name: {f.attribute for f in each} for name, each in members.items()}

    def _field(self, which: str | Field) -> Field:
        """Find a field by its name, its attribute or itself. Raises ValueError if there is none."""
        name = which.name if isinstance(which, Field) else which
        found = self.by_name.get(name) or self.by_attribute.get(name)
        if found and which in (found, name):
            return found
        raise ValueError(self.no_such_field(which.name if isinstance(which, Field) else str(which)))

    def no_such_field(self, name: str, names: Iterable[str] = ()) -> str:
        """The reason to give for a name that is not a field here."""
        if name in self.by_name:
            return f"the field {name!r} given belongs to another message than {self.name}"
        return f"{self.name} has no field {quote(name)}{suggest(name, names or self.by_name)}"

    def _name_of(self, key: str) -> str:
        """What an error's path calls the field that has this key in a message's `__dict__`."""
        field = self.by_attribute.get(key.removesuffix(LAZY))
        return field.name if field else key

    def _clear_rivals(self, field: Field, fields: dict[str, Any]) -> None:
        """Take the other members of `field`'s oneof out of a message's `__dict__`."""
        for rival in fields.keys() & self._members[field.oneof] if field.oneof else ():
            if rival != field.attribute:
                del fields[rival]

    def __getstate__(self) -> dict[str, Any]:
        # cloudpickle copies a class that was declared in `__main__`, and tables do not pickle.
        return self.__dict__ | {"_tables": {}, "_reader": None, "_writer": None}

    def __repr__(self) -> str:
        return f"<message {self.full_name}>"


def describe(message_type: type[Message] | Message) -> Descriptor:
    """The descriptor of a message class, or of a message."""
    try:
        return message_type.__descriptor__
    except AttributeError:
        shown = repr(message_type) if isinstance(message_type, type) else quote(message_type)
        raise TypeError(f"expected a class declared with @message, got {shown}") from None


def describe_instance(m: Message) -> Descriptor:
    """As `describe`, but a class is refused: to set a field on it would change every message."""
    if isinstance(m, type):
        raise TypeError(f"expected a message, got the class {m.__qualname__}")
    return describe(m)


def reachable(descriptor: Descriptor) -> Iterator[Descriptor]:
    """A type, and each that it can hold at any depth."""
    queue, seen = [descriptor], {descriptor}
    for each in queue:
        yield each
        inner = {describe(field.message) for field in each.fields if field.message} - seen
        seen |= inner
        queue += inner
