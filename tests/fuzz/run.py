"""Fuzzes the readers of input with libFuzzer, under ASan and UBSan. It needs clang and its runtime.

The build, each reader's corpus and any input that fails are kept in build-fuzz/.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from seeds import SEEDS

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build-fuzz"
OPTIONS = [
    "-Dcuda=disabled",
    "-Dmpi=disabled",
    "-Dwords=2",
    "-Doptimization=0",
    "-Db_sanitize=address,undefined",
    "-Db_lundef=false",
    "-Dcpp_args=-fsanitize=fuzzer-no-link -fno-sanitize-recover=all -gline-tables-only"
    " -D_GLIBCXX_ASSERTIONS -Wno-unknown-warning-option",
]
LIMITS = ["-max_len=1024", "-timeout=60", "-malloc_limit_mb=512"]


def build():
    if not (BUILD / "build.ninja").exists():
        environment = {"CXX": "clang++"} | dict(os.environ)
        subprocess.run(["meson", "setup", BUILD, ROOT, *OPTIONS], env=environment, check=True)
    subprocess.run(["ninja", "-C", BUILD, "tests/fuzz/fuzz_readers"], check=True)


def survives(reader, seconds):
    corpus = BUILD / "corpus" / reader
    corpus.mkdir(parents=True, exist_ok=True)
    for index, seed in enumerate(SEEDS[reader]()):
        (corpus / f"seed-{index}").write_bytes(seed)
    command = [BUILD / "tests/fuzz/fuzz_readers", *LIMITS, f"-max_total_time={seconds}"]
    command += [f"-artifact_prefix={BUILD / reader}-", corpus]
    with tempfile.TemporaryDirectory(dir="/dev/shm") as memory:  # each state file is synced
        environment = os.environ | {"LIMBSMITH_FUZZ": reader, "TMPDIR": memory}
        return subprocess.run(command, env=environment).returncode == 0


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--reader", choices=SEEDS, action="append", help="default: all")
    parser.add_argument("--seconds", type=int, default=150, help="for each reader")
    arguments = parser.parse_args()
    build()
    failed = [name for name in arguments.reader or SEEDS if not survives(name, arguments.seconds)]
    sys.exit(f"failed: {', '.join(failed)}" if failed else 0)
