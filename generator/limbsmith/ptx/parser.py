"""Reads PTX text back into instructions."""

import re

from limbsmith.ptx.code import Instruction

_COMMENT = re.compile(r"//[^\n]*")
_FUNCTION = re.compile(
    r"\.(?:entry|func)\s+(?:\([^)]*\)\s*)?(?P<name>\w+)\s*\([^{;]*\{(?P<body>.*?)^\}$",
    re.DOTALL | re.MULTILINE,
)
_STATEMENT = re.compile(
    r"(?:[\s{}]|[$\w]+:(?!:))*(?:@(?P<guard>\S+)\s+)?(?P<opcode>[.a-z][\w.:]*)\s*(?P<rest>[^;]*);"
)
_OPERAND = re.compile(r"\{[^}]*\}|\[[^\]]*\]|[^,\s]+")


def function_bodies(module: str) -> dict[str, str]:
    """Each function's and kernel's text. One ends at a brace that stands alone in column one."""
    return {match["name"]: match["body"] for match in _FUNCTION.finditer(module)}


def parse_instructions(body: str) -> list[Instruction]:
    """Leaves out comments, labels, braces and directives."""
    return [
        Instruction(match["opcode"], tuple(_OPERAND.findall(match["rest"])), match["guard"])
        for match in _STATEMENT.finditer(_COMMENT.sub("", body))
        if not match["opcode"].startswith(".")
    ]
