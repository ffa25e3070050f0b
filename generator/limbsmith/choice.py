"""Which fields serve a width: those that the user names, or those that measured fastest."""

from limbsmith.architectures import shared_bytes
from limbsmith.errors import Error
from limbsmith.field import Field
from limbsmith.measurements import estimate
from limbsmith.strategies import STRATEGIES, fields_for

AUTOMATIC = "auto"


def candidates(words: int, strategy: str = AUTOMATIC) -> list[Field]:
    """The fields for a width that match "auto", a strategy's name, or a name and ":LANES"."""
    name = strategy.partition(":")[0]
    if strategy != AUTOMATIC and name not in STRATEGIES:
        names = ", ".join([AUTOMATIC, *STRATEGIES])
        raise Error(f"there is no strategy '{strategy}'; choose from {names}")
    return [
        field
        for field in fields_for(words)
        if strategy in (AUTOMATIC, field.strategy, field.name_with_lanes)
    ]


def usable(fields: list[Field], architecture: int) -> list[Field]:
    """Those that the GPU has the instructions for, and room for a whole block if any has."""
    able = [field for field in fields if field.runs_on(architecture)]
    room = shared_bytes(architecture)
    return [field for field in able if field.shared_memory.block_bytes <= room] or able


def fastest(fields: list[Field], workload: str) -> Field:
    return max(fields, key=lambda field: estimate(field, workload))


def choose(words: int, architecture: int, strategy: str = AUTOMATIC) -> Field:
    """The field with the fastest multiply. One that is not positional must be asked for by name."""
    fields = [f for f in candidates(words, strategy) if f.is_positional or strategy != AUTOMATIC]
    if not fields:
        raise unserved(strategy, str(words))
    if not usable(fields, architecture):
        raise Error(f"{strategy} needs sm_{fields[0].oldest_architecture}, not sm_{architecture}")
    return fastest(usable(fields, architecture), "mul")


def unserved(strategy: str, widths: str) -> Error:
    kind = STRATEGIES[strategy.partition(":")[0]]
    return Error(f"'{strategy}' has no field for {widths} words: {kind.strategy} has {kind.reach}")
