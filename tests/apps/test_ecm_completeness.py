"""--factor and --digits finish what is easy, and mark what they have not finished."""

import json
import math
import random
import signal

import pytest

from ecm_support import start

HARD = (2**127 - 1) * (2**107 - 1)


def is_prime(n):
    return all(pow(base, n - 1, n) == 1 for base in (2, 3, 5, 7, 11, 13) if base % n)


def factors_of(line):
    return [int(word) for word in line.split()]


@pytest.mark.parametrize("digits", [1, 10, 60])
@pytest.mark.parametrize(
    ("number", "factors"),
    [
        ("1", [1]),
        ("2", [2]),
        ("15", [3, 5]),
        ("2^3*3^2*65521", [2, 2, 2, 3, 3, 65521]),
        ("2^521-1", [2**521 - 1]),
        ("7*(2^127-1)^3", [7, *[2**127 - 1] * 3]),
    ],
)
def test_what_needs_no_curve(ecm, digits, number, factors):
    result = ecm("-q", "--digits", digits, stdin=number)
    assert (factors_of(result.stdout), result.returncode & 17, result.stderr) == (factors, 0, "")


@pytest.mark.parametrize("digits", [10, 25])
def test_random_numbers_split_into_primes(ecm, device, digits):
    rng = random.Random(digits)
    numbers = [rng.randrange(2, 10 ** rng.randint(2, 19)) for _ in range(1000)]
    result = ecm("-q", "--device", device, "--digits", digits, stdin="\n".join(map(str, numbers)))
    lines = [factors_of(line) for line in result.stdout.splitlines()]
    assert [math.prod(line) for line in lines] == numbers
    assert all(is_prime(factor) for line in lines for factor in line)
    assert result.returncode & 17 == 0


@pytest.mark.parametrize("output", [[], ["-gpucurves", 1], ["-gpucurves", 8]])
@pytest.mark.parametrize(
    "primes",
    [
        [65537, 65539],
        [65537, 65539, 65543, 2**127 - 1],
        [65537, 65537, 65539, 65539],
        [65537, 65537, 65537, 1000003, 1000003, 1000003, 2**89 - 1, 2**89 - 1, 2**89 - 1],
    ],
)
def test_primes_that_one_curve_finds_together_are_parted(ecm, tmp_path, primes, output):
    number = str(math.prod(primes))
    command = ["--device", "cpu", "--digits", 20, "--state", tmp_path / "state", *output]
    for _ in range(2):  # the second time from the state
        result = ecm(*command, stdin=number)
        assert result.stdout.splitlines()[-1].startswith("Complete factorisation: ")
        assert "Found input number" not in result.stdout
        assert factors_of(ecm(*command, "-q", stdin=number).stdout) == primes


@pytest.mark.parametrize("by_digits", [False, True])
def test_a_composite_that_is_left_has_a_mark_and_a_status(ecm, by_digits):
    def output(*form):
        goal = ["--digits", 5] if by_digits else ["--factor", 3 * HARD, "--time-limit", 0.2]
        result = ecm("--device", "cpu", *goal, *form, stdin=str(3 * HARD))
        assert result.returncode == (16 + 6 if by_digits else 16)
        return result.stdout.splitlines()[-1]

    assert output("-q") == f"3 {HARD}(composite)"
    verdict = "Incomplete factorisation: " if by_digits else ""
    assert output() == f"{verdict}{3 * HARD} = 3 * {HARD} (composite)"
    report = json.loads(output("--json"))
    assert (report["complete"], report["composites"]) == (False, [str(HARD)])


def test_a_later_complete_number_does_not_hide_the_status(ecm):
    assert ecm("-q", "--digits", 5, stdin=f"{HARD}\n15\n").returncode == 16 + 14


def test_gmp_ecms_own_mode_has_neither(ecm):
    result = ecm("-q", 10, stdin=str(2 * HARD))
    assert (result.stdout, result.returncode) == (f"2 {HARD}\n", 6)


@pytest.mark.parametrize("goal", [["--factor", "3*(2^216091-1)"], ["--digits", 20]])
def test_the_time_limit_stops_a_prime_test_of_many_minutes(ecm, goal):
    result = ecm("--device", "cpu", *goal, "--json", "--time-limit", 0.3, stdin="3*(2^216091-1)")
    report = json.loads(result.stdout)
    assert (report["factors"], report["composites"], report["complete"]) == (["3"], [], False)
    assert report["untested"] == [report["cofactor"]]
    assert result.returncode & 17 == 16


@pytest.mark.parametrize(
    "goal", [["--factor", f"1000003*{HARD}"], ["--digits", 30, "--json"], ["-q", "-c", "1e6", 2000]]
)
def test_a_factor_is_told_while_its_line_waits_and_survives_a_hangup(ecm, goal):
    with start(ecm, "--device", "cpu", *goal, stdin=f"1000003*{HARD}") as process:
        assert any("found the factor 1000003 of" in line for line in process.stderr)
        process.send_signal(signal.SIGHUP)
        assert process.stdout.read().count("1000003") >= 1
    assert process.returncode == 129
