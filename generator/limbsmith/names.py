"""The names that users may give to a header's types."""

import re

from limbsmith.errors import Error
from limbsmith.strategies import STRATEGIES

PUBLIC_TYPES = {
    *("Word", "Number", "Carried", "Division", "Staging"),
    *("Modulus", "LazyModulus", "Status", "Residue", "Inverse"),
    *(strategy.capitalize() for strategy in STRATEGIES),
    *("Point", "PointBuffer", "PointLabel"),
    *("AesBlock", "AesKeys", "AesTables", "CompactAesTables", "ReplicatedAesTables"),
}
"""What headers declare in the namespace limbsmith. A new one takes a name away from users."""
_BATCH_TYPES = {"Batch", "BatchOptions", "Operands"}
_MEMBER_TYPE = "Internal"
_MACRO_PREFIX = "LIMBSMITH_"


def checked_name(name: str) -> str:
    if not re.fullmatch(r"[A-Z][A-Za-z0-9_]{0,39}", name):
        raise Error(f"{name!r} is no name: take a capital, then up to 39 letters, digits or _")
    if name in {*PUBLIC_TYPES, *_BATCH_TYPES, _MEMBER_TYPE} or name.startswith(_MACRO_PREFIX):
        raise Error(f"{name!r} is the name of one of Limbsmith's own types or macros")
    return name
