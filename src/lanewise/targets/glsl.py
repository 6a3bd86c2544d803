"""GLSL ES 3.00. Every declaration says `highp`, so the default precision has no say."""

from __future__ import annotations

from collections.abc import Mapping
from typing import ClassVar

from lanewise.lang.types import Type
from lanewise.targets.language import Language, Variable
from lanewise.targets.shading import ShaderLanguage

_LETTERS = {Type.BOOL: "b", Type.I32: "i", Type.U32: "u", Type.F32: ""}
_WITH_PRECISION = {"float", "int", "uint"} | {f"{letter}vec{n}" for letter in ("", "i", "u") for n in (2, 3, 4)}


class Glsl(ShaderLanguage):
    name = "GLSL"
    types: ClassVar[Mapping[Type, str]] = {Type.BOOL: "bool", Type.I32: "int", Type.U32: "uint", Type.F32: "float"}

    on_floats: ClassVar[Mapping[str, str]] = {**Language.on_floats, "mad": "{0} * {1} + {2}", "round": "roundEven({0})"}
    on_integers: ClassVar[Mapping[str, str]] = {
        **Language.on_integers,
        "lesser": "min({0}, {1})",
        "greater": "max({0}, {1})",
    }

    def vector(self, type_: Type, lanes: int) -> str:
        return f"{_LETTERS[type_]}vec{lanes}" if lanes > 1 else self.type(type_)

    def literal(self, type_: Type, pattern: int) -> str:
        text = super().literal(type_, pattern)
        return text.removesuffix("f") if type_.is_float else text

    def integer(self, type_: Type, pattern: int) -> str:
        # A hexadecimal int may have its sign bit set. A cast of a literal would have the default precision.
        return (
            f"{pattern:#x}"
            if type_.is_signed and abs(type_.decode(pattern)) >= 1 << 16
            else super().integer(type_, pattern)
        )

    def bitcast(self, source: Type, target: Type) -> str:
        if source.is_float or target.is_float:
            return f"{self.type(source)}BitsTo{self.type(target).title()}({{0}})"
        return self.convert(source, target)

    def declare(self, variable: Variable) -> str:
        return "highp " * (variable.type in _WITH_PRECISION) + super().declare(variable)

    def array(self, table: Variable, length: int, rows: str) -> str:
        return f"const {self.declare(table)}[{length}] = {table.type}[{length}](\n{rows}\n);"
