"""Divides the inputs by the value of one bit, for an instruction that selects or masks."""

from collections.abc import Sequence

from limbsmith.proof.bounds import bounds, tighten, unread, unwrap
from limbsmith.proof.facts import Facts, Interval
from limbsmith.proof.polynomial import Polynomial, Variable, unknown
from limbsmith.proof.rewriting import unwound


def deciding_bit(facts: Facts, values: Sequence[Polynomial]) -> Variable | None:
    """One of the values' own variables that has two choices, or else the carry out of one."""
    own = sorted({variable for value in values for variable in value.variables}, reverse=True)
    carries = [facts.splits[variable].high for variable in own if variable in facts.splits]
    return next((variable for variable in own + carries if facts.choices(variable) == 2), None)


def cases(facts: Facts, bit: Variable) -> list[Facts]:
    """The facts under each value of the bit, with what the bit stands for as an identity."""
    scaled = unknown(bit) * facts.scale
    meaning = unwound(facts, scaled)
    _explain_top_word(facts, meaning, bit)
    facts.identities.append(meaning - scaled)
    least, most = facts.ranges[bit]
    found = [facts.copy() for _ in range(least, most + 1)]
    for value, case in enumerate(found, start=least):
        case.narrow(bit, Interval(value, value))
        if bit in case.splits:
            tighten(case, case.splits[bit].low)
    return found


def _explain_top_word(facts: Facts, meaning: Polynomial, bit: Variable) -> None:
    """A sum that was negative on the way drops carries that offset each other, but are not zero."""
    dropped = {v for v in unread(facts) if v != bit and facts.choices(v) == 2}
    splits = [facts.splits[v] for v in sorted(meaning.variables) if v in facts.splits]
    wrapped = [split for split in splits if split.high in dropped]
    if not wrapped and len(facts.identities) > 1:  # or they went into a word that is now unused
        wrapped = [s for s in splits if s.high != bit and facts.choices(s.high) == 2]
        wrapped.sort(key=lambda split: abs(meaning.terms.get((split.low,), 0)))
    if wrapped:
        word, wrap = unknown(wrapped[-1].low), 1 << wrapped[-1].bits
        for formula in unwrap(facts, word, wrap):
            least, most = bounds(facts, formula)
            if least >= 0 and most < wrap:
                facts.identities.append(formula - word * facts.scale)
                return
