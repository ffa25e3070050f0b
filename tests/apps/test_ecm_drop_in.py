"""limbsmith-ecm in GMP-ECM's place: beside it, and under the command lines of its wrappers."""

import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from ecm_support import HARD, gmp_ecm, needs_gmp_ecm, saved

# The curve 3:1453027360 finds this factor in stage 2, at the prime 7393.
N = 66955751844124594814248420514215108438425124740949701470891
FACTOR = 197002597249
SIGMA = 1453027360


def comparable(stdout):
    """Without the banner, times, a residue's origin, and whether primes were proven."""
    text = stdout.split("\n", 1)[1]
    text = re.sub(r" took \d+ms| saved .*", "", text)
    return text.replace("probable prime", "prime").replace("Probable prime", "Prime")


def residues(path):
    return [{key: line.get(key) for key in ("SIGMA", "A", "B1", "X")} for line in saved(path)]


def on(device):
    return ["-gpu"] if device == "gpu" else ["--device", "cpu"]


@needs_gmp_ecm
@pytest.mark.parametrize(
    ("number", "arguments"),
    [
        (N, ["-sigma", f"3:{SIGMA}", 7392]),
        (N, ["-sigma", f"3:{SIGMA}", 7393, "1e5"]),
        (N, ["-sigma", f"3:{SIGMA}", 7392, "7e3-8e3"]),
        (N, ["-param", 3, "-sigma", hex(SIGMA), "-one", "-k", 3, "-maxmem", 99, 7392, 0]),
        (N, ["-sigma", "3:7", "5e4"]),
        (N, ["-sigma", 7, 1000, 999]),
        ("(2^197+1)/3", ["-sigma", f"3:{SIGMA}", 7392]),
        ("2^457-1", ["-sigma", "1:12345", 1000]),
        ("2^457-1", ["-sigma", "2:12345", 1000]),
        (1000003, ["-sigma", "3:9", "1e4"]),
    ],
)
def test_output_and_status_are_gmp_ecms(ecm, number, arguments):
    ours, theirs = ecm(*arguments, stdin=str(number)), gmp_ecm(*arguments, stdin=str(number))
    assert comparable(ours.stdout) == comparable(theirs.stdout)
    assert ours.returncode == theirs.returncode


@needs_gmp_ecm
@pytest.mark.parametrize("param", [0, 1, 2, 3])
def test_every_param_resumes_and_extends_in_both_directions(ecm, device, tmp_path, param):
    ours, theirs, extended, whole = (tmp_path / name for name in "abcd")
    first = 2**32 - 3 if param % 2 else 2**64 - 3
    ecm(*on(device), "-c", 3, "-sigma", f"{param}:{first}", "-save", ours, 300, 0, stdin="2^107-1")
    for sigma in range(first, first + 3):
        for path, b1 in [(theirs, 300), (whole, 900)]:
            gmp_ecm("-sigma", f"{param}:{sigma}", "-savea", path, b1, 0, stdin="2^107-1")
    assert residues(ours) == residues(theirs)
    assert ecm(*on(device), "-resume", theirs, "-save", extended, 900, 0).returncode == 0
    assert residues(extended) == residues(whole)
    back = gmp_ecm("-resume", extended, 900, 0)
    assert (back.stderr, back.stdout.count("Resuming")) == ("", 3)


@needs_gmp_ecm
@pytest.mark.parametrize("param", [0, 1, 2, 3])
def test_stage_2_of_every_param_finds_what_gmp_ecm_finds(ecm, device, tmp_path, param):
    path = tmp_path / "save"
    n = 10000019 * (2**89 - 1)
    for sigma in range(10, 40):
        gmp_ecm("-sigma", f"{param}:{sigma}", "-savea", path, 100, 0, stdin=str(n))
    lucky = [
        line
        for line in path.read_text().splitlines()
        if "in step 2" in gmp_ecm("-resume", "-", 100, 2046, stdin=line + "\n").stdout
    ]
    assert lucky
    for line in lucky:
        (report,) = ecm.json(*on(device), "-resume", "-", 100, 4000, stdin=line)
        assert [(find["factor"], find["stage"], find["param"]) for find in report["finds"]] == [
            ("10000019", 2, param)
        ]


@needs_gmp_ecm
def test_a_curve_given_by_its_coefficient_extends(ecm, device, tmp_path):
    start, extended, whole = (tmp_path / name for name in "abc")
    for path, b1 in [(start, 100), (whole, 500)]:
        gmp_ecm("-A", 5, "-x0", 7, "-save", path, b1, 0, stdin=str(HARD))
    ecm(*on(device), "-resume", start, "-save", extended, "100-500", 0)
    assert residues(extended) == residues(whole)
    assert gmp_ecm("-resume", extended, 500, 0).stderr == ""


@needs_gmp_ecm
def test_resumed_curves_are_printed_as_gmp_ecm_prints_them(ecm, tmp_path):
    path = tmp_path / "save"
    ecm("-c", 3, "-sigma", f"3:{SIGMA - 2}", "-save", path, 7392, 0, stdin=str(N))
    ours, theirs = ecm("-resume", path, 7392), gmp_ecm("-resume", path, 7392)
    assert comparable(ours.stdout) == comparable(theirs.stdout)
    assert ours.returncode == theirs.returncode != 0
    assert "few curves to resume" in ecm("--json", "-resume", path, 7392).stderr


