"""The `limbsmith` command."""

import argparse
import gc
import json
import signal
import sys
from collections.abc import Sequence
from pathlib import Path

from limbsmith import __version__, architectures, choice, fixed, images, measurements, output
from limbsmith.blocks import DEFAULT_ROUNDS, MAX_ROUNDS, Blocks, parse_rounds
from limbsmith.errors import Error
from limbsmith.expression import evaluate
from limbsmith.field import MAX_WORDS, Field, parse_widths, parse_words
from limbsmith.inspection.inspector import inspect_fields
from limbsmith.inspection.report import as_json, as_text
from limbsmith.inspection.toolkit import Toolkit
from limbsmith.names import checked_name
from limbsmith.places import PACKAGE, package_sources
from limbsmith.proof import command as proof
from limbsmith.render import ARITHMETIC_TEMPLATES, Renderer
from limbsmith.strategies import STRATEGIES

_EXAMPLES = """examples:
  limbsmith emit --words 8 -o mont256.cuh     a header for 256-bit numbers
  limbsmith emit --words 8 --format ptx       the same routines as PTX functions
  limbsmith emit --words 32 --arch 90         the fastest routines for that GPU
  limbsmith emit --modulus 2^255-19           routines for that modulus alone
  limbsmith inspect --words 8,32              instruction mix, registers and spills
  limbsmith prove --words 8,32                show the routines right for all inputs
  limbsmith prove mont256.cuh                 the same for a file that emit wrote
"""


def _fixes_modulus(arguments: argparse.Namespace) -> bool:
    if arguments.modulus is None and arguments.words is None:
        raise Error("give --words N or --modulus EXPRESSION")
    return arguments.modulus is not None


def _fixed_field(arguments: argparse.Namespace) -> Field:
    if arguments.strategy not in (choice.AUTOMATIC, fixed.Fixed.strategy):
        raise Error(f"--modulus needs the strategy cios; bind a Modulus to {arguments.strategy}")
    words = None if arguments.words is None else parse_words(arguments.words)
    name = fixed.DEFAULT_NAME if arguments.name is None else arguments.name
    return fixed.fixed_field(evaluate(arguments.modulus), words, name)


def _field_to_emit(arguments: argparse.Namespace) -> Field:
    if arguments.arch:
        architecture = architectures.parse(arguments.arch)
    elif arguments.strategy == choice.AUTOMATIC:
        architecture = architectures.OLDEST_ARCHITECTURE
    else:
        architecture = architectures.NO_NEWEST
    if _fixes_modulus(arguments):
        return _fixed_field(arguments)
    field = choice.choose(parse_words(arguments.words), architecture, arguments.strategy)
    if field.words != int(arguments.words):
        print(
            f"limbsmith: {field.name} rounds the width up to {field.words} words", file=sys.stderr
        )
    return field


def _emit(arguments: argparse.Namespace) -> None:
    field = _field_to_emit(arguments)
    renderer = Renderer(Blocks(parse_rounds(arguments.aes_rounds)))
    names_strategy = arguments.name is not None and arguments.modulus is None
    alias = checked_name(arguments.name) if names_strategy else None
    text = renderer.render(ARITHMETIC_TEMPLATES[arguments.format], field, alias)
    output.write(text, arguments.output)


def _inspect(arguments: argparse.Namespace) -> None:
    folder = arguments.build_folder
    request = architectures.meson_request(folder) if folder else arguments.arch
    toolkit = Toolkit.find(request, arguments.nvcc)
    architecture = toolkit.code if toolkit else architectures.newest_of(request)
    if _fixes_modulus(arguments):
        fields = [_fixed_field(arguments)]
    else:
        widths = parse_widths(arguments.words)
        fields = [choice.choose(words, architecture, arguments.strategy) for words in widths]
    for inspection in inspect_fields(fields, architecture, toolkit):
        print(
            json.dumps(as_json(inspection)) if arguments.json else as_text(inspection), flush=True
        )


def _render(arguments: argparse.Namespace) -> None:
    renderer = Renderer()
    field = None
    if arguments.modulus:
        field = _fixed_field(arguments)
    elif arguments.words:
        field = choice.choose(int(arguments.words), architectures.NO_NEWEST, arguments.strategy)
    text = renderer.render(arguments.template, field)
    if field and arguments.newest:
        text = architectures.limited(text, field.oldest_architecture, arguments.newest)
    output.write(text, arguments.output)
    output.write(output.dependency_rule(arguments.output, renderer.sources), arguments.depfile)


