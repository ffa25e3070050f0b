"""limbsmith-ecm, as people and their scripts use it."""

import json
import os
import pty
import random
import re
import resource
import signal
import subprocess

import pytest

from ecm_support import HARD, gmp_ecm, needs_gmp_ecm, saved

F8 = 2**256 + 1
M101 = "2^101-1"
M101_FACTORS = ["7432339208719", "341117531003194129"]


def test_factors_the_eighth_fermat_number(ecm, device):
    result = ecm("--factor", "2^256+1", "--device", device, "--seed", 1)
    assert result.stdout == f"2^256+1 = 1238926361552897 * {F8 // 1238926361552897}\n"
    assert result.returncode == 0
    assert f"running on {'GPU' if device == 'gpu' else 'the CPU'}" in result.stderr


def test_json_names_the_curve_that_found_each_factor(ecm, device):
    (report,) = ecm.json("--factor", f"12*({M101})", "--device", device)
    assert report["n"] == str(12 * (2**101 - 1))
    assert report["factors"] == ["2", "2", "3", *M101_FACTORS]
    assert report["cofactor"] == "1"
    (find,) = report["finds"]
    assert find["factor"] in M101_FACTORS
    assert (find["param"], find["stage"] in (1, 2)) == (3, True)
    assert 0 < int(find["sigma"]) < 2**32


def test_a_find_is_printed_as_gmp_ecm_prints_it(ecm, device, vectors):
    row = vectors("ecm_factors")[0]
    cofactor = int(row["n"]) // int(row["factor"])
    first = int(row["sigma"]) - 3
    arguments = ["--device", device, "-gpucurves", 4, "-sigma", f"3:{first}", row["b1"], 0]
    result = ecm(*arguments, stdin=row["n"])
    banner, *lines = result.stdout.splitlines()
    assert re.fullmatch(r"GMP-ECM [\d.]+ \[.*Limbsmith.*\] \[ECM\]", banner)
    assert lines[:3] == [
        f"Input number is {row['n']} (37 digits)",
        f"Using B1=2000, B2=0, sigma=3:{first}-3:{first + 3} (4 curves)",
        f"{device.upper()}: factor 5648966761 found in Step 1 with curve 3 (-sigma 3:{first + 3})",
    ]
    assert lines[3].startswith("Computing 4 Step 1 took ")
    assert lines[4:] == [
        "********** Factor found in step 1: 5648966761",
        "Found prime factor of 10 digits: 5648966761",
        f"Probable prime cofactor {cofactor} has 27 digits",
    ]
    assert result.returncode == 14


def test_a_high_power_is_printed_as_one_find(ecm):
    def finds(number):
        return re.findall(r"Factor found in step 1: (\d+)", ecm(10, 0, stdin=number).stdout)

    assert finds("2^3*(2^89-1)") == ["2", "2", "2"]
    assert finds("2^3000*(2^89-1)") == [str(2**3000)]


def test_a_line_ending_is_no_part_of_the_number_to_factor(ecm):
    assert ecm("--factor", "15\r").stdout == "15 = 3 * 5\n"


@pytest.mark.parametrize(
    ("number", "status", "line"),
    [(1, 0, "1"), (2, 8, "2"), (3, 8, "3"), (22, 14, "2 11"), (HARD, 0, str(HARD))],
)
def test_exit_status_says_what_was_found(ecm, number, status, line):
    result = ecm("-q", "-sigma", "3:5", 100, stdin=str(number))
    assert (result.returncode, result.stdout) == (status, line + "\n")


@needs_gmp_ecm
def test_save_lines_are_gmp_ecms(ecm, device, tmp_path):
    ours, theirs = tmp_path / "ours", tmp_path / "theirs"
    ecm("--device", device, "-gpucurves", 3, "-sigma", "3:77", "-save", ours, 500, stdin=str(HARD))
    for sigma in (77, 78, 79):
        gmp_ecm("-sigma", f"3:{sigma}", "-savea", theirs, 500, 0, stdin=str(HARD))
    fields = ["METHOD", "PARAM", "SIGMA", "B1", "N", "X", "CHECKSUM"]
    assert [[line[key] for key in fields] for line in saved(ours)] == [
        [line[key] for key in fields] for line in saved(theirs)
    ]
    assert len(saved(ours)) == 3


@needs_gmp_ecm
def test_gmp_ecm_resumes_into_stage_2(ecm, device, vectors, tmp_path):
    rows = [row for row in vectors("ecm_factors") if row["stage"] == "2"][:4]
    for index, row in enumerate(rows):
        path = tmp_path / str(index)
        curve = ["-c", 1, "-sigma", f"3:{row['sigma']}"]
        ecm("--device", device, *curve, "-save", path, row["b1"], 0, stdin=row["n"])
        resumed = gmp_ecm("-resume", path, row["b1"], row["b2"])
        assert f"Factor found in step 2: {row['factor']}" in resumed.stdout


