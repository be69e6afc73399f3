"""A dataset's Examples as plain dicts, and back."""

from .converting import from_dict, to_dict
from .reading import read

__all__ = ["from_dict", "read", "to_dict"]
