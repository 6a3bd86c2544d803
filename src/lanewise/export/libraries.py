"""The exports that are plain functions, for scalars and for a language's vectors."""

from __future__ import annotations

from collections.abc import Sequence

from lanewise.export.orders import Entry, Order, digest, heading
from lanewise.lang.types import WORKING_FLOATS, Type
from lanewise.targets.c import C
from lanewise.targets.cuda import Cuda
from lanewise.targets.glsl import Glsl
from lanewise.targets.opencl import OpenCL
from lanewise.targets.printing import Source
from lanewise.targets.wgsl import Wgsl
from lanewise.targets.wrapping import wrap

SHADER_NOTES = """
    Shader languages promise little about rounding, so the bounds are measured driver by driver.
    A subnormal input or result may count as a zero of its sign. The XORs with a zero and the
    products with a one are no accident: they keep the driver from regrouping the arithmetic.
"""
OPENCL_NOTES = """
    The results have the bits of lanewise's CPU code if the device has subnormals, and divides and
    takes square roots exactly. Otherwise lanewise's bounds for shaders apply.
"""


def _heading(entries: Sequence[Entry], types: Sequence[Type], notes: str, *, shader: bool = False) -> str:
    return heading(((entry.call(), entry.bound(types, shader=shader)) for entry in entries), notes)


def _included_once(source: Source) -> str:
    macro = f"LANEWISE_{digest(str(source)).upper()}"
    return f"#ifndef {macro}\n#define {macro}\n\n{source}\n#endif\n"


def _overload(source: Source, entries: Sequence[Entry], type_: Type, widths: Sequence[int] = (1,)) -> None:
    """One name for every width, with and without the arguments that have a default."""
    for entry in entries:
        programs = dict.fromkeys([entry.definition.program(type_), entry.with_defaults(type_)])
        for lanes in widths:
            struct = f"{entry.name}_{source.language.vector(type_, lanes)}_results"
            for program in programs:
                wrap(source, entry.name, program, lanes, struct)


def c(order: Order) -> str:
    types, entries = order.types(*WORKING_FLOATS), order.entries()
    source = Source(C(), private=order.private_prefix())
    for type_ in types:
        for entry in entries:
            wrap(source, f"{entry.name}_{type_.name.lower()}", entry.definition.program(type_))
    endings = " or ".join(f"_{type_.name.lower()}" for type_ in types)
    notes = f"""
        Each name ends in {endings}. This is C99 and C++; link with -lm.
        The results have the bits of lanewise's CPU code, in the default rounding and flush modes and
        without -ffast-math. Sums and products are spelt as fma, which no compiler fuses any further.
        That is fast wherever FMA instructions may be used: with -march=native, say.
    """
    return _heading(entries, types, notes) + _included_once(source)


def cuda(order: Order) -> str:
    types, entries = order.types(*WORKING_FLOATS), order.entries()
    source = Source(Cuda(), private=order.private_prefix())
    for type_ in types:
        _overload(source, entries, type_)
    notes = "Device functions. The results have the bits of lanewise's CPU code, unless -ftz=true flushes subnormals."
    return _heading(entries, types, notes) + _included_once(source)


def opencl(order: Order) -> str:
    types, entries = order.types(*WORKING_FLOATS), order.entries()
    source = Source(OpenCL(may_flush=True), private=order.private_prefix())
    for type_ in types:
        if type_ is Type.F64:
            source.add("#if defined(cl_khr_fp64) || defined(__opencl_c_fp64)")
        _overload(source, entries, type_, (1, 2, 3, 4, 8, 16))
        if type_ is Type.F64:
            source.add("#endif")
    notes = f"\n    Each takes scalars, and vectors of 2, 3, 4, 8 and 16.{OPENCL_NOTES}"
    return _heading(entries, types, notes) + str(source)


def glsl(order: Order) -> str:
    types, entries = order.types(Type.F32), order.entries()
    source = Source(Glsl(), private=order.private_prefix())
    _overload(source, entries, Type.F32, (1, 2, 3, 4))
    notes = f"\n    GLSL ES 3.00 or later. Each takes float, vec2, vec3 and vec4.{SHADER_NOTES}"
    return _heading(entries, types, notes, shader=True) + str(source)


def wgsl(order: Order) -> str:
    endings = {1: "", 2: "_vec2", 3: "_vec3", 4: "_vec4"}
    source, types = Source(Wgsl(), private=order.private_prefix()), order.types(Type.F32)
    entries = order.entries([ending + more for ending in endings.values() for more in ("", "_results")])
    for entry in entries:
        for lanes, ending in endings.items():
            wrap(source, entry.name + ending, entry.definition.program(Type.F32), lanes)
    notes = f"\n    Each takes f32. For vectors, add _vec2, _vec3 or _vec4 to its name.{SHADER_NOTES}"
    return _heading(entries, types, notes, shader=True) + str(source)
