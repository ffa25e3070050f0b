"""A mistake with the header does not compile, or stops its kernel with a message."""

import os
import shutil
import subprocess
from functools import cache
from pathlib import Path

import pytest

from emulated import emulated
from limbsmith.architectures import newest_of
from limbsmith.choice import candidates
from limbsmith.fixed import fixed_field
from limbsmith.render import Renderer

HERE = Path(__file__).parent

KERNEL = """
using namespace limbsmith;
__global__ void kernel(const Modulus<8> whole, Number<8> n, Number<8>* out) {
  const auto m = Warp::bind(whole, nullptr);
  using R = Residue<Warp::Modulus>;
  R x(Warp::load(n), m);
  Warp::Slice slice{};
  STATEMENT;
  Warp::store(*out, x.value());
}
"""
RIGHT = """
x = x.pow((whole.n >> 2) + 1).pow(3) * R(7, m) / -3 + R(n == *out, m);
x = select(x == 1 || 2 != x || x != x || n == 0 || 1 == n || n != *out || n < 3, x, -x);
to_mont(slice, select(n != 0, slice, x.value()), m);
for (const auto item : Warp::items(9)) item.store(out, item.load(out))
"""


@cache
def header(words, strategy):
    return Renderer().render("arithmetic/header.cuh", *candidates(words, strategy), "Warp")


def check_syntax(compiler, standard, statement):
    source = emulated(header(8, "split:4")) + KERNEL.replace("STATEMENT", statement)
    options = [f"-std={standard}", "-fsyntax-only", "-Werror", "-Wno-unknown-pragmas", f"-I{HERE}"]
    command = [compiler, *options, "-include", "emulator/cuda.hpp", "-xc++", "-"]
    return subprocess.run(command, input=source, capture_output=True, text=True)


@pytest.mark.parametrize("compiler", [os.environ.get("CXX", "c++"), "clang++"])
def test_the_right_forms_compile_as_cpp20(compiler):
    result = check_syntax(shutil.which(compiler) or pytest.skip("needs clang"), "c++20", RIGHT)
    assert result.returncode == 0, result.stderr


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ("x = x.pow((x.modulus().n >> 2) + 1)", "LaneSlice"),
        ("x = x.pow(x.value())", "the whole exponent"),
        ("x = R(Number<2>{7}, m)", "Number<2>"),
        ("x = R(Warp::Slice{7}, m)", "LaneSlice"),
        ("if (x.value() == slice) return", "LaneSlice"),
        ("to_mont(slice, Number<2>{7}, m)", "Number<2>"),
        ("Modulus<8> unprepared{n}", "Modulus<8>"),
        ("LazyModulus<8> unprepared{n, n, n, 1}", "LazyModulus<8>"),
        ("x = x.pow(0.5)", "not a floating-point number"),
        ("x = R(0.5, m)", "not a floating-point number"),
        ("x *= 0.5F", "not a floating-point number"),
    ],
)
def test_what_does_not_compile(statement, message):
    result = check_syntax(os.environ.get("CXX", "c++"), "c++20", statement)
    assert (result.returncode, message in result.stderr) == (1, True)


@pytest.mark.parametrize("standard", ["c++17", "c++20"])
def test_nvrtc_compiles_the_header(nvrtc, standard):
    fixed = Renderer().render("arithmetic/header.cuh", fixed_field(2**89 - 1, name="Prime"))
    source = header(8, "tensor") + fixed + KERNEL.replace("STATEMENT", RIGHT)
    assert b".entry" in nvrtc.compile(source, {}, "compute_80", standard)


ANYWHERE = {
    "unprepared": "call prepare()",
    "negative exponent": "the exponent is negative",
    "division by zero": "has no inverse",
}
IN_A_WARP = dict.fromkeys(
    ["return before bind", "return after bind", "branch", "branches of equal work", "loop on data"],
    "all 32 lanes",
)
WITH_A_TABLE = {
    "warp returns before bind": "every thread of the block",
    "no shared memory": "needs shared memory",
    "short array": "too little shared memory",
    "short launch": "too little shared memory",
}
IN_A_BLOCK = {"warp branches": ""}  # the launch fails, but not with our message


@pytest.mark.gpu
@pytest.mark.parametrize(
    ("words", "strategy", "loud"),
    [
        (8, "cios", ANYWHERE),
        (32, "split:8", ANYWHERE | IN_A_WARP),
        (8, "tensor", ANYWHERE | IN_A_WARP | WITH_A_TABLE),
        (32, "toeplitz:4", ANYWHERE | IN_A_WARP | WITH_A_TABLE),
        (16, "rns", ANYWHERE | IN_A_WARP | WITH_A_TABLE | IN_A_BLOCK),
    ],
)
def test_what_stops_its_kernel(nvcc, tmp_path, words, strategy, loud):
    if not candidates(words, strategy)[0].runs_on(newest_of("")):
        pytest.skip(f"this card lacks {strategy}")
    (tmp_path / "warp.cuh").write_text(header(words, strategy))
    target = "-gencode=arch=compute_90a,code=sm_90a" if strategy == "rns" else "-arch=native"
    options = ["-std=c++17", target, "-DNDEBUG", f"-DWORDS={words}", f"-I{tmp_path}"]
    program = tmp_path / "program"
    libraries = ["-lgmpxx", "-lgmp"]
    subprocess.run([nvcc, *options, HERE / "mistakes.cu", "-o", program, *libraries], check=True)
    for name in ["none", *ANYWHERE, *IN_A_WARP, *WITH_A_TABLE, *IN_A_BLOCK]:
        result = subprocess.run([program, name], capture_output=True, text=True, timeout=60)
        if name in loud:
            assert (result.returncode, loud[name] in result.stderr) == (1, True), name
        else:
            assert result.stdout == "ran\n", name
