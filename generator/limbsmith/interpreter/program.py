"""Emitted routines, read from their text and run."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from limbsmith.interpreter.machine import Machine, Memory
from limbsmith.interpreter.semantics import decode
from limbsmith.ptx.parser import Listing, function_bodies, parse

_INLINE_FUNCTION = re.compile(
    r'void (?P<name>\w+)\([^{]*\{\s*asm(?: volatile)?\(R"ptx\((?P<body>.*?)\)ptx"'
    r"(?P<operands>.*?);",
    re.DOTALL,
)
_ASM_OPERAND = re.compile(r'"(=?)[rl]"\(([^)]*)\)')


@dataclass(frozen=True)
class Program:
    """Inputs and outputs go by the text's own names: `a.word[0]`, or `[param_a+0]` in PTX."""

    listing: Listing
    outputs: Sequence[str]

    def run(
        self, inputs: Mapping[str, Sequence[int]], memory: Memory | None = None
    ) -> dict[str, list[int]]:
        """Takes and gives one value for each thread, and changes `memory` in place.

        Each 32 threads are a warp. All threads must take the same branches.
        """
        machine = Machine(inputs, memory or {})
        instructions, labels = self.listing
        following = 0
        while following < len(instructions) and instructions[following].opcode != "ret":
            opcode, operands, guard = instructions[following]
            following += 1
            machine.guard(guard)
            if opcode != "bra.uni":
                decode(opcode)(machine, *operands)
            elif machine.all_or_none():
                following = labels[operands[0]]
        return {name: machine[name].tolist() for name in self.outputs}


def read_header(text: str) -> dict[str, Program]:
    """The functions of a header of one width, by name."""
    return {
        match["name"]: _read_asm(match["body"], _ASM_OPERAND.findall(match["operands"]))
        for match in _INLINE_FUNCTION.finditer(text)
    }


def _read_asm(body: str, operands: Sequence[tuple[str, str]]) -> Program:
    bound = re.sub(r"%(\d+)", lambda match: operands[int(match[1])][1], body).replace("%%", "%")
    return Program(parse(bound), [name for written, name in operands if written])


def read_module(text: str) -> dict[str, Program]:
    """The functions of a PTX module, by name."""
    programs = {}
    for name, body in function_bodies(text).items():
        listing = parse(body)
        stores = (line for line in listing.instructions if line.opcode.startswith("st.param"))
        programs[name] = Program(listing, [line.operands[0] for line in stores])
    return programs
