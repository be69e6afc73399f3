"""Opening a command's input."""

from __future__ import annotations

import sys
from argparse import Namespace
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from typing import Any

from ..capture import Capture
from ..capture.locating.location import FilePath
from ..capture.source import Source
from ..errors import DecodeError, EncodeError, UnknownNameError
from .output import UsageError, note, report
from .progress import Progress

_OPTIONS = "form framing lines force side call failed port keylog skip partial max_size"


def standard_input() -> Any:
    if sys.stdin is None:
        raise UsageError("name a file: standard input is closed")
    if sys.stdin.isatty():
        keys = "Ctrl-Z and Enter" if sys.platform == "win32" else "Ctrl-D"
        note(f"reading standard input; paste, then press {keys}")
    return sys.stdin.buffer


def source_named(name: str) -> Any:
    return standard_input() if name == "-" else FilePath(name)


def read_whole(path: str, max_size: int) -> Any:
    """All the bytes of a file, or for `-` of standard input."""
    with nullcontext(standard_input()) if path == "-" else open(path, "rb") as file:
        return Source(file).whole(max_size)


@contextmanager
def opened(
    args: Namespace, files: Sequence[str], *, is_quiet: bool = False, weights: bool = False
) -> Iterator[Capture]:
    """The capture of `files`, as the flags describe it. Its notices are printed.

    A terminal shows its progress, unless results go there meanwhile; `is_quiet` says that none do.
    """
    if files.count("-") > 1:
        raise UsageError("only one FILE can be standard input")
    progress = Progress()
    is_shown = sys.stderr and sys.stderr.isatty() and (is_quiet or not sys.stdout.isatty())

    def on_read(messages: int, done: int, total: int | None) -> None:
        sys.stdout.flush()  # The next message of a pipe may be a long time coming.
        if is_shown:
            progress(messages, done, total)

    with _capture(args, files, weights=weights, on_read=on_read) as capture:
        early = [notice for each in capture.locations for notice in each.notices]
        for notice in early:
            report(notice)
        has_failed = True
        try:
            yield capture
            has_failed = False
        finally:
            progress.clear()
            for notice in capture.notices[len(early) :]:
                if not (has_failed and notice.code == "doubt"):  # The error says more.
                    report(notice)


def _capture(args: Namespace, files: Sequence[str], **options: Any) -> Capture:
    schema, args.schema_paths = None, []
    if args.schema:
        from ..schema.loaded import schema_of
        from ..schema.sources import gather

        trees, args.schema_paths = gather(args.schema, args.include)
        schema = schema_of(trees)
    elif args.include:
        raise UsageError("-I says where a schema's imports are, so it needs --schema")
    options |= {name: getattr(args, name) for name in _OPTIONS.split() if name in args}
    try:
        return Capture(map(source_named, files), args.type, schema=schema, **options)
    except (DecodeError, EncodeError):
        raise
    except UnknownNameError as error:
        is_foreign = not (schema or error.candidates)
        advice = (
            "; for a type of your own, give its .proto file with --schema" if is_foreign else ""
        )
        raise UsageError(f"--type: {error}{advice}") from None
    except ValueError as error:
        raise UsageError(str(error)) from None


def inputs_of(capture: Capture, args: Namespace) -> list[Any]:
    """Every file that a command reads: those of its capture, and those of its schema."""
    files = [each for location in capture.locations for each in location.inputs()]
    return [*files, *args.schema_paths, *filter(None, [args.keylog])]
