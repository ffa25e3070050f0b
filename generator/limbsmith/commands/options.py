"""The options that select a field, which several commands share."""

import argparse

from limbsmith import choice, fixed
from limbsmith.errors import Error
from limbsmith.expression import evaluate
from limbsmith.field import MAX_WORDS, parse_words
from limbsmith.strategies import STRATEGIES


def add_field_options(parser: argparse.ArgumentParser, *, widths: str = "N") -> None:
    """`widths` is how the help shows the value of --words."""
    parser.add_argument(
        "--words", metavar=widths, help=f"the width in 32-bit words, 1 to {MAX_WORDS}"
    )
    parser.add_argument(
        "--strategy",
        default=choice.AUTOMATIC,
        metavar="NAME[:LANES]",
        help=f"{', '.join(STRATEGIES)}; default: the fastest for the width and --arch",
    )
    parser.add_argument(
        "--modulus",
        metavar="EXPRESSION",
        help="fix the modulus, such as 2^255-19; the width then defaults to its own",
    )
    parser.add_argument(
        "--name",
        metavar="TYPE",
        help=f"the C++ name of a fixed modulus (default: {fixed.DEFAULT_NAME}); "
        "without --modulus, a second name for the strategy's type",
    )


def fixes_modulus(arguments: argparse.Namespace) -> bool:
    """If not, there is a value for --words."""
    if arguments.modulus is None and arguments.words is None:
        raise Error("give --words N or --modulus EXPRESSION")
    return arguments.modulus is not None


def fixed_field(arguments: argparse.Namespace) -> fixed.Fixed:
    words = None if arguments.words is None else parse_words(arguments.words)
    name = fixed.DEFAULT_NAME if arguments.name is None else arguments.name
    field = fixed.fixed_field(evaluate(arguments.modulus), words, name)
    if all(each.name != field.name for each in choice.candidates(field.words, arguments.strategy)):
        raise Error(f"--modulus needs the strategy cios; bind a Modulus to {arguments.strategy}")
    return field
