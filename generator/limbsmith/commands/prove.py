"""`limbsmith prove`: its options, the texts that it takes, and its exit status."""

import argparse
import codecs
import json
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from limbsmith import choice, output
from limbsmith.architectures import MEASURED_ARCHITECTURE, OLDEST_ARCHITECTURE
from limbsmith.errors import Error
from limbsmith.expression import evaluate
from limbsmith.field import MAX_WORDS, Field, parse_widths
from limbsmith.fixed import fixed_field
from limbsmith.proof.functions import functions
from limbsmith.proof.report import Report, as_json, as_text
from limbsmith.proof.verdicts import Judge, Status, Verdict
from limbsmith.render import ARITHMETIC_TEMPLATES, Renderer

_MOST_MEBIBYTES = 64


def configure(parser: argparse.ArgumentParser) -> None:
    parser.description = (
        "Shows from their text that the arithmetic routines give the stated value in the "
        "stated range, for all inputs. The exit status is 0 only if all the arithmetic is proved."
    )
    parser.add_argument(
        "files", nargs="*", type=Path, metavar="FILE", help="a header or PTX that emit wrote"
    )
    parser.add_argument(
        "--words",
        metavar="N[,N...]",
        help=f"what emit writes in both formats for these widths, 1 to {MAX_WORDS}",
    )
    parser.add_argument(
        "--strategy",
        default=choice.AUTOMATIC,
        metavar="NAME[:LANES]",
        help="with --words, as for emit: such as tensor or split:8",
    )
    parser.add_argument(
        "--modulus",
        metavar="EXPRESSION",
        help="what emit writes for this fixed modulus; or the fixed modulus of the files",
    )
    parser.add_argument(
        "--json", action="store_true", help="one object a line, for each width or file"
    )
    parser.set_defaults(run=_run)


def _reports(arguments: argparse.Namespace) -> Iterator[Report]:
    n = None if arguments.modulus is None else evaluate(arguments.modulus)
    widths = None if arguments.words is None else parse_widths(arguments.words)
    if arguments.files and widths:
        raise Error("a file states its own widths: give --words or files, not both")
    is_named = arguments.strategy != choice.AUTOMATIC
    if is_named and (arguments.files or n is not None):
        raise Error("--strategy goes only with --words")
    if arguments.files:
        if n is not None:
            fixed_field(n)  # refuses what cannot be a fixed modulus
        return (_prove_file(path, n) for path in arguments.files)
    fields: list[Field]
    if n is not None:
        fields = [fixed_field(n, words) for words in widths] if widths else [fixed_field(n)]
    elif widths:
        architecture = MEASURED_ARCHITECTURE if is_named else OLDEST_ARCHITECTURE
        fields = [choice.choose(words, architecture, arguments.strategy) for words in widths]
    else:
        raise Error("give --words N, --modulus EXPRESSION or a file")
    return (_prove_field(field, n) for field in fields)


def _run(arguments: argparse.Namespace) -> None:
    verdicts: list[Verdict] = []
    for report in _reports(arguments):
        output.show(json.dumps(as_json(report)) if arguments.json else as_text(report))
        verdicts += report.verdicts
    if unproved := sum(verdict.status is Status.UNPROVED for verdict in verdicts):
        raise Error(f"{unproved} {'routine is' if unproved == 1 else 'routines are'} unproved")
    if any(verdict.status is Status.TESTED and verdict.claim for verdict in verdicts):
        raise Error("some of the arithmetic is only tested, not proved")


def _prove_field(field: Field, n: int | None) -> Report:
    """A routine counts as proved only if both formats have it, and both are proved."""
    judge, by_name = Judge(n), defaultdict(list)
    for template in map(ARITHMETIC_TEMPLATES.__getitem__, field.formats):
        for verdict in judge.verdicts(Renderer().render(template, field)):
            by_name[verdict.name].append(verdict)
    verdicts = []
    for found in by_name.values():
        worst = max(found, key=lambda verdict: [*Status].index(verdict.status))
        if {verdict.file_format for verdict in found} != set(field.formats):
            worst = worst._replace(status=Status.UNPROVED, reason="only one format has it")
        verdicts.append(worst)
    return Report(None, field.words, n, verdicts)


def _prove_file(path: Path, n: int | None) -> Report:
    text = _read(path)
    if n is not None and not any(function.has_fixed_modulus for function in functions(text)):
        raise Error(f"--modulus is given, but {path} has no routine for a fixed modulus")
    verdicts = list(Judge(n).verdicts(text))
    if all(verdict.status is Status.TESTED and not verdict.claim for verdict in verdicts):
        raise Error(f"{path} has no arithmetic in the form that limbsmith emit writes")
    widths = {v.claim.words for v in verdicts if v.claim and v.claim.modulus}
    return Report(str(path), widths.pop() if len(widths) == 1 else None, n, verdicts)


def _read(path: Path) -> str:
    """Whatever its byte-order mark and its line ends."""
    try:
        with path.open("rb") as file:
            data = file.read((_MOST_MEBIBYTES << 20) + 1)
    except OSError as error:
        raise Error(f"cannot read {path}: {error.strerror}") from error
    if len(data) > _MOST_MEBIBYTES << 20:
        raise Error(f"{path} is larger than {_MOST_MEBIBYTES} MiB")
    is_wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    text = data.decode("utf-16" if is_wide else "utf-8-sig", errors="replace")
    return text.replace("\r\n", "\n").replace("\r", "\n")
