"""Which fields a build compiles each kernel of the catalogue for.

Meson cannot know the architectures when it configures. So each image has a range of them, and is
empty for all others.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from limbsmith import choice
from limbsmith.architectures import NO_NEWEST
from limbsmith.catalogue import MULTIPLY, Fields, Kernel, with_fields
from limbsmith.field import Field
from limbsmith.fixed import Fixed, fixed_field
from limbsmith.measurements import MULTIPROCESSORS, estimate
from limbsmith.strategies import STRATEGIES

EVERY_STRATEGY = "all"
_WIDEST_OWN_MODULUS = 32
"""Beyond this, a thread has no registers left for a modulus."""
_WIDEST_OWN_SLICE = 16
"""Wider slices gain 3% in a bare multiply, but spill in a power."""
_SMALL_BATCH = 2048
_WORTHWHILE_GAIN = 1.25

_Choice = tuple[Kernel, Field]


class Image(NamedTuple):
    kernel: Kernel
    field: Field | None
    newest_architectures: dict[int, int]
    """For each configured width that it serves, the last architecture on which it does."""

    @property
    def attributes(self) -> dict[str, object]:
        """What Meson needs to build it. No value has a space."""
        kernel, field = self.kernel, self.field
        common: dict[str, object] = {
            "kernel": kernel.name,
            "template": kernel.template,
            "used_by": kernel.used_by.value,
            "forbids_spills": kernel.forbids_spills and not (field and field.may_spill),
        }
        if not field:
            return common | {"known_as": kernel.name, "initializers": "{},{}"}
        return common | {
            "known_as": field.type_name if isinstance(field, Fixed) else kernel.name,
            **({"modulus": hex(field.n)} if isinstance(field, Fixed) else {}),
            "stem": field.stem,
            "words": field.words,
            "strategy": field.name,
            "newest": max(self.newest_architectures.values()),
            "initializers": ";".join(
                _initializer(kernel, field, *served) for served in self.newest_architectures.items()
            ),
        }


def _initializer(kernel: Kernel, field: Field, width: int, newest: int) -> str:
    """The FieldShape and the KernelCost of the runtime's gpu/image.hpp."""

    def seconds(operations: int, workload: str) -> str:
        """What has not been measured counts as very slow."""
        rate = estimate(field, workload) or 1e6 / field.words**2
        return f"{operations / rate:.4g}"

    small = kernel.small_batch_measured_as
    shape = (field.words, f'"{field.strategy}"', field.lanes, f'"{field.modulus_source}"')
    memory = (field.shared_memory.table_bytes, field.shared_memory.thread_bytes)
    cost = (
        width,
        field.oldest_architecture,
        newest,
        seconds(MULTIPROCESSORS, kernel.measured_as),
        seconds(_SMALL_BATCH, small) if small else 0,
    )
    return "{%d,%s,%d,%s,{%d,%d}},{%d,%d,%d,%s,%s}" % (*shape, *memory, *cost)  # noqa: UP031


def _fastest(fields: list[Field], kernel: Kernel) -> Iterator[Field]:
    """The fastest, and another if that is much faster on a small batch."""
    best = choice.fastest(fields, kernel.measured_as)
    yield best
    if small := kernel.small_batch_measured_as:
        quickest = choice.fastest(fields, small)
        if estimate(quickest, small) > _WORTHWHILE_GAIN * estimate(best, small):
            yield quickest


def _with_shared_modulus(words: int, architecture: int, strategy: str) -> list[_Choice]:
    """A named strategy gives way to the others where it has no field."""
    fields = choice.usable(choice.candidates(words), architecture)
    measures_all = strategy == EVERY_STRATEGY
    if not measures_all:
        fields = choice.usable(choice.candidates(words, strategy), architecture) or fields
    used = [
        (kernel, field)
        for kernel in with_fields(Fields.FASTEST)
        for field in (
            fields if measures_all and kernel.measured_as != MULTIPLY else _fastest(fields, kernel)
        )
    ]
    compared = fields if measures_all else [choice.fastest(fields, MULTIPLY), *(f for _, f in used)]
    while others := [f for f in fields if all(f.strategy != have.strategy for have in compared)]:
        compared.append(choice.fastest(others, MULTIPLY))
    return [(kernel, field) for kernel in with_fields(Fields.COMPARED) for field in compared] + used


def _with_own_modulus(words: int) -> list[_Choice]:
    if words <= _WIDEST_OWN_MODULUS:
        fields = choice.candidates(words, "cios")
        kernels = with_fields(Fields.OWN_MODULUS, Fields.OWN_MODULUS_IN_ONE_THREAD)
    else:
        fields = [
            f for f in choice.candidates(words, "split") if f.thread_words <= _WIDEST_OWN_SLICE
        ]
        kernels = with_fields(Fields.OWN_MODULUS)
    field = replace(choice.fastest(fields, MULTIPLY), modulus_source="thread")
    return [(kernel, field) for kernel in kernels]


def _with_fixed_modulus(words: int) -> list[_Choice]:
    choices = (
        (kernel, fixed_field(n, name=name))
        for kernel in with_fields(Fields.FIXED)
        for name, n in kernel.moduli
    )
    return [(kernel, field) for kernel, field in choices if field.words == words]


def _sampled(images: Iterable[Image], *, everywhere: bool) -> list[Image]:
    """For the first field of each strategy and number of lanes in each range of architectures."""
    chosen: dict[object, Image] = {}
    for image in images:
        if image.field and image.kernel.fields is Fields.COMPARED:
            kind = (image.field.name, max(image.newest_architectures.values()))
            chosen.setdefault(image.field if everywhere else kind, image)
    kernels = with_fields(Fields.SAMPLED)
    return [image._replace(kernel=kernel) for kernel in kernels for image in chosen.values()]


def plan(widths: Sequence[int], strategy: str) -> list[Image]:
    if strategy != EVERY_STRATEGY and not any(choice.candidates(w, strategy) for w in widths):
        raise choice.unserved(strategy, ", ".join(map(str, widths)))
    eras = sorted({kind.oldest_architecture for kind in STRATEGIES.values()})
    images: dict[_Choice, Image] = {}
    for oldest, following in pairwise([*eras, NO_NEWEST + 1]):
        for words in widths:
            in_every_era = _with_own_modulus(words) + _with_fixed_modulus(words)
            for key in _with_shared_modulus(words, oldest, strategy) + in_every_era:
                images.setdefault(key, Image(*key, {})).newest_architectures[words] = following - 1
    return [
        *(Image(kernel, None, {}) for kernel in with_fields(Fields.NONE)),
        *images.values(),
        *_sampled(images.values(), everywhere=strategy == EVERY_STRATEGY),
    ]
