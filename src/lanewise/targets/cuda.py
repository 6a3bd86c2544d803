"""CUDA C++, with no header. The intrinsics that name their rounding are never fused or approximated."""

from __future__ import annotations

from collections.abc import Mapping
from typing import ClassVar

from lanewise.compiler.halves import spell_out_halves
from lanewise.lang.ir import Op, Program
from lanewise.lang.types import Type
from lanewise.targets.language import CFamily

_QUALIFIERS = "__device__ __forceinline__ "  # not static, which warns of unused functions
_AMPERE = 80  # the first architecture that rounds to bfloat16


def _instruction(name: str, instruction: str, result: str, operand: str) -> tuple[str, str]:
    registers = {"float": "f", "unsigned short": "h"}
    statement = f'asm("{instruction} %0, %1;" : "={registers[result]}"(y) : "{registers[operand]}"(x));'
    return name, f"{_QUALIFIERS}{result} ${name}({operand} x) {{ {result} y; {statement} return y; }}"


class Cuda(CFamily):
    name = "CUDA"
    types: ClassVar[Mapping[Type, str]] = {
        Type.BOOL: "bool",
        Type.I8: "signed char",
        Type.I16: "short",
        Type.I32: "int",
        Type.I64: "long long",
        Type.U8: "unsigned char",
        Type.U16: "unsigned short",
        Type.U32: "unsigned",
        Type.U64: "unsigned long long",
        Type.F16: "unsigned short",
        Type.BF16: "unsigned short",
        Type.F32: "float",
        Type.F64: "double",
    }
    qualifiers = _QUALIFIERS
    table_qualifiers = "static __device__ const "
    helpers: ClassVar[Mapping[str, str]] = dict(
        [
            _instruction("from_float16", "cvt.f32.f16", "float", "unsigned short"),
            _instruction("to_float16", "cvt.rn.f16.f32", "unsigned short", "float"),
            _instruction("to_bfloat16", "cvt.rn.bf16.f32", "unsigned short", "float"),
        ]
    )

    on_floats: ClassVar[Mapping[str, str]] = {
        **CFamily.on_floats,
        **{kind: f"__@{kind}_rn({{0}}, {{1}})" for kind in ("add", "sub", "mul", "div")},
        **{kind: f"{kind}#({{0}})" for kind in ("floor", "ceil", "trunc")},
        "sqrt": "__@sqrt_rn({0})",
        "fma": "__fma#_rn({0}, {1}, {2})",
        "mad": "__fma#_rn({0}, {1}, {2})",
        "abs": "fabs#({0})",
        "round": "rint#({0})",
    }

    def __init__(self, architecture: int = 75) -> None:
        self.architecture = architecture

    def lower(self, program: Program) -> Program:
        return program if self.architecture >= _AMPERE else spell_out_halves(program, [Type.BF16])

    def template(self, op: Op, source: Type) -> str:
        letter, suffix = ("f", "f") if source is Type.F32 else ("d", "")
        return super().template(op, source).replace("@", letter).replace("#", suffix)

    def convert(self, source: Type, target: Type) -> str:
        if source is Type.BF16:
            return "__uint_as_float((unsigned){0} << 16)"
        if source is Type.F16:
            # The instruction drops the sign of a NaN, which copysign can see.
            return "__uint_as_float(__float_as_uint($from_float16({0})) | (unsigned)({0} & 0x8000) << 16)"
        return f"$to_{target}({{0}})" if target in (Type.F16, Type.BF16) else super().convert(source, target)

    def bitcast(self, source: Type, target: Type) -> str:
        if source.bits < 32 or not (source.is_float or target.is_float):
            return super().convert(source, target)
        names = {Type.I32: "int", Type.U32: "uint", Type.F32: "float", Type.F64: "double"}
        cast = f"__{names.get(source, 'longlong')}_as_{names.get(target, 'longlong')}({{0}})"
        return self.convert(Type.I64, target).format(cast) if target is Type.U64 else cast

    def chunk(self, type_: Type) -> tuple[str, int]:
        return {Type.U32: ("uint4", 4), Type.U64: ("ulonglong2", 2)}.get(type_) or super().chunk(type_)

    def read(self, table: str, position: str) -> str:
        return f"__ldg(&{table}[{position}])"
