"""The `limbsmith` command."""

import argparse
import gc
import os
import signal
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

from limbsmith import __version__
from limbsmith.commands import build, emit, inspect, prove
from limbsmith.errors import Error

_PUBLIC_COMMANDS = {
    "emit": (emit.configure, "write a self-contained header, or PTX"),
    "inspect": (inspect.configure, "show what each routine and kernel costs"),
    "prove": (prove.configure, "show the arithmetic right for all inputs"),
}
_EXAMPLES = """examples:
  limbsmith emit --words 8 -o mont256.cuh     a header for 256-bit numbers
  limbsmith emit --words 8 --format ptx       the same routines as PTX functions
  limbsmith emit --words 32 --arch 90         the fastest routines for that GPU
  limbsmith emit --modulus 2^255-19           routines for that modulus alone
  limbsmith inspect --words 8,32              instruction mix, registers and spills
  limbsmith prove --words 8,32                show the routines right for all inputs
  limbsmith prove mont256.cuh                 the same for a file that emit wrote
  limbsmith cache fill --words 17             compile the kernels for 530 bits now
"""


def _public_parser() -> argparse.ArgumentParser:
    """It takes no abbreviations, since a new option could make a script's ambiguous."""
    parser = argparse.ArgumentParser(
        prog="limbsmith",
        allow_abbrev=False,
        description="Generates fixed-width Montgomery arithmetic and AES rounds for NVIDIA GPUs.",
        epilog=_EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"limbsmith {__version__}")
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    for name, (configure, summary) in _PUBLIC_COMMANDS.items():
        configure(commands.add_parser(name, help=summary, allow_abbrev=False))
    commands.add_parser("cache", help="list, fill or clear the kernels compiled on demand")
    return parser


def _parse(argv: Sequence[str]) -> argparse.Namespace:
    """The build's commands have parsers apart, so that no help and no error lists them."""
    if not argv or argv[0] not in build.COMMANDS:
        return _public_parser().parse_args(argv)
    parser = argparse.ArgumentParser(prog=f"limbsmith {argv[0]}")
    build.COMMANDS[argv[0]](parser)
    return parser.parse_args(argv[1:])


def _run_cache(argv: Sequence[str], program: Path | None) -> NoReturn:
    """The cache belongs to the runtime, so a program of that one's manages it."""
    if not program or not program.exists():
        raise Error("the cache serves the apps and the C++ library; build those with Meson first")
    os.execv(program, [str(program), *argv])


def main(argv: Sequence[str] | None = None, cache_program: Path | None = None) -> int:
    gc.set_threshold(100_000)  # instructions are many small objects, and form no cycles
    argv = sys.argv[1:] if argv is None else argv
    try:
        if argv and argv[0] == "cache":
            _run_cache(argv[1:], cache_program)
        arguments = _parse(argv)
        arguments.run(arguments)
    except BrokenPipeError:
        return 128 + signal.SIGPIPE
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    except (Error, OSError) as error:
        print(f"limbsmith: {error}", file=sys.stderr)
        return 1
    return 0
