"""`limbsmith _compile`: one image, for the runtime, which does not have it yet."""

import argparse
import sys
from pathlib import Path

from limbsmith import images
from limbsmith.errors import Error
from limbsmith.images import Image
from limbsmith.nvrtc import Nvrtc
from limbsmith.places import digest
from limbsmith.render import ARITHMETIC_TEMPLATES, Renderer


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("image", type=images.find)
    parser.add_argument("--arch", type=int, required=True)
    parser.add_argument("--nvrtc", type=Path, required=True)
    parser.add_argument("--digest", required=True, help="of the generator that the caller knows")
    parser.add_argument("--modulus", type=lambda text: int(text, 16))
    parser.add_argument("--ptx", action="store_true", help="even if NVRTC knows the architecture")
    parser.set_defaults(run=_run)


def target_for(architecture: int, known: list[int], *, as_ptx: bool = False) -> str:
    """For a card that NVRTC does not know, the driver compiles the newest PTX that it can."""
    if architecture in known and not as_ptx:
        return f"sm_{architecture}"
    older = [each for each in known if each <= architecture]
    if not older:
        raise Error(f"this NVRTC is too new for sm_{architecture}; it starts at sm_{min(known)}")
    return f"compute_{max(older)}"


def compiled(image: Image, nvrtc: Nvrtc, target: str) -> bytes:
    renderer, field = Renderer(), image.field
    kind, _, architecture = target.partition("_")
    headers = {}
    if field:
        header = renderer.render(ARITHMETIC_TEMPLATES["cuh"], field)
        headers[f"arithmetic_{field.stem}.cuh"] = header
    return nvrtc.compile(
        renderer.render(image.kernel.template, field),
        headers,
        f"{kind}_{image.target(int(architecture))}",
    )


def _run(arguments: argparse.Namespace) -> None:
    if arguments.digest != digest():
        raise Error("the generator has changed since the library was built; build that again")
    image = (
        arguments.image.with_modulus(arguments.modulus) if arguments.modulus else arguments.image
    )
    nvrtc = Nvrtc(arguments.nvrtc)
    target = target_for(arguments.arch, nvrtc.architectures(), as_ptx=arguments.ptx)
    sys.stdout.buffer.write(compiled(image, nvrtc, target))
