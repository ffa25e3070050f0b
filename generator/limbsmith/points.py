"""The write of a distinguished point: a number and a label, into the next slot of a buffer."""

from limbsmith.arithmetic.ring import number
from limbsmith.ptx.code import ZERO, Code
from limbsmith.ptx.routine import Contract, Parameter, Routine, Slot, scalar

LABEL_WORDS = 20
_VECTOR_WORDS = 4
_WORD_BYTES = 4


def _buffer(words: int) -> Parameter:
    """Mirrors PointBuffer in points.cuh.j2."""
    members = ("records", "count", "capacity")
    slots = tuple(Slot(name, f"buffer.{name}", 8 * i, bits=64) for i, name in enumerate(members))
    return Parameter("buffer", f"PointBuffer<{words}>", slots, alignment=8)


def write_point(words: int) -> Routine:
    code, x, label = Code(), number("x", words), number("label", LABEL_WORDS)
    record = [*label.registers, *x.registers, *[ZERO] * (-words % _VECTOR_WORDS)]

    code.comment("Reserve a slot.")
    counter = code.assign("cvta.to.global.u64", "counter", "count", kind="u64")
    slot = code.assign("atom.global.add.u64", "slot", f"[{counter}]", "1", kind="u64")
    fits = code.assign("setp.lt.u64", "fits", slot, "capacity", kind="pred")
    code.comment("Store the record if the buffer has that slot.")
    first = code.assign("cvta.to.global.u64", "first", "records", kind="u64")
    size = str(_WORD_BYTES * len(record))
    address = code.assign("mad.lo.u64", "address", slot, size, first, kind="u64")
    for i in range(0, len(record), _VECTOR_WORDS):
        vector = f"{{{', '.join(record[i : i + _VECTOR_WORDS])}}}"
        code.store("st.global.v4.u32", f"[{address}+{_WORD_BYTES * i}]", vector, guard=fits)
    stored = code.assign("selp.u32", "stored", "1", ZERO, fits)

    contract = Contract(
        equation="appends (label, x) to the buffer",
        needs="the buffer's count and its `capacity` records in global memory",
        gives="stored = 1, or 0 if the buffer is full: then keep the point, and try again once the "
        "buffer is emptied. The count rises either way, so min(count, capacity) records are valid",
    )
    inputs = (_buffer(words), x, label)
    return Routine("write_point", contract, scalar("stored"), inputs, code, [stored])
