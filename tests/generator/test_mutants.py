"""The arithmetic tests bite: text that has lost a carry, or a step of a warp, fails them."""

import random
import re

import pytest

from arithmetic_model import (
    MEANINGS,
    WORD,
    Batch,
    Case,
    cases_for,
    complements,
    edge_cases,
    emitted,
    field_of,
)
from limbsmith.errors import Error
from limbsmith.interpreter.program import read_header
from limbsmith.proof.verdicts import Judge, Status

IGNORE_CARRY_IN = (re.compile(r"\b(add|sub|mad)c\."), r"\1.")
FORGET_CARRY_OUT = (re.compile(r"\.cc\."), ".")


def function_text(field, name, file_format="cuh"):
    inline, plain = rf"void {name}\([^{{;]*{{\s*asm", rf"\.func .* limbsmith_{name}_\d"
    head = inline if file_format == "cuh" else plain
    return re.search(rf"{head}(?s:.*?)\n}}\n", emitted(field, file_format))[0]


def is_proved(text, n=None):
    (verdict,) = Judge(n).verdicts(text)
    return verdict.status is Status.PROVED


def aimed_quotients(words, lazy, count):
    """Numbers whose reduction has all ones in the low half of every round's top product."""
    rng, r = random.Random(words), WORD**words
    top, shift = r // 4 if lazy else r, 32 * (words - 1)
    moduli = [rng.randrange(top // 2, top) | 1 << shift | 1 for _ in range(count)]
    each_word = (r - 1) // (WORD - 1)
    cases = [Case(n, -(-pow(n >> shift, -1, WORD) % WORD) * each_word * n % r, 0) for n in moduli]
    return [case for case in cases if case.a < case.n * (1 + lazy)]


def searching_batch(words, lazy, operation, patterns):
    cases = edge_cases(words, lazy, patterns)
    if operation == "to_mont":
        cases += complements(words, cases)
    if operation == "from_mont":
        cases += aimed_quotients(words, lazy, 200)
    return Batch(field_of(words), lazy, cases)


def survives(batch, operation, text):
    (program,) = read_header(text).values()
    try:
        return batch.first_fault(operation, program) is None
    except Error:
        return False


def survivors(words, lazy, operation, mutation, every=1, patterns=2000):
    """The lines at which the mutation goes unnoticed, though the carry is not proved zero."""
    pattern, replacement = mutation
    text = function_text(field_of(words), operation + "_lazy" * lazy)
    batch = searching_batch(words, lazy, operation, patterns)
    assert survives(batch, operation, text)
    mutants = {
        site: text[: site.start()] + site.expand(replacement) + text[site.end() :]
        for site in list(pattern.finditer(text))[::every]
    }
    assert mutants
    return [
        text[site.start() :].partition(";")[0]
        for site, mutant in mutants.items()
        if survives(batch, operation, mutant) and not is_proved(mutant)
    ]


@pytest.mark.parametrize("mutation", [IGNORE_CARRY_IN, FORGET_CARRY_OUT], ids=["in", "out"])
@pytest.mark.parametrize("operation", MEANINGS)
@pytest.mark.parametrize("lazy", [False, True], ids=["reduced", "lazy"])
@pytest.mark.parametrize("words", [3, 4])
def test_every_dropped_carry_is_noticed(words, lazy, operation, mutation):
    assert survivors(words, lazy, operation, mutation) == []


@pytest.mark.parametrize("operation", ["mont_mul", "mont_sqr"])
def test_dropped_carries_are_noticed_in_a_wide_routine(operation):
    assert survivors(24, False, operation, IGNORE_CARRY_IN, every=97, patterns=100) == []


@pytest.mark.parametrize(
    ("shape", "pattern"),
    [
        ((16, "tensor"), r"bar\.warp\.sync [^;]*;"),
        ((8, "split:4"), r"(vote|shfl)\.sync[^;]*;"),
        ((32, "toeplitz:4"), r"mma\.sync[^;]*;"),
    ],
    ids=["barrier", "exchange", "matrix product"],
)
def test_no_step_of_a_warp_can_be_left_out(shape, pattern):
    field = field_of(*shape)
    text = function_text(field, "mont_mul")
    batch = Batch(field, False, cases_for(field, False))
    sites = list(re.finditer(pattern, text))
    assert len(sites) >= 3
    assert survives(batch, "mont_mul", text)
    for site in sites:
        assert not survives(batch, "mont_mul", text[: site.start()] + text[site.end() :]), site[0]
