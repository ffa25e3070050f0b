"""The emitted text of every width, run by the interpreter against Python's integers."""

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from arithmetic_model import (
    EDGE_WORDS,
    MEANINGS,
    WORD,
    Batch,
    Case,
    complements,
    edge_cases,
    programs,
)
from limbsmith.field import MAX_WORDS

forms = pytest.mark.parametrize("lazy", [False, True], ids=["reduced", "lazy"])
word_values = st.sampled_from(EDGE_WORDS) | st.integers(0, WORD - 1)


@pytest.fixture(scope="module", params=range(1, MAX_WORDS + 1))
def words(request):
    """Module scope groups the tests by width, so that each is emitted once."""
    return request.param


def drawn_cases(words, lazy):
    r = WORD**words
    top = r // 4 if lazy else r
    uniform = st.binary(min_size=4 * words, max_size=4 * words).map(int.from_bytes)
    runs = st.tuples(st.integers(0, 32 * words), st.integers(0, 32 * words), word_values).map(
        lambda run: (2 ** run[0] - 2 ** run[1] - run[2]) % r
    )
    numbers = uniform | runs

    def case(modulus, a, b, w):
        n = modulus % top | 1
        return Case(n, *(x % (2 * n if lazy else n) for x in (a, b)), w)

    return st.lists(st.builds(case, numbers, numbers, numbers, word_values), min_size=8, max_size=8)


@forms
def test_edge_operands(words, lazy):
    Batch(words, lazy, edge_cases(words, lazy)).check()


@forms
def test_drawn_operands(words, lazy):
    cases = []

    # The interpreter's time does not depend on the number of threads, so all draws run at once.
    @settings(
        max_examples=8, derandomize=True, database=None, suppress_health_check=list(HealthCheck)
    )
    @given(drawn_cases(words, lazy))
    def collect(batch):
        cases.extend(batch)

    collect()
    assert len(set(cases)) > 20
    Batch(words, lazy, cases).check()


@forms
def test_to_mont_takes_any_number(words, lazy):
    Batch(words, lazy, complements(words, edge_cases(words, lazy, 0))).check(["to_mont"])


def test_the_model_covers_every_routine():
    modular = {name for name in programs(2) if "mont" in name or name.startswith("mod_")}
    assert modular == {name + suffix for name in MEANINGS for suffix in ("", "_lazy")}


@forms
@pytest.mark.parametrize("width", [1, 2, 3, 5, 8, 17, 48])
def test_plain_ptx(width, lazy):
    Batch(width, lazy, edge_cases(width, lazy)).check(file_format="ptx")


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
    Batch(width, False, [case]).check()
