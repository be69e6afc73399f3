"""From files and folders to rows."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial
from itertools import chain, groupby, islice
from operator import itemgetter
from typing import Any, TypeAlias

from .._core import describe
from .._core import salvage as salvage_message
from ..capture import Capture, Payload
from ..capture.framing import tfrecord
from ..capture.input import Input
from ..capture.locating.location import RECORDS, FilePath, Location, locate_all
from ..capture.locating.shards import is_log
from ..capture.source import Reader
from ..errors import DecodeError, Notice, in_file, quote, suggest
from ..example.reading import report_on, warn
from ..wire import MAX_SIZE
from .restarts import Steps, notices

Row: TypeAlias = dict[str, Any]
_Parser: TypeAlias = Callable[[bytes, list[Row]], None]

_BATCH = 1 << 16  # Bytes of records.
_TABULAR = ("tensorflow.Event", "tensorflow.Example", "tensorflow.SequenceExample")
_EXAMPLE_STARTS = (b"\x0a", b"\x12")  # No Event starts so: its fields 1 and 2 are numbers.
_LOOKED_AHEAD = 256  # Empty and damaged records, in search of one that shows the type.
_MOST_SUGGESTED_FROM = 10_000
_SEARCHED = 1 << 20
# An Event's field 7, a length, and the status START, which is that message's first field.
_START = re.compile(rb"\x3a[\x80-\xff]{0,4}[\0-\x7f]\x08\x01").search


def rows(
    *sources: str | os.PathLike[str] | bytes | Reader | Iterable[str | os.PathLike[str]],
    columns: Iterable[str] | None = None,
    limit: int | None = None,
    lists: bool = False,
    all_steps: bool = False,
    salvage: bool = False,
    on_note: Callable[[DecodeError | Notice], object] | None = None,
    max_size: int = MAX_SIZE,
) -> Iterator[dict[str, Any]]:
    """A dict for each scalar of some event logs, or for each record of some datasets.

    A source is a file, a folder, bytes, a binary stream or a list of those. Damage raises
    DecodeError, or with `salvage` goes to `on_note`, which by default warns. So does each
    Notice, such as that a log is unfinished. `lists` makes every feature a list, and `all_steps`
    keeps the rows that a restart superseded.
    """
    if isinstance(columns, str):
        raise TypeError(f"columns takes a list of names, such as [{columns!r}]")
    if limit is not None and limit < 0:
        raise ValueError("the limit cannot be negative")
    chosen = None if columns is None else list(dict.fromkeys(columns))
    locations = locate_all(sources, [RECORDS], names=True)
    return Rows(locations, chosen, limit, salvage, on_note or warn, max_size, lists, all_steps)


def _runs(locations: list[Location]) -> Iterator[tuple[Any, str]]:
    """Each file or stream with its run: its folder, from the one that all the paths share."""
    named = [each for each in locations if each.name]
    folders = [each.name if each.is_sharded else os.path.dirname(each.name) for each in named]
    root = os.path.commonpath([os.path.abspath(each) for each in folders] or ["."])
    for each in locations:
        if each.content is not None:
            yield each.content, "."
        for path in each.files:
            yield FilePath(path), os.path.relpath(os.path.dirname(path) or ".", root)


class Rows(Iterator[Row]):
    """What `rows` returns. It can be gone through once.

    `columns` are those that were asked for, or else a log's, once one has been reached.
    """

    def __init__(
        self,
        locations: list[Location],
        columns: list[str] | None,
        limit: int | None,
        salvage: bool,
        on_note: Callable[[DecodeError | Notice], object],
        max_size: int,
        lists: bool,
        all_steps: bool,
    ) -> None:
        self.columns = columns
        report_on(locations, on_note, salvage)
        self._salvage, self._on_note, self._max_size = salvage, on_note, max_size
        self._has_events: bool | None = None
        self._last: dict[str, _Parser] = {}  # By its run, whose files come one after another.
        self._lists, self._all_steps, self._steps = lists, all_steps, Steps()
        batches = self._of_runs(locations)
        batches = batches if limit is None else _limited(batches, limit)
        self._batches = batches if columns is None else _chosen(batches, columns, limit, on_note)
        self._begun: Iterator[Row] = iter(())
        self._rows = chain.from_iterable(map(self._begin, self._batches))

    def _begin(self, batch: list[Row]) -> Iterator[Row]:
        self._begun = iter(batch)
        return self._begun

    def __iter__(self) -> Iterator[Row]:
        return self._rows

    def __next__(self) -> Row:
        return next(self._rows)

    def _of_runs(self, locations: list[Location]) -> Iterator[list[Row]]:
        steps = self._steps
        for run, group in groupby(_runs(locations), itemgetter(1)):
            files = [file for file, _ in group]
            may_restart = cache(partial(any, map(_may_restart, files)))
            try:
                for batch in (batch for file in files for batch in self._of_file(file, run)):
                    if not self._has_events:
                        yield batch
                    elif self._all_steps or not may_restart():
                        yield steps.counted(batch)
                    else:
                        steps.hold(batch)
            except DecodeError:
                yield from steps.end_run()
                raise
            yield from steps.end_run()
        for notice in notices(steps.dropped, steps.repeated, "row"):
            self._on_note(notice)

    def _of_file(self, file: Any, run: str) -> Iterator[list[Row]]:
        path = file.path if isinstance(file, FilePath) else ""
        framing = "tfrecord" if self._salvage or tfrecord.is_named(path) else None
        with Capture(file, framing=framing, max_size=self._max_size) as capture:
            payloads, has_events = _with_type(capture.current, is_log(path))
            # Damage before the first intact record has no parser to go to, and needs none.
            parse: Any = has_events is not None and self._parser(has_events, run)
            batch: list[Row] = []
            size = 0
            for data, number, damage, _, _, _, _ in payloads:
                is_cut_log = bool(damage and has_events and damage.code == "cut")
                if not damage:
                    try:
                        parse(data, batch)
                    except DecodeError as error:
                        damage, error.context = error, f"record {number}"
                size += len(data) + 16
                if damage or size > _BATCH:
                    yield batch
                    batch, size = [], 0
                if damage:
                    self._report(in_file(path).named(damage), is_cut_log)
            yield batch

    def _report(self, damage: DecodeError, is_cut_log: bool) -> None:
        if not (self._salvage or is_cut_log):
            raise damage
        self._on_note(Notice(str(damage)) if is_cut_log else damage)

    def _parser(self, has_events: bool, run: str) -> _Parser:
        if self._has_events not in (None, has_events):
            raise DecodeError("an event log and a dataset cannot be in one table")
        self._has_events = has_events
        if not has_events:
            from .features import Dataset

            return self._last.setdefault("", Dataset(self._lists).add_rows)
        from .scalars import COLUMNS, Run

        self.columns = list(COLUMNS) if self.columns is None else self.columns
        _refuse_missing(self.columns, COLUMNS)
        if run not in self._last:
            self._last = {run: Run(run.replace(os.sep, "/"), self._steps).add_rows}
        return self._last[run]


def _may_restart(file: Any) -> bool:
    """False if a quick search shows that a log has no `SessionLog.START`. A stream may have one."""
    if not (isinstance(file, FilePath) and os.path.isfile(file)):
        return True
    with open(file, "rb") as stream:
        block = stream.read(_SEARCHED)
        if block and tfrecord.first_header(block) is None:  # It is compressed.
            return True
        while not _START(block):
            if not (more := stream.read(_SEARCHED)):
                return False
            block = block[-16:] + more
    return True


def batches_of(rows: Iterable[Row]) -> Iterator[list[Row]]:
    """The rows that are left, in lists that are not empty and take little memory."""
    if isinstance(rows, Rows):
        return filter(None, chain([list(rows._begun)], rows._batches))
    rest = iter(rows)
    return iter(lambda: list(islice(rest, 64)), [])


def _limited(batches: Iterator[list[Row]], limit: int) -> Iterator[list[Row]]:
    for batch in batches:
        yield batch[:limit]
        if (limit := limit - len(batch)) <= 0:
            return


def _chosen(
    batches: Iterator[list[Row]],
    columns: list[str],
    limit: int | None,
    on_note: Callable[[DecodeError | Notice], object],
) -> Iterator[list[Row]]:
    """A name that no row has is an error, which only the end can show."""
    seen, total = set[str](), 0
    for batch in batches:
        for row in () if seen.issuperset(columns) else batch:
            seen.update(row if len(seen) < _MOST_SUGGESTED_FROM else row.keys() & columns)
        total += len(batch)
        yield [{name: row[name] for name in columns if name in row} for row in batch]
    try:
        _refuse_missing(columns if seen else [], seen)
    except DecodeError as error:
        if total != limit:
            raise
        on_note(Notice(f"in the rows up to the limit: {error}"))


def _refuse_missing(columns: list[str], known: Iterable[str]) -> None:
    for name in (name for name in columns if name not in known):
        raise DecodeError(f"there is no column {quote(name)}{suggest(name, sorted(known))}")


def _with_type(source: Input, is_named_log: bool) -> tuple[Iterator[Payload], bool | None]:
    """The records, and whether they are Events. None if there is no intact one to go by."""
    payloads, ahead = source.payloads(), []
    for each in islice(payloads, _LOOKED_AHEAD):
        ahead.append(each)
        if each.data and not each.damage and (is_event := _is_event(source, each.data)) is not None:
            return chain(ahead, payloads), is_event
    if any(each.data and not each.damage for each in ahead):
        raise DecodeError("it holds neither Examples nor Events")
    is_idle = len(ahead) < _LOOKED_AHEAD and all(each.damage for each in ahead)
    return chain(ahead, payloads), is_named_log or (None if is_idle else False)


def _is_event(source: Input, first: bytes) -> bool | None:
    """Whether a record is an Event or an Example, or else None. Another known type is an error."""
    from ..tf.event import Event

    name = describe(source.message_type).full_name if source.recognition.types else ""
    if source.traffic or name not in ("", *_TABULAR):
        raise DecodeError(f"it holds {name or 'calls'}, and a table is of Examples or of Events")
    if first[:1] in _EXAMPLE_STARTS:
        return False
    event, error = salvage_message(first, Event)
    return True if not error and (name or (event.wall_time and not event.unknown_fields)) else None
