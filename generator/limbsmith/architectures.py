"""Which GPUs to compile for."""

import configparser
import re
import shutil
import subprocess
from pathlib import Path

from limbsmith.errors import Error

_OLDEST = 75
_WITHOUT_A_CARD = 90


def _output(*command: str | Path) -> str:
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    return result.stdout if result.returncode == 0 else ""


def _present() -> set[int]:
    if not shutil.which("nvidia-smi"):
        return set()
    listing = _output("nvidia-smi", "--query-gpu=compute_cap", "--format=csv,noheader")
    return {int(major + minor) for major, minor in re.findall(r"^(\d+)\.(\d)$", listing, re.M)}


def choose(request: str, nvcc: Path) -> list[int]:
    """Read a list such as "80,90". An empty one means the cards present, else 90."""
    codes = {int(code) for code in re.findall(r"sm_(\d+)", _output(nvcc, "--list-gpu-code"))}
    known = {str(code): code for code in sorted(codes) if code >= _OLDEST}
    if request in ("", "auto", "native"):
        return sorted(_present() & set(known.values())) or [_WITHOUT_A_CARD]
    names = [item.strip().removeprefix("sm_").replace(".", "") for item in request.split(",")]
    if not set(names) <= known.keys():
        raise Error(f"'{request}' is no list of GPU architectures; choose from {', '.join(known)}")
    return sorted({known[name] for name in names})


def meson_record(build_folder: Path) -> Path:
    return build_folder / "meson-private" / "cmd_line.txt"


def meson_request(build_folder: Path) -> str:
    """The value of -Dcuda_arch.

    Meson keeps names that begin with cuda_ for its own CUDA language, so a project can neither
    declare this option nor ask for it. Meson does accept it, and records it once it has configured.
    """
    record = configparser.ConfigParser(delimiters=["="], interpolation=None, strict=False)
    record.read(meson_record(build_folder))
    return record.get("options", "cuda_arch", fallback="")