def _targets(arguments: argparse.Namespace) -> None:
    """Write nvcc's options for the architectures of a Meson build."""
    chosen = architectures.choose(
        architectures.meson_request(arguments.build_folder), arguments.nvcc
    )
    print("Kernels are for", ", ".join(f"sm_{code}" for code in chosen))
    options = "".join(f"-gencode=arch=compute_{code},code=sm_{code}\n" for code in chosen)
    output.write(options, arguments.output)
    record = architectures.meson_record(arguments.build_folder)
    output.write(output.dependency_rule(arguments.output, [record]), arguments.depfile)


def _fields(arguments: argparse.Namespace) -> None:
    """Print what Meson configures with, as lines of a kind and its attributes."""
    widths = parse_widths(arguments.words)
    plan = images.plan(widths, arguments.strategy)
    print("widths", MAX_WORDS, *widths)
    print("sources", *(path.relative_to(PACKAGE) for path in package_sources()))
    for image in plan:
        print("image", *(f"{key}={value}" for key, value in image.attributes.items()))


def _measurements(arguments: argparse.Namespace) -> None:
    print(measurements.table_of(sys.stdin), end="")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="limbsmith",
        description="Generates fixed-width Montgomery arithmetic and AES rounds for NVIDIA GPUs.",
        epilog=_EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"limbsmith {__version__}")
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    width = f"the width in 32-bit words, 1 to {MAX_WORDS}"
    strategy = argparse.ArgumentParser(add_help=False)
    strategy.add_argument(
        "--strategy",
        default=choice.AUTOMATIC,
        metavar="NAME[:LANES]",
        help=f"{', '.join(STRATEGIES)}; default: the fastest for the width and the architecture",
    )
    modulus = argparse.ArgumentParser(add_help=False)
    modulus.add_argument(
        "--modulus",
        metavar="EXPRESSION",
        help="fix the modulus; the width then defaults to its own",
    )
    modulus.add_argument(
        "--name",
        help=f"of the strategy's type, or of the fixed modulus's ({fixed.DEFAULT_NAME})",
    )

    emit = commands.add_parser(
        "emit", parents=[strategy, modulus], help="write a self-contained header, or PTX"
    )
    emit.add_argument("--words", metavar="N", help=width)
    emit.add_argument(
        "--arch", help="the oldest GPU to serve, such as 80; default: the oldest that can be"
    )
    emit.add_argument("--format", choices=ARITHMETIC_TEMPLATES, default="cuh", help="default: cuh")
    emit.add_argument(
        "--aes-rounds",
        default=str(DEFAULT_ROUNDS),
        metavar="K",
        help=f"the length of the run of AES rounds, 1 to {MAX_ROUNDS}; default: %(default)s",
    )
    emit.add_argument("-o", "--output", type=Path, metavar="FILE", help="default: stdout")
    emit.set_defaults(run=_emit)

    inspect = commands.add_parser(
        "inspect", parents=[strategy, modulus], help="show what each routine and kernel costs"
    )
    inspect.add_argument("--words", metavar="N[,N...]", help=width)
    inspect.add_argument(
        "--arch", default="", help="such as 80; default: the card present, else 90"
    )
    inspect.add_argument("--build-folder", type=Path, help=argparse.SUPPRESS)
    inspect.add_argument("--nvcc", metavar="FILE", help="default: the one on PATH")
    inspect.add_argument("--json", action="store_true", help="one object a line, for each width")
    inspect.set_defaults(run=_inspect)

    proof.configure(commands.add_parser("prove", help="show the arithmetic right for all inputs"))

    # The build's own commands. They have no help line, since they are internal.
    build_step = argparse.ArgumentParser(add_help=False)
    build_step.add_argument("--output", type=Path, required=True)
    build_step.add_argument("--depfile", type=Path, required=True)

    render = commands.add_parser("_render", parents=[build_step, strategy, modulus])
    render.add_argument("--newest", type=int)
    render.add_argument("template")
    render.add_argument("--words")
    render.set_defaults(run=_render)

    targets = commands.add_parser("_targets", parents=[build_step])
    targets.add_argument("--nvcc", type=Path, required=True)
    targets.add_argument("--build-folder", type=Path, required=True)
    targets.set_defaults(run=_targets)

    fields = commands.add_parser("_fields", parents=[strategy])
    fields.add_argument("--words", required=True)
    fields.set_defaults(run=_fields)

    commands.add_parser("_measurements").set_defaults(run=_measurements)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    gc.set_threshold(100_000)  # instructions are many small objects, and form no cycles
    arguments = _parser().parse_args(argv)
    try:
        arguments.run(arguments)
    except BrokenPipeError:
        sys.stdout = None  # or the interpreter tries to flush it again on the way out
        return 128 + signal.SIGPIPE
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    except (Error, OSError) as error:
        print(f"limbsmith: {error}", file=sys.stderr)
        return 1
    return 0
