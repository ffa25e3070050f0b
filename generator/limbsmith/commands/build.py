"""The internal commands, which Meson and maintainers run."""

import argparse
import sys
from collections.abc import Iterable
from pathlib import Path

from limbsmith import architectures, catalogue, choice, images, measurements, output
from limbsmith.commands import options
from limbsmith.field import MAX_WORDS, Field, parse_widths, parse_words
from limbsmith.places import PACKAGE, TEMPLATES, package_sources
from limbsmith.render import Renderer


def _add_outputs(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--output", type=Path, required=True)
    parser.add_argument("--depfile", type=Path, required=True)


def _write_outputs(arguments: argparse.Namespace, text: str, sources: Iterable[Path]) -> None:
    def escaped(path: Path) -> str:
        return str(path).replace("$", "$$").replace(" ", r"\ ").replace("#", r"\#")

    output.write(text, arguments.output)
    rule = f"{escaped(arguments.output)}: {' '.join(map(escaped, sources))}\n"
    output.write(rule, arguments.depfile)


def _configure_render(parser: argparse.ArgumentParser) -> None:
    _add_outputs(parser)
    options.add_field_options(parser)
    parser.add_argument("--newest", type=int, help="leave out the code for later architectures")
    parser.add_argument("template")
    parser.set_defaults(run=_render)


def _render(arguments: argparse.Namespace) -> None:
    field: Field | None = None
    if arguments.modulus:
        field = options.fixed_field(arguments)
    elif arguments.words:
        words = parse_words(arguments.words)
        field = choice.choose(words, architectures.NO_NEWEST, arguments.strategy)
    renderer = Renderer()
    text = renderer.render(arguments.template, field)
    if field and arguments.newest:
        text = architectures.limited(text, field.oldest_architecture, arguments.newest)
    _write_outputs(arguments, text, renderer.sources)


def _configure_targets(parser: argparse.ArgumentParser) -> None:
    _add_outputs(parser)
    parser.add_argument("--nvcc", type=Path, required=True)
    parser.add_argument("--build-folder", type=Path, required=True)
    parser.set_defaults(run=_targets)


def _targets(arguments: argparse.Namespace) -> None:
    """Writes nvcc's options for the architectures of a Meson build."""
    folder = arguments.build_folder
    chosen = architectures.choose(architectures.meson_request(folder), arguments.nvcc)
    print("Kernels are for", ", ".join(f"sm_{code}" for code in chosen))
    text = "".join(f"-gencode=arch=compute_{code},code=sm_{code}\n" for code in chosen)
    _write_outputs(arguments, text, [architectures.meson_record(folder)])


def _configure_fields(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--words", required=True)
    parser.add_argument("--strategy", default=choice.AUTOMATIC)
    parser.set_defaults(run=_fields)


def _fields(arguments: argparse.Namespace) -> None:
    """Prints what Meson configures with, as lines of a kind and its attributes."""
    widths = parse_widths(arguments.words)
    plan = images.plan(widths, arguments.strategy)
    print("widths", MAX_WORDS, *widths)
    print("sources", *(path.relative_to(PACKAGE) for path in package_sources()))
    print("catalogue", *(path.relative_to(TEMPLATES) for path in catalogue.files()))
    for image in plan:
        print("image", *(f"{key}={value}" for key, value in image.attributes.items()))


def _configure_measurements(parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(run=lambda _: print(measurements.table_of(sys.stdin), end=""))


COMMANDS = {
    "_render": _configure_render,
    "_targets": _configure_targets,
    "_fields": _configure_fields,
    "_measurements": _configure_measurements,
}
