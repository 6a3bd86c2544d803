"""OpenCL kernels with the names and arguments of ggml's own."""

from __future__ import annotations

from lanewise.export.libraries import OPENCL_NOTES
from lanewise.export.orders import Order, heading
from lanewise.lang.types import Type
from lanewise.targets.opencl import OpenCL
from lanewise.targets.printing import Source

_THEIR_NAMES = {"gelu_tanh": "gelu", "gelu": "gelu_erf"}
_KERNEL = """\
kernel void {name}(global {type} *src0, ulong offset0, global {type} *dst, ulong offsetd) {{
    src0 = (global {type} *)((global char *)src0 + offset0);
    dst = (global {type} *)((global char *)dst + offsetd);
    {type} x = src0[get_global_id(0)];
    dst[get_global_id(0)] = {value};
}}"""
_NOTES = """
    Each takes an input buffer, its offset in bytes, an output buffer and its offset, and may run in
    place. A work item does one float, or a float4 in the twin whose name ends in _4."""


def ggml(order: Order) -> str:
    types = order.types(Type.F32)
    renamed = [(_THEIR_NAMES.get(name, name) if k.definition.is_built_in else name, k) for name, k in order.kernels]
    entries = order._replace(kernels=renamed).entries(["_4"], "kernel_")
    language = OpenCL(may_flush=True)
    source = Source(language, private=order.private_prefix())
    for entry in entries:
        program = entry.with_defaults(Type.F32)
        if len(program.parameters) > 1 or len(program.results) > 1:
            raise ValueError(
                f"cannot export {entry.definition.name} for ggml, whose kernels have one input and one output"
            )
        inner = source.inner(program)
        of_four = language.pack_vector(Type.F32, [f"{inner}({language.component('x', lane)})" for lane in range(4)])
        source.add(_KERNEL.format(name=entry.name, type="float", value=f"{inner}(x)"))
        source.add(_KERNEL.format(name=f"{entry.name}_4", type="float4", value=of_four))
    return heading(((entry.name, entry.bound(types)) for entry in entries), _NOTES + OPENCL_NOTES) + str(source)
