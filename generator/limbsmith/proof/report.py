"""Verdicts as a table for people, or as JSON."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from limbsmith.proof.facts import WORD_BITS
from limbsmith.proof.verdicts import Status, Verdict

_NAME_WIDTH = 26
_STATUS_WIDTH = 13


class Report(NamedTuple):
    file: str | None
    words: int | None
    """None for a file whose routines differ in width."""
    n: int | None
    """The fixed modulus, if there is one."""
    verdicts: Sequence[Verdict]


def _instruction(verdict: Verdict) -> str | None:
    return " ".join(verdict.place.text.split()) if verdict.place else None


def as_json(report: Report) -> dict[str, object]:
    routines = [
        {
            "name": verdict.name,
            "status": verdict.status,
            "claim": str(verdict.claim) if verdict.claim else None,
            "reason": verdict.reason,
            "format": verdict.file_format if verdict.status is Status.UNPROVED else None,
            "line": verdict.place.line if verdict.place else None,
            "instruction": _instruction(verdict),
        }
        for verdict in report.verdicts
    ]
    modulus = None if report.n is None else str(report.n)
    return {"file": report.file, "words": report.words, "modulus": modulus, "routines": routines}


def _rows(verdict: Verdict, file: str | None) -> list[str]:
    detail = verdict.claim if verdict.status is Status.PROVED else verdict.reason
    rows = [f"{verdict.name:{_NAME_WIDTH - 1}} {verdict.status:{_STATUS_WIDTH}}{detail}"]
    if verdict.place:
        source = file or f"--format {verdict.file_format}"
        rows.append(f"    {source}, line {verdict.place.line}: {_instruction(verdict)}")
    return rows


def as_text(report: Report) -> str:
    title = report.file or "What emit writes"
    if report.words:
        title += f": {report.words} words, R = 2^{WORD_BITS * report.words}"
    if report.n:
        title += f", n = {report.n:#x}"
    counts = Counter(verdict.status for verdict in report.verdicts)
    rows = (row for verdict in report.verdicts for row in _rows(verdict, report.file))
    summary = ", ".join(f"{counts[status]} {status}" for status in Status)
    return "\n".join([title, "", *rows, "", summary, ""])
