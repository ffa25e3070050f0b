"""Runs limbsmith-bench-N for several widths, and puts the table and the chart in the docs."""

import argparse
import json
import math
import subprocess
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, TypedDict

import jinja2

START, END = "<!-- sweep -->\n", "<!-- end of sweep -->\n"


class Report(TypedDict):
    device: str
    words: int
    ceiling: float | None
    threads: int
    rates: dict[str, float]
    gmp_rates: dict[str, float]
    shares: dict[str, float | None]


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
    Row("rho", "Rho walk steps", "G", "#cc79a7"),
]
UNITS = {"G": 1e9, "M": 1e6}


def figure(value: float) -> str:
    return f"{value:.0f}" if value >= 99.95 else f"{value:#.3g}"


def table(reports: Sequence[Report]) -> str:
    def line(label: str, cell: Callable[[Report], str]) -> str:
        return f"| {label} | {' | '.join(map(cell, reports))} |\n"

    def rates(row: Row) -> str:
        def cell(report: Report) -> str:
            share = report["shares"][row.key]
            rate = figure(report["rates"][row.key] / UNITS[row.unit])
            return f"{rate} ({share:.0%})" if share else rate

        return line(f"{row.label}, {row.unit}/s", cell)

    first = reports[0]
    ceiling = first["ceiling"]
    caption = f"Measured on: {first['device']}."
    if ceiling:
        caption += (
            f" In brackets: the share of its {ceiling / 1e12:.2f} T wide multiplies a second."
        )
    return "".join(
        [
            f"{caption}\n\n",
            line("Words (bits)", lambda report: f"{report['words']} ({32 * report['words']})"),
            line("---", lambda _: "---:"),
            *map(rates, ROWS),
            line(
                f"Multiply over GMP on {first['threads']} threads",
                lambda report: f"{report['rates']['mul'] / report['gmp_rates']['mul']:.0f}x",
            ),
        ]
    )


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
        ticks={10**d: f"{10 ** (d % 3)} {' kMGT'[d // 3]}" for d in decades},
        x=LogAxis(bits[0] / 1.1, bits[-1] * 1.1, 70, 560),
        y=LogAxis(10 ** decades[0], 10 ** decades[-1], 350, 50),
    )


def measure(program: Path, device: str) -> Report:
    print(f"Running {program.name}", flush=True)
    result = subprocess.run(
        [program, "--json", "--device", device], capture_output=True, text=True, check=False
    )
    if result.returncode != 0:
        sys.exit(result.stderr.strip())
    report: Report = json.loads(result.stdout)
    return report


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--docs", type=Path, required=True, help="the folder of performance.md")
    parser.add_argument("--device", default="gpu", help="as for the benchmarks; default: gpu")
    parser.add_argument("programs", type=Path, nargs="+", help="in ascending width")
    arguments = parser.parse_args()

    page = arguments.docs / "performance.md"
    before, _, rest = page.read_text().partition(START)
    _, end, after = rest.partition(END)
    if not end:
        sys.exit(f"{page} lacks the lines {START.strip()} and {END.strip()}")
    reports = [measure(program.absolute(), arguments.device) for program in arguments.programs]
    page.with_suffix(".svg").write_text(chart(reports))
    page.write_text(before + START + table(reports) + END + after)
    print(table(reports))


if __name__ == "__main__":
    main()
