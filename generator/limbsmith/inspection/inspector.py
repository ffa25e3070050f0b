"""Gathers the costs of one width's routines and kernels."""

import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from limbsmith.field import Field
from limbsmith.inspection.toolkit import MachineCode, Toolkit
from limbsmith.places import TEMPLATES
from limbsmith.ptx.cost import Cost
from limbsmith.ptx.parser import function_bodies, parse_instructions
from limbsmith.render import ARITHMETIC_TEMPLATES, Renderer


@dataclass(frozen=True)
class Entry:
    name: str
    cost: Cost
    machine_code: MachineCode | None
    """For a routine, that of the kernel which loads its operands, calls it and stores."""
    least_wide_multiplies: int | None = None


@dataclass(frozen=True)
class Inspection:
    field: Field
    architecture: str | None
    """None without nvcc; then there are no kernels and no machine code."""
    routines: list[Entry]
    kernels: list[Entry]


def inspect_field(field: Field, toolkit: Toolkit | None) -> Inspection:
    kernels = _compile_kernels(field, toolkit) if toolkit else {}
    routines = []
    for routine in field.routines:
        wrapper = kernels.pop(routine.name, None)
        machine_code = wrapper.machine_code if wrapper else None
        routines.append(
            Entry(routine.name, routine.cost, machine_code, routine.least_wide_multiplies)
        )
    return Inspection(
        field, toolkit.architecture if toolkit else None, routines, [*kernels.values()]
    )


def _compile_kernels(field: Field, toolkit: Toolkit) -> dict[str, Entry]:
    renderer = Renderer()
    with tempfile.TemporaryDirectory() as name, ThreadPoolExecutor() as pool:
        folder = Path(name)
        header = renderer.render(ARITHMETIC_TEMPLATES["cuh"], field)
        (folder / f"arithmetic_{field.words}.cuh").write_text(header)
        sources = [folder / path.stem for path in sorted(TEMPLATES.glob("field/*.cu.j2"))]
        for source in sources:
            source.write_text(renderer.render(f"field/{source.name}", field))
        images = pool.map(lambda source: _compile(source, toolkit), sources)
        return {entry.name: entry for image in images for entry in image}


def _compile(source: Path, toolkit: Toolkit) -> list[Entry]:
    ptx = toolkit.to_ptx(source)
    machine_code = toolkit.assemble(ptx)
    return [
        Entry(name, Cost.of(parse_instructions(body)), machine_code[name])
        for name, body in function_bodies(ptx.read_text()).items()
    ]
