import numpy as np
import pytest

import lanewise as lw
from tests.export import shaders
from tests.export.samples import GROUPS, POINTS, assert_within_shader_bounds, stacked
from tests.export.test_source import ODD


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


@pytest.mark.parametrize("target", ["glsl", "wgsl"])
def test_odd_names_and_constants_that_overflow(tab, target):
    beyond = lw.kernel(lambda x: x.like(1e30) * 1e30 + x.like(1) / 0)
    text = lw.source(ODD, target) + lw.source({"beyond": beyond}, target)
    shader = shaders.ON_MESA[target][0](text, ["lw_beyond(x.x)"])
    texts = {"code": shader} if target == "wgsl" else {"vertex": shaders.VERTEX, "fragment": shader}
    script = f"(x) => harness.{'webgpu' if target == 'wgsl' else 'webgl'}(x)"
    assert (tab.floats(script, operands=np.ones((64, 4)), width=64, height=1, **texts) == np.inf).all()
