"""Where the package's data lies: inside it when installed, beside it in the source tree."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parent


def _data(installed: str, in_source_tree: str) -> Path:
    inside = PACKAGE / installed
    return inside if inside.is_dir() else PACKAGE.parents[1] / in_source_tree


TEMPLATES = _data("templates", "templates")
FORMULAS = _data("formulas", "runtime")
"""The include path for the headers that kernels share with the CPU back end."""


def package_sources() -> list[Path]:
    """The files that decide what the generator makes, beside the templates."""
    return sorted([*PACKAGE.rglob("*.py"), *PACKAGE.glob("*.csv")])
