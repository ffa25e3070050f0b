"""`limbsmith prove`: what it proves, what it refuses, and how it says so."""

import json
import os
from dataclasses import replace

import pytest

from arithmetic_model import WORD, emitted, field_of
from limbsmith.cli import main
from limbsmith.fixed import fixed_field
from limbsmith.proof.claims import Equations, Operand, Residue, claims_for
from limbsmith.proof.functions import functions
from limbsmith.proof.premises import Premises
from limbsmith.proof.prover import prove
from limbsmith.proof.semantics import UnprovedError
from limbsmith.proof.verdicts import Judge, Status
from limbsmith.render import Renderer
from test_fixed import MULTIPLIES
from test_mutants import function_text

DEFAULT_WIDTHS = [4, 8, 12, 16, 24, 32, 48]
WARP_WIDTHS = {"tensor": [12, 16, 21, 24, 32], "split:8": [16, 24, 32, 48], "split:16": [128]}


@pytest.fixture
def run(capsys):
    """Gives the exit status, the output and the errors."""
    return lambda *arguments: (main(["prove", *map(str, arguments)]), *capsys.readouterr())


def named(status, report):
    return {routine["name"] for routine in report["routines"] if routine["status"] == status}


def check_all_is_proved(field, status, output, errors):
    assert (status, errors) == (0, "")
    arithmetic = {routine.name for routine in [*field.modular_routines, *field.integer_routines]}
    assert named("proved", json.loads(output)) == {*arithmetic, "mul_add_crossed"}


@pytest.mark.parametrize("words", [1, 2, 3, 5, 7, *DEFAULT_WIDTHS])
def test_both_formats_of_a_width_are_proved(run, words):
    check_all_is_proved(field_of(1), *run("--words", words, "--json"))


@pytest.mark.parametrize("n", [*MULTIPLIES, 3, 2**64 - 1, 2**127 + 0x0C91DE59], ids=hex)
def test_both_formats_of_a_fixed_modulus_are_proved(run, n):
    check_all_is_proved(fixed_field(n), *run("--modulus", n, "--json"))


def test_a_sparse_modulus_far_below_its_width_is_proved(run):
    n = 2**32 - 1
    check_all_is_proved(fixed_field(n, 3), *run("--modulus", n, "--words", 3, "--json"))


def test_each_width_of_a_list_has_its_report(run):
    status, output, _ = run("--words", "3,2", "--modulus", "2^61-1", "--json")
    reports = map(json.loads, output.splitlines())
    assert status == 0
    assert [(r["words"], r["modulus"]) for r in reports] == [(w, str(2**61 - 1)) for w in (2, 3)]


def test_the_table_states_each_claim(run):
    lines = {" ".join(line.split()) for line in run("--words", 2)[1].splitlines()}
    assert lines >= {
        "from_mont_lazy proved r = a / R mod n and r < n, for a < 2n, odd n < R/4",
        "write_point only tested it works on memory",
        "21 proved, 5 only tested, 0 unproved",
    }


@pytest.mark.parametrize(
    ("words", "strategy"),
    [
        (8, "tensor"),
        (4, "split:2"),
        (12, "split:4"),
        *(
            pytest.param(words, strategy, marks=pytest.mark.exhaustive)
            for strategy, widths in WARP_WIDTHS.items()
            for words in widths
        ),
    ],
)
def test_both_formats_of_a_warps_arithmetic_are_proved(run, words, strategy):
    results = run("--words", words, "--strategy", strategy, "--json")
    check_all_is_proved(field_of(words, strategy), *results)


@pytest.mark.parametrize("file_format", ["cuh", "ptx"])
def test_a_strategy_that_the_prover_does_not_know_is_only_tested(run, tmp_path, file_format):
    field, path = field_of(32, "toeplitz:4"), tmp_path / "warp"
    path.write_text(emitted(field, file_format))
    status, output, errors = run(path, "--json")
    assert status == 1
    assert "only tested" in errors
    assert named("only tested", json.loads(output)) >= {r.name for r in field.modular_routines}


