"""The interpreter itself, against values worked out from the PTX manual."""

import pytest

from limbsmith.errors import Error
from limbsmith.interpreter.program import Program
from limbsmith.ptx.parser import parse

TOP = 2**32 - 1


def run(text, **inputs):
    program = Program(parse(text), ["r"])
    return program.run({name: [value] for name, value in inputs.items()})["r"][0]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("add.cc.u32 t, x, 1; addc.u32 r, 5, 0;", 6),
        ("add.cc.u32 t, x, 1; add.u32 t, 0, 0; addc.u32 r, 5, 0;", 6),
        ("add.cc.u32 t, x, 1; addc.cc.u32 t, 0, 0; addc.u32 r, 5, 0;", 5),
        ("sub.cc.u32 t, 0, x; subc.u32 r, 0, 0;", TOP),
        ("sub.cc.u32 t, x, x; subc.u32 r, 0, 0;", 0),
        ("mad.lo.cc.u32 t, x, x, x; madc.hi.u32 r, x, x, 0;", TOP),
        ("shf.l.wrap.b32 r, x, 2, 1;", 5),
        ("dp4a.u32.u32 r, 0x04030201, 0x80000100, 7;", 4 * 128 + 2 + 7),
        ("dp4a.u32.u32 r, x, x, x;", 4 * 255 * 255 - 1),
        ("xor.b32 r, x, 5;", TOP - 5),
        ("shr.s32 r, x, 31;", TOP),
        ("shl.b32 r, x, 1; // add.u32 r, 0, 0;", TOP - 1),
        ("setp.ne.u32 p, x, 0; selp.u32 r, 1, 2, p;", 1),
    ],
)
def test_semantics(text, expected):
    assert run(text, x=TOP) == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("add.u32 r, x, y;", "y is read before"),
        ("addc.u32 r, x, x;", "carry flag is read before"),
        ("div.u32 r, x, x;", "does not know div.u32"),
    ],
)
def test_undefined_behaviour_is_an_error(text, message):
    with pytest.raises(Error, match=message):
        run(text, x=1)
