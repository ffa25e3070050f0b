"""Reads a warp's function strictly: as listing.py does, but with loops, vectors and addresses."""

import re
from collections.abc import Container, Mapping

from limbsmith.proof.listing import Listing, UnreadableError, instruction, read_statements
from limbsmith.ptx.code import Instruction

LANE = "%laneid"
_LABEL = re.compile(r'(\w+):\s*\.pragma\s+"nounroll"')
_INSTRUCTION = re.compile(r"(?:@(\w+)\s+)?([a-z][\w.]*)(?:\s+|\Z)(.*)", re.DOTALL)
_OPERAND = re.compile(r"\s*(\{[^{}]*\}|[^\s,{}]+)\s*(?:,|\Z)")
_ADDRESS = re.compile(r"\[(\w+)\+(0|-?[1-9][0-9]{0,8})\]")


def items(vector: str) -> list[str]:
    """The operands in braces; or the one operand."""
    return [item.strip() for item in vector.strip("{}").split(",")]


def address_parts(operand: str) -> tuple[str, int] | None:
    match = _ADDRESS.fullmatch(operand)
    return (match[1], int(match[2])) if match else None


def read_warp_listing(
    code: str, line: int, parameters: Mapping[str, str], writable: Container[str]
) -> Listing:
    """A parameter's word may only be moved. A branch's operand is the index of its target."""
    labels: dict[str, int] = {}

    def read(text: str, registers: Container[str], index: int) -> Instruction | None:
        if (label := _LABEL.fullmatch(text)) and label[1] not in labels:
            labels[label[1]] = index
            return None
        if ".param." in text or re.search(r"%[0-9]", text):
            return _move(text, registers, parameters, writable)
        return _on_registers(text, registers, labels)

    return read_statements(code, line, read)


def _move(
    text: str, registers: Container[str], parameters: Mapping[str, str], writable: Container[str]
) -> Instruction:
    move = instruction(text, registers, parameters, writable)
    if move.opcode != "mov.u32" or move.guard:
        raise UnreadableError("the prover knows only plain moves of a warp's parameters")
    return move


def _on_registers(text: str, registers: Container[str], labels: Mapping[str, int]) -> Instruction:
    match = _INSTRUCTION.fullmatch(text)
    found = [*_OPERAND.finditer(match[3])] if match else []
    if not match or "".join(each[0] for each in found) != match[3]:
        raise UnreadableError("this is no instruction that the prover can read")
    guard, opcode, operands = match[1], match[2], [" ".join(each[1].split()) for each in found]
    if opcode == "bra.uni":
        if len(operands) != 1 or operands[0] not in labels:
            raise UnreadableError("the prover knows only branches back to a label")
        return Instruction(opcode, (str(labels[operands[0]]),), guard)
    if opcode == "mov.u32" and operands[-1:] in ([LANE], [f"%{LANE}"]):
        operands[-1] = LANE
    for operand in operands:
        address = address_parts(operand)
        for name in address[:1] if address else items(operand):
            if name not in registers and name != LANE and not re.match(r"-?[0-9]", name):
                raise UnreadableError(f"'{name}' is no declared register")
    return Instruction(opcode, tuple(operands), guard)
