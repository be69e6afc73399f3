"""Whole jobs on a decoded model, written once for tfwire and for Google's runtimes alike."""

from operator import attrgetter


def nodes_of(model):
    """Every node of a SavedModel, a MetaGraphDef or a GraphDef, those in functions too."""
    for holder in getattr(model, "meta_graphs", [model]):
        graph = getattr(holder, "graph_def", holder)
        yield from graph.node
        if graph.library is not None:
            for function in graph.library.function:
                yield from function.node_def


def list_nodes(model):
    return [(node.name, node.op, list(node.input)) for node in nodes_of(model)]


def set_devices(model):
    for node in nodes_of(model):
        node.device = "/device:CPU:0"
    return model


_MEMBERS = ["type", "list", "shape", "tensor", "i", "s", "b", "f", "func", "placeholder"]
_LISTS = attrgetter("s", "i", "f", "b", "type")


def our_member(value):
    for name in _MEMBERS:
        if getattr(value, name) is not None:
            return name
    return None


def read_attrs(model, member_of):
    """Fetch each attr's value and each axis of each shape. Returns how many values there were."""
    count = 0
    for node in nodes_of(model):
        for _, attr in node.attr.items():
            name = member_of(attr)
            value = getattr(attr, name) if name else None
            shapes = ()
            if name == "list":
                shapes = value.shape
                count += 0 if shapes else sum(len(list(each)) for each in _LISTS(value))
            elif name == "shape":
                shapes = (value,)
            elif name == "tensor" and value.tensor_shape is not None:
                shapes = (value.tensor_shape,)
            for shape in shapes:
                count += len([dim.size for dim in shape.dim])
            count += 1
    return count


def operations(decode, encode, member_of):
    """The jobs by name. Each starts from bytes, so what a runtime puts off is timed too."""
    return {
        "list nodes": lambda data: list_nodes(decode(data)),
        "edit, encode": lambda data: encode(set_devices(decode(data))),
        "read attrs": lambda data: read_attrs(decode(data), member_of),
    }
