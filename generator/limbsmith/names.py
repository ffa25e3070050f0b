"""The names that users may give to a header's types."""

import re
from functools import cache

from limbsmith.errors import Error
from limbsmith.places import TEMPLATES
from limbsmith.strategies import STRATEGIES

_DECLARED = re.compile(
    r"^(?:struct|class|enum class|using)\s+(?:alignas[^)]*\)\s+)?([A-Z]\w*)", re.M
)
_DECLARED_ELSEWHERE = {"Internal", "Batch", "BatchOptions", "Operands"}


@cache
def _taken() -> set[str]:
    parts = (
        part
        for folder in ("library", "arithmetic", "aes")
        for part in (TEMPLATES / folder).iterdir()
    )
    declared = {name for part in parts for name in _DECLARED.findall(part.read_text())}
    return declared | _DECLARED_ELSEWHERE | {strategy.capitalize() for strategy in STRATEGIES}


def checked_name(name: str) -> str:
    if not re.fullmatch(r"[A-Z][A-Za-z0-9_]{0,39}", name):
        raise Error(f"{name!r} is no name: take a capital, then up to 39 letters, digits or _")
    if name in _taken() or name.endswith("AesTables"):
        raise Error(f"{name!r} is the name of one of Limbsmith's own types")
    return name
