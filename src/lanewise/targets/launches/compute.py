"""A compute shader in WGSL. Its bindings are `numbers`, `tables`, and then each operand and result in memory."""

from __future__ import annotations

from lanewise.compiler.splitting import trust_products
from lanewise.lang.ir import Program
from lanewise.lang.types import Type
from lanewise.targets.language import Variable
from lanewise.targets.launches import Form
from lanewise.targets.launches.quads import Shader, count_numbers, print_quad
from lanewise.targets.launches.tables import TableBuffer
from lanewise.targets.printing import Source, block
from lanewise.targets.wgsl import Wgsl

GROUP = 256

HEAD = f"""@compute @workgroup_size({GROUP})
fn main(@builtin(global_invocation_id) id: vec3<u32>, @builtin(num_workgroups) groups: vec3<u32>)"""
FIRST_LINES = (f"let quad = id.y * groups.x * {GROUP}u + id.x;", "if (quad > numbers[0].x >> 2u) { return; }")

# By the size of an element: the type that holds a quad, and the ways from it to four words and back.
_QUAD_TYPES = {1: "u32", 2: "vec2<u32>", 4: "vec4<u32>"}
_UNPACK = {1: "vec4<u32>({0}) >> vec4<u32>(0, 8, 16, 24)", 2: "{0}.xxyy >> vec4<u32>(0, 16, 0, 16)", 4: "{0}"}
_PACK = {
    1: "{0}.x | ({0}.y << 8u) | ({0}.z << 16u) | ({0}.w << 24u)",
    2: "{0}.xz | ({0}.yw << vec2<u32>(16))",
    4: "{0}",
}


def _word_at(array: str, index: str, type_: Type) -> str:
    share = 4 // type_.size
    return f"{array}[{index}]" if share == 1 else f"{array}[{index} / {share}u] >> ({index} % {share}u * {type_.bits}u)"


def print_shader(program: Program, form: Form, *, fuses: bool) -> Shader:
    types, arity = (*program.parameters, *program.result_types), len(program.parameters)
    tables = TableBuffer(lambda chunks, row, offset: f"tables.{chunks.name}[{row} + {offset}]")
    language = Wgsl(given_zero=True, fuses=fuses)
    source = Source(language, tables)
    bindings = [f"var<uniform> numbers: array<vec4<u32>, {count_numbers(form)}>;", "var<storage, read> tables: Tables;"]
    loads, stores = [], []
    for place, (type_, access) in enumerate(zip(types, form.accesses, strict=True)):
        if access == "value":
            continue
        held = _QUAD_TYPES[type_.size] if access == "dense" else "u32"
        bindings.append(f"var<storage, {'read' if place < arity else 'read_write'}> array{place}: array<{held}>;")
        if place >= arity:
            stores.append(f"array{place}[quad] = {_PACK[type_.size].format(f'result{place - arity}')};")
        elif access == "dense":
            loads.append(f"let operand{place} = {_UNPACK[type_.size].format(f'array{place}[quad]')};")
    source.add("\n".join(f"@group(0) @binding({place}) {binding}" for place, binding in enumerate(bindings)))
    trusted = trust_products(program) if fuses else program  # WGSL can ask for an fma by name
    lines = print_quad(source, trusted, form, lambda place, index: _word_at(f"array{place}", index, types[place]))
    members = [
        Variable(f"array<{language.vector(x.type, x.width)}, {x.length}>", x.name) for x in tables.placed.values()
    ]
    source.add(language.struct("Tables", members or [Variable("u32", "none")]))
    source.add(block(HEAD, [*FIRST_LINES, *loads, *lines, *stores]))
    return Shader(str(source), bytes(tables.data))
