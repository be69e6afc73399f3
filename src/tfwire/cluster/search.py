"""Finding the clusters inside messages and captures."""

from __future__ import annotations

from .._core.encode import encode
from .._core.schema.descriptor import describe, schema_table
from .._core.schema.registry import built_in
from ..tf.jobs import ClusterDef
from .model import Cluster
from .tf_config import from_tf_config

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from .._core.schema.message import Message
    from ..capture import Capture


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
    if (text := capture.recognition.tf_config) is not None:
        yield from_tf_config(text)
        return
    if "tensorflow.ClusterDef" in getattr(capture.recognition.untyped, "candidates", ())[:1]:
        # That a cluster is asked for is evidence too, and a faulty one is the one to be shown.
        for payload in capture.payloads():
            yield from find(capture.decode(ClusterDef, payload))
    for cls, payload in capture.typed_payloads():
        yield from find(capture.decode(built_in(cls), payload, paths_to_clusters(built_in(cls))))
