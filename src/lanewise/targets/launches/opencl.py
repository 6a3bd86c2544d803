"""An OpenCL kernel, in which a work item computes a few neighbouring elements of each result.

Its arguments are `numbers`, `tables`, and then each operand and result. `numbers` is a struct of int64: the count of
elements, each axis's length, and then each array's offset and strides.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from lanewise.lang.ir import Program
from lanewise.lang.types import Type
from lanewise.targets.launches import Access, Form
from lanewise.targets.launches.tables import Chunks, TableBuffer
from lanewise.targets.opencl import OpenCL
from lanewise.targets.opencl_vectors import OpenCLVectors, Shuffles
from lanewise.targets.printing import Source, block

ENTRY = "run"
_SCALARS = OpenCL()
_TABLES = "__global const char *restrict tables"


class Style(NamedTuple):
    width: int  # elements for a work item: 2, 4, 8 or 16
    in_vectors: bool  # whether it computes them as one vector, or else one by one
    may_flush: bool = False  # subnormals; one by one only


class _Argument(NamedTuple):
    place: int
    scalar: str  # the type of an element in memory
    access: Access
    start: int  # where its offset and strides are in `numbers`

    @property
    def name(self) -> str:
        return f"argument{self.place}"

    @property
    def lanes(self) -> str:
        return f"lanes{self.place}"

    def address(self, rank: int) -> str:
        """Of the element at the coordinates `along`."""
        steps = [f"along[{axis}] * numbers.at[{self.start + 1 + axis}]" for axis in range(rank)]
        return f"{self.name}[{' + '.join(steps)}]"


def _fetch(chunks: Chunks, row: str, offset: int) -> str:
    chunk = _SCALARS.vector(chunks.type, chunks.width)
    return f"((__global const {chunk} *)(tables + {chunks.start}) + {row})[{offset}]"


def print_kernel(program: Program, form: Form, style: Style) -> tuple[str, bytes]:
    """The source, and what `tables` must hold."""
    arity, width = len(program.parameters), style.width
    arguments, taken = [], 1 + form.rank
    types = (*program.parameters, *program.result_types)
    for place, (type_, access) in enumerate(zip(types, form.accesses, strict=True)):
        arguments.append(_Argument(place, _SCALARS.type(Type.U8 if type_ is Type.BOOL else type_), access, taken))
        taken += 0 if access == "value" else 1 + form.rank
    operands, results = arguments[:arity], arguments[arity:]
    arrays = [x for x in arguments if x.access != "value"]

    tables = TableBuffer(_fetch, narrowest=8, parameters=[_TABLES])
    if style.in_vectors:
        source = Source(OpenCLVectors(width, program.working), Shuffles())
    else:
        source = Source(OpenCL(may_flush=style.may_flush), tables)
    if any(op.type is Type.F64 for op in program.ops):
        source.add("#pragma OPENCL EXTENSION cl_khr_fp64 : enable")
    returned = source.result_type("element", source.function("element", program))
    source.add(f"typedef struct {{ long at[{taken}]; }} Numbers;")

    def declared(x: _Argument) -> str:
        if x.access == "value":
            return f"{x.scalar} {x.name}"
        return f"__global {'const ' * (x.place < arity)}{x.scalar} *{x.name}"

    lines = [
        f"long first = get_global_id(0) * {width}, left = numbers.at[0] - first;",
        "if (left <= 0) return;",
        *(f"{x.name} += numbers.at[{x.start}];" for x in arrays),
        *(f"{x.scalar}{width} {x.lanes}{f' = {x.name}' * (x.access == 'value')};" for x in arguments),
        *_move([x for x in operands if x.access != "value"], form.rank, style, stores=False),
        *_compute(operands, results, returned, style),
        *_move(results, form.rank, style, stores=True),
    ]
    parameters = ", ".join(["Numbers numbers", _TABLES, *map(declared, arguments)])
    source.add(block(f"__kernel void {ENTRY}({parameters})", lines))
    return str(source), bytes(tables.data)


def _compute(operands: Sequence[_Argument], results: Sequence[_Argument], returned: str, style: Style) -> list[str]:
    lines = []
    for lane in [""] if style.in_vectors else [f".s{lane:x}" for lane in range(style.width)]:
        given = [*(x.lanes + lane for x in operands), *["tables"] * (not style.in_vectors)]
        members = [f".r{place}" for place in range(len(results))] if len(results) > 1 else [""]
        kept = " ".join(f"{x.lanes}{lane} = computed{member};" for x, member in zip(results, members, strict=True))
        lines.append(f"{{ {returned} computed = element({', '.join(given)}); {kept} }}")
    return lines


def _move(arrays: Sequence[_Argument], rank: int, style: Style, *, stores: bool) -> list[str]:
    """Loads or stores. A dense array's lanes move as one vector, if they are all there and, on a GPU, aligned."""
    lines = []
    for x in arrays:
        if x.access == "strided":
            continue
        vector, can = f"{x.scalar}{style.width}", f"left >= {style.width}"
        if style.in_vectors:  # PoCL would split a `vstore`
            lines.append(f"typedef {vector} __attribute__((aligned(1))) unaligned{x.place};")
            vector = f"unaligned{x.place}"
        else:
            can += f" && (size_t){x.name} % sizeof({vector}) == 0"
        memory = f"*(__global {'const ' * (not stores)}{vector} *)({x.name} + first)"
        whole = f"{memory} = {x.lanes};" if stores else f"{x.lanes} = {memory};"
        lines += [f"if ({can}) {whole}", "else {", *_by_lane({x: f"{x.name}[first + lane]"}, style, stores), "}"]
    if strided := {x: x.address(rank) for x in arrays if x.access == "strided"}:
        start = [f"long along[{rank}]; along[0] = first;"]
        step = f"++along[{rank - 1}];"
        for axis in range(rank - 1, 0, -1):
            length = f"numbers.at[{1 + axis}]"
            start.append(f"along[{axis}] = along[0] % {length}; along[0] /= {length};")
            step += f" if (along[{axis}] == {length}) {{ along[{axis}] = 0; ++along[{axis - 1}]; }}"
        lines += ["{", *(f"    {line}" for line in start), *_by_lane(strided, style, stores, step), "}"]
    return lines


def _by_lane(elements: dict[_Argument, str], style: Style, stores: bool, step: str = "") -> list[str]:
    """Moves each array's element for every `lane` that there is. `step` leads on to the next."""
    width = style.width
    before = [f"{x.scalar} each{x.place}[{width}] = {{0}};" for x in elements]
    moves = [f"{at} = each{x.place}[lane];" if stores else f"each{x.place}[lane] = {at};" for x, at in elements.items()]
    loop = [
        *["#pragma unroll"] * (not style.in_vectors),  # or else a GPU keeps the lanes in memory
        f"for (int lane = 0; lane < {width}; ++lane) if (lane < left) {{ {' '.join(moves)} {step} }}",
    ]
    if stores:
        lines = [*before, *(f"vstore{width}({x.lanes}, 0, each{x.place});" for x in elements), *loop]
    else:
        lines = [*before, *loop, *(f"{x.lanes} = vload{width}(0, each{x.place});" for x in elements)]
    return [f"    {line}" for line in lines]
