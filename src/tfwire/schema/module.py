"""A schema as a Python module of the declarations that one would write by hand.

Each is read off the loaded class, so that both front ends give the same descriptor. A schema's
names may hide Python's and tfwire's, so every name that the source uses goes through
`Imports`.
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
from .imports import Imports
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
    """One module for a whole schema."""
    schema = Schema(files, ())
    selection = Selection(files, schema, types)
    refuse_built_in(selection)
    annotate(files, selection)
    names = sorted({os.path.basename(file.name) for file in files if file.is_given})
    about = ", ".join(names) if len(names) < 4 else f"{len(names)} files"
    return ModuleWriter(Context(schema, selection), None, checked_package(package)).whole(about)


def checked_package(package: str) -> str:
    parts = package.lstrip(".").split(".") if package.strip(".") or not package else []
    if not all(part.isidentifier() and not iskeyword(part) for part in parts):
        raise ValueError(f"{quote(package)} is not the name of a Python package")
    return package


def refuse_built_in(selection: Selection) -> None:
    for cls in selection.built_in:
        raise ValueError(f"{cls.__qualname__} is one of tfwire's own, and is not in the schema")


def annotate(files: list[FileNode], selection: Selection) -> None:
    """Give each node that is declared its comment."""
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


class Context:
    """What the modules of one schema share. In a package, `places` has each file's module."""

    def __init__(self, schema: Schema, selection: Selection) -> None:
        self.schema, self.selection = schema, selection
        self.nodes = {node.full_name: node for node in selection.paths}
        self.places: dict[FileNode, list[str]] = {}
        self.used: set[str] = set()  # The modules of `tfwire.tf` that they import.


def relative(source: list[str], target: list[str]) -> str:
    """How the module at `source` in a package names that at `target`."""
    shared = [*map(str.__eq__, source[:-1], target[:-1]), False].index(False)
    return "." * (len(source) - shared) + ".".join(target[shared:])


class ModuleWriter:
    """Writes the module of `file`, or with None that of all files. `package` names tfwire there."""

    def __init__(self, context: Context, file: FileNode | None, package: str) -> None:
        self.context, self.file, self.package = context, file, package
        self.schema, self.selection = context.schema, (selection := context.selection)
        self.nodes = selection.modules.get(file, [])
        self.defined: set[str] = set()  # The paths whose classes have been written so far.
        self.scope, self.attributes = "", set[str]()  # The class being written, and its names.
        self.aliases: set[str] = set()  # Top-level classes that are hidden inside some class.
        tops = {selection.paths[node] for node in self.nodes}
        taken = set(tops)
        for node in (each for top in self.nodes for each in selection.members(top)):
            parts = members_of(node) if isinstance(node, MessageNode) else []
            taken.update(each.name for each in (node, *parts, *getattr(node, "methods", ())))
        # A prefix for made-up names, which no name in the schema starts with.
        self.private = "_"
        while any(name.startswith(self.private) for name in taken):
            self.private = "x" + self.private
        self.imports = Imports(tops, self.private)

    def source(self, module: str, name: str) -> str:
        """How to say `module.name` in the class being written."""
        return self.imports.name(module, name, self.attributes)

    def ours(self, name: str) -> str:
        return self.source(self.package, name)

    def type_name(self, cls: type, full_name: str, is_lazy: bool = False) -> tuple[str, str]:
        """How to name a class in the class being written, and a function for it if that must wait.

        Another module is imported only on first use if `is_lazy`.
        """
        if (node := self.context.nodes.get(full_name)) is None:
            top, dot, rest = cls.__qualname__.partition(".")
            self.context.used.add(home := cls.__module__.rpartition(".")[2])
            package = self.package if self.package[-1] == "." else self.package + "."
            return self.source(f"{package}tf.{home}", top) + dot + rest, ""
        path, places = self.selection.paths[node], self.context.places
        top, dot, rest = path.partition(".")
        if self.file and (file := self.selection.homes[node]) is not self.file:
            module = relative(places[self.file], places[file])
            local = self.imports.name(module, top, self.attributes, is_lazy)
            return local + dot + rest, self.imports.loader(local, dot + rest) if is_lazy else ""
        if self.scope and path.startswith(self.scope + "."):
            return path[len(self.scope) + 1 :], ""
        if top in self.attributes:
            self.aliases.add(top)
            return self.private + path, f"lambda: {self.private}{path}"
        return path, "" if top in self.defined else f"lambda: {path}"

    def whole(self, about: str) -> str:
        body: list[str] = []
        for node in self.nodes:
            if not isinstance(node, ServiceNode):
                body += ["", "", *self.declaration(node, "")]
                self.defined.add(self.selection.paths[node])
        services = [self.service(each) for each in self.nodes if isinstance(each, ServiceNode)]
        if self.aliases:
            body += ["", "", "# These are for the classes in which an attribute has the same name."]
            body += [f"{self.private}{top} = {top}" for top in sorted(self.aliases)]
        body += [line for each in services for line in ("", "", *each)]
        lines = docstring(f"The messages of {about}, as `tfwire declare` wrote them.", "")
        lines += ["", "from __future__ import annotations", *self.imports.lines(), *body]
        return "\n".join([*_waivers(lines, self.imports.are_sorted), *lines]) + "\n"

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
        lines.append(self.heading(node, pad, self.source("enum", "IntEnum")))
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
            key = self.source("builtins", _PYTHON_TYPES.get(field.key.name, "int"))
            function, hint = "mapping", f"{self.source('builtins', 'dict')}[{key}, {hint}]"
            arguments.insert(1, self.kind(field.key, is_proto2))
        elif field.repeated:
            function, hint = "repeated", f"{self.source('builtins', 'list')}[{hint}]"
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
        source = literal(value)
        is_call = isinstance(value, float) and source.startswith("float")
        return self.source("builtins", "float") + source[5:] if is_call else source

    def held(self, field: Field, is_proto2: bool) -> tuple[str, str]:
        """The annotation for one of a field's values, and its type as `field` takes it."""
        # An extension's type may be in a module that imports this one.
        is_lazy = bool(field.extension)
        if field.message:
            name, getter = self.type_name(field.message, describe(field.message).full_name, is_lazy)
            return name, getter or name
        if isinstance(kind := field.kind, Enum):
            name, getter = self.type_name(kind.enum, kind.full_name, is_lazy)
            hint = name if kind.is_closed else f"{name} | {self.source('builtins', 'int')}"
            return hint, f"{self.ours('later')}({getter})" if getter else name
        return self.source("builtins", _PYTHON_TYPES.get(kind.name, "int")), self.kind(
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
        "name": (name if is_mangled else "")
        if field.extension
        else (is_mangled or not is_named) and field.name,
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


def _waivers(lines: list[str], has_sorted_imports: bool) -> list[str]:
    """Lines that tell ruff what the schema's own names and comments make unavoidable."""
    source = "\n".join(lines)
    is_wide = any(len(line) > WIDTH for line in lines)
    needed = {
        "E501": is_wide,
        "E741, E742": re.search(r"(?m)^\s*(?:class )?[lIO]\b", source),
        "I001": not has_sorted_imports,
        "RUF001, RUF002": not source.isascii(),
    }
    codes = [code for code, is_needed in needed.items() if is_needed]
    waivers = [f"# ruff: noqa: {', '.join([*codes, 'RUF100'])}"] if codes else []
    return [*waivers, "# fmt: off"] if is_wide else waivers
