"""Kernels as users write them."""

import decimal
import functools
import gc
import inspect
import math
import pickle
import traceback
import weakref
from fractions import Fraction

import cloudpickle
import numpy as np
import pytest
import scipy.special
import torch

import lanewise as lw
from lanewise.accuracy.checks import Check
from lanewise.accuracy.inputs import special_values
from lanewise.accuracy.subjects import Subject
from lanewise.lang import SPECIAL, Facts, Type
from tests.support import assert_same_bits, run_python

X = np.array([-2.5, -1, -0.0, 0, 0.3, 1, 2.5, 7])
WEIGHTS = np.ones(8)

LIKE_NUMPY = {
    "scalars": lambda x: np.float32(2) * x + np.int8(3) - x * np.array(0.5) + np.True_,
    "comparison": lambda x: (np.float32(0.25) < x) & ~(x > 2) | (x == -1),
    "where": lambda x: np.where(x > 0, x, 0.5 * x),
    "clip": lambda x: np.clip(x, -1, 2) + np.clip(x, None, 1) + np.clip(x, min=0.5),
    "select": lambda x: np.select([x < 0, x < 1], [-x, x * x], x),
    "powers": lambda x: x**2 + x**-1 + abs(x) ** 0.5 + x**1 + x**0 + np.square(x) + np.reciprocal(x),
    "logic": lambda x: np.logical_or(np.logical_not(x), np.logical_and(x > 1, True)) ^ np.signbit(x),
    "names": lambda x: np.rint(x) + np.absolute(x) + np.fabs(x) + np.heaviside(x, 0.5) + np.negative(x),
    "rounding": lambda x: np.round(x * 3) + np.around(x / 7, 2) + np.round(x * 70, -1),
    "fillers": lambda x: np.zeros_like(x) + np.ones_like(x) * np.full_like(x, 3),
    "nan_to_num": lambda x: np.nan_to_num(x / x / x) / 2 + np.nan_to_num(x / x, nan=4),
    "polyval": lambda x: np.polyval([2, -1, 0.5], x) + np.polyval([2, 3], x > 0) + np.polyval([], x),
    "divmod": lambda x: sum(divmod(7, x + 4)),
    "a choice of truths": lambda x: np.where(x > 0, x > 2, np.maximum(x < -2, False)),
    "truths as numbers": lambda x: (x > 0) * x - (x < 0),
}


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("name", LIKE_NUMPY)
def test_a_formula_gives_what_it_gives_on_arrays(name, dtype):
    x = X.astype(dtype)
    got = lw.kernel(LIKE_NUMPY[name])(x)
    with np.errstate(all="ignore"):
        wanted = LIKE_NUMPY[name](x)
    assert got.dtype == (bool if wanted.dtype == bool else dtype)
    np.testing.assert_allclose(got, wanted, rtol=0 if wanted.dtype == dtype else 1e-6)


@pytest.mark.parametrize(
    ("theirs", "ours"),
    [
        (np.exp, lw.exp),
        (np.arcsinh, lw.asinh),
        (scipy.special.erf, lw.erf),
        (scipy.special.gammaln, lw.lgamma),
        (scipy.special.expit, lw.sigmoid),
        (scipy.special.digamma, lw.digamma),
        (lambda x: 2**x, lw.exp2),
        (lambda x: 3**x, lambda x: lw.pow(3, x)),
        (lambda x: np.power(x, x), lambda x: lw.pow(x, x)),
        (lambda x: round(x), lw.round),
    ],
)
def test_other_names_mean_our_functions(theirs, ours):
    assert_same_bits(lw.kernel(theirs)(X), ours(X))


@pytest.mark.parametrize("type_", [Type.F32, Type.F64], ids=str)
@pytest.mark.parametrize("formula", [np.remainder, np.floor_divide, np.fmod], ids=lambda f: f.__name__)
def test_division_with_a_remainder_is_numpys(formula, type_):
    generator, special = np.random.default_rng(0), special_values(type_)
    anywhere = np.frombuffer(generator.bytes(4000 * type_.size), type_.label)
    usual = generator.uniform(-30, 30, 2000).round(1).astype(type_.label)
    x = np.concatenate([np.repeat(special, special.size), anywhere[:2000], usual])
    y = np.concatenate([np.tile(special, special.size), anywhere[2000:], usual[::-1] / 8])
    with np.errstate(all="ignore"):
        assert_same_bits(lw.kernel(lambda x, y: formula(x, y))(x, y), formula(x, y))


