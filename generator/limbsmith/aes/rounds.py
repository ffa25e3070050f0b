"""The AES round, as x86's AESENC defines it, and runs of it."""

from collections.abc import Sequence

from limbsmith.aes.layout import Layout
from limbsmith.ptx.code import Code, registers
from limbsmith.ptx.routine import Contract, Parameter, Routine, Slot, number

_SIDE = 4
"""The state has four columns, one to a word, with row r in byte r."""


def _look_up(code: Code, layout: Layout, target: str, word: str, row: int) -> str:
    # One dot product picks the byte, scales it and adds the base. It also runs on the multiplier,
    # which leaves the logic unit to the turns and sums.
    address = code.assign("dp4a.u32.u32", "at", word, hex(layout.entry_bytes << 8 * row), "base")
    offset = row % layout.tables * layout.table_bytes
    return code.assign("ld.shared.u32", target, f"[{address}+{offset}]")


def _column(code: Code, layout: Layout, target: str, words: Sequence[str], key: str) -> str:
    """The key plus the share of row r of words[r], for each row."""
    total = key
    for first in range(0, _SIDE, layout.tables):
        share = _look_up(code, layout, "share", words[first], first)
        for row in range(first + 1, first + layout.tables):
            code.assign("xor.b32", share, share, _look_up(code, layout, "entry", words[row], row))
        if first:
            code.assign("shf.l.wrap.b32", share, share, share, str(8 * first))
        total = code.assign("xor.b32", target, total, share)
    return total


def _routine(name: str, equation: str, layout: Layout, keys: Parameter) -> Routine:
    code, x = Code(), number("x", _SIDE)
    state = x.registers
    for index in range(len(keys.slots) // _SIDE):
        code.comment(f"Round {index + 1}.")
        targets = registers("even" if index % 2 else "odd", _SIDE)
        key = keys.registers[_SIDE * index :]
        state = [
            _column(code, layout, target, state[column:] + state[:column], key[column])
            for column, target in enumerate(targets)
        ]
    contract = Contract(
        equation=equation,
        needs=f"the calling thread's view of the {layout.name} tables in shared memory",
        gives="row i of column j in byte i of word j. r may be the same object as an input",
    )
    return Routine(name, contract, number("r", _SIDE), (x, keys, layout.view), code, state)


def one_round(layout: Layout) -> Routine:
    equation = "r = MixColumns(ShiftRows(SubBytes(x))) ^ key"
    return _routine(f"aes_round_{layout.name}", equation, layout, number("key", _SIDE))


def run_of_rounds(layout: Layout, count: int) -> Routine:
    slots = tuple(
        Slot(f"key{i}", f"keys.round[{i // _SIDE}].word[{i % _SIDE}]", 4 * i)
        for i in range(_SIDE * count)
    )
    keys = Parameter("keys", f"AesKeys<{count}>", slots, alignment=16)
    equation = "r = x after a whole round with each key in turn. The last keeps its MixColumns"
    return _routine(f"aes_{count}_rounds_{layout.name}", equation, layout, keys)
