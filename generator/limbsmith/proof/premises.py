"""A claim's preconditions as facts, and the parameters through which they reach a routine."""

from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from limbsmith.proof.claims import Claim, Modulus, Operand
from limbsmith.proof.facts import WORD, Facts
from limbsmith.proof.polynomial import Polynomial, Variable, constant, unknown


class Parameter(NamedTuple):
    name: str
    cpp_type: str
    slots: Sequence[str]
    """Each word as C++ names it, in the order of memory."""


def _slots(name: str, words: int) -> list[str]:
    return [f"{name}.word[{i}]" for i in range(words)]


def parameter(operand: Operand) -> Parameter:
    name, words = operand.name, operand.words
    if words is None:
        return Parameter(name, "Word", [name])
    return Parameter(name, f"Number<{words}>", _slots(name, words))


class Premises:
    def __init__(self, claim: Claim) -> None:
        self.facts = Facts(claim.words)
        self.outputs = [parameter(operand) for operand in claim.outputs]
        self.inputs = [parameter(operand) for operand in claim.inputs]
        self.slots: dict[str, Polynomial] = {}
        """What each word of the inputs holds."""
        self.n = constant(0)
        self.residues: dict[Variable, Fraction] = {}
        """What some variables are congruent to, modulo n. Each denominator is a power of two."""
        if claim.modulus and claim.modulus.cpp_type:
            self._pass_modulus(claim.modulus, claim.modulus.cpp_type, claim.words)
        elif claim.modulus:
            self.n = constant(claim.modulus.most)
        for operand in claim.inputs:
            self._lay_out(parameter(operand).slots, unknown(self._number(operand)))

    def _number(self, operand: Operand) -> Variable:
        most = operand.most or WORD ** (operand.words or 1) - 1
        if operand.multiple:
            most = min(most, operand.multiple * self.facts.span(self.n).most - 1)
        variable = self.facts.variable(0, most)
        if operand.multiple and self.facts.modulus is not None:
            self.facts.below[variable] = operand.multiple
        return variable

    def _lay_out(self, slots: Sequence[str], value: Polynomial) -> None:
        assert self.facts.span(value).most < WORD ** len(slots)
        for slot in slots:
            self.slots[slot], value = self.facts.split(value)

    def _pass_modulus(self, modulus: Modulus, cpp_type: str, words: int) -> None:
        """m holds n, R^2 mod n, 2n if it is lazy, and -1/n mod 2^32."""
        facts = self.facts
        facts.modulus = facts.variable(modulus.least, modulus.most)
        self.n = unknown(facts.modulus)
        r_squared = self._number(Operand("r_squared", words, multiple=1))
        self.residues = {facts.modulus: Fraction(0), r_squared: Fraction(WORD ** (2 * words))}
        members = {"m.n": self.n, "m.r_squared": unknown(r_squared)}
        if cpp_type.startswith("Lazy"):
            members["m.twice"] = self.n * 2
        for name, value in members.items():
            self._lay_out(_slots(name, words), value)
        self.slots["m.factor"] = unknown(facts.variable(0, WORD - 1))
        (facts.minus_one,) = (self.slots["m.n.word[0]"] * self.slots["m.factor"]).terms
        self.inputs.append(Parameter("m", cpp_type, list(self.slots)))
