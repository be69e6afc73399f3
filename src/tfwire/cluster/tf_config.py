"""Reading a TF_CONFIG."""

from __future__ import annotations

from .._formats.reading import as_text
from ..capture.forms.tf_config import CLUSTER_KEYS, document_in
from ..errors import DecodeError, error_in_text
from ..wire import MAX_SIZE
from .model import Cluster
from .spec import from_spec, task_index


def from_tf_config(text: str | bytes, *, max_size: int = MAX_SIZE) -> Cluster:
    """Read a TF_CONFIG: its JSON, the shell line that sets it, or a log's. Raises DecodeError."""
    if isinstance(text, dict):
        raise TypeError("expected a TF_CONFIG's text; json.dumps gives it for a dict")
    text = as_text(text, max_size)
    document, end = document_in(text)
    if text[end:].strip():
        is_another = text[end:].lstrip().startswith("{")
        reason = "not JSON: Extra data" + "; give each TF_CONFIG as a file of its own" * is_another
        raise error_in_text(reason, text, len(text) - len(text[end:].lstrip()))
    keys = [
        key for key in CLUSTER_KEYS if isinstance(document, dict) and document.get(key) is not None
    ]
    if not keys or not isinstance(jobs := document.pop(keys[0]), dict):
        raise DecodeError('a TF_CONFIG needs an object under the key "cluster"')
    has_task, task = "task" in document, document.pop("task", None) or {}
    if not isinstance(task, dict) or not isinstance(task.get("type", ""), str):
        raise DecodeError('expected {"type": JOB, "index": NUMBER}', "task")
    is_sparse = keys[0] != "cluster"
    try:  # Kubeflow writes null for a job that has no task.
        cluster_def = from_spec(
            {k: v for k, v in jobs.items() if v is not None} if is_sparse else jobs
        )
    except DecodeError as error:
        error.prepend(keys[0])
        raise
    has_index = "index" in task or "type" not in task
    job_name, index = task.pop("type", None), task_index(task.pop("index", 0), "task.index")
    return Cluster(
        cluster_def=cluster_def,
        job_name=job_name,
        task_index=index,
        other_keys=dict(document) | ({"task": dict(task)} if task else {}),
        is_tf_config=True,
        has_task=has_task,
        has_index=has_index,
        is_sparse=is_sparse,
    )
