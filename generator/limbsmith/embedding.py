"""Which images a build compiles and embeds. The runtime asks for any other when it needs one."""

from collections.abc import Iterator, Sequence

from limbsmith import choice
from limbsmith.catalogue import MULTIPLY, Fields, Kernel, with_fields
from limbsmith.field import Field
from limbsmith.images import Image, fields_of
from limbsmith.measurements import estimate

EVERY_STRATEGY = "all"
_WORTHWHILE_GAIN = 1.25
"""The runtime's gpu/choice.cpp asks as much of an image for small batches."""


def is_preferred(field: Field, strategy: str) -> bool:
    """Whether -Dstrategy asks for it. The others serve only where no such field does."""
    if field.modulus_source != "launch":
        return True
    return strategy in (choice.AUTOMATIC, EVERY_STRATEGY, field.strategy, field.name_with_lanes)


def _fastest(fields: list[Field], kernel: Kernel) -> Iterator[Field]:
    """The fastest, and another if that is much faster on a small batch."""
    best = choice.fastest(fields, kernel.measured_as)
    yield best
    if small := kernel.small_batch_measured_as:
        quickest = choice.fastest(fields, small)
        if estimate(quickest, small) > _WORTHWHILE_GAIN * estimate(best, small):
            yield quickest


def _usable(fields: list[Field], architecture: int, strategy: str) -> list[Field]:
    preferred = [field for field in fields if is_preferred(field, strategy)]
    return choice.usable(preferred, architecture) or choice.usable(fields, architecture)


def _used_by(kernel: Kernel, words: int, architecture: int, strategy: str) -> Iterator[Field]:
    fields = _usable(fields_of(kernel, words), architecture, strategy)
    yield from fields if strategy == EVERY_STRATEGY else _fastest(fields, kernel)
    if kernel.has_short_chains:
        positional = [field for field in fields_of(kernel, words) if field.is_positional]
        yield from _fastest(_usable(positional, architecture, strategy), kernel)


def _with_shared_modulus(words: int, architecture: int, strategy: str) -> list[Image]:
    fields = _usable(choice.candidates(words), architecture, strategy)
    measures_all = strategy == EVERY_STRATEGY
    used = [
        (kernel, field)
        for kernel in with_fields(Fields.FASTEST)
        for field in _used_by(kernel, words, architecture, strategy)
    ]
    compared = fields if measures_all else [choice.fastest(fields, MULTIPLY), *(f for _, f in used)]
    while others := [f for f in fields if all(f.strategy != have.strategy for have in compared)]:
        compared.append(choice.fastest(others, MULTIPLY))
    pairs = [(kernel, field) for kernel in with_fields(Fields.COMPARED) for field in compared]
    return [Image(*pair) for pair in pairs + used]


def _with_other_moduli(words: int) -> Iterator[Image]:
    for kernel in with_fields(Fields.OWN_MODULUS, Fields.OWN_MODULUS_IN_ONE_THREAD):
        if fields := fields_of(kernel, words):
            yield Image(kernel, choice.fastest(fields, kernel.measured_as))
    for kernel in with_fields(Fields.FIXED):
        yield from (Image(kernel, field) for field in fields_of(kernel, words))


def _sampled(images: list[Image], *, everywhere: bool) -> list[Image]:
    """For the first field of each strategy and number of lanes."""
    chosen: dict[object, Field] = {}
    for image in images:
        if image.field and image.kernel.fields is Fields.COMPARED:
            chosen.setdefault(image.field if everywhere else image.field.name, image.field)
    return [
        Image(kernel, f)
        for kernel in with_fields(Fields.SAMPLED)
        for f in chosen.values()
        if kernel.takes(f)
    ]


def plan(
    widths: Sequence[int], strategy: str, architectures: Sequence[int]
) -> dict[Image, list[int]]:
    """Each image with the architectures to compile it for."""
    if strategy != EVERY_STRATEGY and not any(choice.candidates(w, strategy) for w in widths):
        raise choice.unserved(strategy, ", ".join(map(str, widths)))
    planned: dict[Image, list[int]] = {}
    for architecture in architectures:
        images = [Image(kernel, None) for kernel in with_fields(Fields.NONE)]
        for words in widths:
            images += _with_shared_modulus(words, architecture, strategy)
            images += _with_other_moduli(words)
        images += _sampled(images, everywhere=strategy == EVERY_STRATEGY)
        for image in dict.fromkeys(images):
            planned.setdefault(image, []).append(architecture)
    return planned
