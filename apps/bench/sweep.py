"""Runs limbsmith-bench-N for several widths, and puts the table and the chart in the docs."""

import argparse
import json
import math
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple, TypedDict

import jinja2
import peers


class Report(TypedDict):
    device: str
    words: int
    ceiling: float | None
    threads: int
    rates: dict[str, float]
    gmp_rates: dict[str, float]
    shares: dict[str, float | None]
    strategies: dict[str, str | None]


class Row(NamedTuple):
    key: str
    label: str
    unit: str
    colour: str | None = None
    """None keeps the row out of the chart."""


ROWS = [
    Row("mul", "Multiply, lazy", "G", "#0072b2"),
    Row("mul_reduced", "Multiply, fully reduced", "G"),
    Row("sqr", "Square, lazy", "G", "#009e73"),
    Row("sqr_reduced", "Square, fully reduced", "G"),
    Row("ecm", "ECM ladder steps", "M", "#d55e00"),
    Row("ecm_2048", "The same, 2,048 curves", "M"),
    Row("rho", "Rho walk steps", "G", "#cc79a7"),
]
CHOSEN_FOR = ("mul", "ecm", "ecm_2048", "rho")
UNITS = {"G": 1e9, "M": 1e6}


def figure(value: float) -> str:
    return f"{value:.0f}" if value >= 99.95 else f"{value:#.3g}"


def markdown(reports: Sequence[Report], columns: Mapping[str, Callable[[Report], str]]) -> str:
    """A row for each width."""
    lines = [["Words (bits)", *columns], ["---", *["---:"] * len(columns)]]
    for report in reports:
        width = f"{report['words']} ({32 * report['words']})"
        lines.append([width, *(cell(report) for cell in columns.values())])
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def rate_cell(row: Row, report: Report) -> str:
    share = report["shares"][row.key]
    rate = figure(report["rates"][row.key] / UNITS[row.unit])
    return f"{rate} ({share:.0%})" if share else rate


def strategy_cell(row: Row, report: Report) -> str:
    return report["strategies"][row.key] or "-"


def tables(reports: Sequence[Report]) -> str:
    first = reports[0]
    ceiling = first["ceiling"]
    caption = f"Measured on: {first['device']}."
    if ceiling:
        caption += (
            f" In brackets: the share of its {ceiling / 1e12:.2f} T wide multiplies a second."
        )
    rates: dict[str, Callable[[Report], str]] = {
        f"{row.label}, {row.unit}/s": partial(rate_cell, row) for row in ROWS
    }
    rates[f"Multiply over GMP on {first['threads']} threads"] = (
        lambda report: f"{report['rates']['mul'] / report['gmp_rates']['mul']:.0f}x"
    )
    chosen = {row.label: partial(strategy_cell, row) for row in ROWS if row.key in CHOSEN_FOR}
    return "\n".join(
        [f"{caption}\n", markdown(reports, rates), "The strategies:\n", markdown(reports, chosen)]
    )


def comparison(reports: Sequence[Report], cgbn: Path | None, gmp_ecm: Path | None) -> str:
    """Each peer's rate, and ours over it."""

    def cell(rival: Callable[[int], float | None], key: str, unit: str, report: Report) -> str:
        rate = rival(32 * report["words"])
        return f"{figure(rate / UNITS[unit])} ({report['rates'][key] / rate:.2f}x)" if rate else "-"

    columns: dict[str, Callable[[Report], str]] = {}
    if cgbn:
        multiplies = partial(peers.cgbn_rate, cgbn)
        columns["CGBN's multiply, G/s"] = partial(cell, multiplies, "mul", "G")
        columns["CGBN's square, G/s"] = partial(cell, multiplies, "sqr", "G")
    if gmp_ecm:
        full = partial(peers.gmp_ecm_rate, gmp_ecm, peers.FULL_BATCHES)
        small = partial(peers.gmp_ecm_rate, gmp_ecm, peers.SMALL_BATCHES)
        columns["GMP-ECM's ladder steps, M/s"] = partial(cell, full, "ecm", "M")
        columns["The same, 2,048 curves, M/s"] = partial(cell, small, "ecm_2048", "M")
    return markdown(reports, columns)


@dataclass(frozen=True)
class LogAxis:
    low: float
    high: float
    first_pixel: int
    last_pixel: int

    def __call__(self, value: float) -> float:
        share = math.log(value / self.low) / math.log(self.high / self.low)
        return round(self.first_pixel + share * (self.last_pixel - self.first_pixel), 1)


def chart(reports: Sequence[Report]) -> str:
    series = [
        (row.label, row.colour, [report["rates"][row.key] for report in reports])
        for row in ROWS
        if row.colour
    ]
    gmp = [report["gmp_rates"]["mul"] for report in reports]
    series.append((f"GMP multiply, {reports[0]['threads']} threads", "#777777", gmp))
    exponents = [math.log10(rate) for _, _, rates in series for rate in rates]
    decades = range(math.floor(min(exponents)), math.floor(max(exponents)) + 2)
    bits = [32 * report["words"] for report in reports]
    template = jinja2.Template(
        Path(__file__).with_name("chart.svg.j2").read_text(),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        undefined=jinja2.StrictUndefined,
    )
    return template.render(
        device=reports[0]["device"],
        series=series,
        bits=bits,
        labelled=[size for size in bits if len(bits) < 8 or size.bit_count() == 1],
        ticks={10**d: f"{10 ** (d % 3)} {' kMGT'[d // 3]}" for d in decades},
        x=LogAxis(bits[0] / 1.1, bits[-1] * 1.1, 70, 560),
        y=LogAxis(10 ** decades[0], 10 ** decades[-1], 350, 50),
    )


def measure(program: Path, device: str) -> Report:
    print(f"Running {program.name}", flush=True)
    report: Report = json.loads(peers.output_of([program, "--json", "--device", device]))
    return report


def with_part(page: str, name: str, text: str) -> str:
    """The page with new text between the marks of that name."""
    start, end = f"<!-- {name} -->\n", f"<!-- end of {name} -->\n"
    before, _, rest = page.partition(start)
    if end not in rest:
        sys.exit(f"the page lacks the lines {start.strip()} and {end.strip()}")
    return before + start + text + rest[rest.index(end) :]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--docs", type=Path, required=True, help="the folder of performance.md")
    parser.add_argument("--device", default="gpu", help="as for the benchmarks; default: gpu")
    parser.add_argument("--cgbn", type=Path, help="a program that prints CGBN's rate for BITS")
    parser.add_argument("--gmp-ecm", type=Path, help="GMP-ECM's ecm, built for the GPU")
    parser.add_argument("programs", type=Path, nargs="+", help="in ascending width")
    arguments = parser.parse_args()

    page = arguments.docs / "performance.md"
    compare = arguments.cgbn or arguments.gmp_ecm
    text = with_part(page.read_text(), "sweep", "")
    if compare:
        text = with_part(text, "peers", "")
    reports = [measure(program.absolute(), arguments.device) for program in arguments.programs]
    parts = {"sweep": tables(reports)}
    if compare:
        parts["peers"] = comparison(reports, arguments.cgbn, arguments.gmp_ecm)
    for name, part in parts.items():
        text = with_part(text, name, part)
        print(part)
    page.with_suffix(".svg").write_text(chart(reports))
    page.write_text(text)


if __name__ == "__main__":
    main()
