"""A fragment shader in GLSL ES 3.00, as WebGL2 runs it. A texel of an unsigned-integer texture holds a quad.

Its samplers are `tables` and `array<place>`. Textures with equally many elements have the same width.
"""

from __future__ import annotations

from lanewise.lang.ir import Program, Table
from lanewise.lang.types import Type
from lanewise.targets.glsl import Glsl
from lanewise.targets.language import is_plain
from lanewise.targets.launches import Form
from lanewise.targets.launches.quads import Shader, count_numbers, print_quad
from lanewise.targets.launches.tables import Chunks, TableBuffer
from lanewise.targets.printing import Source, block
from lanewise.targets.tables import Reader

TABLE_WIDTH = 1 << 11  # the least that WebGL2 allows
_MOST_COMPUTED_ROWS = 8
_TWO_TO_23 = Type.F32.encode(1 << 23)  # the floats after it are the next integers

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


class _PartlyComputed(TableBuffer):
    """Picks the last chunk of a short table by arithmetic, which runs beside the texture unit and its other fetches."""

    def read(self, reader: Reader, table: Table, column: int, index: str) -> str:
        rows, entries = len(table.rows), table.column(column)
        is_last = column // 4 == (len(table.rows[0]) - 1) // 4
        if rows > _MOST_COMPUTED_ROWS or not is_last or not all(is_plain(table.type, entry) for entry in entries):
            return super().read(reader, table, column, index)
        # Not an int, whose comparison takes two instructions to become a float.
        wanted = reader.once((index, rows), "float", f"intBitsToFloat(({index} & {rows - 1}) | {_TWO_TO_23:#x})")
        weights = [reader.once((wanted, row), "float", f"float({wanted} == {2.0**23 + row})") for row in range(rows)]
        terms = (
            f"{weight} * {reader.language.literal(table.type, x)}" for weight, x in zip(weights, entries, strict=True)
        )
        return reader.once((table, index, "column", column), "float", " + ".join(terms))


def print_shader(program: Program, form: Form, *, fuses: bool, on_gpu: bool) -> Shader:
    accesses = form.accesses[: len(program.parameters)]
    results = range(len(program.results))
    tables = (_PartlyComputed if on_gpu else TableBuffer)(_fetch)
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
