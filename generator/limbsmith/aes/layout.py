"""How the round tables lie in shared memory."""

from dataclasses import dataclass

from limbsmith.ptx.routine import Parameter, Slot
from limbsmith.ptx.words import WORD_BYTES

_ENTRIES = 256


@dataclass(frozen=True)
class Layout:
    """The words are indexed by table, then byte, then copy. Lane i reads copy i mod `copies`."""

    name: str
    tables: int
    """One, two or four. Rows of the state beyond these turn what they read from an earlier one."""
    copies: int
    summary: str

    @property
    def entry_bytes(self) -> int:
        return WORD_BYTES * self.copies

    @property
    def table_bytes(self) -> int:
        return _ENTRIES * self.entry_bytes

    @property
    def size(self) -> int:
        return self.tables * self.table_bytes

    @property
    def cpp_type(self) -> str:
        return f"{self.name.capitalize()}AesTables"

    @property
    def view(self) -> Parameter:
        """Mirrors AesTables::View in aes/types.cuh.j2."""
        return Parameter("tables", f"{self.cpp_type}::View", (Slot("base", "tables.address", 0),))


LAYOUTS = {
    layout.name: layout
    for layout in (
        Layout("compact", 4, 1, "four tables, in which a warp's look-ups contend for banks"),
        Layout("replicated", 1, 32, "a copy of one table in each bank, so no look-ups conflict"),
    )
}
