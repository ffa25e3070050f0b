"""What the tests of limbsmith-ecm share."""

import re
import shutil
import subprocess

import pytest

HARD = (2**61 - 1) * (2**61 + 15)

needs_gmp_ecm = pytest.mark.skipif(not shutil.which("ecm"), reason="needs GMP-ECM")


def saved(path):
    return [dict(re.findall(r"(\w+)=([^;]*);", line)) for line in path.read_text().splitlines()]


def gmp_ecm(*arguments, stdin=""):
    command = ["ecm", *map(str, arguments)]
    return subprocess.run(command, input=stdin, capture_output=True, text=True)


def require_room(device, widths, n):
    if device == "gpu" and n.bit_length() + 2 > 32 * widths[-1]:
        pytest.skip("no kernel is wide enough")
