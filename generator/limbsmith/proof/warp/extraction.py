"""Writes the part of a graph that some values depend on as a straight-line program.

Registers are named by their order alone, so numbers that are treated alike get the same program.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from limbsmith.proof.semantics import UnprovedError, slot_operand
from limbsmith.proof.warp.graph import Node, Value
from limbsmith.proof.warp.votes import Votes
from limbsmith.ptx.code import Instruction


class Extract(NamedTuple):
    instructions: tuple[Instruction, ...]
    steps: list[int | None]
    """The index of the warp's instruction that each comes from."""


def in_order(roots: Sequence[Value], operands: Callable[[Node], Sequence[Value]]) -> Iterator[Node]:
    """Each node after its operands, of which the last comes first."""
    is_done: dict[Node, bool] = {}
    pending = [(root, False) for root in reversed(roots)]
    while pending:
        node, is_ready = pending.pop()
        if not isinstance(node, Node) or is_done.get(node):
            continue
        if node in is_done and not is_ready:
            raise UnprovedError("a carry between lanes is not shown to have a source", node.step)
        is_done[node] = is_ready
        if is_ready:
            yield node
        else:
            pending += [(node, True), *((each, False) for each in operands(node))]


def extract(
    outputs: Mapping[str, Value],
    inputs: Mapping[Node, str],
    votes: Votes,
    equals: Mapping[Node, Node] | None = None,
) -> Extract:
    """Both mappings are by slots. A key of `equals` is replaced by its value."""
    known = equals or {}

    def operands(node: Node) -> Sequence[Value]:
        if node in inputs:
            return ()
        if node in known:
            return [known[node]]
        return votes.as_flags(node) if node.operation == "bits" else node.operands

    names = {node: slot_operand(slot) for node, slot in inputs.items()}

    def name(value: Value) -> str:
        return names[value] if isinstance(value, Node) else str(value)

    instructions: list[Instruction] = []
    steps: list[int | None] = []
    for node in in_order([*outputs.values()], operands):
        if node in inputs:
            continue
        sources = [*map(name, operands(node))]
        if node in known or (node.operation == "bits" and len(sources) == 1):
            names[node] = sources[0]
        elif node.operation in ("input", "unknown"):
            what = "another number's operand" if node.operation == "input" else "unwritten memory"
            raise UnprovedError(f"the result depends on {what}")
        else:
            names[node] = f"v{len(instructions)}"
            instructions.append(Instruction(node.operation, (names[node], *sources), None))
            steps.append(node.step)
    for slot, value in outputs.items():
        instructions.append(Instruction("mov.u32", (slot_operand(slot), name(value)), None))
        steps.append(None)
    return Extract(tuple(instructions), steps)
