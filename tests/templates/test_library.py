"""The header's operations against GMP: on the GPU, and with the emitted PTX on an emulated one."""

import os
import re
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import pytest

from emulated import emulated
from limbsmith.architectures import newest_of
from limbsmith.choice import candidates
from limbsmith.field import Field
from limbsmith.fixed import fixed_field
from limbsmith.places import TEMPLATES
from limbsmith.render import Renderer

HERE = Path(__file__).parent


class Checks(NamedTuple):
    field: Field
    calls: list[str]


def integers(words, count=200):
    return [f"check_integers<{words}>({count})"]


def residues(words, strategy="cios", moduli=8, forms=("Modulus", "LazyModulus")):
    (field,) = candidates(words, strategy)
    warp, calls = f"Named{field.stem}", integers(words) if field.lanes == 1 else []
    for form in forms:
        calls.append(f"check_shared<{warp}, {form}>({moduli})")
        if not field.shared_memory.table_bytes:
            calls.append(f"check_own<{warp}, {warp}::{form}>({1 + field.lanes // 8})")
    return Checks(field, calls)


def fixed(n, name):
    field = fixed_field(n, name=name)
    return Checks(field, [f"check_fixed<{ring.modulus.cpp_type}>()" for ring in field.rings])


def write_program(folder, parts, adapt=lambda header: header, host_widths=()):
    """Given an argument, the program checks the host's operations alone."""
    folder.mkdir(exist_ok=True)
    for field, _ in parts:
        header = Renderer().render("arithmetic/header.cuh", field, f"Named{field.stem}")
        (folder / f"{field.stem}.cuh").write_text(adapt(header))
    headers = [f"{part.field.stem}.cuh" for part in parts]
    lines = [
        f'#include "{name}"' for name in [*headers, "integer_checks.cuh", "modular_checks.cuh"]
    ]
    lines += ["using namespace checks;", "int main(int argc, char**) {", "  if (argc > 1) {"]
    lines += [f"    check_integers_on_host<{words}>(200);" for words in host_widths]
    lines += ["  } else {", *(f"    {call};" for part in parts for call in part.calls), "  }"]
    lines += ['  std::printf("%ld", compared);', "}"]
    (folder / "program.cu").write_text("\n".join(lines))
    return folder / "program.cu"


def run(*command):
    result = subprocess.run(command, capture_output=True, text=True, timeout=500)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def build_for_gpu(nvcc, folder, parts, architecture, host_widths=()):
    is_specific = any(part.field.is_architecture_specific for part in parts)
    target = "-gencode=arch=compute_90a,code=sm_90a" if is_specific else f"-arch={architecture}"
    options = ["-std=c++17", target, "-Werror=all-warnings", f"-I{HERE}"]
    source = write_program(folder, parts, host_widths=host_widths)
    run(nvcc, *options, source, "-o", folder / "program", "-lgmpxx", "-lgmp")
    return folder / "program"


def emulate(build, folder, parts):
    return run_on_emulator(build, folder, write_program(folder, parts, emulated))


def run_on_emulator(build, folder, source):
    options = ["-std=c++20", "-include", "emulator/cuda.hpp", "-xc++"]
    options += [f"-I{path}" for path in (HERE, folder, TEMPLATES)]
    libraries = ["-xnone", build / "tests/libemulator.a", "-lgmpxx", "-lgmp"]
    run(os.environ.get("CXX", "c++"), *options, source, *libraries, "-o", folder / "program")
    return int(run(folder / "program"))


def test_on_the_emulator(build, tmp_path):
    one_word = residues(1)
    parts = [
        one_word._replace(calls=one_word.calls + integers(7)),  # 7 has no generated chains
        residues(3),
        residues(8, "tensor", moduli=2, forms=["LazyModulus"]),
        residues(12, "split:4", moduli=3),
        fixed(2**64 - 2**32 + 1, "Goldilocks"),
        fixed(2**89 - 1, "Mersenne"),
    ]
    assert emulate(build, tmp_path, parts) > 60_000


def test_rns_on_the_emulator(build, tmp_path):
    assert emulate(build, tmp_path, [residues(16, "rns", moduli=3, forms=["Modulus"])]) > 2_500


