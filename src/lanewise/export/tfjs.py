"""An ES module that installs kernels in TensorFlow.js's WebGL back end: data about them, and then tfjs.js."""

from __future__ import annotations

import json
from importlib.resources import files
from typing import Any

from lanewise.compiler.differentiating import derivative
from lanewise.export.libraries import SHADER_NOTES
from lanewise.export.orders import Entry, Order, heading
from lanewise.lang.definition import Definition, trace
from lanewise.lang.types import Type
from lanewise.targets.glsl import Glsl
from lanewise.targets.printing import Source

_ALIKE = """abs acos acosh asin asinh atan atan2 atanh ceil cos cosh elu erf exp expm1 floor log log1p maximum minimum
    pow relu relu6 round rsqrt selu sigmoid sign sin sinh softplus sqrt tan tanh"""
THEIR_KERNELS = {name: name.capitalize() for name in _ALIKE.split()}
THEIR_KERNELS |= {"clip": "ClipByValue", "leaky_relu": "LeakyRelu"}
THEIR_KERNELS |= {"isfinite": "IsFinite", "isinf": "IsInf", "isnan": "IsNan"}

_NOTES = """
    install(tf) replaces TensorFlow.js's WebGL kernels where it has them, and returns the other functions.
    It throws, and changes nothing, unless the back end is WebGL2 with float32 textures."""


class _Shaders:
    """Each shader compiles only what it needs, but the module holds a shared piece once."""

    def __init__(self) -> None:
        self.pieces: dict[str, int] = {}

    def of(self, definition: Definition, result: int) -> dict[str, Any]:
        program = definition.program(Type.F32)
        if len(program.results) > 1:
            name, types = f"{program.name}_{result}", program.parameters
            program = trace(lambda *operands: definition.call(operands)[result], name, Type.F32, types)
        source = Source(Glsl())
        return {
            "name": source.inner(program),
            "pieces": [self.pieces.setdefault(piece, len(self.pieces)) for piece in source.parts],
            "takes": [source.language.type(type_) for type_ in program.parameters],
            "gives": "bool" if program.result_types[0] is Type.BOOL else "float32",
        }

    def slope(self, definition: Definition, position: int, result: int) -> dict[str, Any] | str:
        """A shader, or why there is none."""
        try:
            return self.of(derivative(definition, position), result)
        except TypeError as error:
            return str(error)


def _describe(entry: Entry, prefix: str, shaders: _Shaders) -> dict[str, Any]:
    definition = entry.definition
    described: dict[str, Any] = {"name": entry.name.removeprefix(prefix), "defaults": definition.defaults}
    if definition.is_built_in and described["name"] == definition.name and definition.name in THEIR_KERNELS:
        return described | {"replaces": THEIR_KERNELS[definition.name], "shader": shaders.of(definition, 0)}
    count = len(definition.program(Type.F32).results)
    results = [
        {
            "kernelName": entry.name + f"[{result}]" * (count > 1),
            "shader": shaders.of(definition, result),
            "slopes": [shaders.slope(definition, position, result) for position in range(definition.arity)],
        }
        for result in range(count)
    ]
    return described | {"keepsIntegers": definition.integers, "results": results}


def tfjs(order: Order) -> str:
    types, entries, shaders = order.types(Type.F32), order.entries(), _Shaders()
    prefix = order.prefix or "lw_"
    functions = "".join(f"  {json.dumps(_describe(entry, prefix, shaders))},\n" for entry in entries)
    pieces = "".join(f"/* {place} */ `{piece}`,\n" for piece, place in shaders.pieces.items())
    bounds = ((entry.call().removeprefix(prefix), entry.bound(types, shader=True)) for entry in entries)
    return "".join(
        [
            heading(bounds, _NOTES + SHADER_NOTES),
            files(__package__).joinpath("tfjs.js").read_text(encoding="ascii"),
            f"\nconst FUNCTIONS = [\n{functions}];\n",
            f"\nconst PIECES = [\n{pieces}];\n",
        ]
    )
