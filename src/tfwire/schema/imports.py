"""The imports of one declared module, and how it refers to each imported name."""

from __future__ import annotations

import re
from collections.abc import Container
from typing import Any

from .pysource import WIDTH

_STANDARD = ("builtins", "enum", "typing")


class Imports:
    """`taken` are the module's own top-level names. No name in its schema starts with `private`."""

    def __init__(self, taken: Container[str], private: str) -> None:
        self._taken, self._private = taken, private
        self._bound: dict[str, tuple[str, str]] = {}  # By local name: its module and its own name.
        self._eager: set[str] = set()
        self._loaders: dict[str, tuple[str, str]] = {}

    def name(self, module: str, name: str, hidden: Container[str], is_lazy: bool = False) -> str:
        """The local name of `module.name`, in a class body where `hidden` mean something else."""
        local, source = name, (module, name)
        if name in hidden or name in self._taken or self._bound.get(name, source) != source:
            local = f"{self._private}{module.rpartition('.')[2].lstrip('_') or 'our'}_{name}"
            while self._bound.get(local, source) != source:
                local += "_"
        self._bound[local] = source
        self._eager.update([] if is_lazy else [local])
        return local

    def loader(self, local: str, rest: str) -> str:
        """The name of a function that imports a class when called. `rest` leads to a nested one."""
        self.name("typing", "TYPE_CHECKING", ())
        name = f"{self._private}load_{local}{rest.replace('.', '_')}"
        while self._loaders.setdefault(name, (local, rest)) != (local, rest):
            name += "_"
        return name

    @property
    def are_sorted(self) -> bool:
        """Whether ruff would leave them in this order."""
        return all(local == name for local, (_, name) in self._bound.items())

    def lines(self) -> list[str]:
        lazy = self._bound.keys() - self._eager
        lines = self._statements(self._eager, "")
        if self._loaders:
            checking = self.name("typing", "TYPE_CHECKING", ())
            inside = self._statements(lazy, "    ")[1:] or ["    pass"]
            lines += ["", f"if {checking}:", *inside]
        for name, (local, rest) in self._loaders.items():
            statement = self._statements({local}, "    ")[1:]
            lines += ["", "", f"def {name}() -> type[{local}{rest}]:", *statement]
            lines += ["", f"    return {local}{rest}"]
        return lines

    def _statements(self, names: set[str], pad: str) -> list[str]:
        """Blocks of imports, each after a blank line."""
        by_module: dict[str, list[str]] = {}
        for local in sorted(names, key=_as_isort_would):
            module, name = self._bound[local]
            if (module, name) != ("builtins", local):
                each = name if name == local else f"{name} as {local}"
                by_module.setdefault(module, []).append(each)
        lines, last = [], None
        for module in sorted(by_module, key=_place):
            lines += [] if last == (last := _place(module)[0]) else [""]
            line = f"{pad}from {module} import {', '.join(by_module[module])}"
            many = (f"{pad}    {each}," for each in by_module[module])
            lines += (
                [line] if len(line) <= WIDTH else [f"{pad}from {module} import (", *many, pad + ")"]
            )
        return lines


def _natural(name: str) -> list[Any]:
    return [int(part) if part.isdigit() else part for part in re.split(r"(\d+)", name.lower())]


def _place(module: str) -> tuple[int, int, list[Any]]:
    dots = len(module) - len(module.lstrip("."))
    return 0 if module in _STANDARD else 2 if dots else 1, -dots, _natural(module)


def _as_isort_would(name: str) -> tuple[int, list[Any], str]:
    return 0 if name.isupper() and name[1:] else 1 if name[0].isupper() else 2, _natural(name), name
