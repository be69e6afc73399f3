"""A cluster, and which task of it this is."""

from __future__ import annotations

from .._core import describe
from ..errors import DecodeError, printable, quote
from ..tf.config import ServerDef
from .checks import SERVER, Finding, findings
from .setup import Setup
from .spec import from_spec, to_spec

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from .._core import Message


class Cluster(Setup):
    """A ClusterDef and, where its carrier says so, which task of it this is."""

    __slots__ = ()

    def to_tf_config(self) -> dict[str, Any]:
        """The TF_CONFIG document, ready for `json.dumps`."""
        jobs = {
            name: tasks if isinstance(tasks, list) else {str(i): task for i, task in tasks.items()}
            for name, tasks in to_spec(self.cluster_def).items()
        }
        index = {"index": self.task_index} if self.has_index else {}
        job = {"type": self.job_name} if self.job_name else {}
        task = {"task": job | index} if job or (self.has_task and self.task_index) else {}
        other_task_keys = self.other_keys.get("task", {})
        if other_task_keys:
            task = {"task": task.get("task", {}) | other_task_keys}
        return {"cluster": jobs} | task | {k: v for k, v in self.other_keys.items() if k != "task"}

    def to_message(self, types: Sequence[type[Message]] = ()) -> Message:
        """The ClusterDef, or if that is what `types` holds, this task's ServerDef."""
        names = [describe(cls).name for cls in types]
        if "ServerDef" in names:
            return self.to_server_def()
        if names and "ClusterDef" not in names:
            raise DecodeError("this is a TF_CONFIG, which makes a ClusterDef or a ServerDef")
        return from_spec(self.jobs())

    def to_server_def(self) -> ServerDef:
        """This task's server. Raises DecodeError if TensorFlow could not start it."""
        reasons = [str(each) for each in self.findings() if each.stops == SERVER]
        if not self.job_name or not self.has_index:
            reasons.append('a server needs its "task", with both "type" and "index"')
        elif self.job_name not in self.jobs():
            reasons.append(
                f"the cluster has no job {quote(self.job_name)}, so this task has no server"
            )
        elif self.protocol != "grpc":
            reasons.append(f"no server is built for the protocol {quote(self.protocol)}")
        if reasons:
            raise DecodeError(f"TensorFlow cannot start this server: {reasons[0]}")
        return ServerDef(
            cluster=from_spec(self.jobs()),
            job_name=self.job_name or "",
            task_index=self.task_index,
            protocol=self.protocol,
        )

    def findings(self) -> list[Finding]:
        """What TensorFlow would say: the notes, and then the problems."""
        return findings(self)

    def problems(self) -> list[str]:
        """What would stop the cluster from starting, a sentence each."""
        return [each.text for each in self.findings() if each.is_problem]

    def table(self) -> str:
        """A line for each task, with this one marked."""
        rows = [("job", "task", "address")]
        for job in sorted(self.cluster_def.job, key=lambda job: job.name):
            for index, address in sorted(job.tasks.items()):
                mark = "  <- this task" * (
                    (job.name, index) == (self.job_name, self.task_index) and self.has_index
                )
                rows.append((printable(job.name), str(index), printable(address) + mark))
            if not job.tasks:
                rows.append((printable(job.name), "-", "(no tasks)"))
        width = min(40, max(len(row[0]) for row in rows))
        return "".join(f"{job:{width}}  {index:>4}  {rest}\n" for job, index, rest in rows)
