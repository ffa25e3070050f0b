"""Rewrites a value in terms of earlier ones, by substituting the equations from last to first.

Each step replaces equals by equals. Which step is taken decides only whether a proof is found.
"""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from math import gcd

from limbsmith.proof.facts import WORD, WORD_BITS, Facts
from limbsmith.proof.polynomial import Monomial, Polynomial, Term, Variable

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
    kept_bits = wrap - 1  # all of them, if there is no wrap

    def put(terms: Iterable[Term], others: Monomial, latest: Variable) -> None:
        """Files each term, times the other factors, under the next variable to have its turn."""
        for factors, coefficient in terms:
            monomial = tuple(sorted(factors + others)) if others else factors
            turn = _DONE
            for factor in monomial:
                if factor <= latest:
                    turn = factor
            pile = waiting[turn]
            pile[monomial] = pile[monomial] + coefficient if monomial in pile else coefficient

    def remainder() -> Polynomial:
        return Polynomial(t for pile in waiting.values() for t in pile.items() if t[1] & kept_bits)

    last = max(value.variables, default=_DONE)
    put(value.terms.items(), (), last)
    steps, next_stage = 0, 1
    for variable in range(last, _DONE, -1):
        while variable in waiting:
            for monomial, coefficient in waiting.pop(variable).items():
                if not coefficient & kept_bits:
                    continue
                replacement = _replacement(facts, variable, coefficient, wrap)
                most_factors = 1 if variable in facts.kept_in_products else _MOST_FACTORS
                if replacement is None or len(monomial) > most_factors:
                    put([(monomial, coefficient)], (), variable - 1)
                else:
                    place = monomial.index(variable)
                    put(replacement, monomial[:place] + monomial[place + 1 :], variable)
                    steps += 1
        if steps >= next_stage:
            next_stage = steps + 1 if steps < _NEAR_STEPS else 8 * steps
            yield remainder()
    yield remainder()


def _replacement(facts: Facts, variable: Variable, times: int, wrap: int) -> list[Term] | None:
    """Terms that sum to times * variable, modulo `wrap`; or None if the variable is to stay."""
    if split := facts.splits.get(variable):
        whole, bits, low, high, _ = split
        first, last = facts.ranges[high]
        if variable == low:
            if first == last or (wrap and (times << bits) % wrap == 0):
                return [((), -(times << bits) * first), *whole.times(times)]
        elif first < last and (weight := times >> bits) << bits == times:
            return [((low,), -weight), *whole.times(weight)]
    least, most = facts.ranges[variable]
    return [((), times * least)] if least == most else None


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


def _modulo_word(facts: Facts, monomial: Monomial, coefficient: int) -> Term:
    if facts.minus_one and set(facts.minus_one) <= set(monomial):
        others = list(monomial)
        for factor in facts.minus_one:
            others.remove(factor)
        return tuple(others), -coefficient
    return monomial, coefficient
