"""Whole shaders around exports. Each reads a row of vec4 for each expression, and writes one float for each vec4."""

import functools

import moderngl
import numpy as np
from wgpu.utils.compute import compute_with_buffers

import lanewise as lw
from tests.export.samples import call

VERTEX = """#version 300 es
void main() { gl_Position = vec4(gl_VertexID == 1 ? 3 : -1, gl_VertexID == 2 ? 3 : -1, 0, 1); }
"""


def fragment(exports, expressions):
    """The expressions are of `x`. Nothing but the data is highp."""
    cases = "".join(f"if (at.y == {row}) y.x = float({text});\n" for row, text in enumerate(expressions))
    return f"""#version 300 es
precision mediump float;
precision mediump int;
{exports}
uniform highp sampler2D operands;
out highp vec4 y;
void main() {{
    highp ivec2 at = ivec2(gl_FragCoord.xy);
    highp vec4 x = texelFetch(operands, at, 0);
    y = vec4(0);
    {cases}
}}"""


def compute(exports, expressions):
    cases = "".join(f"if (at.y == {row}u) {{ y = f32({text}); }}\n" for row, text in enumerate(expressions))
    return f"""{exports}
@group(0) @binding(0) var<storage, read> operands: array<vec4f>;
@group(0) @binding(1) var<storage, read_write> results: array<f32>;
@compute @workgroup_size(64) fn main(@builtin(global_invocation_id) at: vec3u, @builtin(num_workgroups) count: vec3u) {{
    let place = at.y * count.x * 64u + at.x;
    let x = operands[place];
    var y = 0.0;
    {cases}
    results[place] = y;
}}"""


def of_catalogue(names, target):
    calls = [call(f"lw_{name}", name, lambda place: f"x[{place}]") for name in names]
    return {"glsl": fragment, "wgsl": compute}[target](lw.source(names, target), calls)


@functools.cache
def _context():
    return moderngl.create_context(standalone=True, backend="egl", libgl="libGL.so.1", libegl="libEGL.so.1")


def run_fragment(shader, operands):
    """On Mesa. `operands` is (rows, points, 4)."""
    size = operands.shape[1::-1]
    with _context() as gl:
        program = gl.program(vertex_shader=VERTEX, fragment_shader=shader)
        texture = gl.texture(size, 4, operands.tobytes(), dtype="f4")
        texture.filter = moderngl.NEAREST, moderngl.NEAREST
        texture.use()
        frame = gl.framebuffer(gl.texture(size, 4, dtype="f4"))
        frame.use()
        gl.vertex_array(program, []).render(vertices=3)
        return np.frombuffer(frame.read(components=1, dtype="f4"), np.float32).reshape(operands.shape[:2])


def run_compute(shader, operands):
    rows, points, _ = operands.shape
    results = compute_with_buffers({0: operands}, {1: (rows * points, "f")}, shader, n=(points // 64, rows, 1))
    return np.frombuffer(results[1], np.float32).reshape(rows, points)


ON_MESA = {"glsl": (fragment, run_fragment), "wgsl": (compute, run_compute)}
