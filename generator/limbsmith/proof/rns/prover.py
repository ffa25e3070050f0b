"""Shows that each word which a routine gives follows the formula of its step of the method."""

import re
from collections.abc import Mapping, Sequence

from limbsmith.proof.claims import Claim, Equations
from limbsmith.proof.facts import WORD
from limbsmith.proof.premises import Parameter
from limbsmith.proof.rns import formulas
from limbsmith.proof.rns.forms import Atom, Machine, alone, product
from limbsmith.proof.rns.formulas import Case, Formula
from limbsmith.proof.rns.tables import CONSTANTS, MOST_TERMS, Constant, Digit, Tables
from limbsmith.proof.semantics import UnprovedError, slot_operand
from limbsmith.proof.warp.extraction import Extract, extract
from limbsmith.proof.warp.graph import Graph, Node, Value
from limbsmith.proof.warp.lanes import WARP_LANES, Lane
from limbsmith.proof.warp.memory import TABLE, Address, Memory
from limbsmith.proof.warp.warpgroup import WarpOfGroup
from limbsmith.ptx.code import Instruction

_ROUTINES = {
    "mont_mul": ("r = a b / M mod n and |r| <= B, for |a|, |b| <= {terms}B, B = {bound}n", "ab"),
    "mod_add": ("r = a + b", "ab"),
    "mod_sub": ("r = a - b", "ab"),
    "combine": ("r = (a u + b v) / 2^32, for an exact division and a reduced b", "aubv"),
    "low_word": ("r = a mod 2^32, for |a| <= {terms} * {bound}R", "a"),
}
_HALVES = ("first", "second")
_LINEAR = {
    "mod_add": formulas.sum_of,
    "mod_sub": formulas.difference_of,
    "combine": formulas.combination,
}
_RESULT = slot_operand("r")


