"""`tfwire tensors`."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from itertools import chain, islice
from typing import TYPE_CHECKING

from .._output import replacing
from ..capture.locating.location import is_sibling
from ..errors import DecodeError, count, printable
from .arguments import add_file, add_flag, add_reading
from .inputs import inputs_of, opened
from .output import UsageError, note, report, write

if TYPE_CHECKING:
    from ..checkpoint.collecting import Tensors
    from ..tensor import Named

SUMMARY = "list the tensors in any message or checkpoint, print some whole, or save them as .npz"
EXAMPLES = [
    "tfwire tensors frozen.pb",
    "tfwire tensors response.bin scores",
    "tfwire tensors frozen.pb -o weights.npz",
]


def add_arguments(parser: ArgumentParser) -> None:
    add_file(parser)
    text = "print the tensors of this name or path whole; * stands for anything"
    parser.add_argument("more", metavar="NAME", nargs="*", help=text)
    add_reading(parser)
    add_flag(parser, "--all", "take a model's every tensor, and not only its weights")
    add_flag(parser, "--stats", "list each variable's range and NaNs too, in place of its values")
    add_flag(parser, "--json", "print JSON, with every value")
    parser.add_argument("-o", "--output", metavar="OUT.npz", help="write NumPy's .npz here instead")


def run(args: Namespace) -> int:
    from ..checkpoint.collecting import Tensors
    from ..tensor import showing, write_npz

    if args.output and (args.json or args.stats):
        raise UsageError(
            f"-o writes .npz, so it does not go with --{'json' if args.json else 'stats'}"
        )
    if args.output == "-" and sys.stdout.isatty():
        raise UsageError("an .npz would garble the terminal; name a file")
    # A shell expands `train-*` to several files, which are named alike as no tensor is.
    shards = [each for each in args.more if is_sibling(each, args.file)]
    files, names = [args.file, *shards], [each for each in args.more if each not in shards]
    with opened(args, files, is_quiet=bool(args.output), weights=True) as capture:
        tensors = Tensors(capture, names, report, args.all)
        if args.output:
            with replacing(args.output, inputs_of(capture, args)) as to:
                saved = write_npz(to, tensors.to_save())
            note(f"wrote {count(len(saved), 'tensor')}")
        elif args.json:
            _print_json(iter(tensors), args.stats)
        elif names and not args.stats:
            for piece in chain.from_iterable(map(showing.whole, tensors)):
                write(piece)
        else:
            _list(tensors, args.stats)
    return 0


def _print_json(tensors: Iterator[Named], stats: bool) -> None:
    from ..tensor.showing import as_json

    pieces = as_json(tensors, stats=stats)
    start = "".join(islice(pieces, 2))  # Bad input is refused before a bracket is printed.
    try:
        for piece in chain([start], pieces):
            write(piece)
    except DecodeError:  # Damage comes between two tensors, so the list can be closed.
        write("]\n")
        raise


def _list(tensors: Tensors, stats: bool) -> None:
    from ..checkpoint.collecting import NO_TENSORS
    from ..tensor.showing import summary
    from ..tf.names import dtype_name

    variables = (
        f"{printable(each.name)}  {dtype_name(each.dtype)} {list(each.shape)}\n"
        for each in tensors.variables
    )
    line = None
    lines = map(summary, tensors if stats else tensors.in_messages())
    for line in lines if stats else chain(variables, lines):
        write(line)
    if line is None and not tensors.others:
        note(NO_TENSORS)
