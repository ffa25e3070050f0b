"""Follows the carries between lanes, which a warp finds from ballots by operations on bits.

A word that comes from a ballot is a "bits" node, whose label has a Boolean function for each bit.
When one bit of it enters a sum, it is shown to equal one flag or another, which the prover knows.
"""

from collections.abc import Sequence

from limbsmith.proof.facts import WORD_BITS
from limbsmith.proof.semantics import UnprovedError
from limbsmith.proof.warp.diagrams import FALSE, TRUE, Diagrams, Function, Rank
from limbsmith.proof.warp.graph import ONES, Graph, Node, Value

_BRINKS = {"sum": ONES, "difference": 0}
"""The word that passes a carry or a borrow on."""


class Votes:
    def __init__(self, graph: Graph) -> None:
        self._graph, self._logic = graph, Diagrams()
        self._variables: dict[tuple[int | None, Node], Function] = {}
        self._free_flags: dict[Rank, tuple[Node, Function]] = {}
        self._meanings: dict[Node, Function] = {}
        """Of the flags of chains that only add or subtract a bit of a ballot."""
        self._flags: dict[Function, Node] = {}

    def ballot(self, predicates: Sequence[Value]) -> Value:
        return self._word([self._truth(each, lane) for lane, each in enumerate(predicates)])

    def apply(self, operation: str, *operands: Value) -> Value:
        """As Graph.apply."""
        logic = self._logic
        gates = {"and.b32": logic.both, "or.b32": logic.either, "xor.b32": logic.differ}
        if not self._has_only_bits(operands):
            return self._graph.apply(operation, *operands)
        if operation in gates:
            return self._word([*map(gates[operation], *map(self._bits, operands))])
        if operation in ("shl.b32", "shr.u32") and isinstance(count := operands[1], int):
            zeros, bits = [FALSE] * min(count, WORD_BITS), self._bits(operands[0])
            left = operation == "shl.b32"
            return self._word((zeros + bits)[:WORD_BITS] if left else bits[count:] + zeros)
        return self._graph.apply(operation, *operands)

    def chain(
        self, operation: str, x: Value, y: Value, flag: Value, lane: int
    ) -> tuple[Value, Value]:
        """As Graph.chain."""
        if operation == "sum" and self._has_only_bits((x, y, flag)):
            return self._add_bits(self._bits(x), self._bits(y), self._bits(flag)[0])
        value, out = self._graph.chain(operation, x, y, flag)
        bit = self._single_bit(y if flag == 0 else flag if y == 0 else 0)
        if bit is not None and isinstance(out, Node):
            self._meanings[out] = self._logic.both(self._equals(x, _BRINKS[operation], lane), bit)
            self._flags.setdefault(self._meanings[out], out)
        return value, out

    def as_flags(self, node: Node) -> list[Node]:
        """One or two flags that add up to a "bits" node, and so are never set together."""
        logic, function = self._logic, self._single_bit(node)
        if function is not None:
            rank, rest, _ = logic.branches[function]
            if rank in self._free_flags and (rest == FALSE or rest in self._flags):
                flag, meaning = self._free_flags[rank]
                if logic.either(meaning, rest) == function and logic.both(meaning, rest) == FALSE:
                    return [flag, *([self._flags[rest]] if rest else [])]
            if function in self._flags:
                return [self._flags[function]]
        raise UnprovedError("this is not shown to be the carry from the lanes below", node.step)

    @staticmethod
    def _has_only_bits(operands: Sequence[Value]) -> bool:
        nodes = [each for each in operands if isinstance(each, Node)]
        return bool(nodes) and all(node.operation == "bits" for node in nodes)

    @staticmethod
    def _bits(value: Value) -> list[Function]:
        if isinstance(value, int):
            return [value >> i & 1 for i in range(WORD_BITS)]
        assert isinstance(value.label, tuple)
        return [*value.label]

    def _word(self, bits: Sequence[Function]) -> Value:
        if max(bits) <= TRUE:
            return sum(bit << i for i, bit in enumerate(bits))
        return self._graph.node("bits", label=tuple(bits))

    def _single_bit(self, value: Value) -> Function | None:
        if isinstance(value, Node) and value.operation == "bits":
            lowest, *others = self._bits(value)
            return None if any(others) else lowest
        return self._meanings.get(value) if isinstance(value, Node) else None

    def _add_bits(
        self, xs: list[Function], ys: list[Function], carry: Function
    ) -> tuple[Value, Value]:
        logic, bits = self._logic, []
        for x, y in zip(xs, ys, strict=True):
            passes = logic.differ(x, y)
            bits.append(logic.differ(passes, carry))
            carry = logic.choose(passes, carry, x)
        return self._word(bits), self._word([carry, *[FALSE] * (WORD_BITS - 1)])

    def _truth(self, predicate: Value, lane: int) -> Function:
        match predicate:
            case int():
                return predicate
            case Node("setp.eq.u32", (x, int(constant))):
                return self._equals(x, constant, lane)
            case Node("setp.ne.u32", (x, int(constant))):
                return self._logic.negation(self._equals(x, constant, lane))
        raise UnprovedError("the prover knows only ballots on a word's being equal to a constant")

    def _equals(self, word: Value, constant: int, lane: int) -> Function:
        match word, constant:
            case int(), _:
                return int(word == constant)
            case (Node("or.b32", (x, y)), 0) | (Node("and.b32", (x, y)), 0xFFFFFFFF):
                return self._logic.both(*(self._equals(each, constant, lane) for each in (x, y)))
            case Node("difference", (0, 0, borrow)), 0:
                return self._equals(borrow, 0, lane)
            case Node("flag") as flag, 0:
                return self._logic.negation(self._is_set(flag, lane))
        assert isinstance(word, Node)
        return self._variable(constant, word, lane)

    def _is_set(self, flag: Node, lane: int) -> Function:
        """No sum of two numbers that carries is all ones, and no difference that borrows is 0."""
        logic, variable = self._logic, self._variable(None, flag, lane)
        (link,), at_brink = flag.operands, TRUE
        below: Value = flag
        assert isinstance(link, Node)
        operation, links = link.operation, []
        while isinstance(below, Node) and below.operation == "flag":
            (link,) = below.operands
            if not isinstance(link, Node) or link.operation != operation:
                break
            links.append(link)
            below = link.operands[2]
        for link in reversed(links):
            at_brink = logic.both(at_brink, self._equals(link, _BRINKS[operation], lane))
        meaning = logic.both(variable, logic.negation(at_brink)) if below == 0 else variable
        self._free_flags[logic.branches[variable].rank] = (flag, meaning)
        return meaning

    def _variable(self, constant: int | None, node: Node, lane: int) -> Function:
        """Whether a word equals the constant, or else whether a flag is set.

        In this order, a lane's carry is a short diagram on top of that of the lane below.
        """
        if (constant, node) not in self._variables:
            rank = (lane, constant is None, len(self._variables))
            self._variables[constant, node] = self._logic.variable(rank)
        return self._variables[constant, node]
