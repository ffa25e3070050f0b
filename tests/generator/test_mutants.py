"""The arithmetic tests bite: text that has lost a carry, or a step of a warp, fails them."""

import re

import pytest

from arithmetic_model import MEANINGS, Batch, cases_for, complements, edge_cases, emitted, field_of
from limbsmith.errors import Error
from limbsmith.interpreter.program import read_header

IGNORE_CARRY_IN = (re.compile(r"\b(add|sub|mad)c\."), r"\1.")
FORGET_CARRY_OUT = (re.compile(r"\.cc\."), ".")

# A row's top product adds at most 3 to its low half. In a square or a reduction that half
# cannot be chosen freely, so the carry out of it may not exist, or be out of these cases' reach.
TOP_PRODUCT = "madc.hi.u32"
CONSTRAINED = ("mont_sqr", "from_mont")


def function_text(field, name):
    return re.search(rf"void {name}\(.*?\n}}\n", emitted(field), re.DOTALL)[0]


def survives(batch, operation, text):
    (program,) = read_header(text).values()
    try:
        return batch.first_fault(operation, program) is None
    except Error:
        return False


def survivors(words, lazy, operation, mutation, every=1, patterns=2000):
    """The lines at which the mutation goes unnoticed."""
    pattern, replacement = mutation
    text = function_text(field_of(words), operation + "_lazy" * lazy)
    cases = edge_cases(words, lazy, patterns)
    batch = Batch(
        field_of(words), lazy, cases + complements(words, cases) * (operation == "to_mont")
    )
    assert survives(batch, operation, text)
    sites = list(pattern.finditer(text))[::every]
    if operation in CONSTRAINED:
        sites = [site for site in sites if not text.startswith(TOP_PRODUCT, site.start())]
    assert sites
    return [
        text[site.start() :].partition(";")[0]
        for site in sites
        if survives(
            batch, operation, text[: site.start()] + site.expand(replacement) + text[site.end() :]
        )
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
