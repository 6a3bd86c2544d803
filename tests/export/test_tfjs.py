import re
import shutil

import numpy as np
import pytest

import lanewise as lw
from lanewise.export.tfjs import THEIR_KERNELS
from lanewise.lang import Type, bits, from_bits
from tests.export.samples import NAMES, assert_within_shader_bounds, operands, subject
from tests.support import ROOT, assert_same_bits

THEIR_FUNCTIONS = {name: kernel[0].lower() + kernel[1:] for name, kernel in THEIR_KERNELS.items()} | {"isnan": "isNaN"}


@lw.kernel
def both(a, b, shift=1):
    return lw.erf(a) * b + shift, a < b


@lw.kernel
def next_up(x):
    return from_bits(bits(x) + 1)


@pytest.fixture(scope="module")
def module():
    return lw.source([*NAMES, both, next_up], "tfjs")


@pytest.fixture
def start(tab, module):
    """Loads TensorFlow.js as `tf`, and the module as `exported`."""

    def start(flags=None, backend="webgl", install=True):
        (tab.site / "everything.js").write_text(module)
        tab.page.add_script_tag(url="node_modules/@tensorflow/tfjs/dist/tf.min.js")
        script = """async ([flags, backend, install]) => {
            tf.env().setFlags(flags);
            await tf.setBackend(backend);
            window.exported = await import("./everything.js");
            if (install) window.lw = exported.install(tf);
        }"""
        tab.run(script, [flags or {}, backend, install])
        return tab

    return start


def evaluate(tab, expression, **arrays):
    """The arrays become tensors of the same names."""
    tensors = (
        f"const {name} = tf.tensor(harness.decode(given.{name}), {list(x.shape)});" for name, x in arrays.items()
    )
    script = f"(given) => harness.encode(tf.tidy(() => {{ {''.join(tensors)} return ({expression}).dataSync(); }}))"
    return tab.floats(script, **arrays)


def results_of(tab, name):
    columns = dict(zip("abc", operands(name).T[: subject(name).arity], strict=False))
    function = f"tf.{THEIR_FUNCTIONS[name]}" if name in THEIR_FUNCTIONS else f"lw.{name}"
    extra = subject(name).defaults(Type.F32) if name == "leaky_relu" else []  # its own default is 0.2
    return evaluate(tab, f"{function}({', '.join([*columns, *map(str, extra)])})", **columns)


def test_every_function_holds_its_bound(start):
    tab, names = start({"WEBGL_PACK": False}), [name for name in NAMES if name != "clip"]
    assert tab.run("(names) => names.filter((name) => !tf[name])", list(THEIR_FUNCTIONS.values())) == []
    assert_within_shader_bounds(names, [results_of(tab, name) for name in names])


def test_packed_kernels_hold_their_bounds(start):
    tab, names = start(), ["erf", "gelu", "gamma", "minimum", "isnan", "where"]
    assert_within_shader_bounds(names, [results_of(tab, name) for name in names])


def test_small_host_tensors_hold_the_bounds(start):
    tab = start()
    tab.run("() => { tf.backend().shouldExecuteOnCPU = () => true; }")  # so that all the points count as small
    on_the_cpu = re.findall(r'"(\w+)"', re.search("RIGHT_ON_THE_CPU = .*?;", lw.source(lw.erf, "tfjs"), re.S)[0])
    names = [name for name, theirs in THEIR_KERNELS.items() if theirs in on_the_cpu]
    tab.run("() => { tf.backend().runWebGLProgram = () => { throw new Error('left the host'); }; }")
    assert_within_shader_bounds(names, [results_of(tab, name) for name in names])


def test_what_it_replaces_was_wrong_and_is_right(start):
    tab, x = start(install=False), np.float32([1e-7, 1e-5])
    assert evaluate(tab, "tf.erf(x)", x=x)[0] == 0
    assert "erf" not in tab.run("Object.keys(exported.install(tf))")
    np.testing.assert_allclose(evaluate(tab, "tf.erf(x)", x=x), lw.erf(x), rtol=5e-7)
    x = np.float32([-3, -0.0, 0.25, 3, np.nan])
    assert_same_bits(evaluate(tab, "tf.clipByValue(x, -1, 0.5)", x=x), lw.clip(x, -1, 0.5))
    assert_same_bits(evaluate(tab, "tf.leakyRelu(x, 0.25)", x=x), lw.leaky_relu(x, 0.25))


@pytest.mark.parametrize("packed", [True, False])
def test_broadcasting(start, packed):
    tab, generator = start({"WEBGL_PACK": packed, "WEBGL_CPU_FORWARD": False}), np.random.default_rng(0)
    shapes = [
        ((), ()),
        ((5,), ()),
        ((1,), (3, 5)),
        ((3, 1), (5,)),
        ((2, 1, 3), (3, 1)),
        ((2, 1, 2, 3, 1), (3, 3)),
        ((0, 3), (3,)),
    ]
    for pair in shapes:
        a, b = (generator.choice(np.float32([0, -0.0, np.nan, 1, -2, np.inf]), shape) for shape in pair)
        a, b = np.asarray(a), np.asarray(b)
        assert_same_bits(evaluate(tab, "tf.minimum(a, b)", a=a, b=b), lw.minimum(a, b).ravel())


