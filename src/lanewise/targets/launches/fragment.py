"""A fragment shader in GLSL ES 3.00, as WebGL2 runs it. A texel of an unsigned-integer texture holds a quad.

Its samplers are `tables` and `array<place>`. Textures with equally many elements have the same width.
"""

from __future__ import annotations

from lanewise.lang.ir import Program
from lanewise.targets.glsl import Glsl
from lanewise.targets.launches import Form, block
from lanewise.targets.launches.quads import Shader, count_numbers, print_quad
from lanewise.targets.printing import Source
from lanewise.targets.tables import TableBuffer

TABLE_WIDTH = 1 << 11  # the least that WebGL2 allows

HEAD = """#version 300 es
precision highp float;
precision highp int;
precision highp sampler2D;
precision highp usampler2D;"""

VERTEX_SHADER = """#version 300 es
void main() {
    gl_Position = vec4(gl_VertexID == 1 ? 3.0 : -1.0, gl_VertexID == 2 ? 3.0 : -1.0, 0.0, 1.0);
}
"""
"""One triangle that covers the target."""

_HELPERS = f"""vec4 table_chunk(int position) {{
    return texelFetch(tables, ivec2(position & {TABLE_WIDTH - 1}, position >> {TABLE_WIDTH.bit_length() - 1}), 0);
}}

uint word_at(usampler2D array, uint index) {{
    uint width = uint(textureSize(array, 0).x), quad = index >> 2;
    uvec4 words = texelFetch(array, ivec2(quad % width, quad / width), 0);
    uvec2 pair = (index & 2u) == 0u ? words.xy : words.zw;
    return (index & 1u) == 0u ? pair.x : pair.y;
}}"""


def print_shader(program: Program, form: Form) -> Shader:
    accesses = form.accesses[: len(program.parameters)]
    results = range(len(program.results))
    tables = TableBuffer("table_chunk{0}")
    source = Source(Glsl(given_zero=True), tables)
    declarations = [
        f"uniform uvec4 numbers[{count_numbers(form)}];",
        "uniform uint width;",
        "uniform sampler2D tables;",
        *(f"uniform usampler2D array{place};" for place, access in enumerate(accesses) if access != "value"),
        *(f"layout(location = {place}) out uvec4 target{place};" for place in results),
    ]
    source.add("\n\n".join([HEAD, "\n".join(declarations), _HELPERS]))
    lines = [
        "ivec2 texel = ivec2(gl_FragCoord.xy);",
        "uint quad = uint(texel.y) * width + uint(texel.x);",
        *(
            f"uvec4 operand{place} = texelFetch(array{place}, texel, 0);"
            for place, access in enumerate(accesses)
            if access == "dense"
        ),
        *print_quad(source, program, form, lambda place, index: f"word_at(array{place}, {index})"),
        *(f"target{place} = result{place};" for place in results),
    ]
    source.add(block("void main()", lines))
    return Shader(str(source), bytes(tables.data))
