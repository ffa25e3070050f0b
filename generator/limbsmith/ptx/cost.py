"""What a list of instructions costs, counted from the instructions themselves."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from limbsmith.ptx.code import Instruction

_LOW, _HIGH, _WIDE = (
    (f"mul.{half}.", f"mad.{half}.", f"madc.{half}.") for half in ("lo", "hi", "wide")
)


def is_wide_multiply(first: Instruction, second: Instruction) -> bool:
    """Whether these are one product's two halves, which ptxas fuses into an IMAD.WIDE."""
    return (
        first.opcode.startswith(_LOW)
        and second.opcode.startswith(_HIGH)
        and first.operands[1:3] == second.operands[1:3]
    )


@dataclass(frozen=True)
class Cost:
    mix: Counter[str]
    """Instructions by mnemonic, without their suffixes."""
    wide_multiplies: int
    half_multiplies: int
    memory_accesses: int
    exchanges: int
    """Shuffles and votes."""
    matrix_products: int
    others: int

    @staticmethod
    def of(instructions: Sequence[Instruction]) -> "Cost":
        mix = Counter(instruction.opcode.partition(".")[0] for instruction in instructions)
        pairs = sum(is_wide_multiply(*pair) for pair in pairwise(instructions))
        whole = sum(instruction.opcode.startswith(_WIDE) for instruction in instructions)
        multiplies = mix["mul"] + mix["mad"] + mix["madc"]
        memory = mix["ld"] + mix["st"] + mix["atom"] + mix["ldmatrix"] + mix["fence"]
        exchanges = mix["shfl"] + mix["vote"]
        matrices = sum(each.opcode.startswith(("mma.", "wgmma.mma")) for each in instructions)
        return Cost(
            mix=mix,
            wide_multiplies=pairs + whole,
            half_multiplies=multiplies - 2 * pairs - whole,
            memory_accesses=memory,
            exchanges=exchanges,
            matrix_products=matrices,
            others=len(instructions) - multiplies - memory - exchanges - matrices,
        )

    @property
    def clocks(self) -> float:
        """About how long the integer instructions hold a scheduler of an H200."""
        return 4 * self.wide_multiplies + 2 * self.half_multiplies + 1.3 * self.others

    def __str__(self) -> str:
        multiplies = f"{self.wide_multiplies} wide and {self.half_multiplies} low multiplies"
        parts = [
            multiplies if self.wide_multiplies or self.half_multiplies else "no multiply",
            f"{self.matrix_products} matrix products" if self.matrix_products else "",
            f"{self.exchanges} shuffles and votes" if self.exchanges else "",
            f"{self.memory_accesses or 'no'} memory accesses",
            f"{self.others} other instructions",
        ]
        return ", ".join(filter(None, parts))
