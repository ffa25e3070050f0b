"""Rewrites an emitted header for emulator/, so that a host compiler takes it.

Each asm statement becomes a call with its instructions as a listing: a counted list of the
registers' first values, then for each instruction its opcode, its guard and a counted list of its
operands. All of those are registers' numbers.
"""

import re

from limbsmith.ptx.parser import parse

_STATEMENT = re.compile(r'asm(?: volatile)?\(R"ptx\((?P<body>.*?)\)ptx"(?P<operands>.*?);', re.S)
_END_OF_SHARED_MEMORY = re.compile(r"(Word end_of_shared_memory\(\) \{).*?\n\}", re.S)
_OPERAND = re.compile(r'"(=?)[rl]"\(([^)]*)\)')
_ITEM = re.compile(r"[-%\w]+")
_RUBBISH = 0xDEADBEEF


def _counted(items):
    return f"{len(items)} {' '.join(map(str, items))}"


def _first_value(name):
    return int(name, 0) % 2**32 if name[0] in "-0123456789" else _RUBBISH


def _listing(body, operand_count):
    names = ["%laneid", "1", "the carry flag", *(f"%{i}" for i in range(operand_count))]
    numbers = {name: number for number, name in enumerate(names)}
    instructions, labels = parse(body.replace("%%", "%"))
    lines = []
    for opcode, operands, guard in instructions:
        if opcode == "mov.b64":
            opcode = "split.b64" if operands[0].startswith("{") else "join.b64"
        elif opcode.startswith("wgmma.mma_async"):
            opcode = "wgmma"
        elif opcode.startswith(("wgmma", "fence")):  # the emulated product is finished at once
            opcode = "bar.warp.sync" if opcode.startswith("wgmma") else "nothing"
        elif opcode == "bra.uni":
            operands = [str(labels[operands[0]])]
        text = re.sub(r"(\[\w+)\]", r"\1+0]", " ".join(operands))
        items = [numbers.setdefault(item, len(numbers)) for item in _ITEM.findall(text)]
        opcode = opcode.replace(".pred", ".b32").replace(".volatile", "")
        lines.append(f"{opcode} {numbers[guard or '1']} {_counted(items)}")
    return "\n".join([_counted([*map(_first_value, numbers)]), *lines])


def _call(statement):
    operands = _OPERAND.findall(statement["operands"])
    if '"l"' in statement["operands"] or '"=l"' in statement["operands"]:
        return 'emulator::fail("operands of 64 bits are not emulated");'
    outputs = ", ".join(f"&{name}" for written, name in operands if written)
    inputs = ", ".join(name for written, name in operands if not written)
    return (
        f'static const emulator::Assembly code(R"({_listing(statement["body"], len(operands))})");'
        f"\n  code.run({{{outputs}}}, {{{inputs}}});"
    )


def emulated(header):
    header = _END_OF_SHARED_MEMORY.sub(r"\1 return emulator::shared_memory().size(); }", header)
    return _STATEMENT.sub(_call, header)
