"""The emitted text of every width, run by the interpreter against Python's integers."""

import random
from functools import cache

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from arithmetic_model import (
    EDGE_WORDS,
    MEANINGS,
    WORD,
    Batch,
    Case,
    affordable,
    cases_for,
    complements,
    field_of,
    programs,
)
from limbsmith.choice import candidates
from limbsmith.field import MAX_WORDS
from limbsmith.strategies import STRATEGIES

forms = pytest.mark.parametrize("lazy", [False, True], ids=["reduced", "lazy"])
word_values = st.sampled_from(EDGE_WORDS) | st.integers(0, WORD - 1)


# Every CIOS width. Of the others: each remainder that pads a vector or a matrix, each number of
# lanes with odd and even slices, both sides of each change of method, and the widest.
WIDTHS = {
    "cios": range(1, 49),
    "tensor": [*range(8, 18), 21, 24, 27, 28, 33, 64],
    "split:2": [4, 6, 26],
    "split:4": [8, 12, 32, 36, 128],
    "split:8": [16, 40],
    "split:16": [32, 48],
    "split:32": [64, 96, 1024],
    "toeplitz:4": [32, 40, 48, 56, 128],
    "toeplitz:8": [64, 80],
    "toeplitz:16": [160, 512],
    "convolution:8": [112, 128],
    "convolution:16": [288],
    "convolution:32": [256, 1024],
}
FIELDS = [(words, strategy) for strategy, widths in WIDTHS.items() for words in widths]


@pytest.fixture(scope="module", params=FIELDS, ids=lambda shape: "{} {}".format(*shape))
def field(request):
    """Module scope groups the tests by field, so that each is emitted once."""
    return field_of(*request.param)


@cache
def recipes():
    """What Hypothesis draws serves every width, since drawing takes longer than running."""
    places = st.integers(0, 2**16)
    numbers = st.binary(min_size=32, max_size=32) | st.tuples(places, places, word_values)
    drawn = []

    @settings(
        max_examples=400, derandomize=True, database=None, suppress_health_check=list(HealthCheck)
    )
    @given(st.tuples(numbers, numbers, numbers, word_values))
    def collect(recipe):
        drawn.append(recipe)

    collect()
    return drawn


def number(recipe, words):
    """Uniform, from a seed; or a run of ones, less a word."""
    if isinstance(recipe, bytes):
        return random.Random(recipe).randrange(WORD**words)
    high, low = (place % (32 * words + 1) for place in recipe[:2])
    return (2**high - 2**low - recipe[2]) % WORD**words


def draw(words, lazy):
    cases = []
    for modulus, a, b, w in random.Random(2 * words + lazy).sample(recipes(), 64):
        n = number(modulus, words) % (WORD**words // (4 if lazy else 1)) | 1
        cases.append(Case(n, *(number(x, words) % (2 * n if lazy else n) for x in (a, b)), w))
    assert len(set(cases)) > 20
    return cases


@forms
def test_edge_and_drawn_operands(field, lazy):
    drawn = draw(field.words, lazy) if field.words <= 48 else []
    cases = cases_for(field, lazy) + affordable(field, drawn, moduli=4)
    Batch(field, lazy, cases).check(MEANINGS.keys() - {"to_mont"})
    Batch(field, lazy, cases + complements(field.words, cases[::2])).check(["to_mont"])


def test_every_strategy_and_number_of_lanes_is_listed():
    assert {field.name for words in range(1, MAX_WORDS + 1) for field in candidates(words)} == {
        *WIDTHS,
        "rns",  # which test_rns.py runs
    }


@pytest.mark.parametrize(
    "strategy", [name for name, kind in STRATEGIES.items() if kind.is_positional]
)
def test_the_model_covers_every_routine(strategy):
    names = [
        routine.name
        for routine in (candidates(32, strategy) or candidates(96, strategy))[-1].routines
    ]
    modular = {name for name in names if "mont" in name or name.startswith("mod_")}
    assert modular == {name + suffix for name in MEANINGS for suffix in ("", "_lazy")}


@forms
@pytest.mark.parametrize(
    "shape",
    [
        (1,),
        (2,),
        (3,),
        (5,),
        (8,),
        (17,),
        (48,),
        (9, "tensor"),
        (36, "split:4"),
        (32, "toeplitz:4"),
    ],
    ids=str,
)
def test_plain_ptx(shape, lazy):
    field = field_of(*shape)
    Batch(field, lazy, cases_for(field, lazy)).check(file_format="ptx")


@pytest.mark.parametrize(
    ("width", "case"),
    [
        (8, Case(2**256 - 189, 2**256 - 190, 2**256 - 190)),
        (4, Case(2**128 - 159, 0x022181BAFD3AA878899B2346EE210F45, 1)),
        (2, Case(0xFFFFFFFF00000001, 0xAAAAAAAA00000000, 0xAAAAAAAA00000000)),
    ],
    ids=["carry out of the top word", "carry while doubling", "final subtraction"],
)
def test_operands_that_broke_other_libraries(width, case):
    for field in candidates(width):
        Batch(field, False, [case]).check()


def test_a_tensor_reduction_that_passes_twice_the_modulus():
    """About one product in 100,000 does, and only if 4n is within 2^-16 of R."""
    n = 2**254 - 189 * 2**100 - 1
    case = Case(n, 2 * n - 1, 2 * n - 0x1540D2E5B0EA69014E09DC72DDD4A4AB911E5233127E3BA9B1)
    Batch(field_of(8, "tensor"), True, [case]).check(["mont_mul"])


def test_the_largest_column_sums_survive_their_packing():
    """No modulus has a table of all ones, but some come close in any one column."""
    field, r = field_of(64, "tensor"), WORD**64
    batch = Batch(field, False, [Case(r - 189, r - 1, 0)])
    batch.shared_memory["cuh"] = np.full(batch.shared_words, WORD - 1, np.uint32)
    weighed = 256 * 255 * (r - 1)
    assert {x * WORD % (r - 189) for x in batch.results(programs(field)["from_mont"])} == {
        weighed % (r - 189)
    }


@forms
def test_to_mont_of_a_number_far_above_a_short_modulus(lazy):
    """The same excess, where n's top word is zero. n divides R^2 + 1, so R^2 mod n is n - 1."""
    n = 7455602825647884208337395736200454918783366342657
    case = Case(n, 2**256 - 0x9FECD3E3822E8ADFF7F5EA1AAE0095, 0)
    Batch(field_of(8, "tensor"), lazy, [case]).check(["to_mont"])
