"""Times other people's programs on the same card."""

import math
import re
import subprocess
import sys
from collections.abc import Sequence
from functools import cache
from pathlib import Path

SMALL_BATCHES = (2048,)
FULL_BATCHES = (8448, 16896, 33792)
_GMP_ECM_BITS = range(256, 8192 + 1)
_GMP_ECM_SPARE_BITS = 6


def output_of(command: Sequence[object], text: str = "", failure: int | None = None) -> str:
    """Ends this program if the other fails: with `failure` as its status, or else any but zero."""
    words = [str(word) for word in command]
    result = subprocess.run(words, input=text, capture_output=True, text=True, check=False)
    if result.returncode == failure or (failure is None and result.returncode != 0):
        sys.exit(f"{words[0]} failed: {result.stderr.strip()}")
    return result.stdout


@cache
def cgbn_rate(program: Path, bits: int) -> float | None:
    """`program BITS` prints CGBN's Montgomery multiplies a second, or nothing for other sizes."""
    printed = output_of([program, bits]).strip()
    return float(printed) if printed else None


def _hard_number(bits: int) -> int:
    """Nearly that wide, and a power of a probable prime that no curve will find."""
    exponent = -(-bits // 256)
    prime = 2 ** (bits // exponent) - 2**64 - 1
    while pow(3, prime - 1, prime) != 1:
        prime -= 2
    return int(prime**exponent)


def gmp_ecm_rate(program: Path, batches: Sequence[int], bits: int) -> float | None:
    """Ladder steps a second by its own GPU time, for the best of these numbers of curves."""
    if bits not in _GMP_ECM_BITS:
        return None
    number = _hard_number(bits - _GMP_ECM_SPARE_BITS)

    def rate(curves: int) -> float:
        b1 = max(500, min(20_000, 10**14 // (curves * bits**2)))
        printed = output_of([program, "-gpu", "-gpucurves", curves, b1, 0], f"{number}\n", 1)
        times = re.search(r"Computing (\d+) Step 1 took .* / (\d+)ms of GPU time", printed)
        if not times:
            sys.exit(f"{program} printed no GPU time: {printed.strip()}")
        return int(times[1]) * math.lcm(*range(1, b1 + 1)).bit_length() / int(times[2]) * 1e3

    return max(map(rate, batches))
