"""A cluster, and which task of it this is."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from ..errors import DecodeError, printable, quote
from ..tf.jobs import ClusterDef, JobDef
from .spec import to_spec

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from .._core.schema.message import Message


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

    def to_message(self, types: Sequence[type[Message]] = ()) -> Message:
        """The ClusterDef, or if that is what `types` holds, this task's ServerDef."""
        from ..tf.config import ServerDef

        if ServerDef in types:
            return ServerDef(
                cluster=self.cluster_def,
                job_name=self.job_name or "",
                task_index=self.task_index,
                protocol=self.other_keys.get("rpc_layer") or "grpc",
            )
        if types and ClusterDef not in types:
            raise DecodeError("this is a TF_CONFIG, which makes a ClusterDef or a ServerDef")
        return self.cluster_def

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
