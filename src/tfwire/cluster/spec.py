"""A ClusterDef to and from the dict of `tf.train.ClusterSpec`."""

from __future__ import annotations

import re

from ..capture.forms.tf_config import JsonObject
from ..errors import DecodeError, printable, quote
from ..tf.jobs import ClusterDef, JobDef

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping, Sequence
    from typing import Any


def to_spec(cluster: ClusterDef) -> dict[str, list[str] | dict[int, str]]:
    """The dict of `tf.train.ClusterSpec`: a list for tasks 0 to n, a dict for any others."""
    spec: dict[str, list[str] | dict[int, str]] = {}
    for job in sorted(cluster.job, key=lambda job: job.name):
        tasks = dict(sorted(job.tasks.items()))
        dense = tasks and list(tasks) == list(range(len(tasks)))
        spec[job.name] = list(tasks.values()) if dense else tasks
    return spec


def from_spec(
    spec: Mapping[str, Sequence[str] | Mapping[int, str] | Mapping[str, str]],
) -> ClusterDef:
    """The ClusterDef that `tf.train.ClusterSpec(spec)` gives. Raises DecodeError on a bad one."""
    if not hasattr(spec, "items"):
        raise DecodeError(f"expected a dict of jobs, got {quote(spec)}")
    return ClusterDef(job=sorted((_job(*pair) for pair in _pairs(spec)), key=lambda job: job.name))


def _pairs(mapping: Any) -> Iterable[tuple[Any, Any]]:
    return mapping.pairs if isinstance(mapping, JsonObject) else mapping.items()


def _job(name: Any, tasks: Any) -> JobDef:
    if not isinstance(name, str):
        raise DecodeError(f"expected a job's name, got {quote(name)}")
    if not (isinstance(tasks, (list, tuple)) or hasattr(tasks, "items")):
        raise DecodeError(
            f"expected a list or dict of addresses, got {quote(tasks)}", printable(name)
        )
    by_index = {}
    for index, address in _pairs(tasks) if hasattr(tasks, "items") else enumerate(tasks):
        path = f"{printable(name)}[{quote(index)}]"
        number = task_index(index, path)
        if not isinstance(address, str):
            raise DecodeError(f"expected an address, got {quote(address)}", path)
        if number in by_index:
            raise DecodeError("the task is given twice", path)
        by_index[number] = address
    return JobDef(name=name, tasks=dict(sorted(by_index.items())))


def task_index(value: Any, path: str) -> int:
    if isinstance(value, str) and re.fullmatch(r"-?[0-9]{1,10}", value):
        value = int(value)
    if type(value) is not int or not -(2**31) <= value < 2**31:
        raise DecodeError(f"expected a task's index, got {quote(value)}", path)
    return value
