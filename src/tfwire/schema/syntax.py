"""What a .proto file says, before any name in it is resolved. A descriptor set says the same."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeAlias

from ..errors import DecodeError, printable

# Only the options that change the coding are kept: `packed`, `features.enum_type` and the like.
# Each value is a word, a number as it was written, or a string as bytes.
Options: TypeAlias = dict[str, str | bytes]

MAX_NESTING = 32
LEGACY_JSON = "deprecated_legacy_json_field_conflicts"
# The features that change the coding, by their numbers from 1, each with its values from 1.
# UTF-8 has no value 1.
FEATURES = {
    "field_presence": ("EXPLICIT", "IMPLICIT", "LEGACY_REQUIRED"),
    "enum_type": ("OPEN", "CLOSED"),
    "repeated_field_encoding": ("PACKED", "EXPANDED"),
    "utf8_validation": ("", "VERIFY", "NONE"),
    "message_encoding": ("LENGTH_PREFIXED", "DELIMITED"),
}


class SchemaError(DecodeError):
    """A mistake in a schema. `file` names the file, and `line` and `column` count from 1."""

    def __init__(self, reason: str, file: str = "") -> None:
        super().__init__(reason)
        self.file = file

    def __str__(self) -> str:
        place = f":{self.line}:{self.column}" if self.line else ""
        return printable(f"{self.file}{place}: {self.reason}")


class Node:
    """Something with a name. `at` says which token of its file that is."""

    def __init__(self, name: str, at: int) -> None:
        self.name, self.at = name, at
        self.options: Options = {}
        self.full_name = ""
        self.comment = ""  # It is looked for only by `declare`.


class FieldNode(Node):
    """`label` is "", "optional", "required" or "repeated". A map has a `key`."""

    label = type_name = key = oneof = extendee = ""
    number = type_at = number_at = extendee_at = 0
    is_group = False
    default: Any = None
    resolved: Any = None  # A kind, a message's or an enum's node, or a class of tfwire's own.


class EnumNode(Node):
    def __init__(self, name: str, at: int) -> None:
        super().__init__(name, at)
        self.values: list[FieldNode] = []
        self.reserved: list[tuple[int, int]] = []  # Both ends count.
        self.reserved_names: list[str] = []
        self.features: Options = {}  # Its own over those of all that it is inside.


class MessageNode(Node):
    def __init__(self, name: str, at: int) -> None:
        super().__init__(name, at)
        self.fields: list[FieldNode] = []
        self.oneofs: list[Node] = []
        self.messages: list[MessageNode] = []
        self.enums: list[EnumNode] = []
        self.extensions: list[FieldNode] = []  # Declared here, of any message.
        self.extension_ranges: list[tuple[int, int]] = []
        self.reserved: list[tuple[int, int]] = []
        self.reserved_names: list[str] = []
        self.extended_by: dict[int, FieldNode] = {}


def members_of(node: MessageNode) -> list[FieldNode]:
    return [*node.fields, *node.extended_by.values()]


class MethodNode(Node):
    request: FieldNode
    response: FieldNode
    streams = False, False  # Whether the request is a stream, and whether the response is.


class ServiceNode(Node):
    def __init__(self, name: str, at: int) -> None:
        super().__init__(name, at)
        self.methods: list[MethodNode] = []


class ImportNode(Node):
    is_public = False


class FileNode(MessageNode):
    """`name` is the file's real path, or its name if it is not on disk. Errors call it `shown`.

    `source` is all that is needed to read it again: its text less comments, or its descriptor.
    """

    def __init__(
        self, name: str, shown: str, locate: Callable[[int], tuple[int, int] | None]
    ) -> None:
        super().__init__(name, 0)
        self.shown, self.locate = shown, locate
        self.import_name = name  # Such as `acme/order.proto`.
        self.source: str | bytes = ""
        self.syntax = "proto2"  # Or "proto3", or "editions".
        self.is_given = False  # Whether it was asked for, and not only imported.
        self.package = ""
        self.imports: list[ImportNode] = []
        # It gives each of some of the file's nodes its comment.
        self.annotate: Callable[[list[Node]], None] = lambda nodes: None
        self.services: list[ServiceNode] = []
        self.found: dict[str, str] = {}  # The `name` of each imported file that was found.

    def error(self, reason: str, at: int) -> SchemaError:
        error = SchemaError(reason, self.shown)
        error.line, error.column = self.locate(at) or (None, None)
        return error
