"""Rewrites a value in terms of earlier ones, by substituting the equations from last to first.

Each step replaces equals by equals. Which step is taken decides only whether a proof is found.
"""

from collections import defaultdict, deque
from collections.abc import Iterator
from math import gcd

from limbsmith.proof.facts import WORD, WORD_BITS, Facts
from limbsmith.proof.polynomial import Monomial, Polynomial, Variable

_DONE = -1
_MOST_FACTORS = 2
"""No claim has longer products, and multiplying them out could take exponential time."""
_NEAR_STEPS = 4
"""Each of the first steps is a stage, since a bound may hold after just one of them."""
_CANCELLING_STEPS = 8
"""How far back the reason for a word's being zero is sought."""


def stages(facts: Facts, value: Polynomial, wrap: int = 0) -> Iterator[Polynomial]:
    """The value, written in ever earlier variables; or, given a power of two, modulo `wrap`.

    A carry is replaced by (whole - low) / 2^bits, which cancels the low word if both were used at
    their right weights. A low word is itself replaced only if its carry is known, or wraps away.
    What remains is inputs, and the words that the routine does not simply add up.
    """
    waiting: dict[Variable, dict[Monomial, int]] = defaultdict(dict)

    def put(monomial: Monomial, coefficient: int, latest: Variable) -> None:
        """Files a term under the next of its factors to have its turn."""
        turn = _DONE
        for factor in monomial:
            if factor <= latest:
                turn = factor
        terms = waiting[turn]
        terms[monomial] = terms.get(monomial, 0) + coefficient

    def matters(coefficient: int) -> bool:
        return bool(coefficient & (wrap - 1))

    def remainder() -> Polynomial:
        return Polynomial(t for terms in waiting.values() for t in terms.items() if matters(t[1]))

    last = max(value.variables, default=_DONE)
    for monomial, coefficient in value.terms.items():
        put(monomial, coefficient, last)
    replaced, next_stage = 0, 1
    for variable in range(last, _DONE, -1):
        while variable in waiting:
            for monomial, coefficient in waiting.pop(variable).items():
                if not matters(coefficient):
                    continue
                replacement = _replacement(facts, variable, coefficient, wrap)
                if replacement is None or len(monomial) > _MOST_FACTORS:
                    put(monomial, coefficient, variable - 1)
                    continue
                place = monomial.index(variable)
                others = monomial[:place] + monomial[place + 1 :]
                for factors, weight in replacement:
                    put(tuple(sorted(factors + others)) if others else factors, weight, variable)
                replaced += 1
        if replaced >= next_stage:
            next_stage = replaced + 1 if replaced < _NEAR_STEPS else 4 * replaced
            yield remainder()
    yield remainder()


def _replacement(
    facts: Facts, variable: Variable, coefficient: int, wrap: int
) -> list[tuple[Monomial, int]] | None:
    """Terms that sum to coefficient * variable, modulo `wrap`; or None if it is to stay."""
    least, most = facts.ranges[variable]
    if split := facts.splits.get(variable):
        whole, bits, low, high, _ = split
        first, last = facts.ranges[high]
        if variable == low and (first == last or not (coefficient << bits) & (wrap - 1)):
            return [((), -(coefficient << bits) * first), *whole.times(coefficient)]
        weight = coefficient >> bits
        if variable == high and first < last and weight << bits == coefficient:
            return [((low,), -weight), *whole.times(weight)]
    return [((), coefficient * least)] if least == most else None


def unwound(facts: Facts, value: Polynomial, wrap: int = 0) -> Polynomial:
    """The last of the stages."""
    return deque(stages(facts, value, wrap), maxlen=1)[0]


def variants(facts: Facts, value: Polynomial) -> list[Polynomial]:
    """The value, less a multiple of each of some identities that cancels a term of it."""
    found = [facts.simplified(value) if facts.identities else value]
    for identity in map(facts.simplified, facts.identities):
        content = gcd(*identity.terms.values())
        zero = Polynomial((monomial, c // content) for monomial, c in identity.terms.items())
        for variant in found.copy():
            if shared := (variant.terms.keys() & zero.terms.keys()) - {()}:
                pivot = max(shared, key=max)
                found.append(variant - zero * (variant.terms[pivot] // zero.terms[pivot]))
    return found


def is_multiple_of_word(facts: Facts, value: Polynomial) -> bool:
    """Whether a few substitutions, modulo 2^32, leave nothing."""
    for _ in range(_CANCELLING_STEPS):
        value = Polynomial(_modulo_word(facts, *term) for term in value.terms.items())
        value = Polynomial(term for term in value.terms.items() if term[1] % WORD)
        splits = [(v, facts.splits[v]) for v in value.variables if v in facts.splits]
        lows = [v for v, split in splits if v == split.low and split.bits == WORD_BITS]
        if not lows:
            break
        value = value.replaced(max(lows), facts.splits[max(lows)].whole)
    return not value.terms


def _modulo_word(facts: Facts, monomial: Monomial, coefficient: int) -> tuple[Monomial, int]:
    if facts.minus_one and set(facts.minus_one) <= set(monomial):
        others = list(monomial)
        for factor in facts.minus_one:
            others.remove(factor)
        return tuple(others), -coefficient
    return monomial, coefficient
