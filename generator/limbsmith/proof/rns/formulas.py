"""What each step of the method must give, modulo one prime. Each takes the result's form."""

from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from math import prod
from typing import NamedTuple, TypeAlias

from limbsmith.proof.facts import WORD
from limbsmith.proof.rns.forms import (
    Atom,
    Form,
    Machine,
    Word,
    alone,
    byte_of,
    column_sum,
    combined,
    is_multiple,
    product,
    span,
    word_sum,
)
from limbsmith.proof.rns.tables import FIRST_WEIGHTS, SECOND_WEIGHTS


class Case(NamedTuple):
    """A program that has run for the prime p."""

    p: int
    inputs: Mapping[str, Atom]
    machine: Machine
    result: Form

    def times(self, x: str, y: str) -> Form:
        return alone(product(self.inputs[x], self.inputs[y]))

    def weighed(self, stem: str, weights: Sequence[int]) -> Form:
        """The sum of each byte of the row times its entry, whose digits have these weights."""
        rows = [atom for name, atom in self.inputs.items() if name.startswith("row")]
        row_bytes = [byte_of(word, i) for word in rows for i in range(4)]
        columns = (
            column_sum((x, self.inputs[f"{stem}{i}_{digit}"]) for i, x in enumerate(row_bytes))
            for digit in range(4)
        )
        return combined(*zip(map(alone, columns), weights, strict=True))

    def is_congruent(self, factor: int, *parts: Form) -> bool:
        """Whether the result times the factor is the parts' sum."""
        difference = combined((self.result, factor), *((part, -1) for part in parts))
        return is_multiple(difference, self.p)


Formula: TypeAlias = Callable[[Case], bool]


def _near(machine: Machine, target: Form, distance: Fraction) -> list[Word]:
    """The program's words that are never further from the target."""
    spans = ((w, span(combined((machine.exact(w), 1), (target, -1)))) for w in machine.shifted)
    return [word for word, (least, most) in spans if -distance <= least and most <= distance]


def sum_of(case: Case) -> bool:
    return case.is_congruent(1, alone(case.inputs["x"]), alone(case.inputs["y"]))


def difference_of(case: Case) -> bool:
    return case.is_congruent(1, alone(case.inputs["x"]), combined((alone(case.inputs["y"]), -1)))


def combination(case: Case) -> bool:
    return case.is_congruent(WORD, case.times("x", "u"), case.times("y", "v"))


def plain_product(case: Case) -> bool:
    return case.is_congruent(WORD, case.times("x", "y"))


def product_and_quotient(case: Case) -> bool:
    return case.is_congruent(WORD, case.times("x", "y"), case.weighed("entry", FIRST_WEIGHTS))


def extension(case: Case) -> bool:
    """The excess is the sum of the fractions, which have 30 bits, rounded."""
    fractions = combined((case.weighed("fraction", SECOND_WEIGHTS), Fraction(1, 2**30)))
    weighed = case.weighed("entry", SECOND_WEIGHTS)
    excesses = _near(case.machine, fractions, Fraction(1, 2))
    return any(case.is_congruent(1, weighed, case.machine.exact(each)) for each in excesses)


def is_low_word(machine: Machine, result: Word, products: Mapping[int, Form]) -> bool:
    """Whether it is the Chinese remainder theorem's sum modulo 2^32, less its excess.

    For each prime, `products` has the residue times the inverse of its cofactor, and times 2^32.
    """
    shares: dict[int, Word] = {}
    values = [(word, machine.exact(word)) for word in machine.words.values()]
    for p, wanted in products.items():
        own = ((word, form) for word, form in values if wanted.keys() <= form.keys())
        found = (w for w, form in own if is_multiple(combined((form, WORD), (wanted, -1)), p))
        if (share := next(found, None)) is None:
            return False
        shares[p] = share
    whole = prod(products)
    fractions = combined(*((machine.exact(share), Fraction(1, p)) for p, share in shares.items()))
    total = word_sum(*((share, whole // p) for p, share in shares.items()))
    # The fractions are within a quarter of the excess, so no other integer is this near.
    excesses = _near(machine, fractions, Fraction(2, 3))
    return any(result == word_sum((total, 1), (each, -whole)) for each in excesses)
