"""The field of a modulus that is fixed at generation."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache

from limbsmith.arithmetic import operations, products, sparse
from limbsmith.arithmetic.additive import subtract_if_possible
from limbsmith.arithmetic.ring import WORD_BITS, FixedModulus, Form, Ring, words_of
from limbsmith.errors import Error
from limbsmith.places import TEMPLATES
from limbsmith.ptx.code import Code
from limbsmith.ptx.routine import Routine
from limbsmith.strategies import STRATEGIES, cios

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
        """Two moduli of one name must clash, not hide each other."""
        return (
            f"{self.stem}_{hashlib.sha256(f'{self.type_name}{self.n:x}'.encode()).hexdigest()[:8]}"
        )

    def ring(self, form: Form) -> Ring:
        return replace(super().ring(form), fixed=FixedModulus(self.type_name, self.n))

    def arithmetic(self, ring: Ring) -> list[Routine]:
        """Each routine by CIOS or by the sparse reduction, whichever costs less."""
        ways = [super().arithmetic(ring), operations.routines(ring, _multiply, _divide)]
        return [min(rivals, key=lambda r: r.cost.clocks) for rivals in zip(*ways, strict=True)]


@cache
def _headers_types() -> set[str]:
    parts = (
        path
        for folder in ("library", "arithmetic", "aes")
        for path in (TEMPLATES / folder).iterdir()
    )
    declared = r"^(?:struct|class|enum class|using) (?:alignas\(.*\) )?([A-Z]\w*)"
    names = {name for path in parts for name in re.findall(declared, path.read_text(), re.M)}
    return names | {strategy.capitalize() for strategy in STRATEGIES}


def fixed_field(n: int, words: int | None = None, name: str = DEFAULT_NAME) -> Fixed:
    """At the narrowest width that holds n, unless one is given."""
    if n < 3 or n % 2 == 0:
        raise Error(
            f"a modulus must be odd and at least 3, but this is {'even' if n > 2 else 'less'}"
        )
    if not re.fullmatch(r"[A-Z][A-Za-z0-9_]{0,39}", name) or name in _headers_types():
        raise Error(
            f"{name!r} cannot name a modulus: take a capital, then up to 39 letters, digits "
            "and underscores, and no name of the header's"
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
    return Fixed(words, n=n, type_name=name)
