"""The table of measured rates, from which fields are chosen."""

import csv
import json
import math
from collections.abc import Iterable
from functools import cache

from limbsmith.field import Field
from limbsmith.places import PACKAGE
from limbsmith.strategies import fields_for

WORKLOADS = ("mul", "sqr", "ecm", "ecm_2048", "rho")
"""As the benchmarks name them."""
MULTIPROCESSORS = 132
"""Of the measured card."""
_FARTHEST_RATIO = 2
"""A measurement says nothing of a width beyond this factor."""


@cache
def _rows() -> list[dict[str, str]]:
    lines = (PACKAGE / "measurements.csv").read_text().splitlines()
    return list(csv.DictReader(line for line in lines if not line.startswith("#")))


def estimate(field: Field, workload: str) -> float:
    """Operations a second, scaled from the nearest measured width of this kind; or zero."""

    def distance(row: dict[str, str]) -> float:
        return abs(math.log(int(row["words"]) / field.words))

    nearest = min((r for r in _rows() if r["strategy"] == field.name), key=distance, default=None)
    if not nearest or distance(nearest) > math.log(_FARTHEST_RATIO):
        return 0
    return 1e6 * float(nearest[workload]) * (int(nearest["words"]) / field.words) ** 2


def figure(value: float) -> str:
    return f"{value:.0f}" if value >= 100 else f"{value:.3g}"


def table_of(reports: Iterable[str]) -> str:
    """A new table, from the JSON lines of the benchmarks of a build with -Dstrategy=all."""
    rows: dict[tuple[int, str, int], str] = {}
    device = ""
    for report in map(json.loads, reports):
        device, rates = report["device"], report["candidates"]
        for field in fields_for(report["words"]):
            if all(field.name in rates[workload] for workload in WORKLOADS):
                figures = (figure(rates[workload][field.name] / 1e6) for workload in WORKLOADS)
                row = ",".join([str(field.words), field.name, *figures])
                rows[field.words, field.strategy, field.lanes] = row
    head = [f"# Millions of operations a second: {device}", f"words,strategy,{','.join(WORKLOADS)}"]
    return "".join(f"{line}\n" for line in [*head, *(rows[key] for key in sorted(rows))])
