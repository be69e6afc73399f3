"""Adapters for the runtimes other than tfwire and Google's."""

import dataclasses
import sys
import types
import typing
from functools import partial
from typing import Annotated

import tfwire

from . import schemas
from .building import Dialect, follow, recipe
from .reading import read_by_table, table_for

PYTHON_TYPES = {"string": str, "bytes": bytes, "bool": bool, "float": float, "double": float}


def _operations(cls, dialect, decode, encode):
    table = table_for(tfwire.describe(cls), dialect, {})
    return {
        "decode": decode,
        "encode": encode,
        "read": lambda data: read_by_table(decode(data), table),
        "recipe": lambda m: recipe(m, dialect),
        "build, encode": lambda steps: encode(follow(steps)),
    }


def protobuf_py(native, cls):
    if native:
        __import__("protobuf_ext")
    else:
        sys.modules["protobuf_ext"] = None  # It falls back to Python when this import fails.
    from protobuf import Oneof
    from protobuf.wkt import FileDescriptorSet

    registry = FileDescriptorSet.from_binary(schemas.current()).to_registry()

    def described(cls):
        return registry.message(tfwire.describe(cls).full_name)

    def their_field(cls, field):
        return next(each for each in described(cls).fields if each.number == field.number)

    class Theirs(Dialect):
        has_oneofs = True

        def constructor(self, cls):
            return described(cls).type

        def keyword(self, cls, field):
            found = their_field(cls, field)
            return (found.value.oneof if field.oneof else found).local_name

        def plain(self, cls, field, value):
            if field.enum and not field.key:
                holds = their_field(cls, field).value
                member = (holds.element if field.repeated else holds.enum).type
                value = list(map(member, value)) if field.repeated else member(value)
            return Oneof(field.name, value) if field.oneof else value

        def wrapper(self, cls, field):
            return field.oneof and partial(Oneof, field.name)

    theirs = described(cls).type
    return _operations(cls, Theirs(), theirs.from_binary, theirs.to_binary)


def betterproto2(cls):
    import betterproto2 as peer

    # It resolves annotations in the module of each class, so the classes get one.
    module = sys.modules["betterproto2_classes"] = types.ModuleType("betterproto2_classes")

    def kind(of):
        return "int32" if of.name == "enum" else of.name

    def declare(cls):
        name = tfwire.describe(cls).full_name.replace(".", "_")
        if name not in vars(module):
            vars(module)[name] = None
            fields = []
            for f in tfwire.describe(cls).fields:
                one = (
                    declare(f.message) if f.message else PYTHON_TYPES.get(f.kind.name, int).__name__
                )
                if f.key:
                    hint = f"dict[{PYTHON_TYPES.get(f.key.name, int).__name__}, {one}]"
                    spec = peer.field(
                        f.number, "map", map_meta=peer.map_meta(kind(f.key), kind(f.kind))
                    )
                else:
                    hint = (
                        f"list[{one}]" if f.repeated else f"{one} | None" if f.has_presence else one
                    )
                    options = {"group": f.oneof, "optional": f.has_presence, "repeated": f.repeated}
                    spec = peer.field(f.number, kind(f.kind), **options)
                fields.append((f.attribute + "_", hint, spec))
            made = dataclasses.make_dataclass(
                name, fields, bases=(peer.Message,), eq=False, repr=False
            )
            made.__module__, vars(module)[name] = module.__name__, made
        return name

    class Theirs(Dialect):
        def constructor(self, cls):
            return vars(module)[declare(cls)]

        def keyword(self, cls, field):
            return field.attribute + "_"

    return _operations(cls, Theirs(), Theirs().constructor(cls).parse, bytes)


def pure_protobuf(cls):
    from pure_protobuf import annotations
    from pure_protobuf.message import BaseMessage

    made = {}
    special = {"sint32": "ZigZagInt", "sint64": "ZigZagInt", "uint32": "uint", "uint64": "uint"}

    def declare(descriptor, outer=()):
        if descriptor in outer:
            raise NotImplementedError("no mutually recursive messages")
        if descriptor not in made:
            fields = []
            for f in descriptor.fields:
                name = f.kind.name
                one = f.nested_type and declare(f.nested_type, (*outer, descriptor))
                one = one or getattr(annotations, special.get(name, name), None)
                one = one or PYTHON_TYPES.get(name, int)
                default = dataclasses.field(
                    default_factory=(lambda: None) if f.is_singular else list
                )
                hint = typing.Optional[one] if f.is_singular else list[one]  # noqa: UP045
                fields.append((f.attribute, Annotated[hint, annotations.Field(f.number)], default))
            made[descriptor] = dataclasses.make_dataclass("Peer", fields, bases=(BaseMessage,))
        return made[descriptor]

    class Theirs(Dialect):
        has_maps = False  # They are lists of entries, which spares it building dicts.

        def constructor(self, cls):
            if any(field.key for field in tfwire.describe(cls).fields):
                raise NotImplementedError("it has no maps")
            return declare(tfwire.describe(cls))

    return _operations(cls, Theirs(), declare(tfwire.describe(cls)).loads, bytes)
