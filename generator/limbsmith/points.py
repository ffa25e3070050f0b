"""The write of a distinguished point: a number and a label, into the next slot of a buffer."""

from collections.abc import Sequence

from limbsmith.arithmetic.slices import Group
from limbsmith.ptx import warp
from limbsmith.ptx.code import ZERO, Code, padded_to_vectors, vector
from limbsmith.ptx.routine import Contract, Parameter, Routine, Slot, lane_slice, number, scalar
from limbsmith.ptx.words import VECTOR_WORDS, WORD_BYTES

LABEL_WORDS = 20


def _buffer(words: int) -> Parameter:
    """Mirrors PointBuffer in points.cuh.j2."""
    members = ("records", "count", "capacity")
    slots = tuple(Slot(name, f"buffer.{name}", 8 * i, bits=64) for i, name in enumerate(members))
    return Parameter("buffer", f"PointBuffer<{words}>", slots, alignment=8)


def _reserve_slot(code: Code) -> str:
    counter = code.assign("cvta.to.global.u64", "counter", "count", kind="u64")
    return code.assign("atom.global.add.u64", "slot", f"[{counter}]", "1", kind="u64")


def _reserve_slot_together(group: Group, leads: str) -> str:
    """The shuffles name this number's lanes alone, since the rest of the warp may be elsewhere."""
    code = group.code
    code.assign("mov.u64", "slot", ZERO, kind="u64")
    with code.guarded(leads):
        slot = _reserve_slot(code)
    first = code.assign("sub.u32", "members", group.lane, group.rank)
    members = code.assign("shl.b32", "members", hex(2**group.lanes - 1), first)
    halves = code.assign_vector("mov.b64", ("slot_low", "slot_high"), slot)
    for half in halves:
        warp.shuffle(code, half, half, ZERO, group.lanes, members)
    return code.assign("mov.b64", slot, vector(halves), kind="u64")


def _find_record(code: Code, slot: str, words: int) -> tuple[str, str]:
    """The slot's address, and whether the buffer has that slot."""
    code.comment("Store the record if the buffer has that slot.")
    fits = code.assign("setp.lt.u64", "fits", slot, "capacity", kind="pred")
    first = code.assign("cvta.to.global.u64", "first", "records", kind="u64")
    size = WORD_BYTES * (LABEL_WORDS + words + -words % VECTOR_WORDS)
    return code.assign("mad.lo.u64", "address", slot, str(size), first, kind="u64"), fits


def _write_alone(code: Code, x: Sequence[str], label: Sequence[str]) -> str:
    address, fits = _find_record(code, _reserve_slot(code), len(x))
    with code.guarded(fits):
        record = [*label, *padded_to_vectors(x)]
        warp.store_words(code, address, record, space="global")
    return fits


def _write_together(group: Group, x: Sequence[str], label: Sequence[str]) -> str:
    code = group.code
    leads = code.test("eq", "leads", group.rank, ZERO)
    address, fits = _find_record(code, _reserve_slot_together(group, leads), group.lanes * len(x))
    with code.guarded(code.assign("and.pred", leads, leads, fits, kind="pred")):
        warp.store_words(code, address, label, space="global")
    size = str(WORD_BYTES * len(x))
    code.assign("mad.wide.u32", address, group.rank, size, address, kind="u64")
    with code.guarded(fits):
        warp.store_words(code, address, x, LABEL_WORDS, "global")
    return fits


def write_point(words: int, lanes: int) -> Routine:
    code, label = Code(), number("label", LABEL_WORDS)
    x = lane_slice("x", words // lanes, lanes)
    code.comment("Reserve a slot.")
    if lanes == 1:
        fits = _write_alone(code, x.registers, label.registers)
    else:
        fits = _write_together(Group(code, lanes), x.registers, label.registers)
    stored = code.assign("selp.u32", "stored", "1", ZERO, fits)

    together = f"; all {lanes} lanes of x, of which the first gives the label" * (lanes > 1)
    contract = Contract(
        equation="appends (label, x) to the buffer",
        needs=f"the buffer's count and its `capacity` records in global memory{together}",
        gives="stored = 1, or 0 if the buffer is full: then keep the point, and try again once the "
        "buffer is emptied. The count rises either way, so min(count, capacity) records are valid",
    )
    inputs = (_buffer(words), x, label)
    return Routine("write_point", contract, scalar("stored"), inputs, code, [stored])
