"""An inspection as a table for people, or as JSON."""

import textwrap
from collections import Counter
from collections.abc import Mapping, Sequence

from limbsmith.inspection.inspector import Candidate, Entry, Inspection
from limbsmith.measurements import WORKLOADS, figure
from limbsmith.ptx.warp import WARP_LANES

_COLUMNS = {
    "wide_multiplies": "wide",
    "least_wide_multiplies": "least",
    "sass_wide_multiplies": "SASS wide",
    "ptx_instructions": "PTX all",
    "sass_instructions": "SASS all",
    "registers": "registers",
    "spill_bytes": "spill B",
    "stack_bytes": "stack B",
}
_WIDTHS = [max(len(title) + 1, 7) for title in _COLUMNS.values()]
_NAME_WIDTH = 25
_MIX_ENTRIES = 6


def _facts(entry: Entry) -> dict[str, object]:
    code = entry.machine_code
    sass = code.sass_mix if code else None
    return {
        "name": entry.name,
        "wide_multiplies": entry.cost.wide_multiplies,
        "least_wide_multiplies": entry.least_wide_multiplies,
        "sass_wide_multiplies": code.wide_multiplies if code else None,
        "ptx_instructions": entry.cost.mix.total(),
        "sass_instructions": sass.total() if sass else None,
        "registers": code.registers if code else None,
        "spill_bytes": code.spill_bytes if code else None,
        "stack_bytes": code.stack_bytes if code else None,
        "ptx_mix": dict(entry.cost.mix.most_common()),
        "sass_mix": dict(sass.most_common()) if sass else None,
    }


def _candidate_facts(candidate: Candidate) -> dict[str, object]:
    """The counts are for one number: those of all its lanes, and its share of a warp's."""
    field, cost = candidate.field, candidate.multiply
    lanes = field.lanes // field.products_at_once
    return {
        "strategy": field.name,
        "words": field.words,
        "wide_multiplies": cost.wide_multiplies * lanes,
        "matrix_products": cost.matrix_products * lanes / WARP_LANES,
        "rates": {workload: rate or None for workload, rate in candidate.rates.items()},
    }


def as_json(inspection: Inspection) -> dict[str, object]:
    return {
        "words": inspection.field.words,
        "strategy": inspection.field.name,
        "lanes": inspection.field.lanes,
        "architecture": inspection.target,
        "routines": [_facts(entry) for entry in inspection.routines],
        "kernels": [_facts(entry) for entry in inspection.kernels],
        "candidates": [_candidate_facts(candidate) for candidate in inspection.candidates],
    }


def _row(name: str, cells: Mapping[str, object]) -> str:
    shown = ("-" if cells[key] is None else cells[key] for key in _COLUMNS)
    return f"{name:{_NAME_WIDTH}}" + "".join(
        f"{cell!s:>{width}}" for cell, width in zip(shown, _WIDTHS, strict=True)
    )


def _mix(label: str, mix: Counter[str]) -> str:
    common = mix.most_common(_MIX_ENTRIES)
    rest = mix.total() - sum(count for _, count in common)
    counts = [f"{count} {name}" for name, count in common] + ([f"{rest} other"] if rest else [])
    return f"  {label:5}{', '.join(counts)}"


def _section(title: str, entries: Sequence[Entry]) -> list[str]:
    lines = ["", _row(title, _COLUMNS)]
    for entry in entries:
        lines += [_row(entry.name, _facts(entry)), _mix("PTX", entry.cost.mix)]
        if entry.machine_code and entry.machine_code.sass_mix:
            lines.append(_mix("SASS", entry.machine_code.sass_mix))
    return lines if entries else []


def _comparison(inspection: Inspection) -> list[str]:
    def row(name: str, *cells: object) -> str:
        return f"{name:{_NAME_WIDTH - 10}}" + "".join(f"{cell!s:>10}" for cell in cells)

    lines = ["", row("candidate", "words", "wide", "mma", *WORKLOADS)]
    for candidate in inspection.candidates:
        facts = _candidate_facts(candidate)
        counts = (facts[key] for key in ("words", "wide_multiplies", "matrix_products"))
        rates = (figure(rate / 1e6) if rate else "-" for rate in candidate.rates.values())
        mark = " *" if candidate.field == inspection.field else ""
        lines.append(row(candidate.field.name + mark, *counts, *rates))
    return lines


def _answer(inspection: Inspection) -> list[str]:
    field = inspection.field
    target = f", {inspection.target}" if inspection.target else ""
    lines = [f"{field.words} words ({field.bits} bits), {field.name}{target}", ""]
    routines = {entry.name: entry for entry in inspection.routines}
    products = {"multiply": "mont_mul", "square": "mont_sqr"}
    for label, name in (
        products.items() if field.products_at_once == 1 else [("a pair", "mont_mul")]
    ):
        cost, code = routines[name].cost, routines[name].machine_code
        facts = [f"{cost.wide_multiplies} wide multiplies"]
        facts += [f"{cost.matrix_products} mma"] if cost.matrix_products else []
        facts += [f"{code.registers} registers"] if code else []
        facts += [f"{code.spill_bytes} bytes spilled"] if code and code.spill_bytes else []
        lines.append(f"{label:10}{', '.join(facts)}")
    return lines


def _legend(inspection: Inspection, verbose: bool) -> str:
    sentences = [
        "Wide multiplies are 32 x 32 + 64 bits. The costs at the top are those of one thread.",
        "A candidate's counts are for one multiply, and its rates are millions a second, "
        "estimated from the measured widths. A star marks the one that is chosen.",
    ]
    has_sass = any(e.machine_code and e.machine_code.sass_mix for e in inspection.routines)
    if not inspection.target:
        sentences.append("Registers, spills, SASS and kernels need nvcc, which is not on PATH.")
    elif verbose:
        sentences.append(
            "A routine's machine code includes a small kernel's loads, stores and loop."
        )
        sentences += [] if has_sass else ["The SASS mix needs cuobjdump and nvdisasm."]
    sentences.append(
        "Least is what the schoolbook method needs."
        if verbose
        else "--verbose shows every routine and kernel."
    )
    return " ".join(sentences)


def as_text(inspection: Inspection, verbose: bool) -> str:
    lines = [*_answer(inspection), *_comparison(inspection)]
    if verbose:
        lines += _section("routine", inspection.routines) + _section("kernel", inspection.kernels)
    return "\n".join([*lines, "", textwrap.fill(_legend(inspection, verbose), 100), ""])
