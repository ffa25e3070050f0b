"""Proves a claim for each of the numbers that a warp works on, and that fill_table is right."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from limbsmith.proof.claims import Claim, Equations, Modulus, Operand, Residue, Values
from limbsmith.proof.facts import WORD
from limbsmith.proof.polynomial import Polynomial, constant, total
from limbsmith.proof.premises import Parameter, Premises, parameter
from limbsmith.proof.prover import prove
from limbsmith.proof.semantics import UnprovedError, slot_operand
from limbsmith.proof.warp import weights
from limbsmith.proof.warp.extraction import Extract, extract
from limbsmith.proof.warp.graph import Graph, Node, Value
from limbsmith.proof.warp.lanes import WARP_LANES, Lane, Warp
from limbsmith.proof.warp.memory import SCRATCH, TABLE, Address, Memory
from limbsmith.proof.warp.products import ProductFinder
from limbsmith.proof.warp.semantics import GraphThread
from limbsmith.ptx.code import Instruction

_ADDRESSES = {slot_operand(f"m.{space}"): Address(space, 0) for space in (TABLE, SCRATCH)}


class Team(NamedTuple):
    strategy: str
    words: int
    lanes: int

    @property
    def has_table(self) -> bool:
        """If so, the warp shares its modulus."""
        return self.strategy == "tensor"

    def parameter(self, whole: Parameter) -> Parameter:
        """What one lane gets of a parameter."""
        size, lanes = self.words // self.lanes, f", {self.lanes}" * (self.lanes > 1)
        slots = [slot for slot in whole.slots if _index(slot) < size]
        if whole.name == "m":
            strategy = f"{self.strategy.capitalize()}<{self.words}{lanes}>"
            kind = whole.cpp_type.partition("<")[0]
            return Parameter("m", f"{strategy}::{kind}", [*slots, "m.table", "m.scratch"])
        if whole.cpp_type == "Word" or self.lanes == 1:
            return whole
        return Parameter(whole.name, f"internal::LaneSlice<{size}{lanes}>", slots)

    def holder(self, slot: str) -> Iterator[tuple[int, str]]:
        """The lanes of a number that have a word, and its name there."""
        stem, is_word, _ = slot.partition("[")
        rank, index = divmod(_index(slot), self.words // self.lanes)
        if is_word:
            yield rank, slot_operand(f"{stem}[{index}]")
        else:
            yield from ((each, slot_operand(slot)) for each in range(self.lanes))


def _index(slot: str) -> int:
    return int(slot.partition("[")[2].rstrip("]") or 0)


def table_claim(words: int) -> Claim:
    """It gives fill_table's parameters. Each weight is then proved by a claim of its own."""
    modulus = Modulus(1, WORD**words - 1, f"Modulus<{words}>")
    equation = "the weight of byte k = 2^(8k + 32) / R mod n"
    return Claim(equation, Equations(lambda _: []), words, [], [Operand("part", None)], modulus)


