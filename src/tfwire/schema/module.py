"""A schema as a Python module of the declarations that one would write by hand.

Each is read off the loaded class, so that both front ends give the same descriptor. A schema's
names may hide Python's and tfwire's, so every name that the source uses goes through
`_Writer.spelt`.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from keyword import iskeyword
from typing import Any

from .._core import (
    PROTO2_STRING,
    STRING,
    Enum,
    Field,
    Kind,
    camel_case,
    describe,
    enum_kind,
    implied_name,
)
from ..errors import quote
from ..wire import LEN
from .loaded import Schema
from .names import scopes_of
from .pysource import WIDTH, call, docstring, literal
from .selection import Selection
from .syntax import EnumNode, FileNode, MessageNode, Node, ServiceNode, members_of

_PYTHON_TYPES = {
    "string": "str",
    "bytes": "bytes",
    "bool": "bool",
    "float": "float",
    "double": "float",
}
_OF_INT = frozenset(dir(int)) | {"is_integer"}


def module_source(files: list[FileNode], types: list[str], package: str) -> str:
    if not all(part.isidentifier() and not iskeyword(part) for part in package.split(".")):
        raise ValueError(f"{quote(package)} is not the name of a Python package")
    schema = Schema(files, ())
    selection = Selection(files, schema, types)
    nodes: dict[FileNode, list[Node]] = {}
    for node in selection.paths:
        # An extension's comment is in the file that declares it, which may be another.
        parts = getattr(node, "fields", None) or getattr(node, "values", None) or []
        nodes.setdefault(selection.homes[node], []).extend(
            [node, *parts, *getattr(node, "methods", ())]
        )
    for file in files:
        extensions = [each for scope in scopes_of(file) for each in scope.extensions]
        if chosen := nodes.get(file, []) + extensions:
            file.annotate(chosen)
    names = sorted({os.path.basename(file.name) for file in files if file.is_given})
    about = ", ".join(names) if len(names) < 4 else f"{len(names)} files"
    return _Writer(schema, selection, package).whole(about)


class _Writer:
    def __init__(self, schema: Schema, selection: Selection, package: str) -> None:
        self.schema, self.selection, self.package = schema, selection, package
        self.paths = {node.full_name: path for node, path in selection.paths.items()}
        self.tops = {path for path in self.paths.values() if "." not in path}
        self.defined: set[str] = set()  # The paths whose classes have been written so far.
        self.scope, self.attributes = "", set[str]()  # The class being written, and its names.
        self.imported: dict[str, set[str]] = {}  # By module: the names taken from it.
        self.modules: set[str] = set()  # Those that are imported whole.
        self.aliases: set[str] = set()  # Top-level classes that are hidden inside some class.
        members = (
            e for node in selection.paths if isinstance(node, MessageNode) for e in members_of(node)
        )
        methods = (each for kept in selection.services.values() for each in kept)
        taken = {each.name for each in (*selection.paths, *members, *methods)} | self.tops
        # A prefix for made-up names, which no name in the schema starts with.
        self.private = "_"
        while any(name.startswith(self.private) for name in taken):
            self.private = "x" + self.private

    def spelt(self, module: str, name: str) -> str:
        """How to say `module.name` in the class being written."""
        clashes = any(name in names for other, names in self.imported.items() if other != module)
        if name in self.attributes or name in self.tops or clashes:
            self.modules.add(module)
            return f"{self.alias(module)}.{name}"
        if module != "builtins":
            self.imported.setdefault(module, set()).add(name)
        return name

    def alias(self, module: str) -> str:
        return f"{self.private}{module.rpartition('.')[2]}_module"

    def ours(self, name: str) -> str:
        return self.spelt(self.package, name)

    def type_name(self, cls: type, full_name: str) -> tuple[str, bool]:
        """How to name a class in the class being written, and whether it exists there yet."""
        if full_name not in self.paths:
            top, dot, rest = cls.__qualname__.partition(".")
            return self.spelt(
                f"{self.package}.tf.{cls.__module__.rpartition('.')[2]}", top
            ) + dot + rest, True
        path = self.paths[full_name]
        if self.scope and path.startswith(self.scope + "."):
            return path[len(self.scope) + 1 :], True
        if (top := path.partition(".")[0]) in self.attributes:
            self.aliases.add(top)
            return self.private + path, False
        return path, top in self.defined

    def whole(self, about: str) -> str:
        body: list[str] = []
        for node in self.selection.tops:
            body += ["", "", *self.declaration(node, "")]
            self.defined.add(self.paths[node.full_name])
        services = [self.service(each) for each in self.selection.services]
        self.scope, self.attributes = "", set()
        if self.aliases:
            body += ["", "", "# These are for the classes in which an attribute has the same name."]
            body += [f"{self.private}{top} = {top}" for top in sorted(self.aliases)]
        body += [line for each in services for line in ("", "", *each)]
        lines = docstring(f"The messages of {about}, as `tfwire declare` wrote them.", "")
        lines += ["", "from __future__ import annotations", *self.imports(), *body]
        return "\n".join([*_waivers(lines), *lines]) + "\n"

    def imports(self) -> list[str]:
        lines = []
        for is_ours in (False, True):
            block = []
            for module in sorted(self.modules):
                if module.startswith(self.package) == is_ours:
                    block.append(f"import {module} as {self.alias(module)}")
            for module, names in sorted(self.imported.items()):
                if module.startswith(self.package) == is_ours:
                    ordered = sorted(names, key=_as_isort_would)
                    line = f"from {module} import {', '.join(ordered)}"
                    many = [f"from {module} import (", *(f"    {each}," for each in ordered), ")"]
                    block += [line] if len(line) <= WIDTH else many
            lines += ["", *block] if block else []
        return lines

    def declaration(self, node: Node, pad: str) -> list[str]:
        return self.enum(node, pad) if isinstance(node, EnumNode) else self.message(node, pad)

    def heading(self, node: Node, pad: str, base: str) -> str:
        return f"{pad}class {self.selection.paths[node].rpartition('.')[2]}{base and f'({base})'}:"

    def enum(self, node: EnumNode, pad: str) -> list[str]:
        cls = self.schema.enum_type("." + node.full_name)
        pairs = list(zip(cls.__members__, node.values, strict=True))
        arguments = [literal(node.full_name), *["closed=True"] * enum_kind(cls).is_closed]
        if names := [f"{literal(own)}: {literal(v.name)}" for own, v in pairs if own != v.name]:
            arguments.append(f"names={{{', '.join(names)}}}")
        lines = call(pad, f"@{self.ours('enumeration')}(", arguments)
        lines.append(self.heading(node, pad, self.spelt("enum", "IntEnum")))
        pad += "    "
        lines += [*about, ""] if (about := docstring(node.comment, pad)) else []
        for own, value in pairs:
            waiver = "  # type: ignore[assignment, unused-ignore]" * (own in _OF_INT)
            lines += [f"{pad}{own} = {value.number}{waiver}", *docstring(value.comment, pad)]
        return lines

    def message(self, node: Any, pad: str) -> list[str]:
        descriptor = describe(self.schema.message_type("." + node.full_name))
        is_kept, nested = node in self.selection.kept, self.selection.inside(node)
        fields = descriptor.declared_fields if is_kept else ()
        is_proto2 = self.selection.homes[node].syntax == "proto2" and all(
            map(_suits_proto2, fields)
        )
        arguments = [literal(node.full_name), *["proto2=True"] * is_proto2]
        arguments += ["message_set=True"] * descriptor.is_message_set
        if reserved := list(map(literal, node.reserved_names)):
            arguments.append(f"reserved=({', '.join(reserved)}{',' * (len(reserved) == 1)})")
        lines = call(pad, f"@{self.ours('message')}(", arguments) if is_kept else []
        _refuse_if_mangled_alike(node, self.selection.paths[node], fields)
        lines.append(self.heading(node, pad, self.ours("Message") if is_kept else ""))
        outer, pad = (self.scope, self.attributes), pad + "    "
        self.scope = self.selection.paths[node]
        self.attributes = {field.attribute for field in fields}
        self.attributes |= {self.selection.paths[each].rpartition(".")[2] for each in nested}
        about = node.comment if is_kept else "Only the types inside this message were asked for."
        blocks = [docstring(about, pad), *(self.declaration(each, pad) for each in nested), []]
        for field, written in zip(fields, members_of(node), strict=False):
            blocks[-1] += [*self.field(field, is_proto2, pad), *docstring(written.comment, pad)]
        self.scope, self.attributes = outer
        return lines + (
            [line for each in blocks if each for line in ("", *each)][1:] or [pad + "pass"]
        )

    def field(self, field: Field, is_proto2: bool, pad: str) -> list[str]:
        hint, type_ = self.held(field, is_proto2)
        arguments = [str(field.number), type_]
        if field.key:
            key = self.spelt("builtins", _PYTHON_TYPES.get(field.key.name, "int"))
            function, hint = "mapping", f"{self.spelt('builtins', 'dict')}[{key}, {hint}]"
            arguments.insert(1, self.kind(field.key, is_proto2))
        elif field.repeated:
            function, hint = "repeated", f"{self.spelt('builtins', 'list')}[{hint}]"
        else:
            function, hint = "field", hint + " | None" * field.has_presence
        arguments += [
            f"{name}={self.value(each)}" for name, each in _options(field, is_proto2).items()
        ]
        lines = call(pad, f"{field.attribute}: {hint} = {self.ours(function)}(", arguments)
        if field.attribute[:2] == "__" != field.attribute[-2:]:
            lines[0] += "  # pyright: ignore"
        return lines

    def value(self, value: Any) -> str:
        spelt = literal(value)
        is_call = isinstance(value, float) and spelt.startswith("float")
        return self.spelt("builtins", "float") + spelt[5:] if is_call else spelt

    def held(self, field: Field, is_proto2: bool) -> tuple[str, str]:
        """The annotation for one of a field's values, and its type as `field` takes it."""
        if field.message:
            name, exists = self.type_name(field.message, describe(field.message).full_name)
            return name, name if exists else f"lambda: {name}"
        if isinstance(kind := field.kind, Enum):
            name, exists = self.type_name(kind.enum, kind.full_name)
            hint = name if kind.is_closed else f"{name} | {self.spelt('builtins', 'int')}"
            return hint, name if exists else f"{self.ours('later')}(lambda: {name})"
        return self.spelt("builtins", _PYTHON_TYPES.get(kind.name, "int")), self.kind(
            kind, is_proto2
        )

    def kind(self, kind: Kind, is_proto2: bool) -> str:
        return self.ours("PROTO2_STRING" if kind is PROTO2_STRING and not is_proto2 else repr(kind))

    def service(self, node: ServiceNode) -> list[str]:
        names = self.selection.method_names(node)
        self.scope, self.attributes = "", set()
        lines = [self.heading(node, "", "")]
        self.attributes = set(names)
        lines += docstring(node.comment or f"The methods of {node.full_name}.", "    ")
        lines += [""] * bool(names)
        for name, written in zip(names, self.selection.services[node], strict=True):
            method = self.schema.methods[f"/{node.full_name}/{written.name}"]
            arguments = [literal(method.path)]
            arguments += [self.type_name(self.schema.message_type("." + e), e)[0] for e in method]
            arguments += ["request_streams=True"] * method.request_streams
            arguments += ["response_streams=True"] * method.response_streams
            lines += call("    ", f"{name} = {self.ours('Method')}(", arguments)
            lines += docstring(written.comment, "    ")
        return lines


