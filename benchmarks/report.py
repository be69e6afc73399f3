"""Results as rows, and rows as tables."""

import sys
from dataclasses import dataclass
from itertools import groupby
from statistics import geometric_mean, median, quantiles

from .runtimes import PURE_PEERS


@dataclass
class Row:
    section: str
    workload: str
    operation: str
    runtime: str  # Or, for a feature, the input's size.
    seconds: list[float]
    memory: int | None = None
    size: int | None = None


def progress(text):
    print(text, file=sys.stderr, flush=True)


def summarize(rows):
    """Plain data. `ratio` is a row's time over that of tfwire, or of the small size."""
    results = []
    for _, group in groupby(rows, lambda row: (row.section, row.workload, row.operation)):
        group = list(group)
        for row in group:
            time = median(row.seconds)
            low, _, high = (
                quantiles(row.seconds, method="inclusive") if row.seconds[1:] else [time] * 3
            )
            ratio = median(a / b for a, b in zip(row.seconds, group[0].seconds, strict=True))
            results.append(
                vars(row) | {"seconds": time, "spread": (high - low) / time, "ratio": ratio}
            )
    return results


def against(results, section, operation, runtimes):
    """By workload: tfwire's lead over the fastest of `runtimes`."""
    leads = {}
    for row in results:
        if (row["section"], row["operation"]) == (section, operation) and row[
            "runtime"
        ] in runtimes:
            leads[row["workload"]] = min(row["ratio"], leads.get(row["workload"], row["ratio"]))
    return leads


def _scaled(value, units, step):
    for unit in units:
        if value < 1000 or unit == units[-1]:
            return f"{value:.3g} {unit}" if value < 100 else f"{value:.0f} {unit}"
        value /= step
    return ""


def table(results):
    lines = []
    for section, rows in groupby(results, lambda row: row["section"]):
        who = "size" if section == "features" else "runtime"
        lines += [
            "",
            f"{section:27} {'operation':11} {who:19} "
            f"{'time':>9} {'spread':>7} {'ratio':>8} {'peak memory':>12}",
        ]
        for row in rows:
            time = _scaled(row["seconds"] * 1e9, ["ns", "us", "ms", "s"], 1000)
            memory = (
                ""
                if row["memory"] is None
                else _scaled(row["memory"], ["B", "KB", "MB", "GB"], 1024)
            )
            lines.append(
                f"{row['workload'][-27:]:27} {row['operation']:11} {row['runtime']:19} {time:>9} "
                f"{row['spread']:7.0%} {row['ratio']:7.3g}x {memory:>12}".rstrip()
            )
    lines += [
        "",
        "ratio: time over tfwire's, so above 1 tfwire is faster; for features, over the 1x size",
    ]
    for operation, runtimes, name in [
        ("decode", PURE_PEERS, "the fastest pure-Python peer"),
        ("encode", PURE_PEERS, "the fastest pure-Python peer"),
        ("read", ["upb"], "upb"),
        ("decode", ["upb"], "upb"),
        ("encode", ["upb"], "upb"),
    ]:
        if leads := against(results, "core", operation, runtimes).values():
            lines.append(
                f"{operation} against {name}: "
                f"geometric mean {geometric_mean(leads):.3g}x, least {min(leads):.3g}x"
            )
    return "\n".join(lines[1:])
