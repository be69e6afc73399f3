"""`tfwire declare`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from .._output import replacing
from ..errors import DecodeError
from .arguments import add_include
from .output import UsageError, write_bytes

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
    from ..schema.module import module_source
    from ..schema.sources import gather

    try:
        files, paths = gather(args.more, args.include)
        source = module_source(files, args.type, args.package)
    except DecodeError:
        raise
    except ValueError as error:
        raise UsageError(str(error)) from None
    with replacing(args.output or "-", paths) as file:
        write_bytes(file, source.encode())
    return 0
