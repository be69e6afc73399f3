"""A FileDescriptorSet, as `protoc --descriptor_set_out` writes, to the trees that source gives.

The numbers are those of google/protobuf/descriptor.proto. Only what changes the coding is read.
"""

from __future__ import annotations

import re

from .._core import INT32
from ..errors import DecodeError, quote
from ..text.literals import hide_escaped_quotes, unescape
from ..wire import LEN, VARINT, scan
from .syntax import (
    FEATURES,
    LEGACY_JSON,
    MAX_NESTING,
    EnumNode,
    FieldNode,
    FileNode,
    ImportNode,
    MessageNode,
    MethodNode,
    Node,
    Options,
    SchemaError,
    ServiceNode,
)
from .tokens import LONGEST_NAME

_TYPES = """? double float int64 uint64 int32 fixed64 fixed32 bool string group message bytes uint32
    enum sfixed32 sfixed64 sint32 sint64""".split()  # noqa: SIM905
_LABELS = {1: "optional", 2: "required", 3: "repeated"}
_EDITIONS = (1000, 1001)  # 2023 and 2024.
_NAME = re.compile(r"[A-Za-z_]\w*", re.ASCII).fullmatch
_DOTTED = re.compile(r"\.?[A-Za-z_]\w*(?:\.[A-Za-z_]\w*)*", re.ASCII).fullmatch


class _Proto:
    """A message of descriptor.proto, read by field number."""

    def __init__(self, data: bytes) -> None:
        self.data = data
        self.blobs: dict[int, list[bytes]] = {}
        self.numbers: dict[int, list[int]] = {}
        for field in scan(data):
            if field.wire_type == LEN:
                self.blobs.setdefault(field.number, []).append(data[field.start : field.stop])
            elif field.wire_type == VARINT:
                self.numbers.setdefault(field.number, []).append(INT32.decode(field.value))

    def number(self, number: int, default: int = 0) -> int:
        return self.numbers.get(number, [default])[-1]

    def texts(self, number: int) -> list[str]:
        return [raw.decode("utf-8", "replace") for raw in self.blobs.get(number, ())]

    def text(self, number: int) -> str:
        return ["", *self.texts(number)][-1]

    def name(self, number: int = 1, *, dotted: bool = False) -> str:
        name = self.text(number)
        if len(name) > LONGEST_NAME or not (_DOTTED if dotted else _NAME)(name):
            raise DecodeError(f"{quote(name)} is not a name")
        return name

    def one(self, number: int) -> _Proto:
        return _Proto(b"".join(self.blobs.get(number, ())))

    def each(self, number: int) -> list[_Proto]:
        return list(map(_Proto, self.blobs.get(number, ())))


def read_set(data: bytes, shown: str) -> list[FileNode]:
    """The files of a set. Raises SchemaError."""
    try:
        files = _Proto(data).blobs.get(1)
        if not files:
            raise DecodeError("it holds no file")
        return [read_file(each, shown) for each in files]
    except DecodeError as cause:
        error = SchemaError(f"this is not a .proto file or a whole descriptor set: {cause}")
        error.file = shown
        raise error from None


def read_file(data: bytes, shown: str) -> FileNode:
    proto = _Proto(data)
    file = FileNode(proto.text(1), f"{shown} ({proto.text(1)[:200]})", lambda at: None)
    file.source, file.syntax = data, proto.text(12) or "proto2"
    is_known = (
        proto.number(14) in _EDITIONS
        if file.syntax == "editions"
        else file.syntax in ("proto2", "proto3")
    )
    if not (file.name and is_known):
        raise DecodeError(
            f"the file {quote(file.name)} has no name, or an unknown syntax or edition"
        )
    file.package = proto.name(2, dotted=True).removeprefix(".") if proto.text(2) else ""
    public = {*proto.numbers.get(10, ()), *INT32.decode_packed(b"".join(proto.blobs.get(10, ())))}
    for index, name in enumerate(proto.texts(3)):
        file.imports.append(ImportNode(name, 0))
        file.imports[-1].is_public = index in public
    file.options = _features(proto.one(8).one(50))
    file.messages = [
        _message(each, file, f".{file.package}".rstrip("."), 0) for each in proto.each(4)
    ]
    file.enums = list(map(_enum, proto.each(5)))
    file.extensions = [_field(each, file, []) for each in proto.each(7)]
    for service in proto.each(6):
        file.services.append(ServiceNode(service.name(), 0))
        for each in service.each(2):
            method = MethodNode(each.name(), 0)
            method.request, method.response = FieldNode("", 0), FieldNode("", 0)
            method.request.type_name = each.name(2, dotted=True)
            method.response.type_name = each.name(3, dotted=True)
            file.services[-1].methods.append(method)
    return file