class WarpProver:
    """Remembers its proofs, since a warp's numbers nearly always have the same program."""

    def __init__(self) -> None:
        self._proved: set[tuple[object, ...]] = set()

    def prove_routine(self, team: Team, claim: Claim, program: Sequence[Instruction]) -> None:
        graph, premises = Graph(), Premises(claim)
        table = {
            offset: graph.node("input", label=weights.digit_slot(*place))
            if digit is None
            else digit
            for offset, place in (weights.layout(team.words) if team.has_table else {}).items()
            for digit in [weights.constant_digit(team.words, *place)]
        }
        lanes = [Lane(number, _ADDRESSES) for number in range(WARP_LANES)]
        inputs: dict[int, dict[str, Node]] = {}
        for first in range(0, WARP_LANES, team.lanes):
            inputs[first] = {}
            for slot in premises.slots:
                owner = None if team.has_table and slot.startswith("m.") else first
                node = inputs[first][slot] = graph.node("input", label=(slot, owner))
                for rank, name in team.holder(slot):
                    lanes[first + rank].registers[name] = node
        warp = Warp(graph, Memory(graph, table.get), lanes)
        warp.run(program)

        digits = {node: str(node.label) for node in table.values() if isinstance(node, Node)}
        for first, own in inputs.items():
            outputs = {
                slot: lanes[first + rank].word(name)
                for slot in premises.outputs[0].slots
                for rank, name in team.holder(slot)
            }
            slots = {node: slot for slot, node in own.items()} | digits
            found = extract(outputs, slots, warp.votes)
            if (key := (team, str(claim), found.instructions)) in self._proved:
                continue
            if any(each.opcode == "dot" for each in found.instructions):
                products = self._products(graph, warp, own, outputs, team.words)
                self._prove_with_weights(claim, extract(outputs, slots, warp.votes, products))
            else:
                _prove(claim, found, Premises(claim))
            self._proved.add(key)

    def prove_table(self, team: Team, program: Sequence[Instruction]) -> None:
        graph, words, whole = Graph(), team.words, table_claim(team.words)
        inputs = {graph.node("input", label=slot): slot for slot in Premises(whole).slots}
        registers = {slot_operand(slot): node for node, slot in inputs.items()} | _ADDRESSES
        for byte in weights.table_parts(words):
            memory = Memory(graph, None)
            warp = Warp(graph, memory, [Lane(0, registers | {slot_operand("part"): byte})])
            warp.run(program)
            own = {at: digit for at, (of, digit) in weights.layout(words).items() if of == byte}
            if memory.written.keys() != {Address(TABLE, offset) for offset in own}:
                raise UnprovedError(f"part {byte} does not write just its own bytes of the table")
            digits = {digit: memory.written[Address(TABLE, at)] for at, digit in own.items()}
            for digit, value in digits.items():
                if weights.constant_digit(words, byte, digit) not in (None, value):
                    raise UnprovedError(f"byte {digit} of weight {byte} is not the right constant")
            if byte in weights.varying_weights(words):
                result = Operand("r", words, multiple=1, may_equal=True)
                outputs = {
                    slot: graph.word(*(digits[4 * i + j] for j in range(4)))
                    for i, slot in enumerate(parameter(result).slots)
                }
                claim = replace(whole, goal=_weight_goal(words, byte), outputs=[result])
                _prove(claim, extract(outputs, inputs, warp.votes), Premises(claim))

    @staticmethod
    def _prove_with_weights(claim: Claim, found: Extract) -> None:
        """A comparison with n's top word tells nothing where that is zero, so those n go apart."""
        assert claim.modulus
        full = WORD ** (claim.words - 1)
        for modulus in (claim.modulus._replace(least=full), claim.modulus._replace(most=full - 1)):
            part = replace(claim, modulus=modulus)
            premises = Premises(part)
            weights.add_weights(premises, claim.words)
            _prove(part, found, premises)

    def _products(
        self,
        graph: Graph,
        warp: Warp,
        inputs: Mapping[str, Node],
        outputs: Mapping[str, Value],
        words: int,
    ) -> dict[Node, Node]:
        """Proves what Karatsuba's method makes, and gives each such word as part of a product."""
        finder, known = ProductFinder([*outputs.values()]), dict[Node, Node]()
        a, b, r_squared = (
            [inputs[slot] for i in range(words) if (slot := f"{name}.word[{i}]") in inputs]
            for name in ("a", "b", "m.r_squared")
        )
        found = [*finder.products(a, b or a)] or [*finder.products(r_squared, a)]
        for xs, ys, results in found:
            claim = _product_claim(len(xs), is_square=xs == ys)
            slots = {node: each.name for node, each in zip([*xs, *ys], claim.inputs, strict=False)}
            wanted = dict(zip(parameter(claim.outputs[0]).slots, results, strict=True))
            program = extract(wanted, slots, warp.votes, known)
            if (key := (str(claim), program.instructions)) not in self._proved:
                _prove(claim, program, Premises(claim))
                self._proved.add(key)
            product = graph.node("product", *xs, *ys)
            known |= {word: graph.node("part", product, i) for i, word in enumerate(results)}
        return known


def _weight_goal(words: int, byte: int) -> Residue:
    top, bottom = weights.weight_residue(words, byte).as_integer_ratio()
    return Residue(lambda _: constant(top), bottom)


def _product_claim(words: int, *, is_square: bool) -> Claim:
    """Both sides are below R^2, so they are equal if they are congruent.

    Each word is an operand of its own, which keeps the bounds of each half apart.
    """
    names = "a" if is_square else "ab"

    def number(values: Values, name: str) -> Polynomial:
        return total(values[f"{name}{i}"] * WORD**i for i in range(words))

    goal = Equations(
        lambda v: [v["r"] - number(v, "a") * number(v, names[-1])], WORD ** (2 * words)
    )
    inputs = [Operand(f"{name}{i}", None) for name in names for i in range(words)]
    return Claim(f"r = a {names[-1]}", goal, words, [Operand("r", 2 * words)], inputs)


def _prove(claim: Claim, found: Extract, premises: Premises) -> None:
    try:
        prove(claim, found.instructions, premises, GraphThread)
    except UnprovedError as error:
        step = None if error.step is None else found.steps[error.step]
        raise UnprovedError(str(error), step) from None
