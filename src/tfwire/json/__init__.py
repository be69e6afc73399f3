"""Protobuf's JSON mapping, with the special forms of the well-known types."""

from .api import decode, decode_each, encode, from_dict, to_dict, write

__all__ = ["decode", "decode_each", "encode", "from_dict", "to_dict", "write"]
