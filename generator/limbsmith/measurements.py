"""The table of measured rates, from which fields are chosen."""

import csv
import json
import math
from collections.abc import Iterable
from functools import cache
from itertools import pairwise

from limbsmith.field import Field
from limbsmith.places import PACKAGE
from limbsmith.strategies import fields_for

WORKLOADS = ("mul", "sqr", "ecm", "ecm_2048", "rho")
"""As the benchmarks name them."""
MULTIPROCESSORS = 132
"""Of the measured card."""


@cache
def _rows() -> list[dict[str, str]]:
    lines = (PACKAGE / "measurements.csv").read_text().splitlines()
    return list(csv.DictReader(line for line in lines if not line.startswith("#")))


@cache
def _curve(name: str, workload: str) -> list[tuple[float, float]]:
    """The logarithms of each measured width and of its rate, in rising order of width."""
    rows = (row for row in _rows() if row["strategy"] == name and row[workload])
    return sorted((math.log(int(r["words"])), math.log(1e6 * float(r[workload]))) for r in rows)


def estimate(field: Field, workload: str) -> float:
    """Operations a second, or zero if this kind of field has not been measured.

    Between two measured widths it follows a power of the width, and beyond them its square.
    """
    curve, x = _curve(field.name, workload), math.log(field.words)
    for (x0, y0), (x1, y1) in pairwise(curve):
        if x0 <= x <= x1:
            return math.exp(y0 + (y1 - y0) * (x - x0) / (x1 - x0))
    if not curve:
        return 0
    x0, y0 = curve[0 if x < curve[0][0] else -1]
    return math.exp(y0 - 2 * (x - x0))


def figure(value: float) -> str:
    return f"{value:.0f}" if value >= 100 else f"{value:.3g}"


def table_of(reports: Iterable[str]) -> str:
    """A new table, from the JSON lines of the benchmarks of a build with -Dstrategy=all."""
    rows: dict[tuple[int, str, int], str] = {}
    device = ""
    for report in map(json.loads, reports):
        device, rates = report["device"], report["candidates"]
        for field in fields_for(report["words"]):
            found = [rates[workload].get(field.name) for workload in WORKLOADS]
            if any(found):
                figures = (figure(rate / 1e6) if rate else "" for rate in found)
                row = ",".join([str(field.words), field.name, *figures])
                rows[field.words, field.strategy, field.lanes] = row
    head = [f"# Millions of operations a second: {device}", f"words,strategy,{','.join(WORKLOADS)}"]
    return "".join(f"{line}\n" for line in [*head, *(rows[key] for key in sorted(rows))])
