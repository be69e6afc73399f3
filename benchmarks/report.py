"""Results as rows, and rows as tables."""

import sys
from dataclasses import dataclass
from itertools import groupby
from statistics import geometric_mean, median, mode, quantiles

PURE_PEERS = ["google-pure", "protobuf-py-pure", "betterproto2", "pure-protobuf"]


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
    """One line that the next replaces, so that the results are all that stays on the screen."""
    if sys.stderr.isatty():
        print(f"\r\x1b[K{text}", end="", file=sys.stderr, flush=True)


def skipping(why):
    progress("")
    print(f"skipping {why[:200]}", file=sys.stderr)


def summarize(rows):
    """Plain data. `ratio` is a row's time over that of tfwire, or of the small size."""
    results = []
    for _, group in groupby(rows, lambda row: (row.section, row.workload, row.operation)):
        group = list(group)
        for row in group:
            time = median(row.seconds)
            spread = None
            if len(row.seconds) > 1:
                low, _, high = quantiles(row.seconds, method="inclusive")
                spread = (high - low) / time
            ratio = median(a / b for a, b in zip(row.seconds, group[0].seconds, strict=False))
            results.append(vars(row) | {"seconds": time, "spread": spread, "ratio": ratio})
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
            f"{section:27} {'operation':13} {who:19} "
            f"{'time':>9} {'spread':>7} {'ratio':>8} {'peak memory':>12}",
        ]
        for row in rows:
            time = _scaled(row["seconds"] * 1e9, ["ns", "us", "ms", "s"], 1000)
            memory = (
                ""
                if row["memory"] is None
                else _scaled(row["memory"], ["B", "KB", "MB", "GB"], 1024)
            )
            spread = "" if row["spread"] is None else f"{row['spread']:.0%}"
            lines.append(
                f"{_fitted(row['workload'], 27):27} {row['operation']:13} "
                f"{row['runtime']:19} {time:>9} "
                f"{spread:>7} {row['ratio']:7.3g}x {memory:>12}".rstrip()
            )
    lines += [
        "",
        "ratio: time over tfwire's, so above 1 tfwire is faster; for features, over the 1x size",
    ]
    return "\n".join(lines[1:])


def everyday_screen(results):
    """A line for each everyday job, with tfwire's lead over every peer."""
    rows = [row for row in results if row["section"] == "everyday" and row["runtime"] != "tfwire"]
    peers = [name for name in (*PURE_PEERS, "upb") if any(row["runtime"] == name for row in rows)]
    lines = [f"{'everyday messages':18}" + "".join(f"{name:>17}" for name in peers)]
    for operation in dict.fromkeys(row["operation"] for row in rows):
        leads = [against(results, "everyday", operation, [name]).values() for name in peers]
        lines.append(f"{operation:18}{_cells(leads)}")
    return [*lines, "Each is the geometric mean, and in brackets the least.", ""] if rows else []


def streams_screen(results):
    """A line for each job of the command line on a stream of small messages."""
    ours = [row for row in results if (row["section"], row["runtime"]) == ("streams", "tfwire")]
    lines = [f"{'a stream, by command':22}{'time':>13}{'library loop':>17}{'upb script':>17}"]
    for job in dict.fromkeys(row["operation"] for row in ours):
        seconds = geometric_mean(row["seconds"] for row in ours if row["operation"] == job)
        leads = [against(results, "streams", job, [name]).values() for name in ("library", "upb")]
        lines.append(f"{job:22}{seconds:11.2f} s{_cells(leads)}".rstrip())
    return [*lines, "Each is over four framings.", ""] if ours else []


def _cells(leads):
    cells = [f"{geometric_mean(each):.2f}x ({min(each):.2f})" if each else "" for each in leads]
    return "".join(f"{cell:>17}" for cell in cells)


def screen(results):
    """Then a line for each other job: the best pure-Python peer and the best native one."""
    lines = everyday_screen(results) + streams_screen(results)
    jobs = {}
    for row in results:
        if row["runtime"] != "tfwire" and row["section"] not in ("everyday", "streams", "features"):
            is_mean = row["section"] in ("core", "graphs", "formats", "wide")
            about = row["section"] if is_mean else _fitted(row["workload"], 29)
            jobs.setdefault((about, row["operation"]), []).append(row)
    lines += [f"{'job':42} {'best pure-Python peer':26} best native peer"] * bool(jobs)
    for (about, operation), rows in jobs.items():
        pure = [row for row in rows if row["runtime"] in (*PURE_PEERS, "tensorboard")]
        best = _best(pure), _best([row for row in rows if row not in pure])
        job = about if operation == "run" else f"{about}: {operation}"
        lines.append(f"{job:42} {best[0]:26} {best[1]}".rstrip())
    return "\n".join(
        [*lines, "A ratio above 1x means that tfwire is faster. --all shows every figure."]
    )


def _best(rows):
    """The geometric mean of the leads over each workload's fastest, and who that mostly is."""
    fastest = {row["workload"]: row for row in sorted(rows, key=lambda row: -row["ratio"])}.values()
    if not fastest:
        return ""
    lead = geometric_mean(row["ratio"] for row in fastest)
    return f"{lead:5.{1 if lead >= 10 else 2}f}x {mode(row['runtime'] for row in fastest)}"


def _fitted(name, width):
    return name if len(name) <= width else "..." + name[3 - width :]
