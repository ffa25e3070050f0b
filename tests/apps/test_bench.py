"""limbsmith-bench and the sweep. No test here depends on a speed."""

import json
import re
import subprocess
import sys
import xml.etree.ElementTree as ElementTree
from pathlib import Path

import pytest

SWEEP = Path(__file__).resolve().parents[2] / "apps/bench/sweep.py"


def test_json_has_every_rate(app, device, widths):
    (report,) = app(f"limbsmith-bench-{widths[0]}").json("--device", device)
    assert report["words"] == widths[0]
    assert {"mul", "sqr", "mul_reduced", "sqr_reduced", "ecm", "ecm_2048", "rho"} <= report[
        "rates"
    ].keys()
    assert all(rate > 0 for rate in [*report["rates"].values(), *report["gmp_rates"].values()])
    if device == "cpu":
        assert (report["device"], report["ceiling"]) == ("cpu", None)
    else:
        least = 2 * widths[0] ** 2
        share = report["rates"]["mul"] * least / report["ceiling"]
        assert report["shares"]["mul"] == pytest.approx(share)
        for key, rate in report["rates"].items():
            assert report["candidates"][key][report["strategies"][key]] == rate


def test_any_width_can_be_timed(app, device):
    (report,) = app("limbsmith-bench").json("--words", 5, "--device", device)
    assert report["words"] == 5
    assert all(rate > 0 for rate in report["rates"].values())
    assert "give the width" in app("limbsmith-bench")().stderr


def test_the_library_has_rates_for_powers_and_fixed_moduli(app, device, widths):
    words = 12 if 12 in widths else widths[0]
    (report,) = app(f"limbsmith-bench-{words}").json("--library", "--device", device)
    fixed = ["mul_Bls12_381", "sqr_Bls12_381"] if words == 12 else []
    assert [*report["rates"]][:6] == [
        "power",
        "power_call",
        "power_each",
        "power_each_call",
        *fixed,
    ]
    assert all(rate > 0 for rate in report["rates"].values())


def test_collisions_come_within_one_and_a_half_roots(app, device, widths):
    program = app(f"limbsmith-bench-{widths[0]}")
    (report,) = program.json("--device", device, "--collisions", 800, "--seed", 1, "--threads", 2)
    assert report["standard_error"] < 0.03
    assert 1.25 < report["mean"] <= 1.5


def test_without_a_gpu_it_runs_on_the_cpu_and_says_so(app, widths, no_gpu):
    result = app(f"limbsmith-bench-{widths[-1]}")()
    assert "running on the CPU" in result.stderr
    assert re.search(r"^multiply, lazy +[\d.]+ [kMG]", result.stdout, re.MULTILINE)


def test_the_sweep_rewrites_only_its_part_of_the_page(app, device, widths, tmp_path):
    page = tmp_path / "performance.md"
    page.write_text("before\n<!-- sweep -->\nstale\n<!-- end of sweep -->\nafter\n")
    program = app(f"limbsmith-bench-{widths[0]}").path
    command = [sys.executable, SWEEP, "--docs", tmp_path, "--device", device, program]
    subprocess.run(command, check=True)
    text = page.read_text()
    assert text.startswith("before\n<!-- sweep -->\n")
    assert text.endswith("<!-- end of sweep -->\nafter\n")
    assert "stale" not in text
    assert f"| {widths[0]} ({32 * widths[0]}) |" in text
    chart = ElementTree.parse(tmp_path / "performance.svg")
    assert len(chart.findall(".//{*}polyline")) >= 3


def test_the_sweep_times_peers_beside_the_benchmarks(tmp_path):
    def program(name, printed):
        path = tmp_path / name
        path.write_text(f"#!/bin/sh\ncat <<'END'\n{printed}\nEND\n")
        path.chmod(0o755)
        return path

    keys = ["mul", "sqr", "mul_reduced", "sqr_reduced", "ecm", "ecm_2048", "rho"]
    rates = dict.fromkeys(keys, 6e9) | {"sqr": 9e9}
    report = {"device": "A card", "words": 8, "ceiling": None, "threads": 1, "rates": rates}
    report |= {"gmp_rates": rates, "shares": dict.fromkeys(keys), "strategies": dict.fromkeys(keys)}
    ecm = program("ecm", "Computing 1000 Step 1 took 9ms of CPU time / 10ms of GPU time")
    page = tmp_path / "performance.md"
    page.write_text(
        "<!-- sweep -->\n<!-- end of sweep -->\n<!-- peers -->\n<!-- end of peers -->\n"
    )
    peers = ["--cgbn", program("cgbn", "2e9"), "--gmp-ecm", ecm]
    bench = program("bench", json.dumps(report))
    subprocess.run([sys.executable, SWEEP, "--docs", tmp_path, *peers, bench], check=True)
    # The scalar for B1 = 20,000 has 28,821 bits.
    assert (
        "| 8 (256) | 2.00 (3.00x) | 2.00 (4.50x) | 2882 (2.08x) | 2882 (2.08x) |"
        in page.read_text()
    )
