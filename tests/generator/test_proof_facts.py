"""Whatever the prover deduces about a random program is true when the interpreter runs it."""

import random

import pytest

from arithmetic_model import WORD, edge_cases, patterned
from limbsmith.interpreter.program import Program
from limbsmith.proof.bounds import bounds, tighten
from limbsmith.proof.claims import claims_for
from limbsmith.proof.polynomial import unknown
from limbsmith.proof.premises import Premises
from limbsmith.proof.prover import endings
from limbsmith.proof.rewriting import stages, unwound
from limbsmith.proof.semantics import UnprovedError, slot_operand
from limbsmith.ptx.code import Instruction
from limbsmith.ptx.parser import Listing

WORDS = 2
IMMEDIATES = ["0", "0", "1", "2", "0x7FFFFFFF", "0x80000000", "0xFFFFFFFE", "0xFFFFFFFF"]
# W is any word, N a count, R a relation, and #K the result of the fragment's instruction K.
FRAGMENTS = [
    "mul.lo.u32 W W",
    "mul.hi.u32 W W",
    "mov.u32 W; mul.lo.u32 #0 #0; add.cc.u32 #1 W; addc.u32 0 0",
    "mov.u32 W; mov.u32 W; mad.lo.cc.u32 #0 #1 W; madc.hi.cc.u32 #0 #1 W; addc.u32 W 0",
    "mov.u32 W; mul.lo.u32 #0 <m.factor>; mad.lo.cc.u32 #1 <m.n.word[0]> #0; addc.u32 0 0",
    "add.cc.u32 W W; addc.cc.u32 W W; addc.u32 0 W",
    "sub.cc.u32 W W; subc.cc.u32 W W; subc.u32 W 0",
    "sub.cc.u32 W W; subc.u32 0 0; and.b32 W #1",
    "sub.cc.u32 W W; subc.u32 0 0; setp.R.u32 #1 W; selp.u32 W W #2",
    "add.cc.u32 W W; addc.u32 0 0; setp.R.u32 #1 1; selp.u32 W W #2",
    "shr.s32 W 31; xor.b32 W #0",
    "shr.s32 W N",
    "shr.u32 W N",
    "shl.b32 W N",
    "shf.l.wrap.b32 W W N",
    "min.u32 W 1",
]


def random_program(rng, inputs):
    program, words = [], list(inputs)

    def operand(symbol, first):
        if symbol == "W":
            return rng.choice(rng.choice([words, words[-3:], IMMEDIATES]))
        if symbol == "N":
            return rng.choice(["0", "1", "5", "31"])
        return f"x{first + int(symbol[1:])}" if symbol[0] == "#" else symbol

    for fragment in rng.choices(FRAGMENTS, k=6):
        first = len(program)
        for line in fragment.replace("R", rng.choice(["eq", "ne", "lt", "gt", "ge"])).split(";"):
            opcode, *symbols = line.split()
            target, sources = f"x{len(program)}", [operand(symbol, first) for symbol in symbols]
            program.append(Instruction(opcode, (target, *sources)))
            if not opcode.startswith("setp"):
                words.append(target)
    return program, words


def value_of(polynomial, values):
    return polynomial.at(values).terms.get((), 0)


def all_values(facts, case):
    """The inputs come in the order in which the premises make them. All else follows."""
    n, a, b, _ = case
    inputs = iter([n, WORD ** (2 * WORDS) % n, -pow(n, -1, WORD) % WORD, a, b])
    values = {}
    for variable in range(len(facts.ranges)):
        if split := facts.splits.get(variable):
            parts = divmod(value_of(split.whole, values), 2**split.bits)
            values[variable] = parts[variable == split.low]
        else:
            values[variable] = next(inputs)
    return values


def check_program(seed, cases):
    """Whether the prover could follow the program."""
    rng = random.Random(seed)
    premises = Premises(claims_for(WORDS)["mont_mul_lazy" if seed % 2 else "mont_mul"])
    program, words = random_program(rng, map(slot_operand, premises.slots))
    try:
        threads = list(endings(premises, program))
    except UnprovedError:
        return False
    for thread in threads:
        for variable in thread.facts.splits:
            tighten(thread.facts, variable)

    cases = rng.sample(cases[seed % 2], 12)
    starts = [all_values(premises.facts, case) for case in cases]
    inputs = {
        slot_operand(s): [value_of(x, at) for at in starts] for s, x in premises.slots.items()
    }
    outputs = Program(Listing(program, {}), words).run(inputs)
    for index, case in enumerate(cases):
        ((thread, values),) = (
            (thread, values)
            for thread in threads
            for values in [all_values(thread.facts, case)]
            if all(low <= values[v] <= high for v, (low, high) in enumerate(thread.facts.ranges))
        )
        facts = thread.facts
        assert not any(value_of(identity, values) for identity in facts.identities)
        assert all(value_of(thread.word(x), values) == outputs[x][index] for x in words)
        value = unknown(rng.choice(list(values))) * patterned(1, rng) - thread.word(words[-1])
        truth = value_of(value, values)
        assert all(value_of(stage, values) == truth for stage in stages(facts, value))
        for stage in stages(facts, value * facts.scale):
            least, most = bounds(facts, stage)
            assert least <= truth <= most
        for stage in stages(facts, value * facts.scale, WORD * facts.scale):
            assert (value_of(stage, values) - truth * facts.scale) % (WORD * facts.scale) == 0
    return True


@pytest.fixture(scope="module")
def cases():
    return [edge_cases(WORDS, lazy) for lazy in (False, True)]


def test_each_input_is_in_one_case_whose_facts_hold_for_it(cases):
    assert sum(check_program(seed, cases) for seed in range(40)) >= 20


def test_an_operand_may_be_just_below_its_limit():
    premises = Premises(claims_for(WORDS)["mont_mul_lazy"])
    facts = premises.facts
    a = premises.slots["a.word[0]"] + premises.slots["a.word[1]"] * WORD
    assert bounds(facts, unwound(facts, (a - premises.n * 2) * facts.scale)).most == -1


def test_the_largest_low_half_of_a_square_is_allowed_for():
    root = 0x1C98C0B5
    assert root**2 % WORD == WORD - 7
    square = Instruction("mul.lo.u32", ("x", slot_operand("a.word[0]"), slot_operand("a.word[0]")))
    (thread,) = endings(Premises(claims_for(WORDS)["sqr_wide"]), [square])
    assert thread.facts.span(thread.word("x")).most >= WORD - 7
