"""Where the package's data lies: inside it when installed, beside it in the source tree."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parent
TEMPLATES = (PACKAGE if (PACKAGE / "templates").is_dir() else PACKAGE.parents[1]) / "templates"
"""It is also the include path for the headers that kernels share with the CPU back end."""


def package_sources() -> list[Path]:
    """The files that decide what the generator makes, beside the templates."""
    return sorted([*PACKAGE.rglob("*.py"), *PACKAGE.glob("*.csv")])
