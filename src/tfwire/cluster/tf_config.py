"""Reading a TF_CONFIG."""

from __future__ import annotations

import json
import re

from .._formats.reading import as_text
from ..errors import DecodeError, error_in_text
from ..wire import MAX_SIZE
from .model import Cluster
from .spec import JsonObject, from_spec, task_index

TYPE_CHECKING = False
if TYPE_CHECKING:
    pass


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
