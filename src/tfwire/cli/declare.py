"""`tfwire declare`."""

from __future__ import annotations

import os
from argparse import ArgumentParser, Namespace

from ..errors import DecodeError
from .arguments import add_include
from .destination import replacing
from .output import UsageError, write

SUMMARY = "print a Python module of typed declarations for a schema"
EXAMPLES = ["tfwire declare shop.proto -o shop.py", "tfwire declare protos/ --type Order"]


def add_arguments(parser: ArgumentParser) -> None:
    text = "a .proto file, a folder of them or a descriptor set"
    parser.add_argument("more", metavar="SCHEMA", nargs="+", help=text)
    add_include(parser)
    text = "keep only this message or gRPC method, and what it holds; may be repeated"
    parser.add_argument("--type", "-t", metavar="T", action="append", default=[], help=text)
    text = "the name to import tfwire by, if it is vendored under another"
    parser.add_argument("--package", metavar="NAME", default="tfwire", help=text)
    parser.add_argument("-o", "--output", metavar="OUT.py", help="write here, whole or not at all")


def run(args: Namespace) -> int:
    from ..schema import declare

    try:
        source = declare(*args.more, include=args.include, types=args.type, package=args.package)
    except DecodeError:
        raise
    except ValueError as error:
        raise UsageError(str(error)) from None
    if args.output in (None, "-"):
        write(source)
        return 0
    if os.path.exists(args.output) and any(os.path.samefile(args.output, p) for p in args.more):
        raise UsageError("-o would replace the schema with its declarations; name another file")
    with replacing(args.output) as file:
        file.write(source.encode())
    return 0