@needs_gmp_ecm
def test_after_a_find_the_cofactor_is_saved_and_resumes(ecm, device, tmp_path):
    path = tmp_path / "save"
    curves = ["-c", 32, "-sigma", "3:1403008725"]
    (report,) = ecm.json(
        "--device", device, *curves, "-save", path, "1e3", 0, stdin="10007*(5^139+1)/6"
    )
    assert "10007" in report["factors"]
    assert len(saved(path)) == 32
    assert saved(path)[-1]["N"] == report["cofactor"]
    resumed = gmp_ecm("-resume", path, "1e3", "1e3")
    assert resumed.stderr == ""
    assert resumed.stdout.count("Resuming ECM residue") == 32


def test_an_existing_save_file_is_kept(ecm, tmp_path):
    path = tmp_path / "save"
    path.write_text("precious")
    result = ecm("-save", path, 100, stdin=M101)
    assert (result.returncode, path.read_text()) == (1, "precious")
    assert "already exists" in result.stderr


def test_a_failed_run_leaves_no_empty_save_file(ecm, tmp_path):
    result = ecm("-save", tmp_path / "save", "-sigma", "3:4294967295", "-c", 5, 100, stdin=M101)
    assert "largest sigma" in result.stderr
    assert list(tmp_path.iterdir()) == []
    assert "line 1" in ecm("-save", tmp_path / "save", 100, stdin="2^101-l").stderr
    assert list(tmp_path.iterdir()) == []


def test_the_save_file_cannot_be_the_input_under_another_name(ecm, tmp_path):
    path = tmp_path / "numbers"
    path.write_text(M101)
    os.link(path, tmp_path / "link")
    assert "cannot be the input" in ecm("-inp", path, "-savea", tmp_path / "link", 20).stderr
    with path.open() as numbers:
        result = subprocess.run(
            [ecm.path, "-savea", path, "20"], stdin=numbers, capture_output=True
        )
    assert (result.returncode, path.read_text()) == (1, M101)


def test_a_full_disk_leaves_whole_lines(ecm, tmp_path):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))

    path = tmp_path / "save"
    options = ["--device", "cpu", "--threads", 1, "-c", 2000, "-save", path, 20, 0]
    result = ecm(*options, stdin=str(HARD), preexec_fn=limit_files)
    assert result.returncode == 1
    assert f"cannot write {path}" in result.stderr
    assert path.read_text().endswith(";\n")


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_keeps_the_finished_curves(ecm, device, tmp_path, stop):
    path = tmp_path / "save"
    options = ["--device", device, "-gpucurves", 64, "-c", "1e8", "-sigma", "3:2", "-save", path]
    with ecm.start(*options, 1000, 0) as process:
        process.stdin.write("2^127-1" if device == "cpu" else "2^89-1")
        process.stdin.close()
        finished = int(next(line for line in process.stdout if "Step 1 took" in line).split()[1])
        process.send_signal(stop)
        assert process.wait(timeout=60) == 128 + stop
    sigmas = [int(line["SIGMA"]) for line in saved(path)]
    assert len(sigmas) >= finished - 2  # a lucky curve finds the prime itself, and has no residue
    assert sigmas == sorted(set(sigmas))


def test_an_interrupted_factorisation_prints_what_it_has(ecm):
    hard = (2**521 - 1) * (2**607 - 1)
    with ecm.start("--factor", f"6*{hard}", "--device", "cpu") as process:
        assert "running on the CPU" in process.stderr.readline()
        process.send_signal(signal.SIGINT)
        assert process.stdout.read().endswith(f" = 2 * 3 * {hard} (composite)\n")
        assert process.wait() == 130


def test_a_time_limit_prints_what_it_has(ecm):
    hard = (2**521 - 1) * (2**607 - 1)
    result = ecm("--factor", f"1000003*{hard}", "--device", "cpu", "--time-limit", 2)
    assert result.stdout.endswith(f" = 1000003 * {hard} (composite)\n")
    assert (result.returncode, "time limit" in result.stderr) == (16, True)


def test_a_time_limit_ends_the_wait_for_input(ecm):
    with ecm.start("--time-limit", 0.1, 100) as process:
        assert process.wait(timeout=30) == 0
        assert "time limit" in process.stderr.read()