def _features(features: _Proto) -> Options:
    found: Options = {}
    for number in features.numbers.keys() & FEATURES:
        name, *values = FEATURES[number].split()
        found["features." + name] = dict(enumerate(values, 1)).get(features.number(number), "?")
    return found


def _message(proto: _Proto, file: FileNode, scope: str, depth: int) -> MessageNode:
    if depth >= MAX_NESTING + 1:  # A map's entry is a level of its own here.
        raise DecodeError(f"messages may nest {MAX_NESTING} deep at most")
    node, options = MessageNode(proto.name(), 0), proto.one(7)
    node.options = _features(options.one(12))
    node.options |= {"message_set_wire_format": "true"} if options.number(1) else {}
    node.options |= {LEGACY_JSON: "true"} if options.number(11) else {}
    oneofs, full_name = [], f"{scope}.{node.name}"
    for each in proto.each(8):
        oneofs.append(Node(each.name(), 0))
        oneofs[-1].options = _features(each.one(2).one(1))
    node.fields = [_field(each, file, oneofs) for each in proto.each(2)]
    used = {field.oneof for field in node.fields}
    node.oneofs = [each for each in oneofs if each.name in used]
    entries = {}
    for each in proto.each(3):
        inner = _message(each, file, full_name, depth + 1)
        if each.one(7).number(7) and sorted(f.number for f in inner.fields) == [1, 2]:
            entries[inner.name] = sorted(inner.fields, key=lambda field: field.number)
        else:
            node.messages.append(inner)
    for field in node.fields:
        name = field.type_name.rpartition(".")[2]
        ours = f"{full_name}.{name}"
        # protoc writes whole names, behind a dot. Any other is sought from the inside out.
        is_ours = field.type_name == ours or ours.endswith("." + field.type_name)
        if name in entries and is_ours and field.label == "repeated":
            key, value = entries[name]
            field.label, field.key, field.type_name = "", key.type_name, value.type_name
    node.enums = list(map(_enum, proto.each(4)))
    node.extensions = [_field(each, file, []) for each in proto.each(6)]
    node.extension_ranges = [(each.number(1), each.number(2) - 1) for each in proto.each(5)]
    node.reserved = [(each.number(1), each.number(2) - 1) for each in proto.each(9)]
    node.reserved_names = proto.texts(10)
    return node


def _field(proto: _Proto, file: FileNode, oneofs: list[Node]) -> FieldNode:
    field, options = FieldNode(proto.name(), 0), proto.one(8)
    sort = _TYPES[proto.number(5)] if 0 <= proto.number(5) < len(_TYPES) else "?"
    is_named = sort in ("?", "group", "message", "enum")
    field.type_name = proto.name(6, dotted=True) if is_named else sort
    field.number, field.is_group = proto.number(3), sort == "group"
    field.label = _LABELS.get(proto.number(4), "optional")
    field.extendee = proto.name(2, dotted=True) if proto.text(2) else ""
    field.options = _features(options.one(21))
    # In proto3, `optional` is a oneof of its own, and a field with no label is written as optional.
    if 9 in proto.numbers and not proto.number(17):
        if not 0 <= proto.number(9) < len(oneofs) or field.label != "optional":
            raise DecodeError(f"{quote(field.name)} cannot be in the oneof that it names")
        oneof = oneofs[proto.number(9)]
        field.oneof, field.label, field.options = oneof.name, "", oneof.options | field.options
    elif field.label == "optional" and file.syntax != "proto2" and not proto.number(17):
        field.label = ""
    if 2 in options.numbers:
        field.options["packed"] = "true" if options.number(2) else "false"
    if 10 in proto.blobs and not field.extendee:
        field.options["json_name"] = proto.blobs[10][-1]
    if 7 in proto.blobs:
        default = proto.text(7)
        is_escaped = sort == "bytes"
        field.options["default"] = (
            unescape(hide_escaped_quotes(default))
            if is_escaped
            else proto.blobs[7][-1]
            if sort == "string"
            else default
        )
    return field


def _enum(proto: _Proto) -> EnumNode:
    node, options = EnumNode(proto.name(), 0), proto.one(3)
    node.options = _features(options.one(7)) | (
        {"allow_alias": "true"} if options.number(2) else {}
    )
    for each in proto.each(2):
        node.values.append(FieldNode(each.name(), 0))
        node.values[-1].number = each.number(2)
    return node
