"""The carry chains on plain numbers, run by the interpreter against Python's integers."""

import random

import pytest

from arithmetic_model import WORD, field_of, patterned, programs

MEANINGS = {
    "add_carry": lambda a, b, w: a + b + w % 2,
    "sub_borrow": lambda a, b, w: a - b - w % 2,
    "mul_word": lambda a, b, w: a * w,
    "mul_low": lambda a, b, w: a * b,
    "mul_wide": lambda a, b, w: a * b,
    "sqr_wide": lambda a, b, w: a * a,
}


@pytest.mark.parametrize("words", [*range(1, 10), 17, 64])
def test_edge_operands(words):
    rng, r = random.Random(words), WORD**words
    ends = [0, 1, r // 2, r - 1]
    cases = [(a, b, w) for a in ends for b in ends for w in (0, WORD - 1)]
    cases += [tuple(patterned(size, rng) for size in (words, words, 1)) for _ in range(300)]
    first, second, ws = zip(*cases, strict=True)
    inputs = {"w": ws} | dict.fromkeys(["carry", "borrow"], tuple(w % 2 for w in ws))
    for name, values in (("a", first), ("b", second)):
        inputs |= {
            f"{name}.word[{i}]": [x >> 32 * i & WORD - 1 for x in values] for i in range(words)
        }
    field = field_of(words, "cios" if words <= 48 else "tensor")
    assert [routine.name for routine in field.integer_routines] == [*MEANINGS]
    for name, meaning in MEANINGS.items():
        size = 2 * words if "wide" in name else words + (name != "mul_low")
        outputs = programs(field)[name].run(inputs)
        results = [
            sum(outputs[f"r.word[{i}]"][thread] << 32 * i for i in range(size))
            for thread in range(len(cases))
        ]
        assert results == [meaning(*case) % WORD**size for case in cases], name