@pytest.mark.parametrize("file_format", ["cuh", "ptx"])
def test_a_fault_in_a_file_is_found_with_its_line_however_it_is_saved(run, tmp_path, file_format):
    path, fault = tmp_path / "saved", "addc.u32 t1, a1, b1"
    text = emitted(field_of(3), file_format).replace("addc.cc.u32 t1, a1, b1", fault, 1)
    line = text[: text.index(fault)].count("\n") + 1
    results = set()
    for encoding, newline in [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")]:
        path.write_text(text.rstrip(), encoding, newline=newline)
        results.add(run(path, "--json"))
    ((status, output, errors),) = results
    assert (status, errors) == (1, "limbsmith: 1 routine is unproved\n")
    (found,) = (r for r in json.loads(output)["routines"] if r["status"] == "unproved")
    assert (found["name"], found["line"], found["instruction"]) == ("mod_add", line, fault)
    assert f"{path}, line {line}: {fault}" in run(path)[1]


@pytest.mark.parametrize("file_format", ["cuh", "ptx"])
def test_a_file_for_a_fixed_modulus_is_proved_for_that_modulus_alone(run, tmp_path, file_format):
    field, path = fixed_field(2**61 - 1, name="Mersenne_61"), tmp_path / "fixed"
    path.write_text(emitted(field, file_format))
    check_all_is_proved(field, *run(path, "--modulus", "2^61-1", "--json"))
    for options in ([], ["--modulus", "2^61-3"], ["--modulus", "2^65-1"]):
        status, output, _ = run(path, *options, "--json")
        assert status == 1
        assert named("unproved", json.loads(output)) == {r.name for r in field.modular_routines}


@pytest.mark.parametrize("file_format", ["cuh", "ptx"])
@pytest.mark.parametrize("change", [("setp.ne", "setp.eq"), ("mont_mul", "other")], ids=str)
def test_a_fault_in_one_format_alone_is_reported(run, monkeypatch, file_format, change):
    render = Renderer.render

    def faulty(renderer, template, field):
        text = render(renderer, template, field)
        return text.replace(*change) if template.endswith(file_format) else text

    monkeypatch.setattr(Renderer, "render", faulty)
    status, output, _ = run("--words", 1, "--json")
    assert status == 1
    assert "mont_mul" in named("unproved", json.loads(output))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "give --words"),
        (["--words", "0"], "from 1 to 1024"),
        (["--words", "2", "{header}"], "not both"),
        (["--strategy", "tensor", "{header}"], "only with --words"),
        (["--strategy", "tensor", "--words", "4"], "no field for 4 words"),
        (["--modulus", "2^64"], "even"),
        (["--modulus", "2^64", "{header}"], "even"),
        (["--modulus", "2^61-1", "{header}"], "no routine for a fixed modulus"),
        (["--modulus", "2^127-1", "--words", "3"], "127 bits"),
        (["{header}.missing"], "header.missing: No such file"),
        ([__file__], "has no arithmetic"),
    ],
)
def test_bad_requests_name_their_cause(run, tmp_path, arguments, cause):
    header = tmp_path / "header"
    header.write_text(emitted(field_of(1)))
    status, output, errors = run(*(argument.format(header=header) for argument in arguments))
    assert (status, output) == (1, "")
    assert cause in errors


def test_a_files_name_need_not_be_utf_8(tmp_path, capsysbinary):
    path = tmp_path / os.fsdecode(b"caf\xe9.cuh")
    path.write_text(emitted(field_of(1)))
    assert main(["prove", str(path)]) == 0
    assert capsysbinary.readouterr().out.startswith(bytes(path) + b": 1 words")


FIRST = "sub.cc.u32 diff0, a0, b0;"


@pytest.mark.parametrize(
    ("file_format", "old", "new", "reason"),
    [
        ("cuh", FIRST, f"popc.b32 t0, a0; {FIRST}", "does not know popc.b32"),
        ("cuh", FIRST, f"mov.u32 t0, t1; {FIRST}", "t1 is read, but no word"),
        ("cuh", FIRST, "subc.cc.u32 diff0, a0, b0;", "flag is read before it is set"),
        ("cuh", "subc.u32 diff_borrow", "addc.u32 diff_borrow", "between an addition and a sub"),
        ("cuh", FIRST, f"setp.eq.u32 t0, 0, 1; @t0 {FIRST}", "does not know guards"),
        ("cuh", FIRST, f"setp.eq.u32 t0, a0, 5; {FIRST}", "comparison is not shown"),
        ("cuh", FIRST, f"and.b32 t0, a0, 5; {FIRST}", "zero or all ones"),
        ("cuh", FIRST, f"shl.b32 t0, a0, 32; {FIRST}", "constant below 32"),
        ("cuh", FIRST, f"min.u32 t0, a0, 2; {FIRST}", "minimum with 1"),
        ("cuh", FIRST, f"again: {FIRST}", "only instructions that write"),
        ("cuh", FIRST, f"{{ .reg .u32 diff0; {FIRST} }}", "only instructions that write"),
        ("cuh", FIRST, f"/* {FIRST} */", "flag is read before it is set"),
        ("cuh", FIRST, "sub.cc.u32 diff0, a0;", "takes 3 operands"),
        ("cuh", FIRST, f"mov.u32 0, 1; {FIRST}", "0 cannot be written"),
        ("cuh", FIRST, f"mov.u32 %4, 1; {FIRST}", "%4 cannot be written"),
        ("cuh", FIRST, f"mov.u32 t9, 1; {FIRST}", "'t9' is neither"),
        ("cuh", "diff_borrow, 0, 0", "diff_borrow, 010, 10", "010 is read"),
        ("cuh", ".reg .u32", ".reg .u16", "only declarations of words"),
        ("cuh", "mov.u32 b0,", "mov.u32 %0, 0; mov.u32 b0,", "input is read after an output"),
        ("cuh", "mov.u32 %1, t1;", "", "nothing is written to r.word[1]"),
        ("cuh", "mov.u32 %1, t1;", "mov.u32 %1, t1; mov.u32 %1, 0", "no semicolon"),
        ("cuh", '"r"(a.word[0]), "r"(a.word[1])', '"r"(a.word[1]), "r"(a.word[0])', "not shown"),
        ("cuh", '"r"(b.word[0])', '"r"(b.word[0] + 1)', "not a parameter's word"),
        ("cuh", '"=r"(r.word[1])', '"=r"(r.word[0])', "an output twice"),
        ("cuh", "Number<2>& r", "Number<2> r", "its parameters are not"),
        ("cuh", "const Modulus", "const LazyModulus", "its parameters are not"),
        ("cuh", "));\n}", ")); r.word[0] = 0;\n}", "not a single asm"),
        ("cuh", "  asm(", "  if (a.word[0]) asm(", "not a single asm"),
        ("cuh", "void mod_sub", "void mod_div", "no claim"),
        ("cuh", "void mod_sub", "auto mod_sub", "no claim"),
        ("ptx", "[param_m+4]", "[param_m+8]", "not shown"),
        ("ptx", "[param_m+4]", "[param_m+2]", "is neither"),
        ("ptx", "ld.param.u32 a0", "ld.global.u32 a0", "no memory"),
        ("ptx", "param_a[8]", "param_a[4]", "a is not 8 bytes"),
        ("ptx", FIRST, f"ret; {FIRST}", "only instructions that write"),
        ("ptx", "  ret;", "", "ends in ret"),
    ],
)
def test_text_that_is_not_understood_is_not_proved(file_format, old, new, reason):
    text = function_text(field_of(2), "mod_sub", file_format)
    verdict, *_ = Judge().verdicts(text.replace(old, new))
    assert verdict.status is Status.UNPROVED
    assert reason in verdict.reason