def test_both_stages_find_every_vector(ecm, device, vectors, widths):
    for row in vectors("ecm_factors"):
        if device == "gpu" and int(row["n"]).bit_length() + 2 > 32 * widths[-1]:
            continue
        curve = ["--device", device, "-c", 1, "-sigma", f"3:{row['sigma']}"]
        (report,) = ecm.json(*curve, row["b1"], row["b2"], stdin=row["n"])
        assert report["finds"] == [
            {"factor": row["factor"], "stage": int(row["stage"]), "sigma": row["sigma"], "param": 3}
        ]


def test_digits_chooses_the_work_and_tells_the_odds(ecm, device):
    result = ecm("--device", device, "--digits", 16, "--json", stdin="(2^107-1)*(2^89-1)")
    report = json.loads(result.stdout)
    plan = f"for 16 digits: {report['curves']} curves with B1={report['b1']}, B2={report['b2']}"
    assert f"{plan}; expected time" in result.stderr
    assert 0 <= report["miss_chance"] < 0.37
    assert f"chance of a miss at 16 digits is {report['miss_chance']:.0%}" in result.stderr


def test_digits_finds_as_many_as_it_promises(ecm, device):
    rng = random.Random(1)
    primes = []
    while len(primes) < 300:
        candidate = int(10 ** rng.uniform(11, 12)) | 1
        if pow(2, candidate - 1, candidate) == 1:
            primes.append(candidate)
    numbers = "\n".join(f"{prime}*(2^89-1)" for prime in primes)
    reports = ecm.json("--device", device, "--digits", 12, "--seed", 1, stdin=numbers)
    missed = [report for report in reports if not report["finds"]]
    promised = min(report["miss_chance"] for report in reports)
    assert len(missed) / len(primes) == pytest.approx(promised, abs=0.15)


def test_many_numbers_keep_their_order_and_lines(ecm, device):
    cofactors = [2**61 - 1, 2**107 - 1, 2**89 - 1]
    small = [n for n in range(1001, 1400, 2) if all(n % d for d in range(3, 40, 2))]
    rows = [(small[i % len(small)], cofactors[i % 3]) for i in range(5000)]
    text = "".join(f"{p}*{q}\n\n" for p, q in rows)
    reports = ecm.json("--device", device, "-c", 2, 1500, 0, stdin=text)
    assert [(report["line"], report["factors"]) for report in reports] == [
        (2 * i + 1, [str(p), str(q)]) for i, (p, q) in enumerate(rows)
    ]


def test_a_line_is_answered_before_the_next_comes(ecm):
    with ecm.start("-q", "-one", 10) as process:
        for number, answer in [("22", "2 11\n"), ("26", "2 13\n")]:
            process.stdin.write(f"{number}\r\n# more is coming\r\n")
            process.stdin.flush()
            assert process.stdout.readline() == answer
        process.stdin.close()


def test_a_terminal_is_told_that_input_is_awaited(ecm):
    master, slave = pty.openpty()
    os.write(master, b"\x04")
    result = subprocess.run([ecm.path, "91"], stdin=slave, capture_output=True, timeout=30)
    os.close(master)
    os.close(slave)
    assert b"reading from the terminal" in result.stderr


def test_a_save_line_among_numbers_gets_one_error(ecm):
    result = ecm("-q", "-one", 10, stdin="METHOD=ECM; PARAM=3; SIGMA=7; B1=10; N=101; X=5;\n22")
    assert (result.returncode, result.stdout, result.stderr.count("error")) == (1, "2 11\n", 1)
    assert "line 1: this is a save line, which needs -resume" in result.stderr


def test_an_empty_input_is_pointed_out(ecm):
    result = ecm(100, stdin="# only a comment\n")
    assert (result.returncode, result.stdout) == (0, "")
    assert "nothing to work on" in result.stderr


