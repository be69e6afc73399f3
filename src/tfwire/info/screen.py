"""A summary as one screen of text."""

from __future__ import annotations

from ..errors import count, printable, some_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any


_MOST_LISTED = 6
_MOST_FEATURES = 50


def format_summary(facts: dict[str, Any]) -> str:
    """A summary as one screen of text. Long lists are cut short; the data has them whole."""
    rows = list(_rows(facts))
    if facts.get("calls"):
        from .calls import call_rows

        rows += (row for call in facts["calls"] for row in call_rows(call))
    return "".join(f"{label:12} {printable(str(value))}\n" for label, value in rows)


def _rows(facts: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    if "prefix" in facts:
        yield from ((key, facts[key]) for key in ("type", "prefix"))
        yield from _weight_rows(facts)
        yield from _variable_rows(facts, _MOST_FEATURES)
        yield from _path_rows(facts)
        return
    if "passed_over" in facts:
        yield "form", facts["form"]
        yield "size", f"{facts['size']:,} bytes, with {count(facts['messages'], 'message')}"
        return
    yield from ((key, facts[key] or "none") for key in ("type", "form", "framing"))
    is_whole = "features" in facts or isinstance(facts.get("tags"), dict)
    many = f" in {facts['messages']:,} messages" + "; the first is shown" * (
        not is_whole and facts["messages"] > 1
    )
    many = many if facts["messages"] != 1 else ""
    yield "size", f"{facts['size']:,} bytes{many}"
    if "files" in facts:
        yield "files", f"{facts['files']:,}"
    if is_whole:
        yield from _record_rows(facts)
        return
    if facts.get("tensorflow_version"):
        yield "tensorflow", facts["tensorflow_version"]
    if facts.get("model"):
        yield "model", facts["model"]
    for key in ("fields", "tags"):
        if facts.get(key):
            yield key, some_of(facts[key], 12)
    if "jobs" in facts:
        yield "jobs", some_of(f"{name} ({count(n, 'task')})" for name, n in facts["jobs"].items())
    if "task" in facts:
        yield (
            "this task",
            "{type} {index}".format(**facts["task"]).replace(" None", ", with no index"),
        )
    yield from _signature_rows(facts.get("signatures", {}))
    for side in ("inputs", "outputs"):
        ends = [each for each in facts.get(side, ()) if "key" not in each]  # Not a signature's.
        yield from _listed(side[:-1], [f"{each['name']}: {_typed(each)}" for each in ends])
    if "nodes" in facts:
        inside = f"{facts['function_nodes']:,} in {count(facts['functions'], 'function')}"
        yield "nodes", f"{facts['nodes']:,} at the top level, {inside}"
        yield (
            "ops",
            f"{len(facts['ops'])}: " + some_of((f"{op} {n}" for op, n in facts["ops"].items()), 4),
        )
        yield from _weight_rows(facts)
    yield from _variable_rows(facts, _MOST_LISTED)
    if "variables_error" in facts:
        yield "variables", f"counted from the graph, since {facts['variables_error']}"
    yield from _path_rows(facts)
    for other in facts.get("other_meta_graphs", ())[:_MOST_LISTED]:
        yield "also", f"a meta graph tagged {some_of(other['tags'])}"
    debug = facts if "source_paths" in facts else facts.get("debug_info")
    if debug:
        paths = sorted(debug["source_paths"], key=lambda path: ("-packages" in path, path))
        yield (
            "debug info",
            f"{count(debug['traces'], 'trace')}, exposing {count(len(paths), 'source path')}",
        )
        yield from _listed("", paths)
    elif "debug_info" in facts:
        yield "debug info", "none"


def _weight_rows(facts: dict[str, Any]) -> Iterator[tuple[str, str]]:
    def values(number: int) -> str:
        return f"{number:,} value" if number == 1 else f"{number:,} values"

    weights = facts["weights"]
    if facts.get("parameters"):
        known = facts["trainable"] is not None
        rest = (
            f"{facts['trainable']:,} of them trainable"
            if known
            else "the files do not say how many are trainable"
        )
        yield "parameters", f"{facts['parameters']:,}, {rest}"
        if state := [f"{role} {values(size)}" for role, size in sorted(facts["state"].items())]:
            yield "other state", ", ".join(state)
        return
    held = [
        f"{values(weights[each + '_values'])} in {count(weights[each + 's'], each)}"
        for each in ("variable", "constant")
        if weights.get(each + "s")
    ]
    # Variables may be an optimizer's too, so those are only a total.
    yield "total" if weights["variables"] else "weights", ", and ".join(held) or "none"


def _path_rows(facts: dict[str, Any]) -> Iterator[tuple[str, str]]:
    files = {p: f for f, paths in facts.get("paths_by_file", {}).items() for p in paths}
    paths = [p + (f"  (in {files[p]})" if p in files else "") for p in facts.get("paths", ())]
    yield from _listed("path", paths)


def _variable_rows(facts: dict[str, Any], most: int) -> Iterator[tuple[str, str]]:
    weights = (each for each in facts.get("variables", ()) if each["role"] == "weight")
    lines = [f"{each['name']}: {_typed(each)}" for each in weights]
    return _listed("variable", lines, most)


def _typed(tensor: dict[str, Any]) -> str:
    shape = "of unknown shape" if tensor["shape"] is None else tensor["shape"]
    return f"{tensor['dtype'] or 'a tensor'} {shape}"


def _listed(label: str, lines: list[str], most: int = _MOST_LISTED) -> Iterator[tuple[str, str]]:
    yield from ((label, line) for line in lines[:most])
    if len(lines) > most:
        yield "", f"... and {len(lines) - most} more"


def _record_rows(facts: dict[str, Any]) -> Iterator[tuple[str, str]]:
    def span(low: int, high: int) -> str:
        return f"{low:,}" if low == high else f"{low:,} to {high:,}"

    for key, label, unit in (
        ("features", "feature", "length"),
        ("feature_lists", "sequence", "steps"),
    ):
        lines = [
            f"{name}: {each['kind'] or 'empty'}, {unit} {span(*each['lengths'])}"
            + f", in {count(each['records'], 'record')}" * (each["records"] < facts["messages"])
            for name, each in facts.get(key, {}).items()
        ]
        yield from _listed(label, lines, _MOST_FEATURES)
    lines = [
        f"{tag}: {each['kind'] or 'tensor'}, {count(each['values'], 'value')}, "
        f"steps {span(*each['steps'])}"
        for tag, each in facts.get("tags", {}).items()
    ]
    yield from _listed("tag", lines, _MOST_FEATURES)


def _signature_rows(signatures: dict[str, Any]) -> Iterator[tuple[str, str]]:
    shown = [name for name in signatures if name != "__saved_model_init_op"]
    shown.sort(key=lambda name: name != "serving_default")
    for name in shown[:3]:
        yield "signature", name
        for side, tensors in signatures[name].items():
            for key, tensor in list(tensors.items())[:_MOST_LISTED]:
                yield f"  {side[:-1]}", f"{key}: {_typed(tensor)}  {tensor['tensor']}".rstrip()
            if len(tensors) > _MOST_LISTED:
                yield "", f"... and {len(tensors) - _MOST_LISTED} more {side}"
    if shown[3:]:
        yield "signatures", some_of(shown[3:])
