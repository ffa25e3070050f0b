"""Which fields a build compiles each kind of kernel for.

Meson cannot know the architectures when it configures. So each image has a range of them, and is
empty for all others.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from limbsmith import choice
from limbsmith.architectures import NO_NEWEST
from limbsmith.field import Field
from limbsmith.fixed import Fixed, fixed_field
from limbsmith.measurements import MULTIPROCESSORS, estimate
from limbsmith.strategies import STRATEGIES

EVERY_STRATEGY = "all"
_BARE = "mul"
"""The workload of the bare routines, which a build has for each field that it uses or compares."""
_KERNEL_WORKLOADS = ("ecm", "rho")
"""The other measured workloads, for each of which a build has the fastest field."""
_ON_SMALL_BATCH = {"ecm": "ecm_2048"}
"""For a workload that also runs on small batches, its measurement on one."""
_CONVERSIONS = "conversions"
"""Only tests run these, and they compile as slowly as the products."""
_WIDEST_OWN_MODULUS = 32
"""Beyond this, a thread has no registers left for a modulus."""
_WIDEST_OWN_SLICE = 16
"""Wider slices gain 3% in a bare multiply, but spill in a power."""
_BENCHMARKED_MODULI = {
    "Bn254": 0x30644E72E131A029B85045B68181585D97816A916871CA8D3C208C16D87CFD47,
    "Bls12_381": (_Z := -0xD201000000010000) + (_Z - 1) ** 2 * (_Z**4 - _Z**2 + 1) // 3,
    "Secp256k1": 2**256 - 2**32 - 977,
    "Curve25519": 2**255 - 19,
}
_SMALL_BATCH = 2048
_WORTHWHILE_GAIN = 1.25


class Image(NamedTuple):
    workload: str
    field: Field
    newest_architectures: dict[int, int]
    """For each configured width that it serves, the last architecture on which it does."""

    @property
    def attributes(self) -> dict[str, object]:
        """What Meson needs to build it. No value has a space."""
        field = self.field
        fixed = (
            {"type": field.type_name, "modulus": hex(field.n)} if isinstance(field, Fixed) else {}
        )
        return fixed | {
            "workload": self.workload,
            "stem": field.stem,
            "words": field.words,
            "name": field.name,
            "newest": max(self.newest_architectures.values()),
            "may_spill": field.may_spill,
            "initializers": ";".join(map(self._initializer, self.newest_architectures)),
        }

    def _initializer(self, width: int) -> str:
        """The FieldShape and the KernelCost of the runtime's gpu/image.hpp."""
        workload = self.workload.removesuffix("_many")  # as fast as with a shared modulus
        workload = workload if workload in _KERNEL_WORKLOADS else _BARE
        field, small = self.field, _ON_SMALL_BATCH.get(workload)
        shape = (field.words, f'"{field.strategy}"', field.lanes, f'"{field.modulus_source}"')
        memory = (field.shared_memory.table_bytes, field.shared_memory.thread_bytes)
        cost = (
            width,
            field.oldest_architecture,
            self.newest_architectures[width],
            self._seconds(MULTIPROCESSORS, workload),
            self._seconds(_SMALL_BATCH, small) if small else 0,
        )
        return "{%d,%s,%d,%s,{%d,%d}},{%d,%d,%d,%s,%s}" % (*shape, *memory, *cost)  # noqa: UP031

    def _seconds(self, operations: int, workload: str) -> str:
        """What has not been measured counts as very slow."""
        rate = estimate(self.field, workload) or 1e6 / self.field.words**2
        return f"{operations / rate:.4g}"


def _chosen(fields: list[Field], workload: str) -> Iterator[Field]:
    """The fastest, and another if that is much faster on a small batch."""
    best = choice.fastest(fields, workload)
    yield best
    if small := _ON_SMALL_BATCH.get(workload):
        nimble = choice.fastest(fields, small)
        if estimate(nimble, small) > _WORTHWHILE_GAIN * estimate(best, small):
            yield nimble


def _fields(words: int, architecture: int, strategy: str) -> list[tuple[str, Field]]:
    """Each workload's fields. A named strategy gives way to the others where it has none."""
    fields = choice.usable(choice.candidates(words), architecture)
    if strategy == EVERY_STRATEGY:
        every = [(workload, field) for field in fields for workload in (_BARE, *_KERNEL_WORKLOADS)]
        return [*every, ("batch", choice.fastest(fields, _BARE))]
    fields = choice.usable(choice.candidates(words, strategy), architecture) or fields
    used = [
        (workload, field) for workload in _KERNEL_WORKLOADS for field in _chosen(fields, workload)
    ]
    bare = [choice.fastest(fields, _BARE), *(field for _, field in used)]
    while others := [f for f in fields if all(f.strategy != have.strategy for have in bare)]:
        bare.append(choice.fastest(others, _BARE))
    return [(_BARE, field) for field in bare] + used + [("batch", bare[0])]


def _own_modulus_fields(words: int) -> list[tuple[str, Field]]:
    """ECM needs a thread to hold a whole number; the batch calls go on over several lanes."""
    in_one_thread = words <= _WIDEST_OWN_MODULUS
    slim = [f for f in choice.candidates(words, "split") if f.thread_words <= _WIDEST_OWN_SLICE]
    field = choice.fastest(choice.candidates(words, "cios") if in_one_thread else slim, _BARE)
    workloads = ["ecm_many", "batch_many"] if in_one_thread else ["batch_many"]
    return [(workload, replace(field, modulus_source="thread")) for workload in workloads]


def _fixed_fields(words: int) -> list[tuple[str, Field]]:
    fields = (fixed_field(n, name=name) for name, n in _BENCHMARKED_MODULI.items())
    return [("fixed", field) for field in fields if field.words == words]


def _conversions(images: Iterable[Image], *, everywhere: bool) -> list[Image]:
    """For the first field of each strategy and number of lanes in each range of architectures."""
    chosen: dict[object, Image] = {}
    for image in images:
        if image.workload == _BARE:
            kind = (image.field.name, max(image.newest_architectures.values()))
            chosen.setdefault(image.field if everywhere else kind, image)
    return [image._replace(workload=_CONVERSIONS) for image in chosen.values()]


def plan(widths: Sequence[int], strategy: str) -> list[Image]:
    if strategy != EVERY_STRATEGY and not any(choice.candidates(w, strategy) for w in widths):
        raise choice.unserved(strategy, ", ".join(map(str, widths)))
    eras = sorted({kind.oldest_architecture for kind in STRATEGIES.values()})
    images: dict[tuple[str, Field], Image] = {}
    for oldest, following in pairwise([*eras, NO_NEWEST + 1]):
        for words in widths:
            in_every_era = _own_modulus_fields(words) + _fixed_fields(words)
            for key in _fields(words, oldest, strategy) + in_every_era:
                images.setdefault(key, Image(*key, {})).newest_architectures[words] = following - 1
    return [*images.values(), *_conversions(images.values(), everywhere=strategy == EVERY_STRATEGY)]
