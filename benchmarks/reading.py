"""Reading every field of a decoded message, in the ways that each runtime offers."""

from functools import cache

import tfwire


@cache
def _fields(cls):
    return [
        (f.attribute, f.name, f.is_singular, bool(f.key), f.message)
        for f in tfwire.describe(cls).fields
    ]


def read_by_attribute(m, cls, is_google):
    """Fetch every value, as a program would."""
    for attribute, name, singular, is_map, child in _fields(cls):
        if singular and child and is_google and not m.HasField(name):
            continue
        value = getattr(m, name if is_google else attribute)
        if is_map:
            for _, each in value.items():
                if child:
                    read_by_attribute(each, child, is_google)
        elif not singular:
            for each in value:
                if child:
                    read_by_attribute(each, child, is_google)
        elif child and value is not None:
            read_by_attribute(value, child, is_google)


def read_by_listing(m):
    """The other way, which skips unset fields. The faster of the two is the one reported."""
    for field, value in m.ListFields():
        child = field.message_type
        if not field.is_repeated:
            if child:
                read_by_listing(value)
        elif hasattr(value, "items"):
            for _, each in value.items():
                if hasattr(each, "ListFields"):
                    read_by_listing(each)
        else:
            for each in value:
                if child:
                    read_by_listing(each)


def read_by_our_listing(m):
    for field, value in tfwire.list_fields(m):
        if field.is_singular:
            if field.message:
                read_by_our_listing(value)
        else:
            child = field.message
            for each in value.values() if field.key else value:
                if child:
                    read_by_our_listing(each)


def read_by_table(m, table):
    """For the other peers. A row is `(attribute, shape, the table of what the field holds)`."""
    for attribute, shape, inner in table:
        value = getattr(m, attribute)
        if shape == "one":
            if inner and value is not None:
                read_by_table(value, inner)
        elif shape == "oneof":
            if value is not None and (member := inner[value.field]):
                read_by_table(value.value, member)
        else:
            for each in value.values() if shape == "map" else value:
                if inner:
                    read_by_table(each, inner)


def table_for(descriptor, dialect, made):
    """The table of one type. `made` holds those so far, since a type may hold itself."""
    if descriptor not in made:
        rows, oneofs = made.setdefault(descriptor, []), {}
        for field in descriptor.fields:
            is_map = field.key and dialect.has_maps
            holds = (
                field.message and tfwire.describe(field.message) if is_map else field.nested_type
            )
            inner = holds and table_for(holds, dialect, made)
            name = dialect.keyword(descriptor.cls, field)
            if field.oneof and dialect.has_oneofs:
                oneofs.setdefault(name, {})[field.name] = inner
            else:
                rows.append(
                    (name, "one" if field.is_singular else "map" if is_map else "list", inner)
                )
        rows += [(name, "oneof", members) for name, members in oneofs.items()]
    return made[descriptor]
