"""Clusters: in messages, as the dict of `tf.train.ClusterSpec`, and as TF_CONFIG.

Nothing here contacts a host.
"""

from __future__ import annotations

import json
import re
from dataclasses import dataclass, field

from ._descriptor import describe, schema_table
from ._encode import encode
from ._formats import as_text
from .errors import DecodeError, error_in_text, printable, quote
from .tf.jobs import ClusterDef, JobDef
from .wire import MAX_SIZE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Mapping, Sequence
    from typing import Any

    from ._message import Message
    from .capture import Capture

    pass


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


class JsonObject(dict):  # type: ignore[type-arg]
    """A JSON object that remembers a repeated key, which a check should report."""

    def __init__(self, pairs: list[tuple[str, Any]]) -> None:
        super().__init__(pairs)
        self.pairs = pairs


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


_ADDRESS = re.compile(r"(?:\w+://)?(\[[^\]\s]+\]|[^:\s\[\]/]+):([0-9]{1,5})").fullmatch


@dataclass(slots=True, kw_only=True)
class Cluster:
    """A ClusterDef and, where its carrier says so, which task of it this is."""

    cluster_def: ClusterDef
    job_name: str | None = None
    task_index: int = 0
    other_keys: dict[str, Any] = field(default_factory=dict)  # Of a TF_CONFIG, such as rpc_layer.

    def to_tf_config(self) -> dict[str, Any]:
        """The TF_CONFIG document, ready for `json.dumps`."""
        jobs = {
            name: tasks if isinstance(tasks, list) else {str(i): task for i, task in tasks.items()}
            for name, tasks in to_spec(self.cluster_def).items()
        }
        task = {"task": {"type": self.job_name, "index": self.task_index}} if self.job_name else {}
        other_task_keys = self.other_keys.get("task", {})
        if other_task_keys:
            task = {"task": task.get("task", {}) | other_task_keys}
        return {"cluster": jobs} | task | {k: v for k, v in self.other_keys.items() if k != "task"}

    def problems(self) -> list[str]:
        """What would stop the cluster from starting, a sentence each."""
        found = []
        jobs: dict[str, JobDef] = {}
        owners: dict[tuple[str, int] | str, str] = {}
        for job in self.cluster_def.job:
            if job.name in jobs:
                found.append(f"the job name {quote(job.name)} is repeated; only the last is used")
            jobs[job.name] = job
            for index, address in sorted(job.tasks.items()):
                task = f"{printable(job.name)} task {index}"
                parts = _ADDRESS(address)
                if not address.strip():
                    found.append(f"{task} has an empty address")
                    continue
                if not parts or int(parts[2]) > 65535:
                    found.append(f"{task} has no valid host:port in its address {quote(address)}")
                first = owners.setdefault(
                    (parts[1].lower(), int(parts[2])) if parts else address, task
                )
                if first is not task:
                    found.append(f"the address {quote(address)} is repeated: {first} and {task}")
        own = self.job_name
        # By Estimator's convention an evaluator stands outside its cluster.
        if own and own not in jobs and own != "evaluator":
            found.append(f"this task's job {quote(own)} is missing from the cluster")
        elif own in jobs and self.task_index not in jobs[own].tasks:
            found.append(f"{printable(own)} has no task {self.task_index}, which is this task")
        return found

    def table(self) -> str:
        """A line for each task, with this one marked."""
        rows = [("job", "task", "address")]
        for job in sorted(self.cluster_def.job, key=lambda job: job.name):
            for index, address in sorted(job.tasks.items()):
                mark = "  <- this task" * ((job.name, index) == (self.job_name, self.task_index))
                rows.append((printable(job.name), str(index), printable(address) + mark))
            if not job.tasks:
                rows.append((printable(job.name), "-", "(no tasks)"))
        width = min(40, max(len(row[0]) for row in rows))
        return "".join(f"{job:{width}}  {index:>4}  {rest}\n" for job, index, rest in rows)


def from_tf_config(text: str | bytes, *, max_size: int = MAX_SIZE) -> Cluster:
    """Read the JSON of a TF_CONFIG, alone or as the shell line that sets it. Raises DecodeError."""
    text = as_text(text, max_size)
    if shell := re.match(r"\s*(?:(?:export )?TF_CONFIG='?|')", text):  # Blanked, to keep columns.
        text = re.sub(r"\S", " ", shell[0]) + text[shell.end() :].rstrip().removesuffix("'")
    try:
        document = json.loads(text, object_pairs_hook=JsonObject, parse_constant=int)
    except json.JSONDecodeError as error:
        raise error_in_text(f"not JSON: {error.msg}", text, error.pos) from None
    except (RecursionError, ValueError):
        raise DecodeError(
            "the JSON is nested too deeply, or has a number that is not one"
        ) from None
    if not isinstance(document, dict) or not isinstance(document.get("cluster"), dict):
        raise DecodeError('a TF_CONFIG needs an object under the key "cluster"')
    task = document.pop("task", None) or {}
    if not isinstance(task, dict) or not isinstance(task.get("type", ""), str):
        raise DecodeError('expected {"type": JOB, "index": NUMBER}', "task")
    try:
        cluster_def = from_spec(document.pop("cluster"))
    except DecodeError as error:
        error.prepend("cluster")
        raise
    job_name, index = task.pop("type", None), task_index(task.pop("index", 0), "task.index")
    other_keys = dict(document) | ({"task": dict(task)} if task else {})
    return Cluster(
        cluster_def=cluster_def, job_name=job_name, task_index=index, other_keys=other_keys
    )


_SERVER_DEF = "tensorflow.ServerDef"


@schema_table
def paths_to_clusters(cls: type[Message], outer: tuple[type[Message], ...] = ()) -> tuple[str, ...]:
    """The `only` paths that read the clusters of a `cls`, and nothing else."""
    descriptor = describe(cls)
    if descriptor.full_name == describe(ClusterDef).full_name:
        return ("job",)
    paths = ["job_name", "task_index"] if descriptor.full_name == _SERVER_DEF else []
    for each in descriptor.fields:
        if each.message and each.message not in (cls, *outer):
            paths += [
                f"{each.name}.{rest}" for rest in paths_to_clusters(each.message, (cls, *outer))
            ]
    return tuple(paths)


def find(m: Message) -> list[Cluster]:
    """Every distinct cluster inside `m`. One in a ServerDef has that server's task."""
    found: dict[tuple[bytes, str | None, int], Cluster] = {}
    for each in _walk(m, None, 0):
        found.setdefault(
            (encode(each.cluster_def, deterministic=True), each.job_name, each.task_index), each
        )
    return list(found.values())


def _walk(m: Any, job_name: str | None, task_index: int) -> Iterator[Cluster]:
    descriptor = describe(m)
    if isinstance(m, ClusterDef):
        yield Cluster(cluster_def=m, job_name=job_name, task_index=task_index)
        return
    if descriptor.full_name == _SERVER_DEF:
        job_name, task_index = m.job_name or None, m.task_index
    for each in descriptor.fields:
        value = getattr(m, each.attribute)
        if value is not None and each.message and paths_to_clusters(each.message):
            for child in each.values_in(value):
                yield from _walk(child, job_name, task_index)


def find_in(capture: Capture) -> Iterator[Cluster]:
    """The clusters of each message of a capture, decoding nothing else."""
    for cls, payload in capture.typed_payloads():
        yield from find(capture.decode(cls, payload, paths_to_clusters(cls)))
