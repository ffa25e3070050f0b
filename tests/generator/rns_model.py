"""Runs the routines of the strategy rns in the interpreter, against Python's integers.

The tables come from the definitions here, so that they are independent of the header's C++.
"""

import random
from functools import cache
from math import prod

import numpy as np

from arithmetic_model import WORD, field_of
from limbsmith.errors import Error
from limbsmith.rns.bases import MOST_TERMS, Constant

ROUTINES = ["mont_mul", "mod_add", "mod_sub", "low_word", "combine"]
WIDTHS = range(16, 65, 4)
THREADS = 128
NUMBERS = THREADS // 4


class System:
    """Both bases for one modulus, with the shared memory that bind() would make."""

    def __init__(self, words, n):
        self.field, self.n = field_of(words, "rns"), n
        self.bases = bases = self.field.bases
        first, second = [p for p in bases.candidates if n % p][: bases.size], bases.second
        self.primes, self.m1, self.m2 = first + second, prod(first), prod(second)
        self.scales = [-pow(self.m2, -1, p) % p for p in first]
        self.scales += [WORD * pow(self.m1, -1, p) % p for p in second]
        self.bound = 2 * bases.byte_sum * n
        self.memory = np.zeros(bases.table_bytes // 4, np.uint32)
        self._write_constants()
        self._write_matrices(first, second)

    def _write_constants(self):
        bases = self.bases
        for index, (p, scale) in enumerate(zip(self.primes, self.scales, strict=True)):
            cofactor = (self.m1 if index < bases.size else self.m2) // p
            inverse = WORD * pow(scale * cofactor, -1, p) % p
            words = [p, 2 * p, WORD - p, -pow(p, -1, WORD) % WORD, inverse]
            for array, word in zip(Constant, words, strict=False):
                slot, rank = divmod(index, 4)
                place = array * bases.array_words + slot // 4 * 16 + rank * 4 + slot % 4
                self.memory[bases.constants // 4 + place] = word

    def _write_matrices(self, first, second):
        def units(primes, whole, scales):
            """For each byte of each residue, the integer that it stands for."""
            pairs = zip(primes, scales, strict=True)
            ones = [whole // p * pow(whole // p * scale, -1, p) for p, scale in pairs]
            return [(one << 8 * byte) % whole for one in ones for byte in range(4)]

        def digits(weight, radix, bits):
            high, low = divmod(weight, radix)
            return [low % 2**bits, low >> bits, high % 256, high >> 8]

        scales1, scales2 = self.scales[: len(first)], self.scales[len(first) :]
        of_products = [-self.n * scale**2 * pow(WORD, -1, self.m1) for scale in scales1]
        to_second = [
            [
                digits(q * self.n * scale**2 % p, WORD % p, 8)
                for p, scale in zip(second, scales2, strict=True)
            ]
            for q in units(first, self.m1, of_products)
        ]
        to_first = [
            [digits((r << 30) // self.m2, 2**14, 6)] * 4
            + [digits(r * scale % p, 2**14, 6) for p, scale in zip(first, scales1, strict=True)]
            for r in units(second, self.m2, scales2)
        ]
        for start, rows in [(0, to_second), (self.bases.second_matrix, to_first)]:
            padded = np.pad(np.array(rows, np.uint8), [(0, -len(rows) % 32), (0, 0), (0, 0)])
            tiles = padded.reshape(len(padded) // 32, 2, 16, -1, 4, 2, 2)
            data = tiles.transpose(0, 3, 5, 1, 4, 6, 2).ravel()
            self.memory.view(np.uint8)[start : start + len(data)] = data

    def residues(self, name, xs, rng=None):
        """With `rng`, most residues take the larger of their two forms."""
        rows = [
            [
                x * scale % p + p * bool(rng and rng.randrange(8))
                for p, scale in zip(self.primes, self.scales, strict=True)
            ]
            for x in xs
        ]
        slots = np.array(rows).reshape(len(xs), -1, 4).transpose(1, 0, 2).reshape(-1, THREADS)
        return {f"{name}.word[{i}]": column for i, column in enumerate(slots)}

    def integers(self, name, outputs):
        """None for a number whose residues are out of range, or disagree."""
        columns = [outputs[f"{name}.word[{i}]"] for i in range(2 * self.bases.slots)]
        rows = np.array(columns).reshape(-1, NUMBERS, 4).transpose(1, 0, 2).reshape(NUMBERS, -1)
        whole = self.m1 * self.m2
        pairs = zip(self.primes, self.scales, strict=True)
        units = [whole // p * pow(whole // p * scale, -1, p) for p, scale in pairs]
        for row in rows.tolist():
            x = (sum(map(int.__mul__, row, units)) + whole // 2) % whole - whole // 2
            in_range = all(r < 2 * p for r, p in zip(row, self.primes, strict=True))
            yield x if in_range and abs(x) < self.m2 else None

    def run(self, program, inputs):
        constants = self.bases.constants + 16 * (np.arange(THREADS) % 4)
        modulus = {"m.table": [0] * THREADS, "m.constants": constants}
        return program.run(inputs | modulus, {"shared": self.memory})

    def operands(self, rng):
        limit = MOST_TERMS * self.bound
        edges = [limit, -limit, 0, 1, -1, self.n]
        xs = edges * 3 + [rng.randint(-limit, limit) for _ in range(NUMBERS - 18)]
        return rng.sample(xs, NUMBERS)

    def is_right(self, name, program):
        """On operands at the limits of the routine's contract."""
        rng = random.Random(self.n)
        try:
            return (
                self._multiplies(program, rng)
                if name == "mont_mul"
                else self._is_exact(name, program, rng)
            )
        except (Error, KeyError, ValueError, IndexError, TypeError):
            return False

    def _is_exact(self, name, program, rng):
        xs, ys, u = self.operands(rng), self.operands(rng), WORD - 1
        vs = [-x * u * pow(self.n, -1, WORD) % WORD for x in xs]
        inputs = self.residues("a", xs, rng) | {"u": [u] * THREADS, "v": np.repeat(vs, 4)}
        inputs |= (
            self.residues("b", [self.n] * NUMBERS)
            if name == "combine"
            else self.residues("b", ys, rng)
        )
        outputs = self.run(program, inputs)
        if name == "low_word":
            return outputs["r"] == [x % WORD for x in xs for _ in range(4)]
        meanings = {
            "mod_add": lambda x, y, _: x + y,
            "mod_sub": lambda x, y, _: x - y,
            "combine": lambda x, _, v: (x * u + self.n * v) // WORD,
        }
        return [*self.integers("r", outputs)] == [*map(meanings[name], xs, ys, vs)]

    def _multiplies(self, program, rng):
        names = ["a.first", "a.second", "b.first", "b.second"]
        xs = {name: self.operands(rng) for name in names}
        inputs = {k: v for name in names for k, v in self.residues(name, xs[name], rng).items()}
        outputs = self.run(program, inputs)
        return all(
            r is not None and abs(r) <= self.bound and (r * self.m1 - a * b) % self.n == 0
            for half in ("first", "second")
            for r, a, b in zip(
                self.integers(f"r.{half}", outputs), xs[f"a.{half}"], xs[f"b.{half}"], strict=True
            )
        )


@cache
def fullest(words):
    """The largest modulus that takes as many primes from the first base as a modulus can."""
    n, radix = 1, WORD**words
    for p in field_of(words, "rns").bases.candidates:
        n *= p if n * p < radix else 1
    return System(words, n * ((radix - 1) // n - 1 | 1))
