"""What the tests of limbsmith-ecm share."""

import re
import shutil
import subprocess
import time
from pathlib import Path

import pytest

HARD = (2**61 - 1) * (2**61 + 15)

needs_gmp_ecm = pytest.mark.skipif(not shutil.which("ecm"), reason="needs GMP-ECM")


def saved(path):
    return [dict(re.findall(r"(\w+)=([^;]*);", line)) for line in path.read_text().splitlines()]


def gmp_ecm(*arguments, stdin=""):
    command = ["ecm", *map(str, arguments)]
    return subprocess.run(command, input=stdin, capture_output=True, text=True)


def start(ecm, *arguments, stdin):
    process = ecm.start(*arguments)
    process.stdin.write(stdin)
    process.stdin.close()
    return process


def stage_2_child(process):
    """A child before the line with the bounds only asks libecm for them, and is soon gone."""
    next(line for line in process.stdout if line.startswith("Using"))
    listing = Path(f"/proc/{process.pid}/task/{process.pid}/children")
    while not (children := listing.read_text().split()):
        assert process.poll() is None
        time.sleep(0.01)
    return int(children[0])
