"""`limbsmith emit` and `limbsmith inspect`, as users run them."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from limbsmith.cli import main
from limbsmith.names import PUBLIC_TYPES
from limbsmith.strategies import fields_for

HERE = Path(__file__).parent
GENERATOR = HERE.parents[1] / "generator"


def limbsmith(*arguments, **environment):
    environment = os.environ | {"PYTHONPATH": str(GENERATOR)} | environment
    command = [sys.executable, "-m", "limbsmith", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, env=environment)


def output_of(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


@pytest.mark.parametrize("file_format", ["cuh", "ptx"])
@pytest.mark.parametrize(
    ("words", "strategy"), [(13, "auto"), (28, "tensor"), (36, "split:4"), (48, "toeplitz")]
)
def test_output_is_deterministic_and_fits_the_page(words, strategy, file_format):
    options = ["--words", words, "--strategy", strategy, "--format", file_format]
    first, second = (limbsmith("emit", *options, PYTHONHASHSEED=seed).stdout for seed in "12")
    assert first == second
    assert 40 < max(map(len, first.splitlines())) <= 100


def test_each_routine_states_its_contract_and_cost():
    header = limbsmith("emit", "--words", 4).stdout
    comments = {
        name: " ".join(comment.replace("//", "").split())
        for comment, name in re.findall(
            r"((?://.*\n)+)__device__ __forceinline__ void (\w+)\(\n", header
        )
    }
    assert len(comments) == header.count('R"ptx(')
    assert all(re.search("Needs: .* Gives: .* Cost: ", text) for text in comments.values())
    assert "a, b < n. Gives: r < n." in comments["mont_mul"]
    assert "4n < R; a, b < 2n. Gives: r < 2n." in comments["mont_mul_lazy"]
    assert "32 wide and 4 low multiplies" in comments["mont_mul"]
    assert "26 wide and 4 low multiplies" in comments["mont_sqr"]


def test_the_architecture_decides_the_strategy_and_the_contract_names_its_needs():
    assert "Tensor<" not in limbsmith("emit", "--words", 16).stdout
    header = " ".join(limbsmith("emit", "--words", 16, "--arch", "8.0").stdout.split())
    assert "limbsmith emit --words 16 --strategy tensor" in header
    needs = "all 32 lanes of the warp, with the same m, and m's table and scratch in shared memory"
    assert header.replace(" //", "").count(needs) == 14


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--words 16 --strategy fast", "no strategy 'fast'; choose from auto, cios, "),
        ("--words 7 --strategy tensor", "no field for 7 words: tensor has 8 to 64 words"),
        ("--words 49 --strategy cios", "no field for 49 words: cios has 1 to 48 words"),
        ("--words 16 --strategy split:3", "'split:3' has no field for 16 words"),
        ("--words 16 --strategy tensor --arch 75", "tensor needs sm_80, not sm_75"),
        ("--words 16 --arch 70", "'70' is no GPU architecture"),
    ],
)
def test_a_bad_strategy_is_named(options, message):
    result = limbsmith("emit", *options.split())
    assert (result.returncode, result.stdout) == (1, "")
    assert message in result.stderr


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("", "give --words N or --modulus"),
        ("--words 2 --name Cios", "one of Limbsmith's own types"),
        ("--modulus 2^64", "must be odd and at least 3, but this is even"),
        ("--modulus 1", "must be odd and at least 3, but this is less"),
        ("--modulus 2^64+1 --words 2", "has 65 bits, and 2 words hold 64"),
        ("--modulus 2^1536+1", "at most 48 words, not 49"),
        ("--modulus 2^255-19 --strategy tensor", "needs the strategy cios"),
        ("--modulus 7 --strategy fast", "there is no strategy 'fast'"),
        ("--modulus 7x", "cannot read '7x'"),
        ("--modulus 7 --name A{};int", "is no name"),
        ("--modulus 7 --name Residue", "one of Limbsmith's own types"),
        ("--modulus 7 --name Number", "one of Limbsmith's own types"),
        ("--modulus 7 --name LIMBSMITH_AES", "own types or macros"),
    ],
)
def test_a_bad_fixed_modulus_is_named(options, message, capsys):
    assert main(["emit", *options.split()]) == 1
    assert message in capsys.readouterr().err


def test_a_name_is_free_unless_the_header_has_a_public_type_of_it(capsys):
    assert main(["emit", "--words", "1", "--name", "Warp"]) == 0
    header = capsys.readouterr().out
    assert "using Warp = Cios<1>;" in header
    public = re.sub(r"(?ms)^namespace (?:limbsmith::)?internal \{.*?^\}  // namespace", "", header)
    head = r"(?m)^(?:struct|class|enum class|enum|using)\s+(?:alignas[^)]*\)\s+)?([A-Z]\w*)"
    strategies = {field.cpp_name.partition("<")[0] for w in (32, 96) for field in fields_for(w)}
    assert {*re.findall(head, public), *strategies} == {*PUBLIC_TYPES, "Warp"}


def test_a_fixed_modulus_is_inspected_and_ptxas_accepts_it(nvcc, tmp_path):
    options = ["--modulus", "2^89-1", "--name", "Mersenne"]
    report = json.loads(limbsmith("inspect", *options, "--json", PATH="").stdout)
    assert (report["words"], report["routines"][0]["wide_multiplies"]) == (3, 10)
    limbsmith("emit", *options, "--format", "ptx", "-o", tmp_path / "a.ptx")
    output_of(nvcc, "-arch=sm_75", "-cubin", "-rdc=true", "a.ptx", cwd=tmp_path)
    assert b"limbsmith_mont_mul_3_Mersenne" in (tmp_path / "a.cubin").read_bytes()


def test_headers_that_do_not_belong_together_are_kept_apart(nvcc, tmp_path):
    """Each file's kernel gets its own modulus, and another version's header is refused."""
    source = """
        #include "modulus.cuh"
        template <class M> __global__ void square(limbsmith::Residue<M>* x) { *x = x->square(); }
        template __global__ void square(limbsmith::Residue<limbsmith::FixedModulus>*);"""
    (tmp_path / "a.cu").write_text(source)
    kernels = set()
    for n in (7, 11):
        limbsmith("emit", "--modulus", n, "-o", tmp_path / "modulus.cuh")
        kernels |= {
            *re.findall(
                r"\.entry (\w+)", output_of(nvcc, "-ptx", "a.cu", "-o", "/dev/stdout", cwd=tmp_path)
            )
        }
    assert len(kernels) == 2
    older = [nvcc, "-E", "-DLIMBSMITH_LIBRARY=1", tmp_path / "a.cu"]
    assert b"different versions" in subprocess.run(older, capture_output=True).stderr


@pytest.mark.parametrize(
    "misuse",
    ["Residue<Modulus<1>> sum{};", "Residue x(Number<1>{}, Modulus<1>{});"],
    ids=["no modulus", "a temporary modulus"],
)
def test_a_residue_without_a_lasting_modulus_does_not_compile(nvcc, tmp_path, misuse):
    main(["emit", "--words", "1", "-o", str(tmp_path / "one.cuh")])
    source = f'#include "one.cuh"\nusing namespace limbsmith; __global__ void f() {{ {misuse} }}'
    (tmp_path / "a.cu").write_text(source)
    result = subprocess.run([nvcc, "-ptx", "a.cu"], capture_output=True, cwd=tmp_path)
    assert b"deleted function" in result.stderr


def test_a_rounded_width_is_announced():
    result = limbsmith("emit", "--words", 5, "--strategy", "split:2")
    assert "split:2 rounds the width up to 6 words" in result.stderr
    assert "R = 2^192" in result.stdout


def test_only_a_generated_or_empty_file_is_replaced(tmp_path, capsys):
    path = tmp_path / "k.cu"
    path.touch()
    for options in (["--words", "1", "--format", "ptx"], ["--words", "2"], ["--words", "1"]):
        assert main(["emit", *options, "-o", str(path)]) == 0
    for own in (b"__global__ void k() {}", b"\n// caf\xe9\n" + path.read_bytes()):
        path.write_bytes(own)
        assert main(["emit", "--words", "2", "-o", str(path)]) == 1
        assert "was not written by Limbsmith" in capsys.readouterr().err
        assert path.read_bytes() == own


def test_an_unchanged_file_is_not_rewritten(tmp_path):
    path = tmp_path / "a header.cuh"
    limbsmith("emit", "--words", 2, "-o", path)
    os.utime(path, (1, 1))
    limbsmith("emit", "--words", 2, "-o", path)
    assert path.stat().st_mtime == 1
    limbsmith("emit", "--words", 3, "-o", path)
    assert "Number<3>" in path.read_text()


@pytest.mark.parametrize("words", ["0", "-1", "abc", "1025", "8.0", "", "9" * 5000])
def test_a_bad_width_is_named(words):
    result = limbsmith("emit", f"--words={words}")
    assert (result.returncode, result.stdout) == (1, "")
    assert f"from 1 to 1024, not '{words}'" in result.stderr


@pytest.mark.parametrize("file_format", ["cuh", "ptx"])
def test_a_file_names_the_command_that_writes_it_again(capsys, file_format):
    assert main(["emit", "--words", "1", "--aes-rounds", "3", "--format", file_format]) == 0
    text = capsys.readouterr().out
    assert main(re.search(r"//   limbsmith (emit .*)", text)[1].split()) == 0
    assert capsys.readouterr().out == text


@pytest.mark.parametrize("rounds", ["0", "33", "ten", ""])
def test_a_bad_number_of_rounds_is_named(rounds):
    result = limbsmith("emit", "--words", 1, f"--aes-rounds={rounds}")
    assert (result.returncode, result.stdout) == (1, "")
    assert f"from 1 to 32 AES rounds, not '{rounds}'" in result.stderr


@pytest.mark.parametrize(
    ("name", "cause"),
    [("absent/a.cuh", "No such file"), ("loop", "Too many levels"), (".", "Is a directory")],
)
def test_an_unwritable_file_is_named(tmp_path, capsys, name, cause):
    (tmp_path / "loop").symlink_to("loop")
    assert main(["emit", "--words", "1", "-o", str(tmp_path / name)]) == 1
    assert f"cannot write {tmp_path / name}: {cause}" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("redirection", "cause"), [(">&-", "it is closed"), (">/dev/full", "No space left on device")]
)
def test_an_unwritable_stdout_is_named(redirection, cause):
    command = f'"$0" -m limbsmith prove --words 1 {redirection}'
    environment = os.environ | {"PYTHONPATH": str(GENERATOR), "PYTHONUNBUFFERED": ""}
    result = subprocess.run(
        ["/bin/sh", "-c", command, sys.executable], capture_output=True, text=True, env=environment
    )
    assert result.returncode == 1
    assert result.stderr == f"limbsmith: cannot write to stdout: {cause}\n"


@pytest.mark.parametrize(
    ("options", "is_ptx"),
    [("-o a.ptx", True), ("-o a.h", False), ("-o a.ptx --format cuh", False)],
)
def test_the_format_follows_the_files_name_unless_it_is_given(
    tmp_path, monkeypatch, options, is_ptx
):
    monkeypatch.chdir(tmp_path)
    assert main(["emit", "--words", "1", *options.split()]) == 0
    assert ("\n.version " in Path(options.split()[1]).read_text()) == is_ptx


@pytest.mark.parametrize(
    ("arguments", "message"),
    [("emit --word 1", "unrecognized arguments"), ("help", r"cache'?\)$")],
)
def test_no_abbreviation_is_taken_and_no_internal_command_is_offered(capsys, arguments, message):
    with pytest.raises(SystemExit):
        main(arguments.split())
    assert re.search(message, capsys.readouterr().err)


@pytest.mark.parametrize(("words", "architecture"), [(1, 75), (7, 90), (16, 120)])
def test_ptxas_accepts_the_ptx(nvcc, tmp_path, words, architecture):
    limbsmith("emit", "--words", words, "--format", "ptx", "-o", tmp_path / "a.ptx")
    output_of(nvcc, f"-arch=sm_{architecture}", "-cubin", "-rdc=true", "a.ptx", cwd=tmp_path)
    assert f"limbsmith_mont_sqr_lazy_{words}".encode() in (tmp_path / "a.cubin").read_bytes()


@pytest.mark.parametrize(
    ("words", "strategy", "architecture"),
    [(9, "tensor", 80), (6, "split:2", 75), (32, "toeplitz", 120)],
)
def test_ptxas_accepts_a_warps_ptx(nvcc, tmp_path, words, strategy, architecture):
    options = ["--words", words, "--strategy", strategy, "--format", "ptx"]
    limbsmith("emit", *options, "-o", tmp_path / "a.ptx")
    output_of(nvcc, f"-arch=sm_{architecture}", "-cubin", "-rdc=true", "a.ptx", cwd=tmp_path)
    assert (
        f"limbsmith_mont_mul_{words}_{strategy[:5]}".encode() in (tmp_path / "a.cubin").read_bytes()
    )


def warp_program(nvcc, folder, architecture):
    for strategy in ("cios", "tensor", "split:8", "toeplitz:4"):
        header = folder / f"{strategy.partition(':')[0]}.cuh"
        limbsmith("emit", "--words", 32, "--strategy", strategy, "-o", header)
    options = ["-std=c++17", f"-arch={architecture}", "-Werror=all-warnings", "-I."]
    output_of(nvcc, *options, HERE / "warp_program.cu", "-o", "program", cwd=folder)
    return folder / "program"


def test_all_strategies_compile_together(nvcc, tmp_path):
    assert b"fifth_powers" in warp_program(nvcc, tmp_path, "sm_80").read_bytes()


@pytest.mark.gpu
def test_all_strategies_run_in_a_users_kernel(nvcc, tmp_path):
    expected = sum(i**5 for i in range(45))
    assert output_of(warp_program(nvcc, tmp_path, "native")) == f"{expected}\n" * 3


def users_program(nvcc, folder, architecture):
    limbsmith("emit", "--words", 2, "-o", folder / "two.cuh")
    limbsmith("emit", "--words", 3, "--aes-rounds", 2, "-o", folder / "three.cuh")
    options = ["-std=c++17", f"-arch={architecture}", "-Werror=all-warnings", "-I."]
    output_of(nvcc, *options, HERE / "two_widths.cu", "-o", "program", cwd=folder)
    return folder / "program"


def test_two_widths_compile_together_and_prepare_a_modulus(nvcc, tmp_path):
    n = 2**64 - 59
    expected = [2**128 % n, 0, -pow(n, -1, 2**32) % 2**32, 1, 1, 1, 2, 2**31 - 1]
    printed = output_of(users_program(nvcc, tmp_path, "sm_75"), "on the host")
    assert list(map(int, printed.split())) == expected


@pytest.mark.gpu
def test_two_widths_run_in_one_kernel(nvcc, tmp_path):
    assert output_of(users_program(nvcc, tmp_path, "native")) == "486 486 98989898 98989898\n"


def test_inspection_counts_and_compiles(nvcc):
    report = json.loads(limbsmith("inspect", "--words", 5, "--json", "--nvcc", nvcc).stdout)
    routines = {entry["name"]: entry for entry in report["routines"]}
    assert routines["mont_mul"]["wide_multiplies"] == 50
    assert routines["mont_sqr_lazy"]["wide_multiplies"] == 40
    for entry in routines.values():
        assert entry["wide_multiplies"] == entry["least_wide_multiplies"]
        assert entry["registers"] > 10
        assert entry["spill_bytes"] == 0
    ladder = next(entry for entry in report["kernels"] if entry["name"] == "ecm_ladder")
    assert 4 * 50 + 4 * 40 + 10 <= ladder["wide_multiplies"] < 400
    assert routines["mul_add_crossed"]["wide_multiplies"] == 4
    assert routines["aes_round_compact"]["ptx_mix"]["ld"] == 16
    kernels = {entry["name"] for entry in report["kernels"]}
    assert {"cryptonight_fill", "cryptonight_mix", "cryptonight_fold"} <= kernels
    if shutil.which("cuobjdump") and shutil.which("nvdisasm"):
        assert routines["aes_10_rounds_replicated"]["sass_mix"]["LDS"] == 160
        assert 50 <= routines["mont_mul_lazy"]["sass_wide_multiplies"] <= 55


def test_inspection_leads_with_its_answer(nvcc):
    lines = limbsmith("inspect", "--words", 4, "--arch", 90, "--nvcc", nvcc).stdout.splitlines()
    assert lines[0] == "4 words (128 bits), cios, sm_90"
    assert re.fullmatch(r"multiply  32 wide multiplies, \d+ registers", lines[2])
    assert len(lines) < 15


def test_inspection_without_nvcc_shows_the_ptx():
    result = limbsmith("inspect", "--words", 8, "--strategy", "cios", "--verbose", PATH="")
    assert re.search(r"^mont_mul +128 +128 +- ", result.stdout, re.MULTILINE)
    assert re.search(r"^aes_10_rounds_replicated +0 ", result.stdout, re.MULTILINE)
    assert "need nvcc" in " ".join(result.stdout.split())


def test_inspection_names_the_strategy_and_compares_the_candidates():
    report = json.loads(limbsmith("inspect", "--words", 12, "--json", PATH="").stdout)
    candidates = {entry["strategy"]: entry for entry in report["candidates"]}
    assert (report["strategy"], report["lanes"]) == ("tensor", 1)
    assert candidates["cios"]["wide_multiplies"] == candidates["split:4"]["wide_multiplies"] == 288
    assert candidates["tensor"]["wide_multiplies"] == 144 + 12
    assert candidates["tensor"]["matrix_products"] == 24 / 32
    assert max(candidates, key=lambda name: candidates[name]["rates"]["mul"]) == "tensor"
    text = limbsmith("inspect", "--words", 12, "--arch", 75, PATH="").stdout
    assert re.search(r"^cios \* +12 +288 ", text, re.MULTILINE)
    assert "tensor" not in text


def test_inspection_spells_a_strategy_as_the_option_and_the_candidates_do():
    options = ["--words", 4, "--strategy", "split:2", "--json"]
    report = json.loads(limbsmith("inspect", *options, PATH="").stdout)
    assert (report["strategy"], report["lanes"]) == ("split:2", 2)
    assert "split:2" in {entry["strategy"] for entry in report["candidates"]}


@pytest.mark.parametrize("request_", ["75,90", "native", "auto"])
def test_inspection_without_nvcc_takes_every_form_of_architecture(request_):
    result = limbsmith("inspect", "--words", 8, "--arch", request_, "--json", PATH="")
    assert json.loads(result.stdout)["strategy"] == "tensor"
