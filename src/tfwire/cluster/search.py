"""Finding the clusters inside messages and captures."""

from __future__ import annotations

from collections.abc import Iterator

from .._core import Message, built_in, describe, encode, is_built_in, schema_table, walk
from ..capture import Capture
from ..capture.input import Input
from ..tf.config import ServerDef
from ..tf.jobs import ClusterDef
from .model import Cluster
from .tf_config import from_tf_config


def find(m: Message) -> list[Cluster]:
    """Every distinct cluster inside `m`. One in a ServerDef has that server's task."""
    found: dict[tuple[bytes, str | None, int], Cluster] = {}
    inside, server = "", None
    for path, each in walk(m, ServerDef, ClusterDef):
        if isinstance(each, ServerDef):
            inside, server = path and path + ".", each
            continue
        cluster = Cluster(cluster_def=each)
        if server and path.startswith(inside):
            cluster.job_name, cluster.task_index = server.job_name or None, server.task_index
            cluster.server_protocol = server.protocol or None
        key = encode(each, deterministic=True), cluster.job_name, cluster.task_index
        found.setdefault(key, cluster)
    return list(found.values())


@schema_table
def _paths(cls: type[Message], outer: tuple[type[Message], ...] = ()) -> tuple[str, ...]:
    """The `only` paths that read the clusters of a `cls`, and nothing else."""
    if cls is ClusterDef:
        return ("job",)
    paths = ["job_name", "task_index", "protocol"] if cls is ServerDef else []
    for each in describe(cls).fields:
        # A loaded schema may be large and recursive, and its own classes hold none of ours.
        if each.message and each.message not in (cls, *outer) and is_built_in(each.message):
            paths += [f"{each.name}.{rest}" for rest in _paths(each.message, (cls, *outer))]
    return tuple(paths)


def find_in(capture: Capture) -> Iterator[Cluster]:
    """The cluster of a TF_CONFIG, or those of each message of a capture, decoding nothing else."""
    return capture.each(_find_in_input)


def _find_in_input(each: Input) -> Iterator[Cluster]:
    if each.tf_config is not None:
        yield from_tf_config(each.tf_config)
    elif each.candidates[:1] == ["tensorflow.ClusterDef"]:
        # The type is uncertain, but the caller wants a cluster and ClusterDef fits best.
        for payload in each.payloads():
            yield from find(each.decode(ClusterDef, payload))
    else:
        for cls, payload in each.typed_payloads():
            cls = built_in(cls)
            yield from find(each.decode(cls, payload, _paths(cls)))
