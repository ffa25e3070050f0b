"""Reads a function's straight-line PTX strictly, into a form that is the same for both formats."""

import re
from collections.abc import Callable, Container, Mapping
from typing import NamedTuple

from limbsmith.ptx.code import Instruction

_DECLARATION = re.compile(r"\.reg\s+\.(?:u32|b32|u64|pred)\s+(.*)", re.DOTALL)
_REGISTERS = re.compile(r"\s*([A-Za-z][A-Za-z0-9_]*)(?:<([1-9][0-9]{0,4})>)?\s*")
_INSTRUCTION = re.compile(r"(?:@(!?\w+)\s+)?([a-z][\w.]*)\s+(\S.*)", re.DOTALL)
_MOVES = {"ld.param.u32": 1, "st.param.u32": 0}
"""Which operand of each is a parameter's address."""


class Place(NamedTuple):
    line: int
    text: str


class Listing(NamedTuple):
    instructions: tuple[Instruction, ...]
    places: list[Place]
    """Where each one stands, as it was written."""


class UnreadableError(Exception):
    def __init__(self, reason: str, place: Place | None = None) -> None:
        super().__init__(reason)
        self.place = place


def read_listing(
    code: str, line: int, parameters: Mapping[str, str], writable: Container[str]
) -> Listing:
    """`code` has no comments. Each operand that is a key of `parameters` gives way to its value."""
    return read_statements(
        code, line, lambda text, registers, _: instruction(text, registers, parameters, writable)
    )


def read_statements(
    code: str, line: int, read: Callable[[str, Container[str], int], Instruction | None]
) -> Listing:
    """`read` takes a statement, the registers declared so far, and the next instruction's index."""
    instructions: list[Instruction] = []
    places = []
    registers: set[str] = set()
    *statements, rest = code.split(";")
    for statement in statements:
        text = statement.lstrip()
        line += statement.count("\n")
        place = Place(line - text.count("\n"), text)
        try:
            if text.startswith("."):
                registers.update(_declared(text))
            elif found := read(text, registers, len(instructions)):
                instructions.append(found)
                places.append(place)
        except UnreadableError as error:
            raise UnreadableError(str(error), place) from None
    if text := rest.strip():
        raise UnreadableError(
            "this has no semicolon", Place(line + rest.rstrip().count("\n"), text)
        )
    return Listing(tuple(instructions), places)


def _declared(text: str) -> list[str]:
    declaration = _DECLARATION.fullmatch(text)
    names = []
    for item in declaration[1].split(",") if declaration else [""]:
        match = _REGISTERS.fullmatch(item)
        if not match:
            raise UnreadableError("the prover knows only declarations of words and predicates")
        names += [f"{match[1]}{i}" for i in range(int(match[2]))] if match[2] else [match[1]]
    return names


def instruction(
    text: str, registers: Container[str], parameters: Mapping[str, str], writable: Container[str]
) -> Instruction:
    match = _INSTRUCTION.fullmatch(text)
    if not match:
        raise UnreadableError("the prover knows only instructions that write a register")
    guard, opcode, rest = match.groups()
    operands = [operand.strip() for operand in rest.split(",")]
    for index, operand in enumerate(operands):
        if operand.startswith("[") != (_MOVES.get(opcode) == index):
            raise UnreadableError("the prover knows no memory but whole words of parameters")
        if operand in registers:
            continue
        if operand in parameters:
            operands[index] = parameters[operand]
        elif not re.match(r"-?[0-9]", operand):
            raise UnreadableError(
                f"'{operand}' is neither a declared register nor a parameter's word"
            )
        if index == 0 and operands[0] not in writable:
            raise UnreadableError(f"{operand} cannot be written")
    return Instruction("mov.u32" if opcode in _MOVES else opcode, tuple(operands), guard)
