"""The Jinja filters that turn a routine into text."""

import re
import textwrap
import zlib
from collections import defaultdict
from collections.abc import Iterable

from limbsmith.ptx.code import Instruction
from limbsmith.ptx.cost import is_wide_multiply
from limbsmith.ptx.routine import Parameter, Routine
from limbsmith.ptx.words import split_words

_COLUMNS = 92  # leaves room for a template's indentation
_CONSTRAINTS = {32: "r", 64: "l"}


def _fill(items: Iterable[str], separator: str = " ") -> str:
    """Join items into lines, breaking only between them."""
    lines: list[str] = []
    for item in items:
        if lines and len(lines[-1] + separator + item) < _COLUMNS:
            lines[-1] += separator + item
        else:
            lines.append(item)
    return f"{separator.strip()}\n".join(lines)


def contract_comment(routine: Routine) -> str:
    paragraphs = {
        f"{routine.name}: ": routine.contract.equation,
        "Needs: ": routine.contract.needs,
        "Gives: ": routine.contract.gives,
        "Cost:  ": f"{routine.cost}; {'uniform loops' if routine.code.loops else 'no branch'}",
    }
    return "\n".join(
        textwrap.fill(
            f"{text}.", _COLUMNS, initial_indent=f"// {label}", subsequent_indent="//        "
        )
        for label, text in paragraphs.items()
    )


def _cpp_input(parameter: Parameter) -> str:
    kind = parameter.cpp_type if parameter.is_scalar else f"const {parameter.cpp_type}&"
    return f"{kind} {parameter.name}" if parameter.slots else kind


def cpp_parameters(routine: Routine) -> str:
    inputs = map(_cpp_input, routine.inputs)
    outputs = [f"{routine.output.cpp_type}& {routine.output.name}"] if routine.output else []
    return _fill([*outputs, *inputs], ", ")


def declarations(routine: Routine) -> str:
    """`.reg` lines, with numbered registers declared as ranges."""
    kinds = {slot.register: f"u{slot.bits}" for _, slot in routine.loads} | routine.code.registers
    families: dict[str, dict[str, int]] = defaultdict(dict)
    for register, kind in kinds.items():
        stem = re.sub(r"\d+$", "", register)
        count = int(register[len(stem) :]) + 1 if stem != register else 0
        families[kind][stem] = max(count, families[kind].get(stem, 0))
    return "\n".join(
        _fill(f".reg .{kind} {_ranges(family)};".split()) for kind, family in families.items()
    )


def _ranges(counts: dict[str, int]) -> str:
    return ", ".join(f"{stem}<{count}>" if count else stem for stem, count in counts.items())


def _wrapped(line: str) -> str:
    """Breaks a long instruction before its vectors."""
    parts = (_fill(part.split(" ")) for part in re.split(r" (?=\{)", line))
    return _fill(parts if "{" in line else [line]).replace("\n", "\n    ")


def body(routine: Routine) -> str:
    """The code, with the halves of each wide multiply on one line."""
    text: list[str] = []
    previous = None
    for line in routine.code.lines:
        instruction = line if isinstance(line, Instruction) else None
        if previous and instruction and is_wide_multiply(previous, instruction):
            joined = f"{text[-1]} {line}"
            text[-1:] = [joined] if len(joined) <= _COLUMNS + 4 else [text[-1], str(line)]
        else:
            text.append(_wrapped(str(line)))
        previous = instruction
    return "\n".join(text)


def asm_loads(routine: Routine) -> str:
    """Copies every input before anything is written, so that the output may alias an input."""
    numbered = enumerate(routine.loads, start=len(routine.stores))
    return _fill(f"mov.u{slot.bits} {slot.register}, %{index};" for index, (_, slot) in numbered)


def asm_stores(routine: Routine) -> str:
    numbered = enumerate(routine.stores)
    return _fill(f"mov.u{slot.bits} %{index}, {source};" for index, (slot, source) in numbered)


def asm_outputs(routine: Routine) -> str:
    return _fill((f'"={_CONSTRAINTS[s.bits]}"({s.expression})' for s, _ in routine.stores), ", ")


def asm_inputs(routine: Routine) -> str:
    return _fill((f'"{_CONSTRAINTS[s.bits]}"({s.expression})' for _, s in routine.loads), ", ")


def hex_words(words: Iterable[int]) -> str:
    return _fill((f"0x{word:08X}" for word in words), ", ")


def number_words(value: int, count: int) -> str:
    return hex_words(split_words(value, count))


def checksum(text: str) -> str:
    return f"0x{zlib.crc32(text.encode()):08X}"


FILTERS = {
    function.__name__: function
    for function in (
        contract_comment,
        cpp_parameters,
        declarations,
        body,
        asm_loads,
        asm_stores,
        asm_outputs,
        asm_inputs,
        hex_words,
        number_words,
        checksum,
    )
}
