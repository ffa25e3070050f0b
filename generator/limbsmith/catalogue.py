"""The kernels: each folder of templates/kernels/ describes its own in a kernel.toml."""

import tomllib
from dataclasses import dataclass
from enum import Enum
from functools import cache
from pathlib import Path
from typing import Any

from limbsmith.errors import Error
from limbsmith.expression import evaluate
from limbsmith.field import Field
from limbsmith.places import TEMPLATES

MULTIPLY = "mul"
"""The measurement that speaks for a kernel which has none of its own."""


class Fields(Enum):
    """Which fields of each width a kernel is compiled for."""

    FASTEST = "fastest"
    """By its measurement, with a modulus for the whole launch."""
    OWN_MODULUS = "own modulus"
    """One in which each number has its own modulus."""
    OWN_MODULUS_IN_ONE_THREAD = "own modulus in one thread"
    COMPARED = "compared"
    """All that other kernels use, and the fastest of each strategy."""
    SAMPLED = "sampled"
    """Of those, one for each strategy and number of lanes in the whole build."""
    FIXED = "fixed"
    """One for each of its `moduli` that has this width."""
    ANY = "any"
    """Whichever is inspected."""
    NONE = "none"
    """It is compiled once, without a field."""


class User(Enum):
    RUNTIME = "runtime"
    BENCHMARKS = "benchmarks"
    """And tests. Such a kernel is not in the runtime's library."""
    INSPECT = "inspect"


@dataclass(frozen=True)
class Kernel:
    """One table of a kernel.toml: a template, which may define several CUDA kernels."""

    name: str
    template: str
    """As Renderer takes it."""
    fields: Fields
    used_by: User = User.RUNTIME
    measured_as: str = MULTIPLY
    """A column of measurements.csv."""
    small_batch_measured_as: str | None = None
    """If given, a second field is built where it is much faster by this column."""
    forbids_spills: bool = False
    may_fix_modulus: bool = False
    """Whether the runtime may ask for it with a job's own modulus compiled in."""
    rns_values: int = 0
    """How many values four lanes work on under the strategy rns; 0 if the kernel lacks that."""
    has_short_chains: bool = False
    """Whether some jobs convert too often for rns, so that a build needs a positional field too."""
    moduli: tuple[tuple[str, int], ...] = ()
    """Each with its type's name."""

    def takes(self, field: Field) -> bool:
        return field.is_positional or self.rns_values > 0


def files() -> list[Path]:
    return sorted(TEMPLATES.glob("kernels/*/kernel.toml"))


def _kernel(name: str, folder: str, table: dict[str, Any]) -> Kernel:
    converted = {
        "template": f"kernels/{folder}/{table['template']}",
        "fields": Fields(table["fields"]),
        "used_by": User(table.get("used_by", User.RUNTIME)),
        "moduli": tuple((key, evaluate(text)) for key, text in table.get("moduli", {}).items()),
    }
    return Kernel(name, **table | converted)


@cache
def kernels() -> list[Kernel]:
    found: dict[str, Kernel] = {}
    for path in files():
        try:
            for name, table in tomllib.loads(path.read_text()).items():
                if name in found:
                    raise ValueError(f"another folder has a kernel named {name}")
                found[name] = _kernel(name, path.parent.name, table)
        except KeyError as missing:
            raise Error(f"{path}: a kernel needs {missing}") from None
        except (TypeError, ValueError) as fault:
            raise Error(f"{path}: {fault}") from None
    return [*found.values()]


def with_fields(*kinds: Fields) -> list[Kernel]:
    return [kernel for kernel in kernels() if kernel.fields in kinds]
