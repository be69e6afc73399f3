"""Building a message from plain values, as a program does before it sends one.

A recipe is `(constructor, plain keywords, nested keywords)`. It is worked out before the clock
starts, and every runtime follows its own with the same function.
"""

import tfwire

ONE, LIST, MAP, WRAPPED = range(4)


def recipe(m, dialect):
    """How `dialect` would construct a message that equals tfwire's `m`."""
    plain, nested = {}, []
    for field, value in tfwire.list_fields(m):
        key = dialect.keyword(type(m), field)
        if not field.message:
            plain[key] = dialect.plain(type(m), field, value)
        elif field.key:
            nested.append((key, MAP, {k: recipe(v, dialect) for k, v in value.items()}))
        elif field.repeated:
            nested.append((key, LIST, [recipe(each, dialect) for each in value]))
        elif wrap := dialect.wrapper(type(m), field):
            nested.append((key, WRAPPED, (wrap, recipe(value, dialect))))
        else:
            nested.append((key, ONE, recipe(value, dialect)))
    return dialect.constructor(type(m)), plain, nested


def follow(steps):
    make, plain, nested = steps
    if not nested:
        return make(**plain)
    values = {}
    for key, shape, inner in nested:
        if shape == ONE:
            values[key] = follow(inner)
        elif shape == LIST:
            values[key] = list(map(follow, inner))
        elif shape == MAP:
            values[key] = {name: follow(each) for name, each in inner.items()}
        else:
            values[key] = inner[0](follow(inner[1]))
    return make(**plain, **values)


class Dialect:
    """How a runtime's constructors are called. As it stands, it is tfwire's."""

    has_maps = True
    has_oneofs = False  # Whether a oneof is one attribute, and not an attribute for each member.

    def constructor(self, cls):
        return cls

    def keyword(self, cls, field):
        return field.attribute

    def plain(self, cls, field, value):
        return value

    def wrapper(self, cls, field):
        """What a single sub-message must be passed through, if anything."""
        return
