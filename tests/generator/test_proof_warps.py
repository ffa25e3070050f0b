"""The prover is sound on what a warp runs together: it proves no text that can be shown wrong."""

import re
from dataclasses import replace

import pytest

from arithmetic_model import Batch, cases_for, field_of
from limbsmith.proof.claims import Operand, Residue, claims_for
from limbsmith.proof.functions import functions
from limbsmith.proof.premises import Premises
from limbsmith.proof.semantics import UnprovedError
from limbsmith.proof.verdicts import Judge, Status
from limbsmith.proof.warp.listing import read_warp_listing
from limbsmith.proof.warp.prover import Team, WarpProver
from test_mutants import function_text, is_proved, survives
from test_proof_mutants import check_mutants

SPLIT, TENSOR = field_of(4, "split:2"), field_of(8, "tensor")


def check_warp(field, operation, lazy, every):
    batch = Batch(field, lazy, cases_for(field, lazy, patterns=400))
    text = function_text(field, operation + "_lazy" * lazy)
    check_mutants(text, lambda mutant: survives(batch, operation, mutant), every=every)


@pytest.mark.parametrize("operation", ["mont_mul", "mont_sqr", "mod_sub"])
def test_mutants_of_split(operation):
    check_warp(SPLIT, operation, False, every=61)


def test_mutants_of_tensor():
    check_warp(TENSOR, "mont_mul", True, every=401)


@pytest.mark.exhaustive
@pytest.mark.parametrize("lazy", [False, True], ids=["reduced", "lazy"])
@pytest.mark.parametrize(("field", "every"), [(SPLIT, 3), (TENSOR, 37)], ids=["split", "tensor"])
def test_many_mutants_of_a_multiply(field, every, lazy):
    check_warp(field, "mont_mul", lazy, every)


@pytest.mark.parametrize(
    ("field", "pattern"),
    [(TENSOR, r"bar\.warp\.sync [^;]*;"), (SPLIT, r"(vote|shfl)\.sync[^;]*;")],
    ids=["barrier", "exchange"],
)
def test_no_step_of_a_warp_can_be_left_out(field, pattern):
    text = function_text(field, "mont_mul_lazy")
    sites = list(re.finditer(pattern, text))
    assert len(sites) >= 3
    for site in sites:
        assert not is_proved(text[: site.start()] + text[site.end() :]), site[0]


@pytest.mark.parametrize(
    ("name", "old", "new", "reason"),
    [
        ("from_mont", ': "memory"', "", 'no clobber "memory"'),
        ("from_mont", "bar.warp.sync 0xFFFFFFFF", "bar.warp.sync 0xFFFF", "all 32 lanes"),
        ("fill_table", "shl.b32 bits, part, 3", "shl.b32 bits, part, 2", "not shown"),
        ("fill_table", "setp.ge.u32 due", "setp.gt.u32 due", "not shown"),
        ("fill_table", "shr.u32 tile, part, 5", "shr.u32 tile, part, 4", "its own bytes"),
    ],
)
def test_a_fault_in_the_use_of_memory_is_named(name, old, new, reason):
    text = function_text(TENSOR, name)
    assert old in text
    (verdict,) = Judge().verdicts(text.replace(old, new))
    assert verdict.status is Status.UNPROVED
    assert reason in verdict.reason


def attempt(field, claim):
    team, premises = Team(field.strategy, field.words, field.lanes), Premises(claim)
    (function,) = functions(function_text(field, "mont_mul_lazy"))
    outputs, inputs = ([*map(team.parameter, p)] for p in (premises.outputs, premises.inputs))
    listing = function.listing(outputs, inputs, read_warp_listing)
    WarpProver().prove_routine(team, claim, listing.instructions)


@pytest.mark.parametrize("field", [SPLIT, TENSOR], ids=["split", "tensor"])
def test_a_wrong_claim_is_not_proved(field):
    words, radix = field.words, 2**field.bits
    claim = claims_for(words)["mont_mul_lazy"]
    attempt(field, claim)
    for change in [
        {"outputs": [Operand("r", words, 1)]},
        {"inputs": [Operand("a", words, None), Operand("b", words, None)]},
        {"goal": Residue(lambda v: v["a"] * v["b"], 2 * radix)},
    ]:
        with pytest.raises(UnprovedError, match="shown"):
            attempt(field, replace(claim, **change))
