"""Reads a number that a user typed as an expression, such as 2^255-19."""

import ast
import operator
import re
from collections.abc import Callable

from limbsmith.errors import Error

_MOST_BITS = 2**16
_MOST_CHARACTERS = 4000
_NUMBER = r"0[xX][0-9a-fA-F]+(?:_[0-9a-fA-F]+)*|[0-9]+(?:_[0-9]+)*(?:(?:\.[0-9]+)?[eE][-+]?[0-9]+)?"
_TOKEN = re.compile(rf"\s*(?:({_NUMBER})|(\*\*|[-+*/^()]))\s*")
_CONTINUATION = re.compile(r"\\[ \t]*(?:\r\n?|\n)[ \t]*")
_AMBIGUOUS = {
    r"//": "// is ambiguous: write / to divide, and no comment",
    r"#": "# is ambiguous: write a primorial's digits, and no comment",
    r"\.[0-9]+[eE]\+": "spreadsheets write rounded numbers so: give every digit, or drop the +",
    r"\.(?![0-9]+[eE])": "a dot is ambiguous: write 1*5 for a product, and 1500 for 1.500",
    r"[0-9a-fA-F]\s+[0-9a-fA-F]": "one number or several? Write its digits without blanks",
}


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


def _literal(text: str) -> int:
    if "x" in text.lower():
        return int(text, 16)
    mantissa, _, exponent = text.lower().partition("e")
    whole, _, decimals = mantissa.partition(".")
    shift = int(exponent or 0) - len(decimals)
    digits, scale = int(whole + decimals), _power(10, abs(shift))
    return digits * scale if shift >= 0 else _divide(digits, scale)


def _as_python(text: str) -> str:
    """Python's grammar is the same, but for ^ and for the forms of a number."""
    for pattern, advice in _AMBIGUOUS.items():
        if re.search(pattern, text):
            raise ValueError(advice)
    if stray := _TOKEN.sub("", text).strip():
        raise ValueError(f"{stray[0]!r} is no digit, bracket or one of + - * / ^")
    return " ".join(
        hex(_literal(digits)) if digits else sign.replace("^", "**")
        for digits, sign in _TOKEN.findall(text)
    )


def _ends_in_bare_power(node: ast.expr, last: ast.expr) -> bool:
    """A node's extent takes in its operands' brackets, but not its own."""
    is_power = isinstance(last, ast.BinOp) and isinstance(last.op, ast.Pow)
    return is_power and last.end_col_offset == node.end_col_offset


def _value(node: ast.expr, has_caret: bool) -> int:
    """With ^, refuses the two forms that GMP-ECM reads otherwise than Python reads them with **."""
    match node:
        case ast.BinOp(_, ast.Pow(), exponent) if has_caret and _ends_in_bare_power(node, exponent):
            raise ValueError("a^b^c needs brackets: write a^(b^c) or (a^b)^c")
        case ast.UnaryOp(ast.USub(), ast.BinOp(right=exponent) as operand) if (
            has_caret and _ends_in_bare_power(node, operand) and _value(exponent, True) % 2 == 0
        ):
            raise ValueError("-a^b needs brackets: write -(a^b) or (-a)^b")
        case ast.Constant(int(value)):
            return value
        case ast.UnaryOp(ast.USub(), operand):
            return -_value(operand, has_caret)
        case ast.BinOp(left, kind, right) if type(kind) in _OPERATORS:
            value = _OPERATORS[type(kind)](_value(left, has_caret), _value(right, has_caret))
            if value.bit_length() > _MOST_BITS:
                raise OverflowError
            return value
    raise SyntaxError


def evaluate(text: str) -> int:
    """Takes decimal, 0x and 1e9 numbers, + - * ^ **, exact division and brackets."""
    try:
        if len(text) > _MOST_CHARACTERS:
            raise ValueError(f"it has more than {_MOST_CHARACTERS} characters")
        joined = _CONTINUATION.sub("", text.removeprefix("\ufeff"))
        return _value(ast.parse(_as_python(joined), mode="eval").body, "^" in joined)
    except ValueError as error:
        cause = str(error)
    except OverflowError:
        cause = f"a part of it has more than {_MOST_BITS} bits"
    except (SyntaxError, RecursionError, MemoryError):
        cause = "an operand, an operator or a bracket is missing, or it is nested too deeply"
    shown = text if len(text) <= 40 else f"{text[:37]}..."
    raise Error(f"cannot read {shown!r}: {cause}")
