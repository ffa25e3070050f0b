"""The field of a modulus that is fixed at generation."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from limbsmith.arithmetic import operations, products, sparse
from limbsmith.arithmetic.additive import subtract_if_possible
from limbsmith.arithmetic.ring import FixedModulus, Form, Ring
from limbsmith.errors import Error
from limbsmith.names import checked_name
from limbsmith.ptx.code import ONE, ONES, ZERO, Code, literals
from limbsmith.ptx.routine import Routine
from limbsmith.ptx.words import WORD_BITS, words_of
from limbsmith.strategies import cios

DEFAULT_NAME = "FixedModulus"


def _multiply(code: Code, ring: Ring, xs: Sequence[str], ys: Sequence[str]) -> Sequence[str]:
    if xs == ys:
        wide = products.square(code, "", xs, top_bit_clear=ring.has_spare_bit)
    else:
        wide = products.product(code, "", xs, ys)
    value = sparse.reduce(code, ring, wide, ring.words + (not ring.has_spare_bit))
    return value if ring.lazy else subtract_if_possible(code, value, ring.n)


def _divide(code: Code, ring: Ring, xs: Sequence[str]) -> Sequence[str]:
    value = sparse.reduce(code, ring, xs, ring.words)
    return subtract_if_possible(code, value, ring.n) if ring.lazy else value  # n comes out as n


def _suits_folding(ring: Ring, n: int) -> bool:
    """Whether no word of n saves multiplies, and a product has room for twice what folding adds.

    Twice, so that a square's doubled rows fit too: it gives 2n + 2^32 n < 2^32 R.
    """
    bound = 2 * n if ring.lazy else n
    has_room = bound**2 + (2 * n * ring.radix >> WORD_BITS) < n * ring.radix
    return has_room and {ZERO, ONE, ONES}.isdisjoint(ring.n)


@dataclass(frozen=True)
class Fixed(cios.Cios):
    summary = "one number to a thread, modulo a constant"

    modulus_source: str = "fixed"
    n: int = 3
    type_name: str = DEFAULT_NAME

    @property
    def forms(self) -> list[Form]:
        return [*Form] if 4 * self.n < 2**self.bits else [Form.REDUCED]

    @property
    def options(self) -> str:
        return f"--words {self.words} --name {self.type_name} --modulus N"

    @property
    def stem(self) -> str:
        return f"{self.words}_{self.type_name}"

    @property
    def guard(self) -> str:
        """Differs between two moduli of one name."""
        return hashlib.sha256(f"{self.stem} {self.n:x}".encode()).hexdigest()[:16]

    def ring(self, form: Form) -> Ring:
        return replace(super().ring(form), fixed=FixedModulus(self.type_name, self.n))

    def arithmetic(self, ring: Ring) -> list[Routine]:
        """The cheapest of each routine: by CIOS, by the sparse reduction, or by folding."""
        ways = [super().arithmetic(ring), operations.routines(ring, _multiply, _divide)]
        if _suits_folding(ring, self.n):
            folded = partial(cios.multiply, weight=literals(pow(2, -WORD_BITS, self.n), self.words))
            ways.append(operations.routines(ring, folded, cios.divide, cios.multiply))
        return [min(rivals, key=lambda r: r.cost.clocks) for rivals in zip(*ways, strict=True)]


def fixed_field(n: int, words: int | None = None, name: str = DEFAULT_NAME) -> Fixed:
    """At the narrowest width that holds n, unless one is given."""
    if n < 3 or n % 2 == 0:
        raise Error(
            f"a modulus must be odd and at least 3, but this is {'even' if n > 2 else 'less'}"
        )
    words = words or words_of(n)
    if words < words_of(n):
        raise Error(
            f"the modulus has {n.bit_length()} bits, and {words} words hold {WORD_BITS * words}"
        )
    if words > cios.MOST_WORDS:
        raise Error(
            f"a fixed modulus has at most {cios.MOST_WORDS} words, not {words}; "
            "pass a wider one to the kernel as a Modulus"
        )
    return Fixed(words, n=n, type_name=checked_name(name))
