"""A fragment shader in GLSL ES 3.00, as WebGL2 runs it. A texel of an unsigned-integer texture holds a quad.

Its samplers are `tables` and `array<place>`. Textures with equally many elements have the same width.
"""

from __future__ import annotations

from lanewise.lang.ir import Program
from lanewise.targets.glsl import Glsl
from lanewise.targets.launches import Form, block
from lanewise.targets.launches.quads import Shader, count_numbers, print_quad
from lanewise.targets.launches.tables import Chunks, TableBuffer
from lanewise.targets.printing import Source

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

_WORD_AT = """uint word_at(usampler2D array, uint index) {
    uint width = uint(textureSize(array, 0).x), quad = index >> 2;
    uvec4 words = texelFetch(array, ivec2(quad % width, quad / width), 0);
    uvec2 pair = (index & 2u) == 0u ? words.xy : words.zw;
    return (index & 1u) == 0u ? pair.x : pair.y;
}"""


def _fetch(chunks: Chunks, row: str, offset: int) -> str:
    at = f"({row} + {chunks.start // 16 + offset})"
    if chunks.start // 16 + chunks.length <= TABLE_WIDTH:
        return f"texelFetch(tables, ivec2({at}, 0), 0)"
    return f"texelFetch(tables, ivec2({at} % {TABLE_WIDTH}, {at} / {TABLE_WIDTH}), 0)"


def print_shader(program: Program, form: Form, *, fuses: bool) -> Shader:
    accesses = form.accesses[: len(program.parameters)]
    results = range(len(program.results))
    tables = TableBuffer(_fetch, width=lambda _: 4)
    source = Source(Glsl(given_zero=True, fuses=fuses), tables)
    declarations = [
        f"uniform uvec4 numbers[{count_numbers(form)}];",
        "uniform uint width;",
        "uniform sampler2D tables;",
        *(f"uniform usampler2D array{place};" for place, access in enumerate(accesses) if access != "value"),
        *(f"layout(location = {place}) out uvec4 target{place};" for place in results),
    ]
    source.add("\n\n".join([HEAD, "\n".join(declarations), _WORD_AT]))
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
