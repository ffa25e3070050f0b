"""`limbsmith prove` on the strategy rns: what it proves, and that it proves nothing wrong."""

import pytest

from arithmetic_model import emitted, field_of
from limbsmith.interpreter.program import read_header
from limbsmith.proof.rns.tables import Tables
from limbsmith.proof.verdicts import Judge, Status
from rns_model import ROUTINES, WIDTHS, fullest
from test_mutants import function_text
from test_proof_mutants import check_mutants

FIELD = field_of(16, "rns")


@pytest.mark.parametrize(
    "words", [16, *(pytest.param(words, marks=pytest.mark.exhaustive) for words in WIDTHS[1:])]
)
def test_every_routine_is_proved(words):
    verdicts = Judge().verdicts(emitted(field_of(words, "rns")))
    assert {v.name for v in verdicts if v.status is Status.PROVED} >= {*ROUTINES}


@pytest.mark.parametrize("words", WIDTHS)
def test_the_premises_are_those_of_the_header_and_leave_no_slot_spare(words):
    bases = field_of(words, "rns").bases
    tables = Tables(words, bases.slots)
    assert (tables.first, tables.second) == (bases.candidates, bases.second)
    assert tables.starts == (0, bases.second_matrix, bases.constants)
    assert tables.has_room
    assert not Tables(words, bases.slots - 1).has_room


def check(name, every):
    def is_right(text):
        return fullest(16).is_right(name, read_header(text)[name])

    return check_mutants(function_text(FIELD, name), is_right, every=every)


@pytest.mark.parametrize(("name", "every"), [("mod_sub", 41), ("low_word", 23), ("combine", 101)])
def test_mutants(name, every):
    check(name, every)


@pytest.mark.exhaustive
@pytest.mark.parametrize("name", ROUTINES)
def test_many_mutants(name):
    check(name, every=29 if name == "mont_mul" else 3)


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("min.u32 r0_7, r0_7, other;", "", "below 2p"),
        ("add.u32 high, high, 32768;", "add.u32 high, high, 0;", "the right one"),
        ("shr.u32 q, high, 16;", "shr.u32 q, high, 18;", "shown"),
        ("add.u32 tile, tiles, 160;", "add.u32 tile, tiles, 161;", "depends on"),
        ("wgmma.fence.sync.aligned;", "", "wgmma.fence"),
        ("wgmma.commit_group.sync.aligned;", "", "wait_group"),
        ("wgmma.commit_group", "mov.u32 zero, 0; wgmma.commit_group", "still uses"),
        ("wgmma.wait_group.sync.aligned 0;", "", "no word has been written"),
        ("{tile, 16}", "{tile, 0x40000010}", "without swizzling"),
        ("Rns<16>", "Rns<20>", "no claim"),
    ],
)
def test_a_fault_that_operands_may_never_show_is_named(old, new, reason):
    text = function_text(FIELD, "mont_mul")
    assert old in text
    (verdict,) = Judge().verdicts(text.replace(old, new, 1))
    assert verdict.status is Status.UNPROVED
    assert reason in verdict.reason