def test_remainders_as_operators_and_their_slopes():
    kernel = lw.kernel(lambda x, y: (x % y, x // y, 7 % y, 7 // y, *divmod(x, 2)))
    assert kernel(-7.5, 2.0) == (0.5, -4, 1, 3, -4, 0.5)
    assert [lw.grad(kernel)(x, 2.0)[:2] for x in (-7.5, -4.0, 0.0, 4.0, 1e300)] == [(1, 0)] * 5
    assert lw.grad(kernel, 1)(-7.5, 2.0)[:2] == (4, 0)


@pytest.mark.parametrize("type_", [Type.F32, Type.F64], ids=str)
@pytest.mark.parametrize("exponent", [3, 4, 8])
def test_a_whole_power_keeps_the_bound_of_pow(exponent, type_):
    power = lw.kernel(Facts(lambda m, x: x ** m.mpfr(exponent), SPECIAL, [(-4, 4)]))(lambda x: x**exponent)
    assert Check(Subject(power), type_, points=20_000).run().passed
    assert lw.grad(power)(-2.0) == exponent * (-2) ** (exponent - 1)


def test_constants_of_every_kind():
    kernel = lw.kernel(lambda x: x + Fraction(1, 2) + decimal.Decimal("0.25") + lw.exp2(3) + lw.where(True, 16, 0))
    assert_same_bits(kernel(np.float32(0)), np.float32(24.75))


def test_results_that_ignore_arguments_still_broadcast():
    number, truth, first = lw.kernel(lambda x, y: (2, True, x))(np.float32([1, 2]), np.zeros((3, 1), np.float32))
    assert_same_bits(number, np.full((3, 2), 2, np.float32))
    assert_same_bits(truth, np.ones((3, 2), bool))
    assert first.tolist() == [[1, 2]] * 3


class Scaled:
    factor = 3

    def __call__(self, x):
        return self.factor * x

    def shifted(self, x, by=1):
        return self(x) + by


def activate(gain, x, mode="none"):
    return gain * (lw.relu(x) if mode == "relu" else x)


def test_any_callable():
    assert (lw.kernel(Scaled())(2.0), lw.kernel(Scaled().shifted)(2.0, by=4)) == (6, 10)
    kernel = lw.kernel(functools.partial(activate, 2, mode="relu"))
    assert (kernel([-1.0, 3.0]).tolist(), kernel.__name__) == ([0, 6], "activate")
    assert lw.kernel(name="twice")(lambda x: 2 * x).__name__ == "twice"


@pytest.mark.parametrize(
    "function",
    [
        lw.elu,
        functools.partial(lw.elu, alpha=2.0),
        functools.partial(lw.gelu, approximate="tanh"),
        functools.partial(lw.clip, min=0),
        functools.partial(lw.maximum, 0),
        functools.partial(np.maximum, 0.5),
        functools.partial(lambda gain, x, shift=1.0: gain * x + shift, gain=2),
    ],
)
def test_a_kernel_or_a_ufunc_with_arguments_fixed(function):
    kernel = lw.kernel(function)
    keyword = kernel.definition.signature.parameters[kernel.definition.names[0]].kind is inspect.Parameter.KEYWORD_ONLY
    args, options = ((), {"x": X}) if keyword else ((X,), {})
    assert_same_bits(kernel(*args, **options), function(*args, **options))
    assert kernel.__doc__ == inspect.getdoc(getattr(function, "func", function))


@pytest.mark.parametrize("function", [lw.exp, lw.sqrt, lambda n: n / 2, lambda n: n % 2, lambda n: n**3])
def test_what_needs_floats_is_refused_to_a_kernel_of_integers(function):
    with pytest.raises(TypeError, match="leave out `integers=True`"):
        lw.kernel(integers=True)(function)(np.arange(3))


def test_keyword_only_and_boolean_defaults():
    kernel = lw.kernel(lambda x, flip=False, *, gain=2.0: gain * lw.where(flip, -x, x))
    assert [kernel(1.0), kernel(1.0, True), kernel(1.0, gain=3, flip=True)] == [2, -2, -3]
    assert kernel(np.float32([1, 1]), np.array([True, False])).tolist() == [-2, 2]


def test_a_new_scalar_compiles_nothing():
    kernel = lw.kernel(lambda x, scale=1.0: x * scale)
    assert [kernel(X, scale)[-1] for scale in (2.0, 3, True, 0.5)] == [14, 21, 7, 3.5]
    assert len(kernel.compiled) == 1


def test_a_closure_is_read_once_for_all_types():
    gain = 2
    kernel = lw.kernel(lambda x: gain * x)
    assert kernel(np.float32(1)) == 2
    gain = 5
    assert [kernel(1.0), kernel(np.float16(1)), lw.grad(kernel)(1.0), pickle.loads(pickle.dumps(kernel))(1)] == [2] * 4


def test_a_helper_may_recurse_on_a_constant():
    def chebyshev(n, x):
        return x**n if n < 2 else 2 * x * chebyshev(n - 1, x) - chebyshev(n - 2, x)

    assert lw.kernel(lambda x: chebyshev(5, x))(0.5) == 0.5


def test_no_source_file_and_any_name():
    namespace = {"lw": lw}
    exec("@lw.kernel\ndef φ(σ, float=2.0):\n    'Doc.'\n    return σ * float", namespace)
    assert (namespace["φ"](σ=3.0), namespace["φ"].__doc__) == (6, "Doc.")
    assert lw.source([namespace["φ"]], "c").isascii()


@lw.kernel
def endless(x):
    return lw.where(x < 1, 1, x * endless(x - 1))


def masked_assignment(x):
    x[x < 0] = 0


MISTAKES = [
    (lambda x: x if x > 0 else 0, "lw.where"),
    (lambda x: x > 0 and x < 1, "&"),
    (lambda x: 0 < x < 1, r"\(a < x\) & \(x < b\)"),
    (lambda x: max(x, 0), "lw.maximum"),
    (lambda x: math.erf(x), r"lw.erf\(x\) for math.erf"),
    (lambda x: float(x), r"float\(\)"),
    (lambda x: math.floor(x), "lw.floor"),
    (lambda x: [1, 2][x], "no index"),
    (lambda x: x - x.sum(), "reduction"),
    (lambda x: x - np.mean(x), "reduction"),
    (lambda x: sum(x), "reduction"),
    (lambda x: np.add.reduce(x), "reduction"),
    (lambda x: x @ x, "reduction"),
    (lambda x: x[0], "slice the arrays before"),
    (masked_assignment, "lw.where"),
    (lambda x: x * WEIGHTS, "pass it as an argument"),
    (lambda x: WEIGHTS * x, "pass it as an argument"),
    (lambda x: lw.maximum(x, WEIGHTS), "pass it as an argument"),
    (lambda x: np.where(WEIGHTS > 0, x, 0), "pass it as an argument"),
    (lambda x: torch.ones(3) * x, "as an argument"),
    (lambda x: torch.exp(x), r"lw.exp\(x\)"),
    (lambda x: scipy.special.j0(x), "cannot call j0.*lw.approximate"),
    (lambda x: np.sinc(x), "cannot call sinc"),
    (lambda x: np.exp(x, out=x), "no `out`"),
    (lambda x: np.where(x), "takes only condition, x, y"),
    (lambda x: np.array([x, x]), "as a tuple"),
    (lambda x: x & 1, "x % 2"),
    (lambda x: x ^ 2, r"x\*\*2"),
    (lambda x: x > 0 & (x < 1), "brackets"),
    (lambda x: lw.grad(lw.kernel(lambda y: x * y))(x), "pass it as an argument"),
    (lambda x: x * 1j, "not with complex"),
    (lambda x: x.exp(), "Write functions for methods"),
    (lambda x: endless(x), "endless calls itself"),
]


@pytest.mark.parametrize(("function", "advice"), MISTAKES)
def test_a_mistake_raises_at_its_line_with_advice(function, advice):
    kernel = lw.kernel(function)
    for _ in range(2):
        with pytest.raises((TypeError, AttributeError), match=advice) as caught:
            kernel(X)
    assert function.__code__ in [frame.f_code for frame, _ in traceback.walk_tb(caught.tb)]


@pytest.mark.parametrize(
    ("function", "advice"),
    [
        (lambda: 1, "needs at least one"),
        (lambda *xs: xs, "names each of its arguments"),
        (lambda x, mode="tanh": x, "functools.partial"),
        (lambda x, scale=None: x, "give it a number"),
        (lambda x: None, "returns nothing"),
        (lambda x: {"y": x}, "flat tuple"),
        (lambda x: (x, (x, x)), "flat tuple"),
        (3, "made from a function"),
    ],
)
def test_what_cannot_be_a_kernel(function, advice):
    with pytest.raises(TypeError, match=advice):
        lw.kernel(function)(X)


@pytest.mark.parametrize("dumps", [pickle.dumps, cloudpickle.dumps], ids=["pickle", "cloudpickle"])
def test_a_closure_and_its_derivative_run_in_another_process(dumps, tmp_path):
    class Local:
        pass

    inner = lw.kernel(derivative=lambda x: 10 + 0 * x)(lambda x: x)

    def formula(x: Local, *, gain=2.0):
        """Doc."""
        return gain * inner(x) + lw.erf(x)

    kernel = lw.kernel(formula)
    (tmp_path / "kernels").write_bytes(dumps([kernel, lw.grad(kernel)]))
    printed = run_python(f"""
        import pathlib, pickle, lanewise as lw
        kernel, slope = pickle.loads(pathlib.Path({str(tmp_path / "kernels")!r}).read_bytes())
        print(kernel(0.5, gain=3), slope(0.5), lw.grad(slope)(0.5), kernel.__doc__)
    """)
    assert printed == f"{kernel(0.5, gain=3)} {lw.grad(kernel)(0.5)} {lw.grad(lw.grad(kernel))(0.5)} Doc."


def test_code_is_freed_with_its_kernel():
    kernel = lw.kernel(lambda x: lw.erf(x) * x)
    slope = lw.grad(kernel)
    kernel(X), slope(X), kernel.ufunc(X)
    ufuncs = [kernel.ufunc, *(x[0] for each in (kernel, slope) for x in each.compiled.values() if type(x) is tuple)]
    alive = weakref.WeakSet([kernel.definition, *(loop for ufunc in ufuncs for _, loop in ufunc._owned[-1])])
    assert len(alive) > 4
    del kernel, slope, ufuncs
    gc.collect()
    assert not alive
