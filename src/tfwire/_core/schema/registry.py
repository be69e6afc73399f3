"""Finding a message class by name.

TensorFlow's messages are imported on demand, and are not needed: an embedded copy may lack them.
"""

from __future__ import annotations

from importlib import import_module

from ...errors import quote, suggest
from .message import Message

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection

DECLARED: dict[str, list[type[Message]]] = {}

_TF = __name__.rsplit(".", 3)[0] + ".tf"


def _load(name: str) -> None:
    try:
        declare = import_module(_TF).declare
    except ModuleNotFoundError:
        return
    declare(name)


def find_exact(full_name: str) -> type[Message] | None:
    """The class of that full name: tfwire's own if there is one, else the latest declared."""
    if full_name.startswith(("tensorflow.", "google.protobuf.")):
        _load(full_name)
    classes = DECLARED.get(full_name)
    if not classes:
        return None
    return next((cls for cls in classes if cls.__module__.startswith(_TF + ".")), classes[-1])


def message_type(name: str) -> type[Message]:
    """A message class by its full name, or by any dotted suffix of it that is unique.

    Raises ValueError, with the candidates or the nearest name, if there is not exactly one.
    """
    name = name.removeprefix(".")
    if found := find_exact(name):
        return found
    _load(name)
    matches = sorted(each for each in list(DECLARED) if each.endswith("." + name))
    if len(matches) > 1:
        raise ValueError(f"{quote(name)} could be {' or '.join(matches)}")
    if matches:
        return message_type(matches[0])
    _load("")
    names = [each.split(".", dots)[-1] for each in list(DECLARED) for dots in range(4)]
    raise ValueError(f"no message is called {quote(name)}{suggest(name, names)}")


def all_types() -> list[type[Message]]:
    """Every message that is declared, TensorFlow's among them."""
    _load("")
    return [cls for name in list(DECLARED) if (cls := find_exact(name))]


def find_method(path: str, paths: Collection[str]) -> str:
    """The one of `paths` that `path` is, with or without its package. Raises ValueError."""
    ending = path.removeprefix("/")
    found = [known for known in paths if known.endswith(("/" + ending, "." + ending))]
    if len(found) == 1 or (found and "/" + ending in found):
        return min(found, key=len)
    if found:
        raise ValueError(f"{quote(path)} could be {' or '.join(found)}")
    names = [known.split(".", dots)[-1] for known in paths for dots in range(known.count(".") + 1)]
    raise ValueError(f"no gRPC method is called {quote(path)}{suggest(path, names)}")
