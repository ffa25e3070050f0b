"""Finds the functions in a header or a PTX module, and binds their operands to parameters.

Unlike the interpreter's reader, this one passes over nothing inside a function.
"""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple, TypeAlias

from limbsmith.proof.listing import Listing, UnreadableError, read_listing
from limbsmith.proof.premises import Parameter
from limbsmith.proof.semantics import slot_operand

_COMMENT = r"//[^\n]*|/\*.*?\*/"
_PTX_COMMENT = re.compile(_COMMENT, re.DOTALL)
_CPP_COMMENT = re.compile(rf'(R"ptx\(.*?\)ptx")|//(?:[^\n]*\\\n)+[^\n]*|{_COMMENT}', re.DOTALL)

_CPP_HEAD = re.compile(
    r"void\s+(?P<name>\w+)\s*\((?P<parameters>[^()]*)\)\s*\{"
    r'(?P<asm>\s*asm(?:\s+volatile)?\s*\(\s*R"ptx\()?|R"ptx\('
)
_CPP_FIXED_MODULUS = re.compile(r",\s*const\s+\w+\s*&\s*\Z")
"""A last parameter that has no name, and is there only for its type."""
_CPP_BODY = re.compile(
    r'(?>(?P<code>.*?)\)ptx")\s*:(?P<outputs>[^:;]*):(?P<inputs>[^:;]*?)'
    r'(?P<clobbers>:\s*"memory"\s*)?\)\s*;\s*\}',
    re.DOTALL,
)
_CPP_OPERAND = re.compile(r'\s*"(?P<constraint>[^"]*)"\s*\(\s*(?P<slot>[^()\s]*)\s*\)\s*')

_PTX_HEAD = re.compile(
    r"\.func\s*(?:\((?P<outputs>[^()]*)\))?\s*(?P<symbol>\w+)\s*\((?P<inputs>[^()]*)\)\s*\{"
    r"|\.func\b"
)
_PTX_SYMBOL = re.compile(r"limbsmith_([a-z0-9_]+?)_(\d{1,9})(?:_([a-z]+)(\d{0,9})|(_[A-Z]\w*))?")
_PTX_BODY = re.compile(r"(?P<code>(?:[^{}]++\{[^{};]*\})*+[^{}]*?)\bret\s*;\s*\}")
_PTX_PARAMETER = re.compile(
    r"\s*\.param\s+(?:\.b32\s+(\w+)|\.align\s+\d+\s+\.b8\s+(\w+)\[([1-9]\d{0,8})\])\s*"
)


Reader: TypeAlias = Callable[[str, int, Mapping[str, str], Container[str]], Listing]


class Strategy(NamedTuple):
    """Of a function that a warp runs together."""

    name: str
    lanes: int


@dataclass(frozen=True)
class Function(ABC):
    file_format: ClassVar[str]

    name: str
    words: int | None
    """The width that its name or its parameters give."""
    strategy: Strategy | None
    has_fixed_modulus: bool
    is_assembly: bool
    head: re.Match[str]

    @abstractmethod
    def listing(
        self,
        outputs: Sequence[Parameter],
        inputs: Sequence[Parameter],
        read_code: Reader = read_listing,
    ) -> Listing:
        """Its instructions, if it has these parameters in this order; else UnreadableError."""


def _line_at(match: re.Match[str], offset: int) -> int:
    return match.string.count("\n", 0, offset) + 1


class _InlineFunction(Function):
    file_format = "cuh"

    def listing(
        self,
        outputs: Sequence[Parameter],
        inputs: Sequence[Parameter],
        read_code: Reader = read_listing,
    ) -> Listing:
        expected = [f"{p.cpp_type}& {p.name}" for p in outputs] + [
            f"Word {p.name}" if p.cpp_type == "Word" else f"const {p.cpp_type}& {p.name}"
            for p in inputs
        ]
        declared = _CPP_FIXED_MODULUS.sub("", self.head["parameters"])
        if _tokens(declared) != _tokens(", ".join(expected)):
            raise UnreadableError(f"its parameters are not ({', '.join(expected)})")
        body = _CPP_BODY.match(self.head.string, self.head.end()) if self.is_assembly else None
        block = body and re.fullmatch(r"(\s*)\{(.*)\}\s*", body["code"], re.DOTALL)
        if not body or not block:
            raise UnreadableError("its body is not a single asm statement with one block")
        written = self._operands(body["outputs"], "=r", outputs)
        read = self._operands(body["inputs"], "r", inputs)
        names = {f"%{i}": operand for i, operand in enumerate([*written, *read])}
        line = _line_at(body, body.start("code") + block.end(1))
        listing = read_code(block[2], line, names, set(written))
        if ".shared" in block[2] and not body["clobbers"]:
            raise UnreadableError('it uses memory, but has no clobber "memory"')
        _check_order(listing, set(written), set(read))
        return listing

    @staticmethod
    def _operands(text: str, constraint: str, parameters: Sequence[Parameter]) -> list[str]:
        slots = {slot for parameter in parameters for slot in parameter.slots}
        operands = []
        for item in text.split(",") if text.strip() else ():
            match = _CPP_OPERAND.fullmatch(item)
            if not match or match["constraint"] != constraint or match["slot"] not in slots:
                raise UnreadableError(
                    f'{item.strip()} is not a parameter\'s word as "{constraint}"'
                )
            if constraint == "=r" and slot_operand(match["slot"]) in operands:
                raise UnreadableError(f"{match['slot']} is an output twice")
            operands.append(slot_operand(match["slot"]))
        return operands


