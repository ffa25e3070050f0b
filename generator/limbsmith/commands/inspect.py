"""`limbsmith inspect`: what the routines and kernels of some widths cost."""

import argparse
import json

from limbsmith import architectures, choice, output
from limbsmith.commands import options
from limbsmith.field import Field, parse_widths
from limbsmith.inspection.inspector import inspect_fields
from limbsmith.inspection.report import as_json, as_text
from limbsmith.inspection.toolkit import Toolkit


def configure(parser: argparse.ArgumentParser) -> None:
    parser.description = (
        "Shows the strategy for a width, what its products cost, and the alternatives. "
        "Registers and kernels need nvcc."
    )
    options.add_field_options(parser, widths="N[,N...]")
    parser.add_argument("--arch", default="", help="such as 80; default: the card present, else 90")
    parser.add_argument("--nvcc", metavar="FILE", help="default: the one on PATH")
    parser.add_argument("--json", action="store_true", help="one object a line, for each width")
    parser.add_argument("-v", "--verbose", action="store_true", help="every routine and kernel too")
    parser.set_defaults(run=_run)


def _fields(arguments: argparse.Namespace, architecture: int) -> list[Field]:
    if options.fixes_modulus(arguments):
        return [options.fixed_field(arguments)]
    widths = parse_widths(arguments.words)
    return [choice.choose(words, architecture, arguments.strategy) for words in widths]


def _run(arguments: argparse.Namespace) -> None:
    request = arguments.arch
    toolkit = Toolkit.find(request, arguments.nvcc)
    architecture = toolkit.architecture if toolkit else architectures.newest_of(request)
    fields = _fields(arguments, architecture)
    in_full = arguments.json or arguments.verbose
    for inspection in inspect_fields(fields, architecture, toolkit, in_full=in_full):
        output.show(
            json.dumps(as_json(inspection)) if arguments.json else as_text(inspection, in_full)
        )
