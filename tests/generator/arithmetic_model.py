"""What each routine must give, in Python's integers, and a way to run emitted text against it."""

import random
from collections import defaultdict
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from limbsmith.choice import candidates
from limbsmith.interpreter.program import read_header, read_module
from limbsmith.render import ARITHMETIC_TEMPLATES, Renderer

WORD = 2**32
WARP = 32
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


def field_of(words, strategy="cios"):
    (field,) = candidates(words, strategy)
    return field


@lru_cache(maxsize=2)
def emitted(field, file_format="cuh"):
    return Renderer().render(ARITHMETIC_TEMPLATES[file_format], field)


@lru_cache(maxsize=2)
def programs(field, file_format="cuh"):
    if file_format == "cuh":
        return read_header(emitted(field))
    return {
        name.removeprefix("limbsmith_").removesuffix(f"_{field.stem}"): program
        for name, program in read_module(emitted(field, "ptx")).items()
    }


@lru_cache(maxsize=4096)
def power_of_r(words, exponent, n):
    return pow(WORD, words * exponent, n)


def in_whole_warps(field, cases):
    """The cases and some of them again, so that a warp is full and can share any table."""
    groups = defaultdict(list)
    for case in cases:
        groups[case.n if field.shared_memory.table_parts else 0].append(case)
    size = WARP // field.lanes if field.needs else 1
    return [
        group[i % len(group)]
        for group in groups.values()
        for i in range(len(group) + -len(group) % size)
    ]


class Batch:
    """Cases laid out as a routine's inputs, under their names in both formats."""

    def __init__(self, field, lazy, cases):
        self.field, self.words, self.lazy = field, field.words, lazy
        self.cases = cases = in_whole_warps(field, cases)
        self.moduli = list(dict.fromkeys(case.n for case in cases))
        memory = field.shared_memory
        threads = np.arange(len(cases) * field.lanes)
        tables = len(self.moduli) * memory.table_bytes
        scratch = tables + threads // WARP * WARP * memory.thread_bytes
        self.shared_words = (tables + len(threads) * memory.thread_bytes) // 4
        self.shared_memory = {}
        self.inputs = self._modulus([case.n for case in cases], lazy, field.lanes, scratch)
        self.inputs |= self._numbers("a", {"a": [case.a for case in cases]})
        self.inputs |= self._numbers("b", {"b": [case.b for case in cases]})
        ws = np.repeat([case.w for case in cases], field.lanes)
        self.inputs |= {"w": ws, "[param_w+0]": ws}

    def _numbers(self, parameter, members, threads=None):
        """Each value takes `threads` threads, which hold its slices over and over."""
        inputs, own = {}, self.field.thread_words
        copies = (threads or self.field.lanes) // self.field.lanes
        for place, (member, values) in enumerate(members.items()):
            data = b"".join(value.to_bytes(4 * self.words, "little") * copies for value in values)
            for i, column in enumerate(np.frombuffer(data, "<u4").reshape(-1, own).T):
                inputs[f"{member}.word[{i}]"] = column
                inputs[f"[param_{parameter}+{4 * (place * own + i)}]"] = column
        return inputs

    def _modulus(self, moduli, lazy, threads, scratch):
        members = {"m.n": moduli, "m.r_squared": [power_of_r(self.words, 2, n) for n in moduli]}
        members |= {"m.twice": [2 * n for n in moduli]} if lazy else {}
        inputs = self._numbers("m", members, threads)
        tables = {n: i * self.field.shared_memory.table_bytes for i, n in enumerate(self.moduli)}
        scalars = {
            "m.factor": np.repeat([-pow(n, -1, WORD) % WORD for n in moduli], threads),
            "m.table": np.repeat([tables[n] for n in moduli], threads),
            "m.scratch": scratch,
        }
        first = self.field.thread_words * len(members)
        for place, (name, column) in enumerate(scalars.items(), start=first):
            inputs[name] = inputs[f"[param_m+{4 * place}]"] = column
        return inputs

    def _fill_shared_memory(self, file_format):
        """Rubbish, but for each modulus's table, which the emitted fill_table writes."""
        memory = np.random.default_rng(0).integers(WORD, size=self.shared_words, dtype=np.uint32)
        if parts := self.field.shared_memory.table_parts:
            numbers = np.tile(np.arange(parts), len(self.moduli))
            scratch = self.inputs["m.scratch"][np.arange(len(numbers)) // parts * WARP]
            inputs = {"part": numbers, "[param_part+0]": numbers}
            inputs |= self._modulus(self.moduli, False, parts, scratch)
            programs(self.field, file_format)["fill_table"].run(inputs, {"shared": memory})
        return memory

    def results(self, program, file_format="cuh"):
        if file_format not in self.shared_memory:
            self.shared_memory[file_format] = self._fill_shared_memory(file_format)
        outputs = program.run(self.inputs, {"shared": self.shared_memory[file_format].copy()})
        columns = [
            outputs.get(f"r.word[{i}]") or outputs[f"[param_r+{4 * i}]"]
            for i in range(self.field.thread_words)
        ]
        rows = np.array(columns, "<u4").T.reshape(-1, self.words)
        return (int.from_bytes(row.tobytes(), "little") for row in rows)

    def first_fault(self, operation, program, file_format="cuh"):
        """A case whose result has the wrong residue or is out of range."""
        reach = 2 if self.lazy and operation != "from_mont" else 1
        faults = (
            (operation, case, result)
            for case, result in zip(self.cases, self.results(program, file_format), strict=True)
            if result >= reach * case.n or (result - self._meaning(operation, case)) % case.n
        )
        return next(faults, None)

    def _meaning(self, operation, case):
        return MEANINGS[operation](case, lambda k: power_of_r(self.words, k, case.n))

    def check(self, operations=MEANINGS, file_format="cuh"):
        for operation in operations:
            program = programs(self.field, file_format)[operation + "_lazy" * self.lazy]
            assert self.first_fault(operation, program, file_format) is None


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


def affordable(field, cases, moduli=12):
    """A sample, where a case takes many lanes or a modulus takes a warp of its own."""
    if field.shared_memory.table_parts:
        kept = list(dict.fromkeys(case.n for case in reversed(cases)))[:moduli]
        cases = [case for case in cases if case.n in kept]
    return random.Random(0).sample(cases, min(len(cases), 640 // field.lanes))


def cases_for(field, lazy, patterns=100):
    return affordable(field, edge_cases(field.words, lazy, patterns))
