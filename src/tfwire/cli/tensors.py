"""`tfwire tensors`."""

from __future__ import annotations

import os
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import ExitStack, nullcontext
from itertools import chain
from typing import TYPE_CHECKING

from .._core import built_in
from ..capture import Capture
from ..capture.source import is_checkpoint, variables_file
from ..errors import DecodeError, count, printable, quote, suggest
from .arguments import add_file, add_flag, add_reading
from .destination import replacing
from .inputs import opened
from .output import UsageError, flush_if_live, note, write

if TYPE_CHECKING:
    from ..checkpoint import Checkpoint
    from ..tensor import Named

SUMMARY = "list the tensors in any message or checkpoint, print some whole, or save them as .npz"
EXAMPLES = [
    "tfwire tensors frozen.pb",
    "tfwire tensors response.bin scores",
    "tfwire tensors frozen.pb -o weights.npz",
]

_NONE = "it holds none of TensorFlow's tensors, which are the only ones that tfwire reads"
_MOST_SUGGESTED_FROM = 100_000


def add_arguments(parser: ArgumentParser) -> None:
    add_file(parser)
    text = "print the tensors of this name or path whole; all are listed if left out"
    parser.add_argument("more", metavar="NAME", nargs="*", help=text)
    add_reading(parser)
    add_flag(parser, "--json", "print JSON, with every value")
    parser.add_argument("-o", "--output", metavar="OUT.npz", help="write NumPy's .npz here instead")


def run(args: Namespace) -> int:
    from ..tensor import showing, write_npz
    from ..tensor.dtypes import DTYPES, dtype_name

    if args.output and args.json:
        raise UsageError("-o writes .npz, so it does not go with --json")
    if args.output == "-" and sys.stdout.isatty():
        raise UsageError("an .npz would garble the terminal; name a file")
    with ExitStack() as stack:
        capture, stored = None, args.file if is_checkpoint(args.file) else None
        if not stored:
            capture = stack.enter_context(opened(args, is_quiet=bool(args.output)))
            stored = capture.path and variables_file(capture.path)
        weights = _loaded(stored) if stored else None
        if args.output:
            _refuse_if_input(args.output, capture, weights)
        is_listing = not (args.output or args.json or args.more)
        sources = [_in_capture(capture)] if capture else []
        if weights and not is_listing:
            sources.insert(0, _in_checkpoint(weights, args.more))
        chosen = _chosen(chain(*sources), args.more)
        if args.output:
            with (
                nullcontext(sys.stdout.buffer)
                if args.output == "-"
                else replacing(args.output) as to
            ):
                names = write_npz(to, _with_values(chosen, set(DTYPES)))
            note(f"wrote {count(len(names), 'tensor')}")
        elif args.json:
            first = next(chosen, None)  # Bad input is refused before a bracket is printed.
            try:
                for piece in showing.as_json(chain([first] if first else [], chosen)):
                    write(piece)
            except DecodeError:  # Damage comes between two tensors, so the list can be closed.
                write("]\n")
                raise
        else:
            is_empty = True
            for name, _, dtype, shape in weights.variables() if weights and is_listing else ():
                write(f"{printable(name)}  {dtype_name(dtype)} {list(shape)}\n")
                is_empty = False
            for each in chosen:
                for piece in showing.whole(each) if args.more else [showing.summary(each)]:
                    write(piece)
                if capture:
                    flush_if_live(capture)
                is_empty = False
            if is_empty:
                note(_NONE)
    return 0


def _loaded(path: str) -> Checkpoint:
    from ..checkpoint import load

    return load(path)


def _refuse_if_input(output: str, capture: Capture | None, weights: Checkpoint | None) -> None:
    target = os.path.realpath(output)
    is_model = (
        capture
        and capture.path
        and os.path.exists(output)
        and os.path.samefile(capture.path, output)
    )
    is_weights = weights is not None and target.startswith(
        (os.path.realpath(weights.prefix) + ".index", os.path.realpath(weights.prefix) + ".data-")
    )
    if is_model or is_weights:
        raise UsageError("-o would replace the input with its tensors; name another file")


def _in_checkpoint(weights: Checkpoint, names: list[str]) -> Iterator[Named]:
    """One that has no values, or is not asked for, is not read."""
    from ..tensor import Named
    from ..tensor.dtypes import DTYPES
    from ..tf.graph import TensorProto

    for name, key, dtype, _ in weights.variables():
        is_read = dtype in DTYPES and (not names or name in names or key in names)
        yield Named(name, key, weights[key] if is_read else TensorProto(dtype=dtype))


def _in_capture(capture: Capture) -> Iterator[Named]:
    from ..tensor import find
    from ..tf.graph import TensorProto

    # That tensors are asked for is evidence too.
    is_bare = capture.likeliest == "tensorflow.TensorProto"
    bare = ((TensorProto, payload) for payload in capture.payloads())
    for cls, payload in bare if is_bare else capture.typed_payloads():
        yield from find(capture.decode(built_in(cls), payload), keep=False)


def _chosen(tensors: Iterator[Named], names: list[str]) -> Iterator[Named]:
    missing, others = dict.fromkeys(names), set[str]()
    for each in tensors:
        if not names or each.name in names or each.path in names:
            missing = {name: None for name in missing if name not in (each.name, each.path)}
            yield each
        elif len(others) < _MOST_SUGGESTED_FROM:
            others.add(each.name)
    for name in missing:
        raise DecodeError(f"no tensor is called {quote(name)}{suggest(name, sorted(others))}")


def _with_values(tensors: Iterator[Named], dtypes: set[int]) -> Iterator[Named]:
    is_empty = True
    for each in tensors:
        if each.tensor.dtype in dtypes:
            is_empty = False
            yield each
        else:
            note(f"left out {quote(each.name)}, which holds no numbers or strings")
    if is_empty:
        raise DecodeError(f"{_NONE}, so nothing was written")