def _refuse_if_mangled_alike(node: Node, path: str, fields: Iterable[Field]) -> None:
    """In the body of a class A, `__x` and `_A__x` are one name."""
    names, prefix = {each.attribute for each in fields}, "_" + path.rpartition(".")[2].lstrip("_")
    for name in sorted(names):
        if name[:2] == "__" != name[-2:] and prefix + name in names:
            raise ValueError(
                f"Python cannot declare both {name} and {prefix + name} in {node.full_name}; "
                "load the schema instead"
            )


def _suits_proto2(field: Field) -> bool:
    """Whether `proto2=True` leaves `field` as it is. An extension may have another syntax."""
    return field.has_presence == field.is_singular and STRING not in (field.kind, field.key)


def _options(field: Field, is_proto2: bool) -> dict[str, Any]:
    """The keywords that `field` needs beyond the defaults of its message."""
    default, name = field.declared_default, field.attribute
    is_implied = field.oneof or field.required or field.extension or field.message or is_proto2
    is_named = field.name == implied_name(name)
    is_mangled = name[:2] == "__" != name[-2:]
    flags = {
        "oneof": field.oneof,
        "optional": field.has_presence and not is_implied and default is None,
        "required": field.required,
        "group": field.group,
        "extension": field.extension,
        "name": (not (is_named or field.extension) or is_mangled) and field.name,
    }
    options: dict[str, Any] = {key: value for key, value in flags.items() if value}
    if default is not None:
        is_member = isinstance(field.kind, Enum)
        options["default"] = field.kind.names[default] if is_member else default  # type: ignore[attr-defined]
    if field.repeated and field.kind.wire_type != LEN and field.packed == is_proto2:
        options["packed"] = field.packed
    if not field.extension and field.json_name != camel_case(field.name):
        options["json_name"] = field.json_name
    return options


def _as_isort_would(name: str) -> tuple[int, list[Any]]:
    parts = [int(part) if part.isdigit() else part for part in re.split(r"(\d+)", name.lower())]
    return 0 if name.isupper() else 1 if name[0].isupper() else 2, parts


def _waivers(lines: list[str]) -> list[str]:
    """A line that tells ruff what the schema's own names and comments make unavoidable."""
    source = "\n".join(lines)
    codes = ["E501"] * any(len(line) > WIDTH for line in lines)
    codes += ["E741", "E742"] * bool(re.search(r"(?m)^\s*(?:class )?[lIO]\b", source))
    codes += ["RUF001", "RUF002"] * (not source.isascii())
    return [f"# ruff: noqa: {', '.join([*codes, 'RUF100'])}"] if codes else []
