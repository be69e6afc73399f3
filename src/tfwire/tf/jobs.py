"""Jobs and their tasks."""

from __future__ import annotations

from .._core import (
    INT32,
    STRING,
    Message,
    field,
    mapping,
    message,
    repeated,
)


@message("tensorflow.JobDef")
class JobDef(Message):
    """One job of a cluster: the `host:port` of each task, by index."""

    name: str = field(1, STRING)
    tasks: dict[int, str] = mapping(2, INT32, STRING)


@message("tensorflow.ClusterDef")
class ClusterDef(Message):
    """All the jobs that work together."""

    job: list[JobDef] = repeated(1, JobDef)
