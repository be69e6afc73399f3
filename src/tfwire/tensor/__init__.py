"""A TensorProto's values as numbers, and numbers as a TensorProto. NumPy is never needed."""

from .making import make
from .npz import write_npz
from .search import Named, find
from .values import MAX_FILL, Values, to_list, to_numpy

__all__ = [
    "MAX_FILL",
    "Named",
    "Values",
    "find",
    "make",
    "to_list",
    "to_numpy",
    "write_npz",
]
