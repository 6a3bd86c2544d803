"""WGSL."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import ClassVar

from lanewise.lang.types import Type
from lanewise.targets.language import Language, Variable
from lanewise.targets.shading import ShaderLanguage


class Wgsl(ShaderLanguage):
    name = "WGSL"
    types: ClassVar[Mapping[Type, str]] = {Type.BOOL: "bool", Type.I32: "i32", Type.U32: "u32", Type.F32: "f32"}

    on_floats: ClassVar[Mapping[str, str]] = {**Language.on_floats, "mad": "fma({0}, {1}, {2})", "round": "round({0})"}
    on_integers: ClassVar[Mapping[str, str]] = {
        **Language.on_integers,
        "neg": "0 - {0}",  # u32 has no minus sign
        "lesser": "min({0}, {1})",
        "greater": "max({0}, {1})",
    }
    on_truths: ClassVar[Mapping[str, str]] = {**Language.on_truths, "and": "{0} & {1}", "or": "{0} | {1}"}

    def vector(self, type_: Type, lanes: int) -> str:
        return f"vec{lanes}<{self.type(type_)}>" if lanes > 1 else self.type(type_)

    def integer(self, type_: Type, pattern: int) -> str:
        number = type_.decode(pattern)
        if not type_.is_signed:
            return super().integer(type_, pattern)
        text = f"{number:#x}" if abs(number) >= 1 << 16 else str(number)
        return f"i32({text})" if pattern == type_.sign_mask else f"{text}i"

    def select(self, type_: Type) -> str:
        return "select({2}, {1}, {0})"

    def bitcast(self, source: Type, target: Type) -> str:
        return f"bitcast<{self.type(target)}>({{0}})"

    def declare(self, variable: Variable) -> str:
        return f"{variable.name}: {variable.type}"

    def bind(self, variable: Variable, expression: str, *, changes: bool = False) -> str:
        return f"{'var' if changes else 'let'} {variable.name} = {expression};"

    def head(self, function: Variable, parameters: Sequence[str]) -> str:
        return f"fn {function.name}({', '.join(parameters)}) -> {function.type}"

    def struct(self, name: str, members: Sequence[Variable]) -> str:
        return f"struct {name} {{ {', '.join(map(self.declare, members))} }}"

    def array(self, table: Variable, length: int, rows: str) -> str:
        # wgpu would copy a whole `const` array for each read.
        return f"var<private> {table.name} = array<{table.type}, {length}>(\n{rows}\n);"
