"""One adapter a runtime. Each gives, for a message type, its operations by name.

Peers get their classes from TensorFlow's descriptors, by their own means. An adapter raises
ImportError if its runtime is absent, and NotImplementedError if it cannot express the type.
"""

import os
from functools import cache, partial

import tfwire

from . import jobs, schemas
from .building import Dialect, follow, recipe
from .peers import betterproto2, protobuf_py, pure_protobuf
from .reading import read_by_attribute, read_by_listing, read_by_our_listing

_TAKE_JSON = {f"google.protobuf.{name}" for name in ("Struct", "Value", "ListValue")}


def _built(m, cls):
    read_by_attribute(m, cls, False)
    return m


def ours(cls):
    def decode(data):
        return tfwire.decode(data, cls)

    return jobs.operations(decode, tfwire.encode, jobs.our_member) | {
        "decode": decode,
        # Writing back bytes that were never read is no encoding, so "encode" starts from this.
        "whole": lambda data: _built(decode(data), cls),
        "encode": tfwire.encode,
        "recipe": lambda m: recipe(m, Dialect()),
        "build, encode": lambda steps: tfwire.encode(follow(steps)),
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
    for file in schemas.in_order(
        descriptor_pb2.FileDescriptorSet.FromString(schemas.current()).file
    ):
        pool.AddSerializedFile(file.SerializeToString())
    return pool


def google(backend, cls):
    pool = _google_pool(backend)
    from google.protobuf import json_format, message_factory, text_format

    class Theirs(Dialect):
        """Sub-messages are given as dicts, which spares a copy of them at each level."""

        def constructor(self, cls):
            # In these types' constructors a dict stands for JSON, and not for their fields.
            name = tfwire.describe(cls).full_name
            return class_of(name) if name in _TAKE_JSON else dict

        def keyword(self, cls, field):
            return field.name

    def class_of(name):
        return message_factory.GetMessageClass(pool.FindMessageTypeByName(name))

    theirs = class_of(tfwire.describe(cls).full_name)
    operations = jobs.operations(
        theirs.FromString, theirs.SerializeToString, lambda attr: attr.WhichOneof("value")
    ) | {
        "decode": lambda data: theirs.FromString(data),
        "read": lambda data: read_by_attribute(theirs.FromString(data), cls, True),
        "read, listing": lambda data: read_by_listing(theirs.FromString(data)),
        "encode": theirs.SerializeToString,
        "recipe": lambda m: (theirs, *recipe(m, Theirs())[1:]),
        "build, encode": lambda steps: follow(steps).SerializeToString(),
    }
    if backend != "upb":
        return operations
    return operations | {
        "print text": lambda data: text_format.MessageToString(theirs.FromString(data)),
        "parse text": lambda text: text_format.Parse(text, theirs()).SerializeToString(),
        "print JSON": lambda data: json_format.MessageToJson(theirs.FromString(data), indent=None),
        "parse JSON": lambda text: json_format.Parse(text, theirs()).SerializeToString(),
    }


RUNTIMES = {
    "tfwire": ours,
    "upb": partial(google, "upb"),
    "google-pure": partial(google, "python"),
    "protobuf-py-native": partial(protobuf_py, True),
    "protobuf-py-pure": partial(protobuf_py, False),
    "betterproto2": betterproto2,
    "pure-protobuf": pure_protobuf,
}