def test_a_proof_does_not_depend_on_names_or_comments():
    text = function_text(field_of(4), "mont_sqr").replace("//", "// r = 0;")
    for old, new in [("even", "left"), ("odd", "right"), ("carry", "z"), (" q,", " k,")]:
        text = text.replace(old, new)
    assert [verdict.status for verdict in Judge().verdicts(text)] == [Status.PROVED]


def test_a_template_of_the_same_name_is_passed_over():
    template = "template <int Words> void mul_low(Number<Words>& r, const Number<Words>& a) {}"
    assert list(Judge().verdicts(template)) == []


def operands(*multiples):
    return [Operand(name, 3, multiple) for name, multiple in zip("ab", multiples, strict=False)]


def for_moduli_below(limit):
    return claims_for(3)["mont_mul_lazy"].modulus._replace(most=limit - 1)


R = WORD**3
WRONG_CLAIMS = {
    "a lazy product below n": ("mont_mul_lazy", {"outputs": [Operand("r", 3, 1)]}),
    "a lazy sum below n": ("mod_add_lazy", {"outputs": [Operand("r", 3, 1)]}),
    "one spare bit": ("mont_mul_lazy", {"modulus": for_moduli_below(R // 2)}),
    "a lazy operand below 3n": ("mont_mul_lazy", {"inputs": operands(2, 3)}),
    "a lazy square of any number": ("mont_sqr_lazy", {"inputs": operands(None)}),
    "a product of any two numbers": ("mont_mul", {"inputs": operands(None, None)}),
    "a subtrahend below 2n": ("mod_sub", {"inputs": operands(1, 2)}),
    "an addend below 2n": ("mod_add", {"inputs": operands(2, 1)}),
    "from_mont of a lazy number": ("from_mont", {"inputs": operands(2)}),
    "a product over 2R": ("mont_mul", {"goal": Residue(lambda v: v["a"] * v["b"], 2 * R)}),
    "a reversed difference": ("mod_sub", {"goal": Residue(lambda v: v["b"] - v["a"])}),
    "a sum that is one more": ("mod_add", {"goal": Residue(lambda v: v["a"] + v["b"] + 1)}),
    "any word as a carry": (
        "add_carry",
        {"inputs": [*operands(None, None), Operand("carry", None)]},
    ),
    "an exact low product": ("mul_low", {"goal": Equations(lambda v: [v["r"] - v["a"] * v["b"]])}),
    "a product that is one more": (
        "mul_wide",
        {"goal": Equations(lambda v: [v["r"] - v["a"] * v["b"] - 1])},
    ),
}


def attempt(name, **changes):
    claim = replace(claims_for(3)[name], **changes)
    (function,), premises = functions(function_text(field_of(3), name)), Premises(claim)
    prove(claim, function.listing(premises.outputs, premises.inputs).instructions)


@pytest.mark.parametrize(("name", "changes"), WRONG_CLAIMS.values(), ids=WRONG_CLAIMS)
def test_a_wrong_claim_is_not_proved(name, changes):
    attempt(name)
    with pytest.raises(UnprovedError, match="shown"):
        attempt(name, **changes)


def test_a_true_claim_that_is_stronger_than_the_contract_is_proved():
    attempt("mont_mul", inputs=operands(1, None))
