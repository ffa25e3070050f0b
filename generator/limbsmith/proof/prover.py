"""Follows a program through each of its cases, and shows its claim at the end of every one."""

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from math import lcm, prod

from limbsmith.proof.bounds import bounds, settle, unread, unwrap
from limbsmith.proof.cases import cases, deciding_bit
from limbsmith.proof.claims import Claim, Equations, Residue, Values
from limbsmith.proof.facts import WORD, Facts, Split
from limbsmith.proof.polynomial import Polynomial, Variable
from limbsmith.proof.premises import Premises
from limbsmith.proof.rewriting import unwound, variants
from limbsmith.proof.semantics import Thread, UndecidedError, UnprovedError, slot_operand
from limbsmith.ptx.code import Instruction

_MOST_IDENTITIES = 6
"""Each division into cases adds one or two, and each one doubles the work."""


def prove(
    claim: Claim,
    program: Sequence[Instruction],
    premises: Premises | None = None,
    kind: type[Thread] = Thread,
) -> None:
    """Returns only if the claim holds for all inputs; else raises UnprovedError."""
    premises = premises or Premises(claim)
    for thread in endings(premises, program, kind):
        words = {p.name: [premises.slots[slot] for slot in p.slots] for p in premises.inputs}
        words |= {p.name: [_output(thread, slot) for slot in p.slots] for p in premises.outputs}
        values = Values(thread.facts, words)
        if isinstance(claim.goal, Residue):
            _show_residue(thread.facts, premises, claim, claim.goal, values)
        else:
            _show_equations(thread.facts, claim.goal, values)


def endings(
    premises: Premises, program: Sequence[Instruction], kind: type[Thread] = Thread
) -> Iterator[Thread]:
    """The thread after the last instruction, in cases that together cover every input."""
    registers = {slot_operand(slot): word for slot, word in premises.slots.items()}
    return _follow(kind(premises.facts, registers), program, 0)


def _follow(thread: Thread, program: Sequence[Instruction], start: int) -> Iterator[Thread]:
    facts, first_variable = thread.facts, len(thread.facts.ranges)
    for step in range(start, len(program)):
        facts.step = step
        try:
            thread.execute(program[step])
        except UnprovedError as error:
            bit = deciding_bit(facts, error.values) if isinstance(error, UndecidedError) else None
            if bit is None or len(facts.identities) >= _MOST_IDENTITIES:
                raise UnprovedError(str(error), step) from None
            settle(facts, first_variable)
            for case in cases(facts, bit):
                yield from _follow(thread.under(case), program, step)
            return
    facts.step = None
    settle(facts, first_variable)
    yield thread


def _output(thread: Thread, slot: str) -> Polynomial:
    if slot_operand(slot) not in thread.registers:
        raise UnprovedError(f"nothing is written to {slot}")
    return thread.word(slot_operand(slot))


def _show_equations(facts: Facts, goal: Equations, values: Values) -> None:
    for difference in goal.differences(values):
        leftover = unwound(facts, difference * facts.scale, goal.wrap * facts.scale)
        if bounds(facts, leftover) != (0, 0):
            raise _mismatch(facts, leftover)


def _show_residue(
    facts: Facts, premises: Premises, claim: Claim, goal: Residue, values: Values
) -> None:
    """Finds a formula that is congruent to r modulo R. If it is in r's range, it is r."""
    (result,) = claim.outputs
    assert result.multiple
    scale, radix = facts.scale, WORD**claim.words
    limit = premises.n * result.multiple + result.may_equal
    assert facts.span(limit).most <= radix
    candidates = list(unwrap(facts, values[result.name], radix))
    wanted = unwound(facts, goal.numerator(values) * scale)

    def leftovers(candidate: Polynomial) -> list[Polynomial]:
        forms = variants(facts, candidate * goal.denominator - wanted)
        return [_modulo_n(facts, premises, form) for form in forms]

    congruent = False
    for candidate in candidates:
        if any(not leftover.terms for leftover in leftovers(candidate)):
            congruent = True
            above = bounds(facts, candidate - limit * scale).most
            if bounds(facts, candidate).least >= 0 and above < 0:
                return
    if not congruent:
        raise _mismatch(facts, leftovers(candidates[0])[0])
    reach = f"{result.multiple if result.multiple > 1 else ''}n"
    step = next((split.step for split in _splits(facts, values[result.name])), None)
    raise UnprovedError(f"the result is not shown to lie below {reach}", step)


def _modulo_n(facts: Facts, premises: Premises, value: Polynomial) -> Polynomial:
    """n is odd, so it divides a scaled value only if it divides the value."""
    if facts.modulus is not None:
        value = _congruent(value, premises.residues)
        if facts.kept_in_products:  # they have now lost their weights, and can be joined again
            value = _congruent(unwound(facts, value * facts.scale), premises.residues)
        return value
    n = facts.span(premises.n).most
    return Polynomial((monomial, c % n) for monomial, c in value.terms.items())


def _congruent(value: Polynomial, residues: Mapping[Variable, Fraction]) -> Polynomial:
    """With those variables' residues in their places, and times their denominators' multiple."""
    terms = [
        (
            tuple(factor for factor in monomial if factor not in residues),
            Fraction(coefficient * prod(residues[f] for f in monomial if f in residues)),
        )
        for monomial, coefficient in value.terms.items()
    ]
    common = lcm(*(coefficient.denominator for _, coefficient in terms))
    return Polynomial((monomial, int(coefficient * common)) for monomial, coefficient in terms)


def _splits(facts: Facts, value: Polynomial) -> list[Split]:
    """The instructions' splits that the value mentions, from the last to the first."""
    splits = (facts.splits.get(variable) for variable in sorted(value.variables, reverse=True))
    return [split for split in splits if split and split.step is not None]


def _mismatch(facts: Facts, leftover: Polynomial) -> UnprovedError:
    """Of the instructions that did not cancel, blames one that drops a carry, or else the last."""
    splits, dropped = _splits(facts, leftover), unread(facts)
    for split in splits:
        if split.high in dropped and facts.choices(split.high) == 2:
            return UnprovedError("this drops a carry that is not shown to be zero", split.step)
    step = splits[0].step if splits else None
    return UnprovedError("the result is not shown to have the stated value", step)
