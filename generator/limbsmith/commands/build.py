"""The internal commands, which Meson, the runtime and maintainers run."""

import argparse
import sys
from collections.abc import Iterable
from pathlib import Path

from limbsmith import (
    architectures,
    catalogue,
    choice,
    embedding,
    image_table,
    images,
    measurements,
    output,
)
from limbsmith.commands import compile as compile_command
from limbsmith.field import parse_widths
from limbsmith.places import PACKAGE, TEMPLATES, all_sources, package_sources
from limbsmith.render import ARITHMETIC_TEMPLATES, Renderer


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
    parser.add_argument("--header", action="store_true", help="the one that the image includes")
    parser.add_argument("image", type=images.find)
    parser.set_defaults(run=_render)


def _render(arguments: argparse.Namespace) -> None:
    renderer, image = Renderer(), arguments.image
    template = ARITHMETIC_TEMPLATES["cuh"] if arguments.header else image.kernel.template
    _write_outputs(arguments, renderer.render(template, image.field), renderer.sources)


def _configure_architectures(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--nvcc", type=Path, required=True)
    parser.add_argument("--log", type=Path, required=True)
    parser.set_defaults(run=_architectures)


def _architectures(arguments: argparse.Namespace) -> None:
    request = architectures.meson_request(arguments.log)
    print(*architectures.choose(request, arguments.nvcc), sep=",")


def _add_build_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--words", required=True)
    parser.add_argument("--strategy", default=choice.AUTOMATIC)
    parser.add_argument("--architectures", default="", help="none for a build without CUDA")


def _planned(arguments: argparse.Namespace) -> dict[images.Image, list[int]]:
    targets = [int(code) for code in arguments.architectures.split(",") if code]
    return embedding.plan(parse_widths(arguments.words), arguments.strategy, targets)


def _configure_plan(parser: argparse.ArgumentParser) -> None:
    _add_build_options(parser)
    parser.set_defaults(run=_plan)


def _plan(arguments: argparse.Namespace) -> None:
    """Prints what Meson configures with, as lines of a kind and its items."""
    planned = _planned(arguments)
    print("widths:", *parse_widths(arguments.words))
    print("sources:", *(path.relative_to(PACKAGE) for path in package_sources()))
    print("catalogue:", *(path.relative_to(TEMPLATES) for path in catalogue.files()))
    for image, targets in planned.items():
        header = image.field.stem if image.field else "-"
        user, codes = image.kernel.used_by.value, ",".join(map(image.target, targets))
        print("image:", image.id, header, user, image.forbids_spills, codes)


def _configure_table(parser: argparse.ArgumentParser) -> None:
    _add_outputs(parser)
    _add_build_options(parser)
    parser.add_argument("user", type=catalogue.User)
    parser.set_defaults(run=_table)


def _table(arguments: argparse.Namespace) -> None:
    folder = arguments.output.resolve().parent
    text = image_table.table(arguments.user, arguments.strategy, _planned(arguments), folder)
    sources = all_sources()
    _write_outputs(arguments, text, sources + sorted({path.parent for path in sources}))


def _configure_measurements(parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(run=lambda _: print(measurements.table_of(sys.stdin), end=""))


COMMANDS = {
    "_render": _configure_render,
    "_architectures": _configure_architectures,
    "_plan": _configure_plan,
    "_table": _configure_table,
    "_compile": compile_command.configure,
    "_measurements": _configure_measurements,
}
