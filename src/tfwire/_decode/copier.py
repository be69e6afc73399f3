"""Making messages quickly: blank ones, and copies that share no mutable object with their model."""

from __future__ import annotations

from operator import attrgetter
from types import FunctionType

from .._descriptor import schema_table

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_new = object.__new__


class _Layout:
    """The parameters of a dataclass's `__init__`, made positional.

    Python looks up each keyword default by name on every call, and copies positional ones. So the
    same code, with a message's values as its defaults, is far quicker than `cls(**values)`.
    """

    def __init__(self, cls: Any) -> None:
        self.init = cls.__init__
        names = list(self.init.__kwdefaults__)
        self.code = self.init.__code__.replace(co_argcount=1 + len(names), co_kwonlyargcount=0)
        self.defaults = tuple(self.init.__kwdefaults__.values())
        self.values = attrgetter(*names, names[0])  # The spare makes it a tuple for one name too.
        fields = cls.__descriptor__.fields
        self.mutable = [
            (names.index(f.attribute), f) for f in fields if f.message or not f.singular
        ]

    def values_of(self, model: Any) -> list[Any]:
        *values, unknown = self.values(model)
        values[0] = bytes(unknown)  # It may still be growing, as a bytearray.
        return values

    def with_defaults(self, defaults: tuple[Any, ...]) -> Callable[[Any], None]:
        return FunctionType(self.code, self.init.__globals__, None, defaults, self.init.__closure__)


_layout = schema_table(_Layout)


def initializer(cls: Any) -> Callable[..., None]:
    """Fills a bare object: `unknown_fields` and its fields as declared, or else their defaults."""
    layout = _layout(cls)
    return layout.with_defaults(layout.defaults)


def copier(model: Any) -> Callable[[], Any]:
    """A function that returns a new message equal to `model` each time."""
    cls: Any = type(model)
    layout = _layout(cls)
    values = layout.values_of(model)
    fresh = []
    lists = []
    flat_lists = []
    for index, field in layout.mutable:
        value = values[index]
        values[index] = layout.defaults[index]
        if value is None or not (field.singular or value):
            continue
        if field.singular:
            fresh.append((field.attribute, copier(value)))
        elif not field.message:
            fresh.append((field.attribute, value.copy))
        elif not field.repeated:
            fresh.append((field.attribute, _dict_copier(value)))
        elif _layout(field.message).mutable:
            lists.append((field.attribute, list(map(copier, value))))
        else:
            flat_lists.append((field.attribute, field.message, list(map(_flat_filler, value))))
    fill = layout.with_defaults(tuple(values))

    def copy_flat() -> Any:
        m = _new(cls)
        fill(m)
        return m

    def copy_one() -> Any:
        m = _new(cls)
        fill(m)
        setattr(m, only_name, make_only())
        return m

    def copy() -> Any:
        m = _new(cls)
        fill(m)
        for name, make in fresh:
            setattr(m, name, make())
        for name, makers in lists:
            into = getattr(m, name)
            for make in makers:
                into.append(make())
        for name, element, fillers in flat_lists:
            into = getattr(m, name)
            for fill_element in fillers:
                each = _new(element)
                fill_element(each)
                into.append(each)
        return m

    if lists or flat_lists or len(fresh) > 1:
        return copy
    if not fresh:
        return copy_flat
    only_name, make_only = fresh[0]
    return copy_one


def _flat_filler(model: Any) -> Callable[[Any], None]:
    layout = _layout(type(model))
    return layout.with_defaults(tuple(layout.values_of(model)))


def _dict_copier(models: dict[Any, Any]) -> Callable[[], Any]:
    pairs = [(key, copier(model)) for key, model in models.items()]
    return lambda: {key: make() for key, make in pairs}
