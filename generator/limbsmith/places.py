"""Where the package's data lies: inside it when installed, beside it in the source tree."""

import hashlib
from pathlib import Path

PACKAGE = Path(__file__).resolve().parent
TEMPLATES = (PACKAGE if (PACKAGE / "templates").is_dir() else PACKAGE.parents[1]) / "templates"
"""It is also the include path for the headers that kernels share with the CPU back end."""


def package_sources() -> list[Path]:
    """The files that decide what the generator makes, beside the templates."""
    return sorted([*PACKAGE.rglob("*.py"), *PACKAGE.glob("*.csv")])


def all_sources() -> list[Path]:
    """Those, and the templates with their headers."""
    suffixes = (".j2", ".cuh", ".hpp", ".toml")
    return package_sources() + sorted(p for p in TEMPLATES.rglob("*") if p.suffix in suffixes)


def digest() -> str:
    """Changes with anything that could change a kernel, and not with the package's place."""
    parts = (hashlib.sha256(path.read_bytes()).digest() for path in all_sources())
    return hashlib.sha256(b"".join(parts)).hexdigest()[:16]
