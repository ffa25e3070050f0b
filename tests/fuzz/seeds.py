"""The inputs from which each reader's fuzzing starts. readers.cpp gives their forms."""

import json
import struct
from pathlib import Path

VECTORS = Path(__file__).resolve().parents[1] / "vectors"


def expressions():
    for line in (VECTORS / "ecm_expressions.jsonl").read_text().splitlines():
        yield json.loads(line)["input"].encode()
    text = "\ufeff# note\r\nPhiL(39,13)*PhiM(20,2); primU(1,-1,30)%U(2,4,5)\rgcd(9!2,11#3)\u2009//"
    yield from (text.encode(encoding) for encoding in ["utf-8", "utf-16-le", "utf-16-be"])
    yield from [b"1.1e4", b"1.5GiB", b"0x61 62"]


def save_lines():
    for curve in ["ETYPE=1; A=5", *(f"PARAM={param}; SIGMA=7" for param in range(4))]:
        yield f"METHOD=ECM; {curve}; B1=20; N=10007*(2^61-1); X=0x5; Z=3; WHO=me;\n".encode()
    yield b"METHOD=ECM; SIGMA=7; B1=20; N=77; X=5; CHECKSUM=53900;\n"


def groups():
    yield b"1081\n23\n[11]\n47\n[2 23]\n"
    yield "# note\r\n(2^31-1)*65537 2^31-1 [3,7,11,31,151,331] 0x10001 []".encode("utf-16")


def records(named):
    return b"".join(f"\n@{name}:".encode() + content for name, content in named.items())


def ecm_checksum(text):
    return (int.from_bytes(text.encode(), "little") + len(text)) % (2**59 - 55)


def ecm_states():
    fresh, resumed = 10007 * (2**61 - 1), 2**89 - 1
    first = ecm_checksum(f"{resumed} 20 3 7 5 1 ")
    both = ecm_checksum(f"{first} 0 8 6 1 ")
    numbers = {
        "number0": f"{ecm_checksum(f'{fresh} 0 ')} 50 1 300 3 7 2 1 0 0 10007 1 0 ".encode(),
        "number2": f"{ecm_checksum(f'{both} ')} 50 1 300 3 7 2 0 0 0 ".encode(),
        "save0": b"0",
    }
    yield records(numbers)
    with_gaps = f"{ecm_checksum(f'{fresh} 0 ')} 50 1 300 3 7 6 1 0 0 ".encode()
    yield records(numbers | {"number0": with_gaps, "done0": b"2 3 4 6 "})
    cells = {f"cell{cell}": b"residue." for cell in range(8)}
    for batch in [f"0 9 0 2 0 {2**61 - 1} 1 1", f"50 0 104 1 2 {resumed} 0 2"]:
        yield records({"batch0": batch.encode()} | numbers | cells)


def dlog_states():
    header = struct.pack("<QQIid", 1, 32, 1 << 24, 0, 100)
    path = struct.pack("<9Q", *range(9))
    for question in range(6):
        search = {"prime": b"1000151", "search": header, "walks": path}
        yield bytes([question]) + records(search)
    yield b"\1" + records(search | {"points": bytes(8) + path})
    yield b"\1" + records({"outcome": struct.pack("<Qdd", 1, 0, 100), "value": b"\7\0\0\0"})


SEEDS = {
    "expressions": expressions,
    "save-lines": save_lines,
    "groups": groups,
    "ecm-states": ecm_states,
    "dlog-states": dlog_states,
}
