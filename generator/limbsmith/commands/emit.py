"""`limbsmith emit`: a field's routines as a header or as PTX."""

import argparse
import sys
from pathlib import Path

from limbsmith import architectures, choice, output
from limbsmith.blocks import DEFAULT_ROUNDS, MAX_ROUNDS, Blocks, parse_rounds
from limbsmith.commands import options
from limbsmith.errors import Error
from limbsmith.field import Field, parse_words
from limbsmith.names import checked_name
from limbsmith.render import ARITHMETIC_TEMPLATES, ORIGIN, Renderer


def configure(parser: argparse.ArgumentParser) -> None:
    parser.description = (
        "Writes the routines for one width as a self-contained CUDA header, or as PTX. Without "
        "--arch and --strategy they run on every card: cios, or split where that is too narrow."
    )
    options.add_field_options(parser)
    parser.add_argument("--arch", help="the oldest GPU that must run the routines, such as 90")
    parser.add_argument(
        "--format", choices=ARITHMETIC_TEMPLATES, help="default: ptx for a FILE.ptx, else cuh"
    )
    parser.add_argument(
        "--aes-rounds",
        default=str(DEFAULT_ROUNDS),
        metavar="K",
        help=f"the length of the run of AES rounds, 1 to {MAX_ROUNDS}; default: %(default)s",
    )
    parser.add_argument("-o", "--output", type=Path, metavar="FILE", help="default: stdout")
    parser.set_defaults(run=_run)


def _architecture(arguments: argparse.Namespace) -> int:
    """A strategy that is named sets its own limit."""
    if arguments.arch:
        return architectures.parse(arguments.arch)
    if arguments.strategy == choice.AUTOMATIC:
        return architectures.OLDEST_ARCHITECTURE
    return architectures.MEASURED_ARCHITECTURE


def _chosen_field(words: int, architecture: int, strategy: str) -> Field:
    field = choice.choose(words, architecture, strategy)
    if field.words != words:
        note = f"{field.name} rounds the width up to {field.words} words"
        print(f"limbsmith: {note}", file=sys.stderr)
    return field


def _file_format(arguments: argparse.Namespace) -> str:
    names_ptx = arguments.output and arguments.output.suffix.lower() == ".ptx"
    return arguments.format or ("ptx" if names_ptx else "cuh")


def _run(arguments: argparse.Namespace) -> None:
    output.refuse_foreign(arguments.output, ORIGIN)
    architecture = _architecture(arguments)
    field: Field
    if options.fixes_modulus(arguments):
        field, alias = options.fixed_field(arguments), None
    else:
        field = _chosen_field(parse_words(arguments.words), architecture, arguments.strategy)
        alias = None if arguments.name is None else checked_name(arguments.name)
    if _file_format(arguments) not in field.formats:
        raise Error(f"{field.name} comes only as a header, since its tables are made in C++")
    renderer = Renderer(Blocks(parse_rounds(arguments.aes_rounds)))
    text = renderer.render(ARITHMETIC_TEMPLATES[_file_format(arguments)], field, alias)
    output.write(text, arguments.output)