def tables_for(words: int, parameters: str) -> Tables | None:
    """None if the routine's values have too few primes for its width."""
    size = re.search(r"RnsForm<(\d{1,2})>", parameters)
    tables = Tables(words, int(size[1]) // 2) if size and 0 < words <= 64 else None
    return tables if tables and tables.has_room else None


def claim_of(name: str, tables: Tables) -> Claim | None:
    if name not in _ROUTINES:
        return None
    text = _ROUTINES[name][0].format(terms=MOST_TERMS, bound=tables.bound)
    return Claim(f"{text}, given bind's tables", Equations(lambda _: []), tables.words, [], [])


def parameters_of(name: str, tables: Tables) -> tuple[list[Parameter], list[Parameter]]:
    """The output, and the inputs."""
    size = 2 * tables.slots

    def parameter(letter: str) -> Parameter:
        if letter in "uv" or (name, letter) == ("low_word", "r"):
            return Parameter(letter, "Word", [letter])
        kind, owners = f"internal::RnsForm<{size}>", [letter]
        if name == "mont_mul":
            kind, owners = f"internal::Both<{kind}>", [f"{letter}.{half}" for half in _HALVES]
        return Parameter(letter, kind, [f"{x}.word[{i}]" for x in owners for i in range(size)])

    modulus = Parameter("m", f"Rns<{tables.words}>::Modulus", ["m.table", "m.constants"])
    return [parameter("r")], [*map(parameter, _ROUTINES[name][1]), modulus]


def _inverse(p: int) -> Atom:
    return Atom(("inverse", p), p - 1)


def _constants(p: int) -> dict[str, Atom | int]:
    values: list[Atom | int] = [p, 2 * p, WORD - p, -pow(p, -1, WORD) % WORD]
    return dict(zip(CONSTANTS, [*values, _inverse(p)], strict=True))


def _run(found: Extract, inputs: Mapping[str, Atom | int]) -> Machine:
    machine = Machine({slot_operand(name): x for name, x in inputs.items()})
    try:
        machine.run(found.instructions)
    except UnprovedError as error:
        raise UnprovedError(str(error), found.steps[error.step or 0]) from None
    return machine


class RnsProver:
    def __init__(self, name: str, tables: Tables, program: Sequence[Instruction]) -> None:
        self._name, self._tables, self._graph = name, tables, Graph()
        self._proved: set[tuple[object, ...]] = set()
        self._lanes = [Lane(number, {}) for number in range(WARP_LANES)]
        slots = [slot for each in parameters_of(name, tables)[1] for slot in each.slots]
        for lane in self._lanes:
            lane.registers = {slot_operand(x): self._input(x, lane.number) for x in slots}
            own = tables.starts[2] + 16 * (lane.number % 4)
            lane.registers[slot_operand("m.table")] = Address(TABLE, 0)
            lane.registers[slot_operand("m.constants")] = Address(TABLE, own)
        self._warp = WarpOfGroup(self._graph, Memory(self._graph, self._table_byte), self._lanes)
        self._warp.run(program)

    def prove(self) -> None:
        for first in range(0, WARP_LANES, 4):
            if self._name == "mont_mul":
                for row in (0, 1):
                    self._prove_product(first, row)
            elif self._name == "low_word":
                self._prove_low_word(first)
            else:
                self._prove_linear(first)

    def _input(self, *label: object) -> Node:
        return self._graph.node("input", label=label)

    def _table_byte(self, offset: int) -> Value | None:
        if place := self._tables.digit_at(offset):
            return self._input(place)
        constant = self._tables.constant_at(offset)
        return self._graph.byte(self._input(constant), offset % 4) if constant else None

    def _operands(self, first: int, index: int, **owners: str) -> dict[Node, str]:
        """One prime's constants, and its residues of the number whose lanes start at `first`."""
        lane, slot = first + index % 4, index // 4
        named = {self._input(f"{x}.word[{slot}]", lane): name for name, x in owners.items()}
        return named | {self._input(Constant(name, index)): name for name in CONSTANTS}

    def _output(self, owner: str, first: int, index: int) -> Value:
        return self._lanes[first + index % 4].word(slot_operand(f"{owner}.word[{index // 4}]"))

    def _prove_linear(self, first: int) -> None:
        for index in range(2 * self._tables.size):
            names = self._operands(first, index, x="a", y="b")
            words = {self._input(x, first + index % 4): Atom(x, WORD - 1) for x in "uv"}
            self._prove(self._output("r", first, index), index, _LINEAR[self._name], names, words)

    def _prove_product(self, first: int, row: int) -> None:
        size, half = self._tables.size, _HALVES[row]

        def names(index: int) -> dict[Node, str]:
            return self._operands(first, index, x=f"a.{half}", y=f"b.{half}")

        products = [self._given_to_wgmma(first, row, index) for index in range(size)]
        results = [self._output(f"r.{half}", first, index) for index in range(2 * size)]
        for index in range(size):
            self._prove(products[index], index, formulas.plain_product, names(index), {})
        for index in range(size, 2 * size):
            more = self._row(products) | self._entries("entry", 0, index - size)
            self._prove(results[index], index, formulas.product_and_quotient, names(index), more)
        for index in range(size):
            more = self._row(results[size:]) | self._entries("entry", 1, 4 + index)
            more |= self._entries("fraction", 1, index % 4)
            self._prove(results[index], index, formulas.extension, names(index), more)

    def _given_to_wgmma(self, first: int, row: int, index: int) -> Value:
        """A guess at the product modulo that prime. If it is wrong, its proof fails."""
        step, place = divmod(index // 4, 2)
        if step >= len(self._warp.rows):
            raise UnprovedError("the first base's products are not shown to reach the tensor cores")
        return self._warp.rows[step][first + index % 4][2 * place + row]

    @staticmethod
    def _row(residues: Sequence[Value]) -> dict[Node, Atom]:
        """They have been proved, and so are distinct nodes below 2^31."""
        nodes = (each for each in residues if isinstance(each, Node))
        return {node: Atom(f"row{i}", 2**31 - 1) for i, node in enumerate(nodes)}

    def _entries(self, stem: str, matrix: int, column: int) -> dict[Node, Atom]:
        places = (
            Digit(matrix, i, column, d) for i in range(4 * self._tables.size) for d in range(4)
        )
        return {
            self._input(place): Atom(
                f"{stem}{place.byte}_{place.digit}", self._tables.most_of(place)
            )
            for place in places
        }

    def _prove(
        self,
        result: Value,
        index: int,
        formula: Formula,
        names: Mapping[Node, str],
        more: Mapping[Node, Atom],
    ) -> None:
        """x and y are below 2p, and so must the result be, for each p that the place may have."""
        is_first, step = index < self._tables.size, getattr(result, "step", None)
        others = {str(atom.name): atom for atom in more.values()}
        named = {**names, **{node: str(atom.name) for node, atom in more.items()}}
        found = extract({"r": result}, named, self._warp.votes)
        if (key := (formula, is_first, found.instructions)) in self._proved:
            return
        for p in self._tables.first if is_first else self._tables.second:
            y = Atom("y", p - 1 if formula is formulas.combination else 2 * p - 1)
            inputs = {"x": Atom("x", 2 * p - 1), "y": y, **others}
            machine = _run(found, {**inputs, **_constants(p)})
            form, most = machine.value(machine.words[_RESULT])
            if not formula(Case(p, inputs, machine, form)):
                raise UnprovedError("a residue is not shown to be the right one", step)
            if most >= 2 * p:
                raise UnprovedError("a residue is not shown to lie below 2p", step)
        self._proved.add(key)

    def _prove_low_word(self, first: int) -> None:
        names: dict[Node, str] = {}
        inputs: dict[str, Atom | int] = {}
        products = {}
        for index, p in enumerate(self._tables.second, start=self._tables.size):
            x, constants = Atom(("x", p), 2 * p - 1), _constants(p)
            names |= {
                node: f"{name}{p}" for node, name in self._operands(first, index, x="a").items()
            }
            inputs |= {f"{name}{p}": value for name, value in {"x": x, **constants}.items()}
            products[p] = alone(product(x, _inverse(p)))
        for lane in self._lanes[first : first + 4]:
            found = extract({"r": lane.word(_RESULT)}, names, self._warp.votes)
            if (found.instructions,) not in self._proved:
                machine = _run(found, inputs)
                if not formulas.is_low_word(machine, machine.words[_RESULT], products):
                    raise UnprovedError("the result is not shown to be the lowest word")
                self._proved.add((found.instructions,))
