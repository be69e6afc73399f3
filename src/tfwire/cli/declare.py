"""`tfwire declare`."""

from __future__ import annotations

import os
from argparse import ArgumentParser, Namespace

from .._output import replacing
from ..errors import DecodeError, some_of
from .arguments import add_flag, add_include
from .output import UsageError, note, write_bytes

SUMMARY = "write a Python module or package of typed declarations for a schema"
EXAMPLES = [
    "tfwire declare shop.proto -o shop.py",
    "tfwire declare protos/ -o app/protos/ --embed --with json",
    "tfwire declare --embed --type ClusterDef -o app/protos/",
]


def add_arguments(parser: ArgumentParser) -> None:
    text = "a .proto file, a folder of them or a descriptor set"
    parser.add_argument("more", metavar="SCHEMA", nargs="*", help=text)
    add_include(parser)
    text = "keep only this message, enum, service or method, and what it holds; may be repeated"
    parser.add_argument("--type", "-t", metavar="T", action="append", default=[], help=text)
    text = "the name to import tfwire by, if it is vendored under another; it may be relative"
    parser.add_argument("--package", metavar="NAME", help=text)
    text = "write a module here, or into a folder a package; whole or not at all"
    parser.add_argument("-o", "--output", metavar="OUT.py|DIR/", help=text)
    add_flag(
        parser, "--embed", "copy the codec into the package, which then needs nothing installed"
    )
    text = "with --embed, also copy text, json or well_known; may be repeated"
    parser.add_argument(
        "--with", dest="parts", metavar="PART", action="append", default=[], help=text
    )
    add_flag(parser, "--check", "write nothing, and exit with 1 if the output is out of date")


def run(args: Namespace) -> int:
    output = args.output or "-"
    is_package = output.endswith(("/", os.sep)) or os.path.isdir(output)
    for is_wrong, reason in (
        (not (args.more or args.embed), "name a schema, or use --embed"),
        (args.embed and not is_package, "--embed needs a folder, as in -o app/protos/"),
        (args.embed and args.package, "--embed imports its own copy, so it takes no --package"),
        (args.parts and not args.embed, "--with needs --embed"),
        (args.check and output == "-", "--check needs -o"),
    ):
        if is_wrong:
            raise UsageError(reason)
    try:
        stale = _package(args, output) if is_package else _module(args, output)
    except DecodeError:
        raise
    except ValueError as error:
        raise UsageError(str(error)) from None
    if stale:
        note(f"out of date: {some_of(stale)}; run this again without --check")
    return int(bool(stale))


def _package(args: Namespace, folder: str) -> list[str]:
    from ..schema import declare_package, stale_files, write_package

    parts = [each for given in args.parts for each in given.lower().split(",")]
    options = {"include": args.include, "types": args.type, "embed": args.embed, "parts": parts}
    sources = declare_package(*args.more, package=args.package or "tfwire", **options)
    if not args.check:
        write_package(folder, sources)
    return (
        [os.path.join(folder, each) for each in stale_files(folder, sources)] if args.check else []
    )


def _module(args: Namespace, output: str) -> list[str]:
    from pathlib import Path

    from ..schema.module import module_source
    from ..schema.sources import gather
    from ..schema.tree import text_of

    files, paths = gather(sorted(args.more, key=os.path.realpath), args.include)
    source = module_source(files, args.type, args.package or "tfwire")
    if args.check:
        return [] if os.path.isfile(output) and text_of(Path(output)) == source else [output]
    with replacing(output, paths) as file:
        write_bytes(file, source.encode())
    return []
