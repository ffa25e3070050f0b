"""Gathers the costs of each width's routines and kernels."""

import tempfile
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path

from limbsmith import choice
from limbsmith.arithmetic.ring import Form
from limbsmith.blocks import Blocks
from limbsmith.catalogue import Fields, with_fields
from limbsmith.field import Field
from limbsmith.fixed import Fixed
from limbsmith.inspection.toolkit import MachineCode, Toolkit
from limbsmith.measurements import WORKLOADS, estimate
from limbsmith.ptx.cost import Cost
from limbsmith.ptx.parser import function_bodies, parse
from limbsmith.ptx.routine import Routine
from limbsmith.render import ARITHMETIC_TEMPLATES, Renderer

_KERNELS = (Fields.FASTEST, Fields.COMPARED, Fields.SAMPLED, Fields.ANY)
_FIXED_KERNELS = (Fields.FIXED, Fields.ANY)
_PRODUCT_KERNELS = (Fields.COMPARED, Fields.FIXED)


@dataclass(frozen=True)
class Entry:
    name: str
    cost: Cost
    machine_code: MachineCode | None
    """For a routine, that of the kernel which loads its operands, calls it and stores."""
    least_wide_multiplies: int | None = None


@dataclass(frozen=True)
class Candidate:
    """A field that could serve the same width."""

    field: Field
    multiply: Cost
    """Of the lazy multiply, in one lane."""
    rates: dict[str, float]
    """By workload, from the table of measurements; zero if that lacks this kind of field."""


@dataclass(frozen=True)
class Inspection:
    field: Field
    target: str | None
    """Such as "sm_90". None without nvcc; then there are no kernels and no machine code."""
    routines: list[Entry]
    kernels: list[Entry]
    candidates: list[Candidate]


def inspect_fields(
    fields: Iterable[Field], architecture: int, toolkit: Toolkit | None, *, in_full: bool
) -> Iterator[Inspection]:
    """Unless `in_full`, only the products get machine code.

    Each inspection includes the block routines and their kernels, which compile only once.
    """
    blocks = Blocks()
    renderer = Renderer(blocks)
    with tempfile.TemporaryDirectory() as name, ThreadPoolExecutor() as pool:
        folder = Path(name)

        def start(kinds: Iterable[Fields], field: Field | None = None) -> list[Future[list[Entry]]]:
            if not toolkit:
                return []
            wanted = [kind for kind in kinds if in_full or kind in _PRODUCT_KERNELS]
            sources = _render_kernels(renderer, wanted, field, folder)
            own = replace(toolkit, code=field.target(architecture)) if field else toolkit
            return [pool.submit(_compile, source, own) for source in sources]

        common = start([Fields.NONE])
        for field in fields:
            jobs = start(_FIXED_KERNELS if isinstance(field, Fixed) else _KERNELS, field) + common
            kernels = {entry.name: entry for job in jobs for entry in job.result()}
            routines = [
                _routine_entry(routine, kernels.pop(routine.name, None))
                for routine in field.routines + blocks.routines
            ]
            target = toolkit.target if toolkit else None
            rivals = map(_candidate, choice.usable(choice.candidates(field.words), architecture))
            yield Inspection(field, target, routines, [*kernels.values()], [*rivals])


def _candidate(field: Field) -> Candidate:
    multiply, *_ = field.arithmetic(field.ring(Form.LAZY))
    rates = {workload: estimate(field, workload) for workload in WORKLOADS}
    return Candidate(field, multiply.cost, rates)


def _routine_entry(routine: Routine, wrapper: Entry | None) -> Entry:
    machine_code = wrapper.machine_code if wrapper else None
    return Entry(routine.name, routine.cost, machine_code, routine.least_wide_multiplies)


def _render_kernels(
    renderer: Renderer, kinds: Iterable[Fields], field: Field | None, folder: Path
) -> list[Path]:
    """Writes the kernels of those kinds into the folder, with the header that they include."""
    if field:
        header = renderer.render(ARITHMETIC_TEMPLATES["cuh"], field)
        (folder / f"arithmetic_{field.stem}.cuh").write_text(header)
    sources = []
    for kernel in with_fields(*kinds):
        if field and not kernel.takes(field):
            continue
        source = folder / f"{kernel.name}.cu"
        source.write_text(renderer.render(kernel.template, field))
        sources.append(source)
    return sources


def _compile(source: Path, toolkit: Toolkit) -> list[Entry]:
    ptx = toolkit.to_ptx(source)
    machine_code = toolkit.assemble(ptx)
    return [
        Entry(name, Cost.of(parse(body).instructions), machine_code[name])
        for name, body in function_bodies(ptx.read_text()).items()
    ]
