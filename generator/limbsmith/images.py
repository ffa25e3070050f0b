"""An image is a kernel of the catalogue, compiled for one field."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache

from limbsmith import choice
from limbsmith.catalogue import Fields, Kernel, kernels
from limbsmith.errors import Error
from limbsmith.field import MAX_WORDS, Field
from limbsmith.fixed import Fixed, fixed_field

_WIDEST_OWN_MODULUS = 32
"""Beyond this, a thread has no registers left for a modulus."""
_WIDEST_OWN_SLICE = 16
"""Wider slices gain 3% in a bare multiply, but spill in a power."""


@dataclass(frozen=True)
class Image:
    kernel: Kernel
    field: Field | None

    @property
    def id(self) -> str:
        """Names its files, and is how Meson and the runtime ask for it."""
        return f"{self.kernel.name}_{self.field.stem}" if self.field else self.kernel.name

    @property
    def known_as(self) -> str:
        """The runtime's name for all images of its kind."""
        return self.field.type_name if isinstance(self.field, Fixed) else self.kernel.name

    @property
    def lanes(self) -> int:
        """A launch's threads for each value."""
        if not self.field:
            return 1
        return self.field.lanes // (1 if self.field.is_positional else self.kernel.rns_values)

    def target(self, architecture: int) -> str:
        return self.field.target(architecture) if self.field else str(architecture)

    @property
    def forbids_spills(self) -> bool:
        return self.kernel.forbids_spills and not (self.field and self.field.may_spill)

    def with_modulus(self, n: int) -> "Image":
        if not (self.kernel.may_fix_modulus and self.field):
            raise Error(f"the kernel {self.kernel.name} takes no fixed modulus")
        return Image(self.kernel, fixed_field(n, self.field.words))


def _with_own_modulus(words: int) -> list[Field]:
    fields = choice.candidates(words, "cios" if words <= _WIDEST_OWN_MODULUS else "split")
    if words > _WIDEST_OWN_MODULUS:
        fields = [f for f in fields if f.thread_words <= _WIDEST_OWN_SLICE] or fields[-1:]
    return [replace(field, modulus_source="thread") for field in fields]


def fields_of(kernel: Kernel, words: int) -> list[Field]:
    """Those that a kernel can have at a width."""
    match kernel.fields:
        case Fields.FASTEST | Fields.COMPARED | Fields.SAMPLED:
            return [field for field in choice.candidates(words) if kernel.takes(field)]
        case Fields.OWN_MODULUS:
            return _with_own_modulus(words)
        case Fields.OWN_MODULUS_IN_ONE_THREAD:
            return _with_own_modulus(words) if words <= _WIDEST_OWN_MODULUS else []
        case Fields.FIXED:
            fields = (fixed_field(n, name=name) for name, n in kernel.moduli)
            return [field for field in fields if field.words == words]
        case Fields.ANY | Fields.NONE:
            return []


@cache
def widths_served(kernel: Kernel) -> dict[Image, range]:
    """Every image that a kernel can have, with the widths that it is a candidate for."""
    if kernel.fields is Fields.NONE:
        return {Image(kernel, None): range(1)}
    served: dict[Field, range] = {}
    for words in range(1, MAX_WORDS + 1):
        for field in fields_of(kernel, words):
            served[field] = range(served[field].start if field in served else words, words + 1)
    return {Image(kernel, field): widths for field, widths in served.items()}


def _named_like(image_id: str) -> Iterator[Image]:
    for kernel in kernels():
        if image_id.startswith(kernel.name):
            yield from widths_served(kernel)


def find(image_id: str) -> Image:
    for image in _named_like(image_id):
        if image.id == image_id:
            return image
    raise Error(f"the catalogue has no image named '{image_id}'")
