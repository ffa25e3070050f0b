"""The emitted distinguished-point write, run by the interpreter on a small memory."""

import numpy as np
import pytest

from arithmetic_model import field_of, programs
from limbsmith.errors import Error

LABEL = 20
RECORDS_AT = 64
UNTOUCHED = 0xDEADBEEF


def write(words, file_format, *, threads, capacity, count=0, records_at=RECORDS_AT, lanes=1):
    """Slot t writes the words 1000t, 1000t + 1, ...: first its label, then its number."""
    field, own = field_of(words, f"split:{lanes}" if lanes > 1 else "cios"), words // lanes
    size = LABEL + -(-words // 4) * 4
    memory = np.full(RECORDS_AT // 4 + size * (capacity + 1), UNTOUCHED, np.uint32)
    memory[:2] = count % 2**32, count >> 32
    inputs = {}
    for i, member in enumerate({"records": records_at, "count": 0, "capacity": capacity}.items()):
        inputs[f"buffer.{member[0]}"] = inputs[f"[param_buffer+{8 * i}]"] = [member[1]] * threads
    for name, length, first in (("label", LABEL, 0), ("x", own, LABEL)):
        for i in range(length):
            column = [1000 * (t // lanes) + first + t % lanes * own + i for t in range(threads)]
            inputs[f"{name}.word[{i}]"] = inputs[f"[param_{name}+{4 * i}]"] = column
    (stored,) = programs(field, file_format)["write_point"].run(inputs, {"global": memory}).values()
    records = memory[RECORDS_AT // 4 :].reshape(-1, size)[:, : LABEL + words].tolist()
    return stored, int(memory[0]) + (int(memory[1]) << 32), records


def record(thread, words):
    return list(range(1000 * thread, 1000 * thread + LABEL + words))


@pytest.mark.parametrize("file_format", ["cuh", "ptx"])
@pytest.mark.parametrize("words", [1, 2, 3, 4, 5, 7, 8, 24])
def test_records_fill_the_free_slots_and_no_more(words, file_format):
    stored, count, records = write(words, file_format, threads=5, capacity=4, count=1)
    blank = [UNTOUCHED] * (LABEL + words)
    assert stored == [1, 1, 1, 0, 0]
    assert count == 6
    assert records == [blank, record(0, words), record(1, words), record(2, words), blank]


@pytest.mark.parametrize("file_format", ["cuh", "ptx"])
@pytest.mark.parametrize(("words", "lanes"), [(6, 2), (8, 4), (32, 8), (64, 32)])
def test_the_lanes_of_a_number_write_one_record(words, lanes, file_format):
    stored, count, records = write(words, file_format, threads=3 * lanes, capacity=2, lanes=lanes)
    assert (stored, count) == ([1] * 2 * lanes + [0] * lanes, 3)
    assert records == [record(0, words), record(1, words), [UNTOUCHED] * (LABEL + words)]


def test_a_count_past_32_bits_does_not_wrap_onto_stored_records():
    stored, count, records = write(2, "cuh", threads=2, capacity=2, count=2**32 - 1)
    assert (stored, count) == ([0, 0], 2**32 + 1)
    assert {word for row in records for word in row} == {UNTOUCHED}


def test_the_stores_are_vectors_that_need_alignment():
    with pytest.raises(Error, match="misaligned"):
        write(4, "cuh", threads=1, capacity=1, records_at=RECORDS_AT + 8)
