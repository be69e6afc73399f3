"""Finding a message class, or a gRPC method, by name.

Each loaded schema is a registry, so two of them may use one name. `DECLARED` is the registry of the
classes written in Python. TensorFlow's are imported on demand, and an embedded copy may lack them.
"""

from __future__ import annotations

from importlib import import_module

from ...errors import UnknownNameError, nearest, quote, suggest

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection, Iterable, Mapping

    from ..base import Message
    from .methods import Method

_TF = __name__.rsplit(".", 3)[0] + ".tf"


class Registry:
    """Message classes by full name, and gRPC methods by path."""

    is_loaded = True  # Whether it is a schema's, and not of the classes written in Python.

    def find(self, full_name: str) -> type[Message] | None:
        """The class of that full name, if there is one."""
        raise NotImplementedError

    def names(self, ending: str = "") -> Collection[str]:
        """Full names: at least all those that end in `ending`."""
        raise NotImplementedError

    @property
    def methods(self) -> Mapping[str, Method[str, str]]:
        """By path, such as `/shop.Orders/Place`: each method, with the full names of its types."""
        raise NotImplementedError

    def suffix_matches(self, name: str) -> list[str]:
        """The full names that `name` is a dotted suffix of."""
        return sorted(each for each in self.names(name) if each.endswith("." + name))

    def message_type(self, name: str) -> type[Message]:
        """A message class by its full name, or by any dotted suffix of it that is unique.

        Raises ValueError, with the candidates or the nearest name, if there is not exactly one.
        """
        name = name.removeprefix(".")
        matches = [name] if self.find(name) else self.suffix_matches(name)
        found = self.find(unique_match(matches, "message", name, self.names))
        assert found is not None
        return found

    def method_types(self, path: str) -> tuple[type[Message], type[Message]]:
        """`(request, response)` for a path such as `/tensorflow.WorkerService/RecvTensor`.

        The package may be left out. Raises ValueError on any other method.
        """
        whole = "/" + path.removeprefix("/")
        found = [known for known in self.methods if known == whole]
        found = found or [known for known in self.methods if known.endswith("." + whole[1:])]
        method = self.methods[unique_match(found, "gRPC method", path, self.methods.keys)]
        request, response = map(self.message_type, method)
        return request, response


def dotted_endings(names: Iterable[str]) -> list[str]:
    """Every way to say each full name: `a.b.C`, `b.C` and `C`."""
    return [name.split(".", dots)[-1] for name in names for dots in range(name.count(".") + 1)]


def unique_match(
    matches: list[str], noun: str, name: str, known: Callable[[], Collection[str]]
) -> str:
    """The only match for `name`. Else ValueError gives the matches, or the nearest known name."""
    if len(matches) > 1:
        raise UnknownNameError(f"{quote(name)} could be {' or '.join(matches)}", matches)
    if not matches:
        near = nearest(name, dotted_endings(known()))[:1]
        raise UnknownNameError(f"no {noun} is called {quote(name)}{suggest(name, near)}", near)
    return matches[0]


def is_built_in(cls: type) -> bool:
    return cls.__module__.startswith(_TF + ".")


class _Declared(Registry):
    is_loaded = False

    def __init__(self) -> None:
        self.classes: dict[str, list[type[Message]]] = {}
        self._modules: dict[str, Registry] = {}

    def seen_from(self, cls: type) -> Registry:
        """The registry of a declared class, in which the nearest module's messages come first."""
        if is_built_in(cls):
            return self
        return self._modules.setdefault(cls.__module__, _InModule(cls.__module__))

    def _load(self, name: str) -> None:
        try:
            declare = import_module(_TF).declare
        except ModuleNotFoundError:
            return
        declare(name)

    def find(self, full_name: str) -> type[Message] | None:
        """tfwire's own class if there is one, else the latest declared."""
        if full_name.startswith(("tensorflow.", "google.", "third_party.tensorflow.")):
            self._load(full_name)
        classes = self.classes.get(full_name)
        return next(filter(is_built_in, classes), classes[-1]) if classes else None

    def names(self, ending: str = "") -> Collection[str]:
        self._load(ending)
        return list(self.classes)

    def suffix_matches(self, name: str) -> list[str]:
        # The user's classes come first, then TensorFlow's, so new built-ins make no name ambiguous.
        found = super().suffix_matches(name)
        theirs = [each for each in found if not any(map(is_built_in, self.classes[each]))]
        return theirs or [each for each in found if each.startswith("tensorflow.")] or found

    @property
    def methods(self) -> Mapping[str, Method[str, str]]:
        table: Mapping[str, Method[str, str]] = import_module(_TF + ".catalogue").METHODS
        return table


class _InModule(_Declared):
    def __init__(self, module: str) -> None:
        self.module, self.classes = module, DECLARED.classes

    def __reduce__(self) -> tuple[type, tuple[str]]:
        return _InModule, (self.module,)

    def find(self, full_name: str) -> type[Message] | None:
        classes = (
            () if full_name.startswith("google.protobuf.") else self.classes.get(full_name, ())
        )
        own = [cls for cls in reversed(classes) if self._nearness(cls) and not is_built_in(cls)]
        return max(own, key=self._nearness) if own else super().find(full_name)

    def _nearness(self, cls: type) -> int:
        """How many leading parts its module's name shares with this one's."""
        pairs = zip(cls.__module__.split("."), self.module.split("."), strict=False)
        return [*(ours == theirs for ours, theirs in pairs), False].index(False)


DECLARED: _Declared = _Declared()
message_type = DECLARED.message_type


def built_in(cls: type[Message]) -> type[Message]:
    """tfwire's own class of the same full name, if it has one. The tools know those fields."""
    own = DECLARED.find(cls.__descriptor__.full_name)
    return own if own and is_built_in(own) else cls
