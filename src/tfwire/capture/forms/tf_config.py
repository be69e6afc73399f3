"""Distinguishing a TF_CONFIG from the JSON of a message, by its structure."""

from __future__ import annotations

import json
import re
from typing import Any

from ..._formats.reading import as_text
from ...errors import DecodeError, error_in_text
from ..source import HEAD, Source

CLUSTER_KEYS = ("cluster", "sparseCluster")  # The second is Kubeflow's.

_LARGEST = 8 << 20  # No more is parsed only to detect what the input is.
_LARGEST_LITERAL = 1 << 20
# A shell's assignment, a line of a log, or only a quote.
_OPENING = re.compile(
    r"""(?P<named>[^{}]{0,1000}TF_CONFIG[^{}]{0,200})?[\s'"]*(?=\{)""", re.I
).match
# A first key that no message has: a task, or a cluster that lists a job's addresses.
_starts_as_config = re.compile(
    r"""(?x) \{ \s*u?["'] (?: task ["']\s*:\s*\{ \s*u?["'] (?:type|index) ["']
    | (?:sparseC|c)luster ["']\s*:\s*\{ \s*u?["'] (?!job["'])[\w-]+ ["'] )"""
).match


class JsonObject(dict):  # type: ignore[type-arg]
    """A JSON object that remembers a repeated key, which a check should report."""

    def __init__(self, pairs: list[tuple[str, Any]]) -> None:
        super().__init__(pairs)
        self.pairs = pairs


def document_in(text: str) -> tuple[Any, int]:
    """The first document in `text`, as JSON or as Python prints a dict, and where it ends."""
    opening, size = _OPENING(text), len(text)
    start = opening.end() if opening else len(text) - len(text.lstrip())
    if re.compile(r'\{\s*\\"').match(text, start):  # Inside a shell's double quotes.
        text = text.replace('\\"', ' "', 1).replace('\\"', '"')
    try:
        if re.compile(r"\{\s*u?'").match(text, start):
            return _literal(text, start), size
        decoder = json.JSONDecoder(object_pairs_hook=JsonObject, parse_constant=int)
        document, end = decoder.raw_decode(text, start)
    except json.JSONDecodeError as error:
        raise error_in_text(f"not JSON: {error.msg}", text, error.pos) from None
    except DecodeError:
        raise
    except (RecursionError, ValueError):
        raise DecodeError(
            "the JSON is nested too deeply, or has a number that is not one"
        ) from None
    is_wrapped = opening and (opening["named"] or opening[0].strip())
    return document, size if is_wrapped else end


def _literal(text: str, start: int) -> Any:
    from ast import literal_eval

    # A log goes on after the dict's line, and what is pretty-printed does not.
    for part in (text[start:].partition("\n")[0], text[start:]):
        try:
            if len(part) <= _LARGEST_LITERAL:
                return json.loads(json.dumps(literal_eval(part[: part.rfind("}") + 1])))
        except (SyntaxError, ValueError, TypeError, MemoryError, RecursionError):
            continue
    if len(text) - start > _LARGEST_LITERAL:
        raise DecodeError("no whole Python dict of up to 1 MB; a larger TF_CONFIG must be JSON")
    raise error_in_text("neither JSON nor a whole Python dict", text, start)


def holds_tf_config(source: Source) -> bool:
    """Whether the input is meant as a TF_CONFIG. It is only looked at."""
    head = source.peek(HEAD).replace(b"\0", b"")  # All that is looked for is ASCII.
    opening = _OPENING(head.decode("ascii", "ignore"))
    if not opening or not re.search(rb"""(?:[cC]luster|task)\\?["']""", head):
        return False
    if opening["named"] and not re.search(r"""^\s*(?:#|\w+\s*:\s*["'])""", opening["named"], re.M):
        return True
    try:
        document, _ = document_in(as_text(source.peek(_LARGEST), _LARGEST))
    except DecodeError:
        is_quoted = bool(opening[0].strip()) and not opening["named"]
        return is_quoted or bool(_starts_as_config(opening.string, opening.end()))
    task = document.get("task")
    if isinstance(task, dict) and not task.keys().isdisjoint(("type", "index")):
        return True
    jobs = next((document[key] for key in CLUSTER_KEYS if key in document), None)
    if not isinstance(jobs, dict):
        return False
    # A ServerDef has a cluster too, which holds nothing but a list of objects under "job".
    listed = jobs.get("job", [])
    is_servers = isinstance(listed, list) and all(isinstance(each, dict) for each in listed)
    return not (is_servers and jobs.keys() <= {"job"} and (jobs or len(document) > 1))
