"""The table from which the runtime chooses images, with the machine code that a build embeds."""

import hashlib
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from limbsmith import architectures, embedding
from limbsmith.catalogue import User, kernels
from limbsmith.field import MAX_WORDS, Field
from limbsmith.images import Image, widths_served
from limbsmith.measurements import MULTIPROCESSORS, estimate
from limbsmith.places import digest
from limbsmith.render import Renderer

_SMALL_BATCH = 2048


class _Fatbin(NamedTuple):
    path: Path
    architectures: list[int]

    @property
    def checksum(self) -> str:
        return hashlib.sha256(self.path.read_bytes()).hexdigest()[:16]


class _Row(NamedTuple):
    image: Image
    widths: range
    is_preferred: bool
    busy_seconds: float
    least_seconds: float
    fatbin: _Fatbin | None


def _seconds(field: Field | None, operations: int, workload: str | None) -> float:
    """What has not been measured counts as very slow."""
    if not field or not workload:
        return 0
    return operations / (estimate(field, workload) or 1e6 / field.words**2)


def table(user: User, strategy: str, planned: Mapping[Image, list[int]], folder: Path) -> str:
    """C++ source. `folder` has a fatbin for each planned image; with none, the table is empty."""
    rows = [
        _Row(
            image,
            widths,
            not image.field or embedding.is_preferred(image.field, strategy),
            _seconds(image.field, MULTIPROCESSORS, kernel.measured_as),
            _seconds(image.field, _SMALL_BATCH, kernel.small_batch_measured_as),
            _Fatbin(folder / f"{image.id}.fatbin", planned[image]) if image in planned else None,
        )
        for kernel in kernels()
        if planned and kernel.used_by is user
        for image, widths in widths_served(kernel).items()
    ]
    return Renderer().render(
        "image_table.cpp",
        user=user.value,
        rows=rows,
        digest=digest(),
        gpus=architectures,
        most_words=MAX_WORDS,
    )
