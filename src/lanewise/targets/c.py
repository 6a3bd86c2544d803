"""C99, which is also C++.

GCC fuses any product with any sum, across inlined calls too, and ignores the pragma against it. It leaves
`fma` alone, so sums and products are written with that.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import ClassVar

from lanewise.lang.ir import Op
from lanewise.lang.types import TYPES, Type
from lanewise.targets.language import CFamily

_TYPES = {type_: f"{label}_t" for label, type_ in TYPES.items() if type_.is_integer}
_TYPES |= {Type.BOOL: "int", Type.F16: "uint16_t", Type.BF16: "uint16_t", Type.F32: "float", Type.F64: "double"}


def _copy_bits(source: Type, target: Type) -> tuple[str, str]:
    name, to = f"as_{_TYPES[target].removesuffix('_t')}", _TYPES[target]
    return name, f"static inline {to} ${name}({_TYPES[source]} x) {{ {to} y; memcpy(&y, &x, sizeof y); return y; }}"


class C(CFamily):
    name = "C"
    types = _TYPES
    preamble = "#include <math.h>\n#include <stdint.h>\n#include <string.h>"
    qualifiers = "static inline "
    table_qualifiers = "static const "
    helpers: ClassVar[Mapping[str, str]] = dict(
        _copy_bits(*way) for x in (Type.F32, Type.F64) for way in ((x, x.signed), (x.signed, x))
    )

    on_floats: ClassVar[Mapping[str, str]] = {
        **CFamily.on_floats,
        **{kind: f"{kind}#({{0}})" for kind in ("sqrt", "floor", "ceil", "trunc")},
        "add": "fma#({0}, 1, {1})",
        "sub": "fma#({1}, -1, {0})",
        "mul": "fma#({0}, {1}, -0.0#)",
        "div": "fma#({0} / {1}, 1, -0.0#)",  # a division by a power of two becomes a product
        "fma": "fma#({0}, {1}, {2})",
        "mad": "fma#({0}, {1}, {2})",
        "abs": "fabs#({0})",
        "round": "rint#({0})",
    }

    def literal(self, type_: Type, pattern: int) -> str:
        return str(pattern) if type_ is Type.BOOL else super().literal(type_, pattern)

    def template(self, op: Op, source: Type) -> str:
        return super().template(op, source).replace("#", "f" * (source is Type.F32))

    def bitcast(self, source: Type, target: Type) -> str:
        if target in (Type.F32, Type.F64):
            return f"$as_{self.type(target)}({{0}})"
        if source in (Type.F32, Type.F64):
            signed = f"$as_{source.signed}({{0}})"
            return signed if target.is_signed else self.convert(source.signed, target).format(signed)
        return self.convert(source, target)

    def chunk(self, type_: Type) -> tuple[str, int]:
        return self.type(type_), 1

    def pack_vector(self, type_: Type, components: Sequence[str]) -> str:
        return components[0]
