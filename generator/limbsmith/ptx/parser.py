"""Reads PTX text back into instructions."""

import re
from typing import NamedTuple

from limbsmith.ptx.code import Instruction

_COMMENT = re.compile(r"//[^\n]*")
_FUNCTION = re.compile(
    r"\.(?:entry|func)\s+(?:\([^)]*\)\s*)?(?P<name>\w+)\s*\([^{;]*\{(?P<body>.*?)^\}$",
    re.DOTALL | re.MULTILINE,
)
_STATEMENT = re.compile(
    r"(?:[\s{}]|(?P<label>[$\w]+):(?!:))*"
    r"(?:@(?P<guard>\S+)\s+)?(?P<opcode>[.a-z][\w.:]*)\s*(?P<rest>[^;]*);"
)
_OPERAND = re.compile(r"\{[^}]*\}|\[[^\]]*\]|[^,\s]+")


def function_bodies(module: str) -> dict[str, str]:
    """Each function's and kernel's text. One ends at a brace that stands alone in column one."""
    return {match["name"]: match["body"] for match in _FUNCTION.finditer(module)}


class Listing(NamedTuple):
    instructions: list[Instruction]
    labels: dict[str, int]
    """The index of the instruction that follows each."""


def parse(body: str) -> Listing:
    """Leaves out comments, braces and directives."""
    listing = Listing([], {})
    for match in _STATEMENT.finditer(_COMMENT.sub("", body)):
        if match["label"]:
            listing.labels[match["label"]] = len(listing.instructions)
        if not match["opcode"].startswith("."):
            operands = tuple(_OPERAND.findall(match["rest"]))
            listing.instructions.append(Instruction(match["opcode"], operands, match["guard"]))
    return listing