def _tokens(text: str) -> list[str]:
    return re.findall(r"\w+|\S", text)


def _check_order(listing: Listing, outputs: set[str], inputs: set[str]) -> None:
    """The compiler may give an "=r" output the register of any input."""
    overwritten = False
    for (opcode, operands, _), place in zip(*listing, strict=True):
        if overwritten and (opcode == "bra.uni" or not inputs.isdisjoint(operands)):
            raise UnreadableError("an input is read after an output is written", place)
        overwritten = overwritten or not outputs.isdisjoint(operands[:1])


class _PtxFunction(Function):
    file_format = "ptx"

    def listing(
        self,
        outputs: Sequence[Parameter],
        inputs: Sequence[Parameter],
        read_code: Reader = read_listing,
    ) -> Listing:
        written = self._addresses(self.head["outputs"] or "", outputs)
        read = self._addresses(self.head["inputs"], inputs)
        body = _PTX_BODY.match(self.head.string, self.head.end())
        if not body:
            raise UnreadableError("its body is not a single block that ends in ret")
        line = _line_at(body, body.start())
        return read_code(body["code"], line, written | read, set(written.values()))

    @staticmethod
    def _addresses(text: str, parameters: Sequence[Parameter]) -> dict[str, str]:
        """Parameters go by their places, as a caller's arguments do."""
        declared = [_PTX_PARAMETER.fullmatch(item) for item in text.split(",") if text]
        addresses: dict[str, str] = {}
        if len(declared) != len(parameters):
            raise UnreadableError(f"it does not have just {', '.join(p.name for p in parameters)}")
        for match, parameter in zip(declared, parameters, strict=True):
            if not match or int(match[3] or 4) < 4 * len(parameter.slots):
                raise UnreadableError(f"{parameter.name} is not {4 * len(parameter.slots)} bytes")
            name = match[1] or match[2]
            addresses |= {
                f"[{name}+{4 * i}]": slot_operand(s) for i, s in enumerate(parameter.slots)
            }
        return addresses


def _blank(comment: re.Match[str]) -> str:
    return " " + "\n" * comment[0].count("\n")


def _blank_in_cpp(match: re.Match[str]) -> str:
    """A raw string ends where C++ ends it, even inside a comment of PTX."""
    if not match[1]:
        return _blank(match)
    return _PTX_COMMENT.sub(_blank, match[1].removesuffix(')ptx"')) + ')ptx"'


def _stray(head: re.Match[str]) -> str:
    """A name for assembly that is in no function of a known form, so that it is still reported."""
    return f"line {_line_at(head, head.start())}"


def _in_header(text: str) -> Iterator[Function]:
    for head in _CPP_HEAD.finditer(_CPP_COMMENT.sub(_blank_in_cpp, text)):
        name, parameters = head["name"], head["parameters"] or ""
        team = re.search(r"(\w*)<(\d{1,9})(?:,\s*(\d{1,9}))?[^<>]*>::(?:Lazy)?Modulus", parameters)
        strategy = Strategy(team[1].lower(), int(team[3] or 1)) if team else None
        widths = [team[2]] if team else re.findall(r"Number<(\d{1,9})>", parameters)
        words = min(map(int, widths), default=None)
        is_assembly = bool(head["asm"]) or not name
        fixed = bool(_CPP_FIXED_MODULUS.search(parameters))
        yield _InlineFunction(name or _stray(head), words, strategy, fixed, is_assembly, head)


def _in_module(text: str) -> Iterator[Function]:
    for head in _PTX_HEAD.finditer(_PTX_COMMENT.sub(_blank, text)):
        if symbol := _PTX_SYMBOL.fullmatch(head["symbol"] or ""):
            name, words, team, lanes, fixed = symbol.groups()
            strategy = Strategy(team, int(lanes or 1)) if team else None
            yield _PtxFunction(name, int(words), strategy, bool(fixed), True, head)
        else:
            yield _PtxFunction(head["symbol"] or _stray(head), None, None, False, True, head)


def functions(text: str) -> list[Function]:
    """Every definition, in order. The text's lines end in a bare line feed."""
    is_module = re.search(r"^[ \t]*\.(?:visible\s+\.)?func\b", text, re.MULTILINE)
    return list(_in_module(text) if is_module else _in_header(text))
