"""Runs clang-tidy on all host code, in a few large translation units.

Nearly all of clang-tidy's time goes into library headers, which this way are read once for each.
It also shows that no two files have the same private name, whatever units Meson makes of them.
"""

import json
import os
import shlex
import subprocess
import sys
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
BUILD = ROOT / "build"


def compile_flags() -> list[str]:
    """Every include path and macro that the build uses, each once."""
    flags: dict[str, str] = {}
    for entry in json.loads((BUILD / "compile_commands.json").read_text()):
        command = entry["command"].replace("-isystem ", "-isystem")
        for flag in shlex.split(command):
            if flag.startswith(("-I", "-isystem", "-D", "-std")):
                flags[flag.partition("=")[0]] = flag
    return list(flags.values())


def units() -> dict[str, list[Path]]:
    """A main, and no_device.cpp, which stands in for another file, are units of their own."""
    listing = subprocess.check_output(["git", "ls-files", "*.cpp"], cwd=ROOT, text=True)
    groups = defaultdict(list)
    for path in map(Path, listing.splitlines()):
        is_alone = path.stem in ("main", "no_device") or path.parts[0] == "docs"
        parts = path.with_suffix("").parts[: None if is_alone else 1 + (path.parts[0] == "tests")]
        groups["_".join(parts)].append(ROOT / path)
    return dict(sorted(groups.items(), key=lambda group: -len(group[1])))


def is_clean(name: str, sources: list[Path]) -> bool:
    unit = BUILD / f"tidy_{name}.cpp"
    unit.write_text("".join(f'#include "{source}"  // NOLINT\n' for source in sources))
    options = ["--quiet", f"--config-file={ROOT / '.clang-tidy'}"]
    command = ["clang-tidy", *options, str(unit), "--", *compile_flags()]
    result = subprocess.run(command, cwd=BUILD, capture_output=True, text=True, check=False)
    print(f"{name}: {result.stdout + result.stderr if result.returncode else 'clean'}", flush=True)
    return result.returncode == 0


if __name__ == "__main__":
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        sys.exit(not all(list(pool.map(lambda unit: is_clean(*unit), units().items()))))
