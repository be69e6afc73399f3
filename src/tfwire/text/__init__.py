"""Protobuf's text format, as in .pbtxt files."""

from .api import decode, decode_each, encode, separator, write

__all__ = ["decode", "decode_each", "encode", "separator", "write"]
