import pytest

import lanewise as lw
from tests.export import shaders
from tests.export.samples import GROUPS, POINTS, assert_within_shader_bounds, stacked


def check(tab, runner, names, **texts):
    size = {"width": POINTS, "height": len(names)}
    results = tab.floats(f"(x) => harness.{runner}(x)", operands=stacked(names), **size, **texts)
    assert_within_shader_bounds(names, results.reshape(len(names), POINTS))


@pytest.mark.parametrize("names", GROUPS, ids=lambda names: names[0])
def test_glsl_under_mediump(tab, names):
    check(tab, "webgl", names, vertex=shaders.VERTEX, fragment=shaders.of_catalogue(names, "glsl"))


@pytest.mark.parametrize("names", GROUPS, ids=lambda names: names[0])
def test_wgsl(tab, names):
    check(tab, "webgpu", names, code=shaders.of_catalogue(names, "wgsl"))


def test_two_exports_in_a_shader_material(tab):
    fragment = f"""{lw.source(lw.erf, "glsl")} {lw.source(lw.gamma, "glsl")}
    uniform highp sampler2D operands;
    void main() {{
        highp vec4 x = texelFetch(operands, ivec2(gl_FragCoord.xy), 0);
        gl_FragColor = gl_FragCoord.y < 1.0 ? lw_erf(x) : vec4(lw_gamma(x.xy), 0, 0);
    }}"""
    check(tab, "three", ["erf", "gamma"], fragment=fragment)
