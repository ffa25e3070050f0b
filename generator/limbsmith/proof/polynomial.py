"""Polynomials with integer coefficients, in variables that are numbered from zero."""

from collections.abc import Iterable, Mapping
from typing import TypeAlias

Variable: TypeAlias = int
Monomial: TypeAlias = tuple[Variable, ...]
"""A product's factors, in ascending order."""
Term: TypeAlias = tuple[Monomial, int]


class Polynomial:
    """Immutable. No coefficient in `terms` is zero, so the zero polynomial has none."""

    __slots__ = ("terms",)

    def __init__(self, terms: Iterable[Term] = ()) -> None:
        sums: dict[Monomial, int] = {}
        for monomial, coefficient in terms:
            if monomial in sums:
                coefficient += sums.pop(monomial)
            if coefficient:
                sums[monomial] = coefficient
        self.terms = sums

    @property
    def variables(self) -> set[Variable]:
        return {factor for monomial in self.terms for factor in monomial}

    def __add__(self, other: "Polynomial | int") -> "Polynomial":
        added = [((), other)] if isinstance(other, int) else other.terms.items()
        return Polynomial([*self.terms.items(), *added])

    def __sub__(self, other: "Polynomial | int") -> "Polynomial":
        return self + other * -1

    def __mul__(self, other: "Polynomial | int") -> "Polynomial":
        if isinstance(other, int):
            return Polynomial(self.times(other))
        return Polynomial(
            [
                (tuple(sorted(left + right)), c * d)
                for left, c in self.terms.items()
                for right, d in other.terms.items()
            ]
        )

    def times(self, factor: int) -> list[Term]:
        """The terms of a multiple."""
        return [(monomial, factor * c) for monomial, c in self.terms.items()]

    def at(self, values: Mapping[Variable, int]) -> "Polynomial":
        """With numbers in place of some variables."""
        terms = []
        for monomial, coefficient in self.terms.items():
            for factor in monomial:
                coefficient *= values.get(factor, 1)
            terms.append(
                (tuple(factor for factor in monomial if factor not in values), coefficient)
            )
        return Polynomial(terms)

    def replaced(self, variable: Variable, value: "Polynomial") -> "Polynomial":
        """With a polynomial in place of one variable."""
        parts = []
        for monomial, coefficient in self.terms.items():
            part = Polynomial([(tuple(f for f in monomial if f != variable), coefficient)])
            for _ in range(monomial.count(variable)):
                part *= value
            parts.append(part)
        return total(parts)


def constant(value: int) -> Polynomial:
    return Polynomial([((), value)])


def unknown(variable: Variable) -> Polynomial:
    return Polynomial([((variable,), 1)])


def total(addends: Iterable[Polynomial]) -> Polynomial:
    return Polynomial(term for addend in addends for term in addend.terms.items())
