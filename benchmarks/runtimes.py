"""One adapter a runtime. Each gives, for a message type, its operations by name.

Peers get their classes from TensorFlow's descriptors, by their own means. An adapter raises
ImportError if its runtime is absent, and NotImplementedError if it cannot express the type.
"""

import dataclasses
import os
import sys
import types
import typing
from functools import cache, partial
from pathlib import Path
from typing import Annotated

import tfwire

from . import jobs
from .workloads import DATA

TENSORFLOW = DATA / "tensorflow-2.21.desc"
SCHEMA_VARIABLE = "TFWIRE_BENCHMARK_SCHEMA"  # Tells the workers of another descriptor set.
PURE_PEERS = ["google-pure", "protobuf-py-pure", "betterproto2", "pure-protobuf"]
PYTHON_TYPES = {"string": str, "bytes": bytes, "bool": bool, "float": float, "double": float}


def _schema():
    return Path(os.environ.get(SCHEMA_VARIABLE, TENSORFLOW)).read_bytes()


@cache
def _fields(cls):
    return [
        (f.attribute, f.name, f.singular, bool(f.key), f.message)
        for f in tfwire.describe(cls).fields
    ]


def read_by_attribute(m, cls, is_google):
    """Fetch every value, as a program would."""
    for attribute, name, singular, is_map, child in _fields(cls):
        if singular and child and is_google and not m.HasField(name):
            continue
        value = getattr(m, name if is_google else attribute)
        if is_map:
            for _, each in value.items():
                if child:
                    read_by_attribute(each, child, is_google)
        elif not singular:
            for each in value:
                if child:
                    read_by_attribute(each, child, is_google)
        elif child and value is not None:
            read_by_attribute(value, child, is_google)


def read_by_listing(m):
    """The other way, which skips unset fields. The faster of the two is the one reported."""
    for field, value in m.ListFields():
        child = field.message_type
        if not field.is_repeated:
            if child:
                read_by_listing(value)
        elif hasattr(value, "items"):
            for _, each in value.items():
                if hasattr(each, "ListFields"):
                    read_by_listing(each)
        else:
            for each in value:
                if child:
                    read_by_listing(each)


def read_by_our_listing(m):
    for field, value in tfwire.list_fields(m):
        if field.singular:
            if field.message:
                read_by_our_listing(value)
        else:
            child = field.message
            for each in value.values() if field.key else value:
                if child:
                    read_by_our_listing(each)


def _built(m, cls):
    read_by_attribute(m, cls, False)
    return m


def ours(cls):
    def decode(data):
        return tfwire.decode(data, cls)

    return jobs.operations(decode, tfwire.encode, jobs.our_member) | {
        "decode": decode,
        # Writing back bytes that were never read is no encoding, so "encode" starts from this.
        "build": lambda data: _built(decode(data), cls),
        "encode": tfwire.encode,
        "read": lambda data: read_by_attribute(tfwire.decode(data, cls), cls, False),
        "read, listing": lambda data: read_by_our_listing(decode(data)),
        "print text": lambda data: tfwire.text.encode(decode(data)),
        "parse text": lambda text: tfwire.encode(tfwire.text.decode(text, cls)),
        "print JSON": lambda data: tfwire.json.encode(decode(data)),
        "parse JSON": lambda text: tfwire.encode(tfwire.json.decode(text, cls)),
    }


@cache
def _google_pool(backend):
    os.environ["PROTOCOL_BUFFERS_PYTHON_IMPLEMENTATION"] = backend
    from google.protobuf import descriptor_pb2, descriptor_pool
    from google.protobuf.internal import api_implementation

    if api_implementation.Type() != backend:
        raise ImportError(f"protobuf has no {backend} backend here")
    pool = descriptor_pool.DescriptorPool()
    for file in descriptor_pb2.FileDescriptorSet.FromString(_schema()).file:
        pool.AddSerializedFile(file.SerializeToString())
    return pool


def google(backend, cls):
    found = _google_pool(backend).FindMessageTypeByName(tfwire.describe(cls).full_name)
    from google.protobuf import json_format, message_factory, text_format

    theirs = message_factory.GetMessageClass(found)
    operations = jobs.operations(
        theirs.FromString, theirs.SerializeToString, lambda attr: attr.WhichOneof("value")
    ) | {
        "decode": lambda data: theirs.FromString(data),
        "read": lambda data: read_by_attribute(theirs.FromString(data), cls, True),
        "read, listing": lambda data: read_by_listing(theirs.FromString(data)),
        "encode": theirs.SerializeToString,
    }
    if backend != "upb":
        return operations
    return operations | {
        "print text": lambda data: text_format.MessageToString(theirs.FromString(data)),
        "parse text": lambda text: text_format.Parse(text, theirs()).SerializeToString(),
        "print JSON": lambda data: json_format.MessageToJson(theirs.FromString(data), indent=None),
        "parse JSON": lambda text: json_format.Parse(text, theirs()).SerializeToString(),
    }


def protobuf_py(native, cls):
    if native:
        __import__("protobuf_ext")
    else:
        sys.modules["protobuf_ext"] = None  # It falls back to Python when this import fails.
    from protobuf.wkt import FileDescriptorSet

    registry = FileDescriptorSet.from_binary(_schema()).to_registry()
    theirs = registry.message(tfwire.describe(cls).full_name).type
    return {"decode": lambda data: theirs.from_binary(data), "encode": lambda m: m.to_binary()}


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

    theirs = vars(module)[declare(cls)]
    return {"decode": lambda data: theirs.parse(data), "encode": bytes}


def pure_protobuf(cls):
    from pure_protobuf import annotations
    from pure_protobuf.message import BaseMessage

    def declare(descriptor, outer):
        if descriptor in outer:
            raise NotImplementedError("no mutually recursive messages")
        fields = []
        for f in descriptor.fields:
            # It has no maps, so they are lists of entries, which spares it building dicts.
            one = f.inner and declare(f.inner, (*outer, descriptor))
            one = (
                one or getattr(annotations, f.kind.name, None) or PYTHON_TYPES.get(f.kind.name, int)
            )
            default = dataclasses.field(default_factory=(lambda: None) if f.singular else list)
            hint = typing.Optional[one] if f.singular else list[one]  # noqa: UP045
            fields.append((f.attribute, Annotated[hint, annotations.Field(f.number)], default))
        return dataclasses.make_dataclass("Peer", fields, bases=(BaseMessage,))

    theirs = declare(tfwire.describe(cls), ())
    return {"decode": lambda data: theirs.loads(data), "encode": bytes}


RUNTIMES = {
    "tfwire": ours,
    "upb": partial(google, "upb"),
    "google-pure": partial(google, "python"),
    "protobuf-py-native": partial(protobuf_py, True),
    "protobuf-py-pure": partial(protobuf_py, False),
    "betterproto2": betterproto2,
    "pure-protobuf": pure_protobuf,
}