def test_padding_stays_zero_for_a_product_of_matrices(start):
    tab = start()
    for shape in [(3, 3), (3,)]:
        x = np.arange(1, 1 + np.prod(shape), dtype=np.float32).reshape(shape) / 4
        got = evaluate(tab, "((y) => tf.matMul(y, y, false, true))(lw.gamma(x).reshape([-1, 3]))", x=x)
        y = lw.gamma(x).reshape(-1, 3)
        np.testing.assert_allclose(got, (y @ y.T).ravel(), rtol=1e-5)


def test_integers(start):
    script = """() => {
        const whole = (values) => tf.tensor(values, undefined, "int32");
        const many = whole(Array.from({ length: 200 }, (_, i) => i - 100));
        const results = [tf.minimum(whole([16777217]), whole([16777219])), tf.maximum(many, whole(98)).slice(197),
            lw.fmin(whole([-3, 9]), whole(4)), lw.gamma(whole([5])), tf.exp(whole([0])), tf.isNaN([1, NaN])];
        return results.map((x) => [x.dtype, x.arraySync()]);
    }"""
    *exact, (type_, gamma), exp, truths = start().run(script)
    assert exact == [["int32", [16777217]], ["int32", [98, 98, 99]], ["int32", [-3, 4]]]
    assert (type_, gamma, exp, truths) == ("float32", pytest.approx([24]), ["float32", [1]], ["bool", [0, 1]])


def test_gradients(start):
    tab = start()
    x, column = np.float32([[-2.5, 0.5, 3], [-6.25, 1.5, 0.1]]), np.float32([[2], [-3]])
    for name, function in {"erf": "tf.erf", "gelu": "lw.gelu", "gamma": "lw.gamma"}.items():
        got = evaluate(tab, f"tf.grad((x) => {function}(x).mul(3))(x)", x=x)
        np.testing.assert_allclose(got, 3 * lw.grad(lw.functions()[name])(x).ravel(), rtol=1e-5)
    got = evaluate(tab, "tf.grads((a, b) => lw.both(a, b)[0])([a, b])[1]", a=x, b=column)
    np.testing.assert_allclose(got, lw.erf(x).sum(axis=1), rtol=1e-5)
    with pytest.raises(Exception, match=r"next_up: .*derivative"):
        evaluate(tab, "tf.grad(lw.next_up)(x)", x=x)


def test_several_results_defaults_and_no_leak(start):
    script = """() => {
        exported.install(tf);
        const x = tf.tensor([0, 3]), before = [tf.memory().numTensors, tf.backend().numDataIds()];
        const values = tf.tidy(() => [...lw.both(x, 2), lw.both(x, 0, 5)[0], tf.elu(x)].map((y) => y.arraySync()));
        return [values, tf.memory().numTensors - before[0], tf.backend().numDataIds() - before[1]];
    }"""
    tab = start()
    values, *leaked = tab.run(script)
    np.testing.assert_allclose(values, [[1, 2 * lw.erf(3.0) + 1], [1, 0], [5, 5], [0, 3]], rtol=1e-6)
    assert leaked == [0, 0]
    for call, message in {"lw.both(1)": "takes 3 arguments", "lw.gamma('one')": "takes no string"}.items():
        with pytest.raises(Exception, match=message):
            tab.run(call)


@pytest.mark.parametrize(
    ("backend", "flags"), [("cpu", {}), ("webgl", {"WEBGL_VERSION": 1}), ("webgl", {"WEBGL_FORCE_F16_TEXTURES": True})]
)
def test_install_changes_nothing_on_another_back_end(start, backend, flags):
    script = """() => {
        const kernels = () => tf.getKernelsForBackend("webgl"), before = kernels();
        try { exported.install(tf); } catch (error) {
            return [error.message, kernels().length === before.length && kernels().every((x, i) => x === before[i])];
        }
    }"""
    message, unchanged = start(flags, backend, install=False).run(script)
    assert message.startswith("lanewise needs")
    assert unchanged


def test_the_example_shows_the_error_fall(tab):
    shutil.copy(ROOT / "examples/tfjs_erf/index.html", tab.site)
    (tab.site / "lanewise.js").write_text(lw.source(lw.erf, "tfjs"))
    tab.page.goto(f"{tab.address}/index.html")
    before, after = (tab.page.wait_for_selector(f"#{when}:not(:empty)").inner_text() for when in ("before", "after"))
    assert float(before.split()[-2]) > 1e6
    assert float(after.split()[-2]) <= 4
