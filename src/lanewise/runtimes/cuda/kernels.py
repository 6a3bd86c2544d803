"""The source of a kernel: a program's function, and the walk over its arrays that a plan describes."""

from __future__ import annotations

import struct
from collections.abc import Sequence
from importlib import resources

from lanewise.lang.ir import Program
from lanewise.lang.types import Type
from lanewise.runtimes.cuda.functions import print_function
from lanewise.runtimes.cuda.plans import Plan
from lanewise.targets.cuda import Cuda
from lanewise.targets.identifiers import identifier

TABLE_ENTRIES = 1 << 16
TABLE_BYTES = 2 * TABLE_ENTRIES
FILLER = "fill_table"

_WALKING = resources.files(__package__).joinpath("walking.cuh").read_text("ascii")

# A pack past the end reads the last one again, so that no branch stands between the reads.
_WORK = """template <int LANES, int PACKS>
static __device__ __forceinline__ void work(const Arguments& given, Index start, Index end) {{
    const Index first = start + threadIdx.x * LANES;
    {declarations}
#pragma unroll
    for (int pack = 0; pack < PACKS; ++pack) {{
        const Index element = min(first + pack * THREADS * LANES, end - LANES);
        {loads}
    }}
    {barrier}();  // or the compiler puts off each read until it is needed
#pragma unroll
    for (int pack = 0; pack < PACKS; ++pack) {{
        const Index element = first + pack * THREADS * LANES;
        {results}
#pragma unroll
        for (int lane = 0; lane < LANES; ++lane) {{
            const auto value = {value};
            {assignments}
        }}
        if (element < end) {{
            {stores}
        }}
    }}
}}"""

_ENTRY = """extern "C" __global__ void __launch_bounds__(THREADS) {name}(const __grid_constant__ Arguments given) {{
    constexpr int LANES = {lanes}, PACKS = {packs}, TILE = THREADS * PACKS * LANES;
    const Index count = given.count, whole = count - count % LANES;
    Index start = (Index)blockIdx.x * TILE;
    {walk}
    if constexpr (LANES > 1) {{
        if (blockIdx.x == 0 && whole < count) work<1, 1>(given, whole, count);
    }}
}}"""

_ONE_TILE = "work<LANES, PACKS>(given, start, whole);"

# The barrier in `work` stands between this copy and its first use.
_MANY_TILES = f"""for (int part = 0; part < {TABLE_BYTES} / 16; part += THREADS) {{
        ((uint4*)shared_table)[part + threadIdx.x] = __ldg((const uint4*)table + part + threadIdx.x);
    }}
    for (; start < whole; start += (Index)gridDim.x * TILE) {_ONE_TILE}"""

_TABLE = f"""__device__ __align__(128) unsigned short table[{TABLE_ENTRIES}];
extern __shared__ __align__(16) unsigned short shared_table[];

extern "C" __global__ void {FILLER}(const __grid_constant__ Arguments given) {{{{
    const unsigned entry = blockIdx.x * blockDim.x + threadIdx.x;
    table[entry] = compute({{operands}});
}}}}"""

_VALUES = {None: "compute({operands})", "cached": "__ldg(&table[{entry}])", "shared": "shared_table[{entry}]"}


def entry_name(program: Program) -> str:
    """What a profiler shows."""
    return f"lanewise_{identifier(program.name)}"


def argument_format(program: Program, numbers: Sequence[bool]) -> str:
    """For `struct`: the count, then an address or a number for each operand and result, in 8 bytes each.

    A float travels as a double, since the host would flush a subnormal float32 if a library told it to.
    """

    def code(type_: Type) -> str:
        if not type_.is_integer:
            return "d" if type_.is_float else "?7x"
        letter = {1: "b", 2: "h", 4: "i", 8: "q"}[type_.size]
        return f"{letter if type_.is_signed else letter.upper()}{8 - type_.size}x"

    types = (*program.parameters, *program.result_types)
    return "<Q" + "".join(code(type_) if number else "Q" for type_, number in zip(types, numbers, strict=True))


def geometry_bytes(geometry: Sequence[int]) -> bytes:
    """The rest of the arguments."""
    return struct.pack(f"<{len(geometry)}Q", *(word % 2**64 for word in geometry))


def print_kernel(program: Program, plan: Plan, architecture: int) -> str:
    types = (*program.parameters, *program.result_types)
    arrays = [place for place, access in enumerate(plan.accesses) if access != "number"]
    results = range(len(program.parameters), len(types))
    inputs = [place for place in arrays if place not in results]
    stored = ["unsigned char" if type_ is Type.BOOL else Cuda.types[type_] for type_ in types]

    def member(place: int) -> str:
        if place in arrays:
            return f"{stored[place]}* a{place};"
        return f"alignas(8) {'double' if types[place].is_float else stored[place]} a{place};"

    def operands(element: str) -> str:
        return ", ".join(element.format(p) if p in arrays else f"given.a{p}" for p in range(results.start))

    def reach(place: int) -> str:
        return f"given.a{place}, element, given.geometry, {arrays.index(place)}"

    def lines(depth: int, statements: list[str]) -> str:
        return ("\n" + "    " * depth).join(statements)

    access = [access.upper() for access in plan.accesses]
    parts = [f"value.r{part}" for part in range(len(results))] if len(results) > 1 else ["value"]
    lane = "x{}[pack].lane[lane]"
    work = _WORK.format(
        declarations=lines(1, [f"Pack<{stored[p]}, LANES> x{p}[PACKS];" for p in inputs]),
        loads=lines(2, [f"x{p}[pack] = load<{access[p]}, LANES>({reach(p)});" for p in inputs]),
        barrier="__syncthreads" if plan.table == "shared" else "__syncwarp",
        results=lines(2, [f"Pack<{stored[p]}, LANES> y{p};" for p in results]),
        value=_VALUES[plan.table].format(operands=operands(lane), entry=lane.format(arrays[0])),
        assignments=lines(3, [f"y{p}.lane[lane] = {part};" for p, part in zip(results, parts, strict=True)]),
        stores=lines(3, [f"store<{access[p]}>(y{p}, {reach(p)});" for p in results]),
    )
    bits = "long long" if plan.wide else "int"
    members = ["unsigned long long count;", *map(member, range(len(types))), f"Geometry<{len(arrays)}> geometry;"]
    walk = _MANY_TILES if plan.table == "shared" else _ONE_TILE
    sections = [
        print_function("compute", program, architecture),
        f"typedef unsigned {bits} Index;\ntypedef {bits} Offset;",
        f"constexpr int RANK = {plan.rank}, THREADS = {plan.threads};",
        _WALKING,
        f"struct Arguments {{\n    {lines(1, members)}\n}};",
        _TABLE.format(operands=operands("entry")) if plan.table else "",
        work,
        _ENTRY.format(name=entry_name(program), lanes=plan.lanes, packs=plan.packs, walk=walk),
    ]
    return "\n\n".join(section.strip() for section in sections if section) + "\n"