def test_good_lines_run_around_a_bad_one(ecm):
    text = "# three numbers\r\n15*2\r\n\r\n7/0\r\n2^5 // a power\r\n".encode("utf-16")
    result = ecm("-q", "-one", 10, stdin=text)
    assert result.stdout == "2 15\n2 2 2 2 2\n"
    assert re.search(r"line 4: .*zero", result.stderr)
    assert result.returncode == 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["11k"], "11k"),
        (["2e12"], "B1 must be from 1 to"),
        (["2^256+1"], "come on stdin"),
        (["1000", "numbers.txt"], "B2: cannot read"),
        ([], "give B1"),
        (["-resume", "-"], "-resume needs B1"),
        (["1000", "1e19"], "B2 must be at most"),
        (["1000", "5e4-4e4"], "ends before it begins"),
        (["100-1000"], "needs -resume"),
        (["-x0", "2", "1000"], "-x0 is not supported"),
        (["-I", "2", "1000"], "-I is not supported"),
        (["-resume", "-", "-c", "2", "1000"], "-c cannot be used with --resume"),
        (["-resume", "same", "-savea", "./same", "1000"], "cannot be the input"),
        (["-param", "1", "-sigma", "3:5", "1000"], "different params"),
        (["--digits", "30", "1000"], "B1 cannot be used with --digits"),
        (["--digits", "0"], "digits of a factor must be"),
        (["--factor", "15", "--time-limit", "1h"], "positive number of seconds"),
        (["-pm1", "1000"], "-pm1 is not supported"),
        (["-cgbn2", "1000"], "-cgbn2 is not supported"),
        (["-sigma", "5", "1000"], "for param 0, sigma must be from 6"),
        (["-sigma", "5:12", "1000"], "only params 0 to 3"),
        (["-sigma", "3:010", "1000"], "octal"),
        (["-sigma", "3:4294967296", "1000"], "sigma must be"),
        (["-c", "0", "1000"], "number of curves"),
        (["--threads", "0", "1000"], "--threads: must be"),
        (["-gpu", "--device", "cpu", "1000"], "contradicts"),
        (["-inp", "/absent", "1000"], "cannot read /absent"),
        (["--factor", "2^64", "+", "1"], "--factor takes one expression"),
        (["--factor", "15", "-c", "2"], "cannot be used with --factor"),
        (["--factor", "0"], "positive"),
        (["--factor", "2^(2^40)"], "bits"),
    ],
)
def test_a_bad_command_line_is_named(ecm, arguments, message):
    result = ecm(*arguments, stdin=M101)
    assert (result.returncode, result.stdout) == (1, "")
    assert message in result.stderr


def test_without_a_gpu_auto_says_so_and_gpu_fails(ecm, no_gpu):
    automatic = ecm("--json", "-c", 100_000, "-one", 1000, stdin="10007*(2^61-1)")
    assert "running on the CPU" in automatic.stderr
    assert "no usable GPU" in automatic.stderr
    assert automatic.returncode == 14
    forced = ecm("-gpu", 1000, stdin=M101)
    assert forced.returncode == 1
    assert "no usable GPU" in forced.stderr


def test_a_seed_repeats_a_run(ecm):
    def sigma(seed):
        return re.search(r"sigma=\S+", ecm("--seed", seed, 10, stdin=M101).stdout)[0]

    assert sigma(1) == sigma(1) != sigma(2)


def test_a_terminal_gets_a_progress_bar(ecm):
    master, slave = pty.openpty()
    command = [ecm.path, "--device", "cpu", "-c", "1e6", "1e5"]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, stderr=slave
    ) as process:
        os.close(slave)
        process.stdin.write(b"2^521-1")
        process.stdin.close()
        shown = b""
        while b" left" not in shown:
            shown += os.read(master, 1000)
        process.terminate()
    os.close(master)
    assert re.search(rb"\[ +\] +0%  B1 = 100000  [\d.]+ k?curves/s", shown)


@pytest.mark.parametrize("choice", ["auto", "cpu"])
def test_a_number_wider_than_every_kernel_runs_on_the_cpu(ecm, tmp_path, choice):
    n = next(x for k in range(999) if is_rough(x := 2**32768 + 1 + 2 * k))
    path = tmp_path / "save"
    result = ecm("--device", choice, "-c", 2, "-sigma", "3:1000", "-save", path, 5, 0, stdin=hex(n))
    assert (result.returncode, len(saved(path))) == (0, 2)


@pytest.mark.gpu
def test_numbers_at_the_edge_of_each_width(ecm, widths, tmp_path):
    numbers = [2 ** (32 * words + excess) - 1 for words in widths for excess in (-6, -2, -1, 1)]
    numbers = [next(n - 2 * k for k in range(999) if is_rough(n - 2 * k)) for n in numbers]
    results = {}
    for device in ("cpu", "gpu"):
        path = tmp_path / device
        curves = ["-c", 5, "-sigma", "3:1000", "-save", path]
        ecm("--device", device, *curves, 20, 0, stdin="\n".join(map(str, numbers)))
        results[device] = sorted(saved(path), key=lambda line: int(line["N"]))
    assert results["gpu"] == results["cpu"]
    assert len(results["gpu"]) == 5 * len(numbers)


@pytest.mark.gpu
def test_a_number_wider_than_every_kernel_is_refused_on_the_gpu(ecm):
    result = ecm("-gpu", "-c", 1, 5, 0, stdin="2^32768+1")
    assert "line 1: the number needs 1025 words, and GPU kernels end at 1024" in result.stderr


def is_rough(n):
    return all(n % divisor for divisor in range(3, 100_000, 2))


@pytest.mark.gpu
def test_the_default_batch_fills_the_card(ecm):
    result = ecm("-gpu", 100, stdin="2^89-1")
    assert int(re.search(r"\((\d+) curves\)", result.stdout)[1]) >= 4096
