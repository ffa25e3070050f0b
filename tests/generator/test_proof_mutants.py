"""The prover is sound: it proves no changed text that the interpreter can show wrong."""

import random
import re

import pytest

from arithmetic_model import MEANINGS, WORD, Batch, Case, field_of, patterned
from limbsmith.fixed import fixed_field
from limbsmith.interpreter.program import read_header
from limbsmith.proof.verdicts import Judge
from test_mutants import function_text, is_proved, searching_batch, survives

INSTRUCTION = re.compile(r"(?<=\s)([a-z]+\.[\w.]+) ([^;\n]*);")
OPCODE_CHANGES = [
    (r"\.cc", ""),
    (r"^(add|sub|mad)c", r"\1"),
    (r"^(add|sub|mad)\.", r"\1c."),
    (r"^((add|sub|mad)c?(\.lo|\.hi)?)\.u32", r"\1.cc.u32"),
    (r"\.lo", ".hi"),
    (r"\.hi", ".lo"),
    (r"^add", "sub"),
    (r"^sub", "add"),
    (r"\.ne\.", ".eq."),
    (r"\.ne\.", ".gt."),
    (r"\.s32", ".u32"),
    (r"^shl\.b32", "shr.u32"),
    (r"^and", "xor"),
    (r"^xor", "and"),
]
FIXED_MODULI = [2**95 - 19, 2**96 - 2**32 - 977, 0x3064_4E72_FFFF_FFFF_0000_0001]
PLAIN = "add_carry", "sub_borrow", "mul_word", "mul_low", "mul_wide", "sqr_wide", "mul_add_crossed"
CONSTANTS = ["0", "1", "2", "30", "0x80000000", "0xFFFFFFFF"]


def changes(opcode, operands, replacements):
    """Each (opcode, operands) that is one slip away. `replacements` gives an operand's rivals."""
    for pattern, replacement in OPCODE_CHANGES:
        yield re.sub(pattern, replacement, opcode), operands
    for i, operand in enumerate(operands):
        for rival in replacements(operand):
            yield opcode, [*operands[:i], rival, *operands[i + 1 :]]
        for j in range(i):
            swapped = list(operands)
            swapped[i], swapped[j] = operands[j], operand
            yield opcode, swapped


def mutants(text, rivals):
    """(start, end, new text) for each instruction's deletion, repetition and changes."""
    rng = random.Random(0)
    sites = list(INSTRUCTION.finditer(text))
    names = sorted({name for site in sites for name in site[2].split(", ")} | {*CONSTANTS})

    def replacements(operand):
        return CONSTANTS if operand[0].isdigit() else rng.sample(names, min(rivals, len(names)))

    for site in sites:
        changed = changes(site[1], site[2].split(", "), replacements)
        lines = {f"{opcode} {', '.join(operands)};" for opcode, operands in changed}
        for line in sorted({"", f"{site[0]} {site[0]}", *lines} - {site[0]}):
            yield *site.span(), line


def check_mutants(text, is_right, n=None, *, every, rivals=1):
    """Returns how many mutants there were, and how many of them were proved."""
    assert is_proved(text, n)
    assert is_right(text)
    sample, proved = list(mutants(text, rivals))[every // 2 :: every], 0
    for start, end, line in sample:
        if is_proved(mutant := text[:start] + line + text[end:], n):
            assert is_right(mutant), f"{text[start:end]} -> {line}"
            proved += 1
    assert proved < len(sample)
    return len(sample), proved


def check_modular(words, operation, lazy, **options):
    batch = searching_batch(words, lazy, operation, patterns=500)
    text = function_text(field_of(words), operation + "_lazy" * lazy)
    return check_mutants(text, lambda mutant: survives(batch, operation, mutant), **options)


def check_fixed(n, operation, lazy, **options):
    field, rng = fixed_field(n), random.Random(n)
    bound = WORD**field.words if operation == "to_mont" else n * (1 + lazy)
    values = [0, 1, n - 1, n % bound, bound - 1, *(rng.randrange(bound) for _ in range(10))]
    values += [patterned(field.words, rng) % bound for _ in range(30)]
    batch = Batch(field, lazy, [Case(n, a, b, patterned(1, rng)) for a in values for b in values])
    text = function_text(field, operation + "_lazy" * lazy)
    return check_mutants(text, lambda mutant: survives(batch, operation, mutant), n, **options)


def check_plain(words, name, **options):
    """These have one right answer, which the unchanged text gives."""
    rng, text = random.Random(words), function_text(field_of(words), name)
    inputs = {
        slot: [patterned(1, rng) % (2 if slot in ("carry", "borrow") else WORD) for _ in range(999)]
        for slot in re.findall(r'"r"\((.*?)\)', text)
    }
    answers = read_header(text)[name].run(inputs)
    return check_mutants(text, lambda m: read_header(m)[name].run(inputs) == answers, **options)


@pytest.mark.parametrize("operation", MEANINGS)
@pytest.mark.parametrize("lazy", [False, True], ids=["reduced", "lazy"])
def test_mutants_of_modular_routines(lazy, operation):
    check_modular(3, operation, lazy, every=17)


@pytest.mark.parametrize("operation", ["mont_sqr", "from_mont"])
@pytest.mark.parametrize("n", FIXED_MODULI, ids=hex)
def test_mutants_of_routines_for_a_fixed_modulus(n, operation):
    check_fixed(n, operation, False, every=17)


@pytest.mark.parametrize("name", PLAIN)
def test_mutants_of_plain_routines(name):
    check_plain(3, name, every=5)


@pytest.mark.parametrize("file_format", ["cuh", "ptx"])
@pytest.mark.parametrize("name", ["mont_mul", "mont_sqr"])
def test_a_carry_out_of_the_top_word_cannot_be_dropped(name, file_format):
    """Random operands never show this fault. The square of n - 1 for n = 2^256 - 189 does."""
    field, n = field_of(8), 2**256 - 189

    def faulty(text):
        return text.replace("diff_borrow, t8, 0;", "diff_borrow, 0, 0;")

    batch = Batch(field, False, [Case(n, n - 1, n - 1)])
    assert not survives(batch, name, faulty(function_text(field, name)))
    (verdict,) = Judge().verdicts(faulty(function_text(field, name, file_format)))
    assert verdict.reason == "the result is not shown to lie below n"
    assert "t7," in verdict.place.text
