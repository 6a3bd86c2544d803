"""OpenCL C, for scalars and for vectors."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import ClassVar

from lanewise.lang.types import Type
from lanewise.targets.language import CFamily

_SIGNED = {Type.I8: "char", Type.I16: "short", Type.I32: "int", Type.I64: "long"}


class OpenCL(CFamily):
    name = "OpenCL"
    types: ClassVar[Mapping[Type, str]] = {
        **_SIGNED,
        **{type_.unsigned: f"u{name}" for type_, name in _SIGNED.items()},
        Type.BOOL: "bool",
        Type.F16: "ushort",
        Type.BF16: "ushort",
        Type.F32: "float",
        Type.F64: "double",
    }
    opening = ("#pragma OPENCL FP_CONTRACT OFF",)
    qualifiers = "static inline "
    overloadable = "__attribute__((overloadable)) "
    table_qualifiers = "__constant "

    on_floats: ClassVar[Mapping[str, str]] = {
        **CFamily.on_floats,
        "fma": "fma({0}, {1}, {2})",
        "mad": "fma({0}, {1}, {2})",
        "abs": "fabs({0})",
        "round": "rint({0})",
    }

    def __init__(self, *, may_flush: bool = False) -> None:
        self.may_flush = may_flush

    def literal(self, type_: Type, pattern: int) -> str:
        if self.may_flush and type_ is Type.F32 and 0 < pattern % type_.sign_mask < 1 << type_.fraction_bits:
            # A compiler folds with subnormals even where the device has none, so it must not know this one.
            return f"as_float({self.integer(Type.U32, pattern)} + (get_num_groups(0) == 0))"
        return super().literal(type_, pattern)

    def bitcast(self, source: Type, target: Type) -> str:
        if source.bits < 32 and self.lanes == 1:  # the operand may have been promoted
            return self.convert(source, target)
        return f"as_{self.type(target)}({{0}})"

    def vector(self, type_: Type, lanes: int) -> str:
        return super().vector(Type.I32 if type_ is Type.BOOL and lanes > 1 else type_, lanes)

    def component(self, vector: str, lane: int) -> str:
        return f"{vector}.s{lane:x}"

    def pack_vector(self, type_: Type, components: Sequence[str]) -> str:
        """In a vector, true is -1, as OpenCL's own comparisons have it."""
        return f"{'-' * (type_ is Type.BOOL)}({self.vector(type_, len(components))})({', '.join(components)})"
