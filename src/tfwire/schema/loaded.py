"""A loaded schema. Each of its classes is made from its descriptor when it is first asked for."""

from __future__ import annotations

import copyreg
from collections.abc import Collection, Mapping
from enum import IntEnum
from threading import RLock
from typing import Any, TypeAlias
from weakref import WeakValueDictionary

from .._core import (
    DECLARED,
    PROTO2_STRING,
    SCALARS,
    STRING,
    Descriptor,
    Enum,
    Field,
    Message,
    Method,
    Registry,
    describe,
    install,
    unique_match,
)
from .identifiers import python_names
from .parser import parse
from .rules import ENUM_TYPE, PRESENCE, REPEATED, UTF8, link
from .syntax import EnumNode, FieldNode, FileNode, MessageNode, Node, members_of
from .well_known import standard_types

# All of a schema, with no path in it: each file's source, and which file each import found.
Sources: TypeAlias = tuple[tuple[str | bytes, tuple[tuple[str, int], ...]], ...]

# Equal sources give one schema, so that what comes back from another process has the same classes.
_SCHEMAS: WeakValueDictionary[Sources, Schema] = WeakValueDictionary()
_LOCK = RLock()


def schema_of(files: list[FileNode]) -> Schema:
    index = {file.name: number for number, file in enumerate(files)}
    sources = tuple(
        (file.source, tuple((name, index[found]) for name, found in file.found.items()))
        for file in files
    )
    schema = Schema(files, sources)
    with _LOCK:
        return _SCHEMAS.setdefault(sources, schema)


class Schema(Registry):
    """The messages, enums and gRPC methods of some .proto files. It can be pickled.

    A name that it lacks is looked up among the messages that are declared in Python.
    """

    def __init__(self, files: list[FileNode], sources: Sources) -> None:
        self._sources = sources
        defined = link(files).defined
        self._homes = dict(defined.values())
        self._messages = {
            n: each for n, (each, _) in defined.items() if isinstance(each, MessageNode)
        }
        self._enums = {n: each for n, (each, _) in defined.items() if isinstance(each, EnumNode)}
        # A copy of a well-known type is tfwire's own class, so that its values fit in any schema.
        self._made: dict[Node, Any] = standard_types(defined)
        self._methods = {
            path: Method(path, _name(method.request), _name(method.response), *method.streams)
            for file in files
            for service in file.services
            for method in service.methods
            for path in [f"/{service.full_name}/{method.name}"]
        }

    def find(self, full_name: str) -> type[Message] | None:
        node = self._messages.get(full_name)
        return self._class(node) if node else DECLARED.find(full_name)

    def names(self, ending: str = "") -> Collection[str]:
        """The full names of this schema's messages."""
        return self._messages.keys()

    def suffix_matches(self, name: str) -> list[str]:
        return super().suffix_matches(name) or DECLARED.suffix_matches(name)

    @property
    def methods(self) -> Mapping[str, Method[str, str]]:
        return self._methods

    def enum_type(self, name: str) -> type[IntEnum]:
        """An enum by its full name, or by any dotted suffix of it that is unique."""
        name = name.removeprefix(".")
        found = (
            [name] if name in self._enums else [n for n in self._enums if n.endswith("." + name)]
        )
        return self._enum(self._enums[unique_match(found, "enum", name, self._enums.keys)]).enum

    def __repr__(self) -> str:
        return f"<schema of {len(self._messages)} messages>"

    def __reduce__(self) -> tuple[Any, ...]:
        return _restored, (self._sources,)

    def _class(self, node: MessageNode) -> type[Message]:
        with _LOCK:
            if node not in self._made:
                self._made[node] = self._new_class(node)
            cls: type[Message] = self._made[node]
            return cls

    def _new_class(self, node: MessageNode) -> type[Message]:
        members = members_of(node)
        nested: list[MessageNode | EnumNode] = [*node.messages, *node.enums]
        attributes = python_names(each.name for each in (*members, *nested))
        is_set = node.options.get("message_set_wire_format") == "true"
        fields = [
            self._field(each, name, is_set) for each, name in zip(members, attributes, strict=False)
        ]
        body: dict[str, Any] = {"__qualname__": self._qualname(node), "__doc__": node.full_name}
        for each, name in zip(nested, attributes[len(members) :], strict=True):
            body[name] = (
                self._class(each) if isinstance(each, MessageNode) else self._enum(each).enum
            )
        cls: Any = _LoadedType(node.name, (_Loaded,), body)
        descriptor = _LoadedDescriptor(node.full_name, cls, fields, tuple(node.reserved_names))
        descriptor.registry, descriptor.is_message_set = self, is_set
        install(descriptor)
        return descriptor.cls

    def _qualname(self, node: MessageNode | EnumNode) -> str:
        return node.full_name[len(self._homes[node].package) :].removeprefix(".")

    def _field(self, node: FieldNode, attribute: str, in_message_set: bool) -> Field:
        options, found = node.options, node.resolved
        text = STRING if options[UTF8] == "VERIFY" else PROTO2_STRING
        type_: Any = text if found is STRING else found
        if isinstance(found, (MessageNode, EnumNode)):
            type_ = self._enum(found) if isinstance(found, EnumNode) else lambda: self._class(found)
        is_item = in_message_set and bool(node.extendee)
        return Field(
            node.number,
            type_,
            repeated=node.label == "repeated",
            key=text if node.key == "string" else SCALARS.get(node.key),
            oneof=node.oneof or None,
            optional=options[PRESENCE] != "IMPLICIT",
            required=node.label != "repeated"
            and not node.key
            and options[PRESENCE] == "LEGACY_REQUIRED",
            default=node.default,
            packed=None if options[REPEATED] == "PACKED" else False,
            group=node.is_group and not is_item,
            extension=node.full_name if node.extendee else "",
            name=node.name,
            json_name=str(options["json_name"]),
        ).bind(attribute, message_set=in_message_set)

    def _enum(self, node: EnumNode) -> Enum:
        with _LOCK:
            if node not in self._made:
                names = python_names((each.name for each in node.values), in_enum=True)
                make: Any = _LoadedEnum
                pairs = list(zip(names, node.values, strict=True))
                enum: Any = make(
                    node.name,
                    [(name, each.number) for name, each in pairs],
                    qualname=self._qualname(node),
                )
                enum.__home__ = self, node.full_name
                by_name = {each.name: enum[name] for name, each in pairs}
                is_closed = node.features[ENUM_TYPE] == "CLOSED"
                kind = Enum(enum, by_name, full_name=node.full_name, closed=is_closed)
                self._made[node] = enum.__kind__ = kind
            made: Enum = self._made[node]
            return made


