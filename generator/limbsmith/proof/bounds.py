"""Narrows the ranges of carries and words, by bounding what they rewrite to."""

from collections.abc import Iterator
from math import prod

from limbsmith.proof.facts import WORD, Facts, Interval
from limbsmith.proof.polynomial import Polynomial, Variable, unknown
from limbsmith.proof.rewriting import is_multiple_of_word, stages, unwound, variants

_WRAPS = (0, -1, 1, -2, 2)
"""How many times borrows may have wrapped a value around."""


def _most(facts: Facts, value: Polynomial) -> int:
    """Bounds each term by a line in the modulus n, so that terms in n can offset each other."""
    n, slope, offset = facts.modulus, 0, 0
    for monomial, coefficient in value.terms.items():
        rising = coefficient > 0
        limited = [v for v in monomial if v in facts.below or v in facts.at_most_modulus]
        tied = n if n in monomial else limited[0] if rising and limited else None
        others = list(monomial)
        if tied is not None:
            others.remove(tied)
        weight = coefficient * prod(facts.ranges[v][rising] for v in others)
        if tied is None:
            offset += weight
        elif tied not in facts.below:
            slope += weight
        else:
            slope, offset = slope + weight * facts.below[tied], offset - weight
    return offset if n is None else offset + max(slope * end for end in facts.ranges[n])


def bounds(facts: Facts, scaled: Polynomial) -> Interval:
    """Of the integer that is scaled / facts.scale."""
    forms = variants(facts, scaled)
    least = -min(_most(facts, form * -1) // facts.scale for form in forms)
    return Interval(least, min(_most(facts, form) // facts.scale for form in forms))


def tighten(facts: Facts, variable: Variable) -> None:
    """Looks ever further back, until the variable has one value or the inputs are reached."""
    for stage in stages(facts, unknown(variable) * facts.scale):
        facts.narrow(variable, bounds(facts, stage))
        if facts.choices(variable) == 1:
            return


def unread(facts: Facts) -> set[Variable]:
    """The variables that no later equation takes up."""
    wholes = (split.whole for variable, split in facts.splits.items() if variable == split.low)
    return facts.splits.keys() - {v for whole in wholes for factors in whole.terms for v in factors}


def _signs(facts: Facts, whole: Polynomial) -> list[Variable]:
    """The open bits that add a word of all ones, as the sign of a shorter addend does."""
    masks = (factors for factors, c in whole.terms.items() if abs(c) == WORD - 1)
    return [bit for factors in masks for bit in factors if facts.choices(bit) == 2]


def settle(facts: Facts, first: Variable) -> None:
    """Finds, where it can, the values of the carries and words dropped from `first` on."""
    for variable in sorted(v for v in unread(facts) if v >= first):
        if variable == facts.splits[variable].high:
            if facts.choices(variable) == 2:
                tighten(facts, variable)
                for sign in _signs(facts, facts.splits[variable].whole):
                    tighten(facts, sign)
        elif facts.ranges[variable].most < WORD and is_multiple_of_word(facts, unknown(variable)):
            facts.narrow(variable, Interval(0, 0))


def unwrap(facts: Facts, value: Polynomial, wrap: int) -> Iterator[Polynomial]:
    """Scaled formulas that are congruent to the value modulo `wrap`.

    If the value and one of them both lie from 0 to below `wrap`, the two are equal.
    """
    formula = unwound(facts, value * facts.scale, wrap * facts.scale)
    return (formula + wraps * wrap * facts.scale for wraps in _WRAPS)
