"""What each routine must give, in Python's integers, and a way to run emitted text against it."""

import random
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from limbsmith.field import Field
from limbsmith.interpreter.program import read_header, read_module
from limbsmith.render import ARITHMETIC_TEMPLATES, Renderer

WORD = 2**32
EDGE_WORDS = (0, 1, 2, 2**31 - 1, 2**31, WORD - 2, WORD - 1)

MEANINGS = {
    "mont_mul": lambda case, r: case.a * case.b * r(-1),
    "mont_sqr": lambda case, r: case.a * case.a * r(-1),
    "mod_add": lambda case, r: case.a + case.b,
    "mod_sub": lambda case, r: case.a - case.b,
    "mont_mul_word": lambda case, r: case.a * case.w * pow(WORD, -1, case.n),
    "to_mont": lambda case, r: case.a * r(1),
    "from_mont": lambda case, r: case.a * r(-1),
}


class Case(NamedTuple):
    n: int
    a: int
    b: int
    w: int = WORD - 1


@lru_cache(maxsize=2)
def emitted(words, file_format="cuh"):
    return Renderer().render(ARITHMETIC_TEMPLATES[file_format], Field(words))


@lru_cache(maxsize=2)
def programs(words, file_format="cuh"):
    if file_format == "cuh":
        return read_header(emitted(words))
    return {
        name.removeprefix("limbsmith_").removesuffix(f"_{words}"): program
        for name, program in read_module(emitted(words, "ptx")).items()
    }


@lru_cache(maxsize=4096)
def power_of_r(words, exponent, n):
    return pow(WORD, words * exponent, n)


class Batch:
    """Cases laid out as a routine's inputs, under their names in both formats."""

    def __init__(self, words, lazy, cases):
        self.words, self.lazy, self.cases = words, lazy, cases
        modulus = {
            "m.n": [case.n for case in cases],
            "m.r_squared": [power_of_r(words, 2, case.n) for case in cases],
        } | ({"m.twice": [2 * case.n for case in cases]} if lazy else {})
        factors = [-pow(case.n, -1, WORD) % WORD for case in cases]
        ws = [case.w for case in cases]
        self.inputs = {"w": ws, "[param_w+0]": ws, "m.factor": factors}
        self.inputs[f"[param_m+{4 * words * len(modulus)}]"] = factors
        self._lay_out("a", {"a": [case.a for case in cases]})
        self._lay_out("b", {"b": [case.b for case in cases]})
        self._lay_out("m", modulus)
        self.inputs = {name: np.array(column, np.uint64) for name, column in self.inputs.items()}

    def _lay_out(self, parameter, members):
        for place, (member, values) in enumerate(members.items()):
            for i in range(self.words):
                column = [value >> 32 * i & WORD - 1 for value in values]
                self.inputs[f"{member}.word[{i}]"] = column
                self.inputs[f"[param_{parameter}+{4 * (place * self.words + i)}]"] = column

    def results(self, program):
        outputs = program.run(self.inputs)
        columns = [
            outputs.get(f"r.word[{i}]") or outputs[f"[param_r+{4 * i}]"] for i in range(self.words)
        ]
        return (int.from_bytes(row.tobytes(), "little") for row in np.array(columns, "<u4").T)

    def first_fault(self, operation, program):
        """A case whose result has the wrong residue or is out of range."""
        reach = 2 if self.lazy and operation != "from_mont" else 1
        faults = (
            (operation, case, result)
            for case, result in zip(self.cases, self.results(program), strict=True)
            if result >= reach * case.n or (result - self._meaning(operation, case)) % case.n
        )
        return next(faults, None)

    def _meaning(self, operation, case):
        return MEANINGS[operation](case, lambda k: power_of_r(self.words, k, case.n))

    def check(self, operations=MEANINGS, file_format="cuh"):
        for operation in operations:
            program = programs(self.words, file_format)[operation + "_lazy" * self.lazy]
            assert self.first_fault(operation, program) is None


def patterned(words, rng):
    """A number built mostly from the words that stress carries."""
    choices = [*EDGE_WORDS, WORD - 1, WORD - 1, rng.getrandbits(32)]
    return sum(rng.choice(choices) << 32 * i for i in range(words))


def saturated_cases(words, lazy, count):
    """Operands that keep their patterns, since the modulus has the largest top word."""
    rng = random.Random(words)
    top = WORD**words // (4 if lazy else 1)
    cases = []
    for _ in range(count):
        n = (patterned(words, rng) | rng.choice([0, top - top // 2**24])) % top | 1
        a, b = (patterned(words, rng) % (2 * top) % (2 * n if lazy else n) for _ in "ab")
        cases.append(Case(n, a, b, patterned(1, rng)))
    return cases


def aimed_cases(words, lazy, count):
    """Random operands, but for a top word that makes the low half of a last product all ones.

    Only then does the little that is added to that product carry into its high half.
    """
    rng = random.Random(words)
    r, shift = WORD**words, 32 * (words - 1)
    top = r // 4 if lazy else r

    def aimed(x, partner, bits=32):
        return x % 2**shift | -pow(partner % WORD | 1, -1, WORD) % 2**bits << shift

    cases = []
    for _ in range(count):
        n = rng.randrange(top // 2, top) | 1
        bound = 2 * n if lazy else n
        a, b = rng.randrange(bound), rng.randrange(bound)
        operands = [
            aimed(a, b >> shift),
            aimed(a, a >> max(shift - 32, 0), bits=31),
            aimed(a, power_of_r(words, 2, n) >> shift),
            -aimed(rng.randrange(r), n >> shift) * n % r,
        ]
        cases += [Case(n, x, b) for x in operands if x < bound]
    return cases


def complements(words, cases):
    """The cases with a's bits inverted, which is in range only for to_mont."""
    return [case._replace(a=WORD**words - 1 - case.a) for case in cases]


def edge_cases(words, lazy, patterns=100):
    """Moduli at the limit and beside word boundaries, each with operands at the range's ends."""
    rng = random.Random(words)
    r = WORD**words
    top = r // 4 if lazy else r
    moduli = [1, 3, top - 1, top - 189, top // 2 + 1, r // WORD + 1, r // WORD - 1]
    moduli += [rng.randrange(top), patterned(words, rng) % top]
    cases = saturated_cases(words, lazy, patterns) + aimed_cases(words, lazy, patterns // 4)
    for n in sorted({modulus | 1 for modulus in moduli}):
        bound = 2 * n if lazy else n
        ends = [x % bound for x in (0, 1, n - 1, n, bound - 1, n - r % n, r % n, r // 2 - 1)]
        pairs = [(x, y) for x in ends for y in (x, bound - 1, (bound - x) % bound)]
        operands = [patterned(words, rng) for _ in range(16)] + [rng.randrange(r) for _ in range(4)]
        operands = [x % bound for x in operands]
        pairs += zip(operands, reversed(operands), strict=True)
        cases += [Case(n, a, b, rng.choice([*EDGE_WORDS, rng.getrandbits(32)])) for a, b in pairs]
    return cases