def _name(node: FieldNode) -> str:
    found = node.resolved
    return found.full_name if isinstance(found, MessageNode) else describe(found).full_name


# A loaded class is in no module, so a pickle of it, or of anything that it has, carries its schema.
# Stored pickles name these functions, so they cannot be renamed or moved.


def _restored(sources: Sources) -> Schema:
    if (schema := _SCHEMAS.get(sources)) is not None:
        return schema
    from .descriptor_set import read_file

    files = []
    for number, (source, found) in enumerate(sources):
        file = read_file(source, "") if isinstance(source, bytes) else parse(source, "", "")
        file.name, file.found = str(number), {name: str(index) for name, index in found}
        files.append(file)
    return schema_of(files)


def _class_in(schema: Schema, full_name: str) -> type[Message]:
    return schema.message_type(full_name)


def _descriptor_in(schema: Schema, full_name: str) -> Descriptor:
    return describe(schema.message_type(full_name))


def _message_in(schema: Schema, full_name: str) -> Message:
    return schema.message_type(full_name)()


def _member_in(schema: Schema, full_name: str, number: int) -> IntEnum:
    return schema.enum_type(full_name)(number)


class _LoadedType(type):
    """cloudpickle, which Beam and Spark use, copies a class. The copy stands for the real one."""

    def __setattr__(cls, name: str, value: Any) -> None:
        if name == "__descriptor__" and value.cls is not cls:
            super().__setattr__("__new__", lambda _, /, **values: value.cls(**values))
        super().__setattr__(name, value)

    def __instancecheck__(cls, instance: object) -> bool:
        return type.__instancecheck__(_real(cls), instance)


def _real(cls: Any) -> Any:
    return cls.__descriptor__.cls if "__descriptor__" in cls.__dict__ else cls


class _Loaded(Message):
    def __reduce__(self) -> tuple[Any, ...]:
        descriptor, (_, _, state) = self.__descriptor__, super().__reduce__()
        return _message_in, (descriptor.registry, descriptor.full_name), state


class _LoadedDescriptor(Descriptor):
    def __reduce__(self) -> tuple[Any, ...]:
        return _descriptor_in, (self.registry, self.full_name)


class _LoadedEnum(IntEnum):
    def __reduce_ex__(self, protocol: Any) -> tuple[Any, ...]:
        return _member_in, (*self.__home__, int(self))  # type: ignore[attr-defined]


def _reduce_class(cls: Any) -> Any:
    return _class_in, (describe(cls).registry, describe(cls).full_name)


copyreg.pickle(_LoadedType, _reduce_class)