def test_a_damaged_save_line_is_named_and_the_rest_resume(ecm, tmp_path):
    path = tmp_path / "save"
    ecm("-c", 3, "-sigma", f"3:{SIGMA - 2}", "-save", path, 7392, 0, stdin=str(N))
    text = path.read_text().replace("X=0x", "X=0x1", 1).replace("\n", "\r\n\r\n")
    result = ecm("-q", "-resume", "-", 7392, stdin=text.encode("utf-16"))
    assert (result.returncode, result.stdout) == (1, f"{FACTOR} {N // FACTOR}\n")
    assert "line 1: it is damaged" in result.stderr


def test_several_processes_append_to_one_file(ecm, tmp_path):
    path = tmp_path / "save"
    path.write_text("# no newline ends this")

    def append(first):
        options = ["--threads", 1, "-gpucurves", 10, "-c", 500, "-sigma", f"3:{first}"]
        return ecm(*options, "-savea", path, 20, 0, stdin=str(HARD)).returncode

    with ThreadPoolExecutor() as pool:
        assert list(pool.map(append, [100, 600, 1100])) == [0, 0, 0]
    assert path.read_text().startswith("# no newline ends this\nMETHOD=ECM;")
    assert sorted(int(line["SIGMA"]) for line in saved(path)[1:]) == list(range(100, 1600))


def test_as_yafu_runs_it(ecm, device, tmp_path):
    path = tmp_path / "gpu_ecm_resume.txt"
    card = ["-gpu", "-cgbn", "-gpudevice", 0] if device == "gpu" else on(device)
    options = ["-sigma", f"3:{SIGMA - 31}", "-save", path, *card, "-gpucurves", 32]
    first = ecm(*options, 1000, 1, stdin=f"{N}\n")
    assert re.match(r"\d+", first.stdout.split("Computing ", 1)[1])[0] == "32"

    part = tmp_path / "part"
    part.write_text(path.read_text().splitlines(keepends=True)[-1])
    second = ecm("-resume", part, 7392)
    before, factor = next(s for s in second.stdout.splitlines() if "*" * 10 in s).split(":", 1)
    assert (before[-1], int(factor)) == ("2", FACTOR)
    assert "GPU" not in second.stdout
    assert first.stderr == second.stderr == ""


def test_as_ecm_py_runs_it(ecm):
    assert re.search(r"\((\d+) digits\)", ecm(10, stdin=str(N)).stdout)[1] == "59"
    result = ecm("-one", "-c", 3, "-maxmem", 500, "-sigma", f"3:{SIGMA - 2}", 7392, stdin=str(N))
    lines = result.stdout.splitlines()
    assert lines[0].startswith("GMP-ECM")
    assert sum(line.startswith("Step 2 took") for line in lines) == 3
    found = next(i for i, line in enumerate(lines) if "Factor found" in line)
    using = [line for line in lines[:found] if line.startswith("Using")][-1].split(", ")
    assert (using[0], using[-1]) == ("Using B1=7392", f"sigma=3:{SIGMA}")
    assert lines[found + 1] == f"Found prime factor of 12 digits: {FACTOR}"


def test_as_ecm_wrapper_runs_it(ecm, device):
    options = [*on(device), "-gpucurves", 4, "-v", "-timestamp", "-param", 3, "-sigma", SIGMA - 3]
    text = ecm(*options, "-c", 4, 7392, 739300, stdin=str(N)).stdout
    assert re.search(r"GMP-ECM (\d+\.\d+)", text)
    assert re.search(r"sigma=(\d+):(\d+).*\((\d+) curves\)", text).groups() == (
        ("3", str(SIGMA - 3), "4")
    )
    assert f"PU: factor {FACTOR} found in Step 2 with curve 3 (-sigma 3:{SIGMA})\n" in text
    assert f"Factor found in step 2: {FACTOR}\nFound prime factor of 12 digits: {FACTOR}\n" in text
    assert re.search(r"^Computing 4 Step 2 on [CG]PU took \d+ms$", text, re.MULTILINE)
    assert re.search(r"^\[\w{3} \w{3} [ \d]\d \d\d:\d\d:\d\d \d{4}\]$", text, re.MULTILINE)
    assert "Expected number of curves to find a factor of n digits" in text


def test_param_0_on_a_fermat_number_runs_on_several_threads(ecm):
    options = ["--device", "cpu", "--threads", 4, "-c", 16, "-sigma", "0:7"]
    result = ecm(*options, 2000, stdin="(2^512+1)/2424833")
    assert (result.returncode, result.stdout.count("Step 2 took")) == (0, 16)


def test_a_save_line_keeps_gmp_ecms_reading_and_any_bytes_in_who(ecm):
    line = b"METHOD=ECM; PARAM=3; SIGMA=7; B1=10; N=2^2^7+1; X=0x5; WHO=J\xfcrgen \xff@h;\n"
    (report,) = ecm.json("-resume", "-", 10, 0, stdin=line)
    assert report["n"] == "16385"