def write_kernels(folder, template, field):
    header = Renderer().render("arithmetic/header.cuh", field)
    (folder / f"arithmetic_{field.stem}.cuh").write_text(emulated(header))
    start = "emulator::shared_memory().data()"
    kernels = Renderer().render(template, field)
    kernels = kernels.replace("extern __shared__ uint4 shared[];", f"void* shared = {start};")
    kernels = kernels.replace("extern __shared__ uint4 shared_memory[];", "")
    kernels = re.sub(r"\bshared_memory\)", f"{start})", kernels)
    (folder / "kernels.cu").write_text(f"#define VALUES {field.products_at_once}\n{kernels}")


@pytest.mark.parametrize(
    ("words", "strategy", "count"), [(3, "cios", 64), (4, "split:2", 32), (16, "rns", 64)]
)
def test_a_batch_power_goes_on_over_launches(build, tmp_path, words, strategy, count):
    write_kernels(tmp_path, "kernels/batch/shared.cu", *candidates(words, strategy))
    assert run_on_emulator(build, tmp_path, HERE / "batch_power.cu") == count


def test_ecm_in_pairs_of_products(build, tmp_path):
    write_kernels(tmp_path, "kernels/ecm/shared.cu", *candidates(16, "rns"))
    assert run_on_emulator(build, tmp_path, HERE / "ecm_kernels.cu") == 64


@pytest.mark.exhaustive
@pytest.mark.parametrize(
    "shape",
    [
        *((words, "cios") for words in range(1, 49)),
        *((words, "tensor") for words in (8, 17, 64)),
        *[(4, "split:2"), (36, "split:4"), (64, "split:32"), (256, "split:32")],
        *((words, "rns") for words in (20, 48, 64)),
        *[(32, "toeplitz:4"), (128, "toeplitz:8"), (96, "convolution:8")],
    ],
    ids=str,
)
def test_each_width_on_the_emulator(build, tmp_path, shape):
    moduli = 8 if shape[0] <= 8 else 3
    assert emulate(build, tmp_path, [residues(*shape, moduli)]) > 200


def test_nvcc_compiles_every_operation_and_the_host_runs_its_own(nvcc, tmp_path):
    parts = [residues(2, forms=["Modulus"]), residues(4, "split:2", forms=["LazyModulus"])]
    program = build_for_gpu(nvcc, tmp_path, [*parts, fixed(2**32 - 5, "Small")], "sm_75", [2])
    assert run(program, "on the host") == str(200 * 38)
    assert b"evaluate_own" in program.read_bytes()


def test_only_a_power_needs_local_memory_and_it_shares_none(nvcc, tmp_path):
    write_program(tmp_path, [residues(3)])
    options = ["-std=c++17", "-ptx", f"-I{tmp_path}", "-o", tmp_path / "kernels.ptx"]
    run(nvcc, *options, HERE / "local_memory.cu")
    kernels = (tmp_path / "kernels.ptx").read_text().split(".entry ")[1:]
    frames = {k.partition("(")[0]: re.findall(r"__local_depot\d+\[(\d+)", k) for k in kernels}
    array, table, exponent = 4 * 12, 4 * 12, 8
    assert frames["without_arrays"] == []
    assert int(*frames["with_an_array_after_a_power"]) >= array + table + exponent


@pytest.mark.gpu
def test_on_the_gpu(nvcc, tmp_path):
    parts = [
        *(residues(words, moduli=20) for words in (1, 2, 3, 8, 13)),
        residues(32, forms=["Modulus"]),
        Checks(candidates(48, "cios")[0], integers(48)),
        residues(9, "tensor"),
        residues(24, "tensor", forms=["Modulus"]),
        residues(6, "split:2"),
        residues(64, "split:8", forms=["Modulus"]),
        residues(64, "split:32"),
        residues(128, "toeplitz:16", forms=["LazyModulus"]),
        residues(96, "convolution:8", forms=["Modulus"]),
        *(residues(words, "rns", forms=["Modulus"]) for words in (16, 48) if newest_of("") == 90),
        fixed(2**255 - 19, "Curve25519"),
        fixed(2**256 - 2**32 - 977, "Secp256k1"),
        fixed(0x73EDA753299D7D483339D80809A1D80553BDA402FFFE5BFEFFFFFFFF00000001, "Bls"),
    ]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        programs = pool.map(
            lambda part: build_for_gpu(nvcc, tmp_path / part.field.stem, [part], "native"), parts
        )
        assert min(int(run(program)) for program in programs) > 200
