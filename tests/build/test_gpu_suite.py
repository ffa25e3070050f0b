"""When the GPU tests may be skipped. The card is a mock that CUDA cannot open."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
SKIPPED = 77


@pytest.fixture
def broken_card(tmp_path, monkeypatch, no_gpu):
    listing = tmp_path / "bin/nvidia-smi"
    listing.parent.mkdir()
    listing.write_text("#!/bin/sh\necho 'GPU 0: NVIDIA H100 (UUID: GPU-0)'\n")
    listing.chmod(0o755)
    monkeypatch.setenv("PATH", str(listing.parent), prepend=":")


def run(*command):
    return subprocess.run(command, capture_output=True, text=True, cwd=ROOT)


@pytest.mark.parametrize(("cuda", "status"), [("auto", 1), ("enabled", 1), ("disabled", SKIPPED)])
def test_pytest_skips_only_on_request(build, broken_card, tmp_path, monkeypatch, cuda, status):
    (tmp_path / "apps").symlink_to(build / "apps")
    options = tmp_path / "meson-info/intro-buildoptions.json"
    options.parent.mkdir()
    options.write_text(json.dumps([{"name": "cuda", "value": cuda}]))
    monkeypatch.setenv("LIMBSMITH_BUILD", str(tmp_path))
    suite = ["-m", "gpu", "--skip-without-gpu", "tests/build/test_installed.py"]
    result = run(sys.executable, "-m", "pytest", *suite)
    assert result.returncode == status, result.stdout
    assert ("the test cannot run: " in result.stdout) == (status != SKIPPED)


def test_googletest_skips_only_on_request(build, broken_card):
    options = json.loads((build / "meson-info/intro-buildoptions.json").read_text())
    requested = {option["name"]: option["value"] for option in options}["cuda"] == "disabled"
    result = run(build / "tests/runtime_tests", "--gpu")
    assert result.returncode == (SKIPPED if requested else 1), result.stdout
    assert "no usable GPU" in result.stdout
