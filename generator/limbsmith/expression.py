"""Reads a number that a user typed as an expression, such as 2^255-19."""

import ast
import operator
import re
from collections.abc import Callable

from limbsmith.errors import Error

_MOST_BITS = 2**16
_MOST_CHARACTERS = 4000
_TOKEN = re.compile(r"\s*(?:(0[xX][0-9a-fA-F]+|[0-9]+)|(\*\*|[-+*/^()]))\s*")


def _divide(x: int, y: int) -> int:
    if y == 0 or x % y:
        raise ValueError("a division is not exact")
    return x // y


def _power(x: int, y: int) -> int:
    if y < 0:
        raise ValueError("an exponent is negative")
    if (x.bit_length() - 1) * y > _MOST_BITS:
        raise OverflowError
    return int(x**y)


_OPERATORS: dict[type[ast.operator], Callable[[int, int], int]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: _divide,
    ast.Pow: _power,
}


def _as_python(text: str) -> str:
    """Python's grammar is the same, but for ^ and for decimals with leading zeros."""
    if stray := _TOKEN.sub("", text).strip():
        raise ValueError(f"{stray[0]!r} is no digit, bracket or one of + - * / ^")
    return " ".join(
        hex(int(digits, 16 if "x" in digits.lower() else 10)) if digits else sign.replace("^", "**")
        for digits, sign in _TOKEN.findall(text)
    )


def _ends_in_bare_power(node: ast.expr, last: ast.expr) -> bool:
    """A node's extent takes in its operands' brackets, but not its own."""
    is_power = isinstance(last, ast.BinOp) and isinstance(last.op, ast.Pow)
    return is_power and last.end_col_offset == node.end_col_offset


def _value(node: ast.expr) -> int:
    """Refuses the two forms that the apps, with GMP-ECM's grammar, read otherwise than Python."""
    match node:
        case ast.BinOp(_, ast.Pow(), exponent) if _ends_in_bare_power(node, exponent):
            raise ValueError("a^b^c needs brackets: write a^(b^c) or (a^b)^c")
        case ast.UnaryOp(ast.USub(), operand) if _ends_in_bare_power(node, operand):
            raise ValueError("-a^b needs brackets: write -(a^b) or (-a)^b")
        case ast.Constant(int(value)):
            return value
        case ast.UnaryOp(ast.USub(), operand):
            return -_value(operand)
        case ast.BinOp(left, kind, right) if type(kind) in _OPERATORS:
            value = _OPERATORS[type(kind)](_value(left), _value(right))
            if value.bit_length() > _MOST_BITS:
                raise OverflowError
            return value
    raise SyntaxError


def evaluate(text: str) -> int:
    """Takes decimal and 0x numbers, + - * ^, exact division and brackets."""
    try:
        if len(text) > _MOST_CHARACTERS:
            raise ValueError(f"it has more than {_MOST_CHARACTERS} characters")
        return _value(ast.parse(_as_python(text.removeprefix("\ufeff")), mode="eval").body)
    except ValueError as error:
        cause = str(error)
    except OverflowError:
        cause = f"a part of it has more than {_MOST_BITS} bits"
    except (SyntaxError, RecursionError, MemoryError):
        cause = "an operand, an operator or a bracket is missing, or it is nested too deeply"
    shown = text if len(text) <= 40 else f"{text[:37]}..."
    raise Error(f"cannot read {shown!r}: {cause}")
