import math
import pickle

import numpy as np
import pytest

import lanewise as lw
from lanewise.compiler.rewriting import inline
from lanewise.lang import Type, at_least, at_most, bits, fma, from_bits, mad, rarely, select, square_root
from lanewise.lang.values import apply

X = np.array([0.25, 0.5, 1.5, 3.0])
WHERE = lw.kernel(conditions=[0])(lambda condition, a, b: select(condition, a, b))


def slope(function, *operands, by=0):
    return lw.grad(lw.kernel(function), by)(*operands)


@pytest.mark.parametrize(
    ("function", "expected"),
    [
        (lambda x: x + x * 3 - (2 - x), 5 + 0 * X),
        (lambda x: -(x**2), -2 * X),
        (lambda x: x / (1 + x), 1 / (1 + X) ** 2),
        (lambda x: 2 / x, -2 / X**2),
        (lambda x: square_root(3 * x), 1.5 / np.sqrt(3 * X)),
        (lambda x: fma(x, x, x) + mad(2, x, 1), 2 * X + 3),
        (lambda x: abs(x - 0.5), [-1, 0, 1, 1]),
        (lambda x: at_most(x * x, 1) + at_least(x, 2), [0.5, 1, 0, 1]),
        (lambda x: rarely(x > 1, x * x, 3 * x), [3, 3, 3, 6]),
        (lambda x: (x > 1) * x, [0, 0, 1, 1]),
        (lambda x: lw.exp(lw.exp(x) * x), np.exp(np.exp(X) * X) * np.exp(X) * (1 + X)),
        (lambda x: lw.maximum(x * x, x), [1, 1, 3, 6]),
    ],
)
def test_chain_rule(function, expected):
    np.testing.assert_allclose(slope(function, X), expected, rtol=1e-14)


@pytest.mark.parametrize(
    "function",
    [
        lambda x: x > 1,
        lambda x: 2.5,
        lambda x: apply("floor", x * x),
        lambda x: square_root(apply("trunc", x)),
        lambda x: select(bits(x) < 0, 1.0, 2.0),
    ],
)
def test_steps_have_a_true_zero(function):
    result = slope(function, X)
    assert result.dtype == np.float64
    assert result.tolist() == [0] * 4


@pytest.mark.parametrize("choose", [select, rarely, WHERE, lw.kernel(lambda c, a, b: WHERE(c, a * 1, b + 0))])
def test_the_side_not_taken_adds_no_nan(choose):
    x = np.array([-1.0, 0.0, 4.0])
    assert slope(lambda x: choose(x > 0, square_root(x), x), x).tolist() == [1, 1, 0.25]
    assert slope(lambda x: square_root(choose(x > 0, x, 0)), x).tolist() == [0, 0, 0.25]
    second = lw.grad(lw.grad(lw.kernel(lambda x: square_root(choose(x > 0, x, 0)))))
    assert second(x).tolist() == [0, 0, -1 / 32]


def test_an_infinite_partial_off_the_path_does_no_harm():
    assert slope(lambda x, y: x + square_root(y), 1.0, 0.0) == 1
    assert slope(lambda x: square_root(lw.maximum(x, 0)), -1.0) == 0
    assert slope(lambda x: lw.maximum(1 / x, 5), -0.0) == 0


def test_zero_times_infinity_on_the_path_is_not_taken_for_zero():
    clipped_square = lw.kernel(lambda x: select(x < 1, x * x, 1))
    assert math.isnan(slope(lambda x: square_root(clipped_square(x)), 0.0))


def test_a_missing_derivative_raises_and_names_the_function():
    @lw.kernel
    def halved(value):
        return from_bits(bits(value) - (1 << value.type.fraction_bits))

    with pytest.raises(TypeError, match=r"halved has no derivative by value.*bits"):
        lw.grad(halved)
    outer = lw.kernel(lambda x, y: x * halved(y) + (halved(x) > 1))
    with pytest.raises(TypeError, match=r"no derivative by y.*halved has no derivative"):
        lw.grad(outer, 1)
    assert lw.grad(outer, 0)(1.0, 6.0) == 3


def test_a_table_read_has_no_derivative():
    with pytest.raises(TypeError, match="no derivative"):
        lw.grad(lw.kernel(lambda x: lw.erf.definition.function(x)))


def test_arguments_by_position_or_name_with_defaults():
    @lw.kernel
    def line(x, steepness=2.0, *, offset=3.0):
        return x * steepness + offset * offset

    assert lw.grad(line, "steepness") is lw.grad(line, 1) is lw.grad(line, -2)
    assert (lw.grad(line)(5.0), lw.grad(line, 1)(5.0), lw.grad(line, "offset")(5.0, offset=4.0)) == (2, 5, 8)
    for wrong in (3, "y"):
        with pytest.raises(ValueError, match="it takes x, steepness, offset"):
            lw.grad(line, wrong)
    with pytest.raises(TypeError, match="takes a kernel"):
        lw.grad(math.erf)


def test_several_results():
    several = lw.kernel(lambda x, y: (x > y, x * y, y))
    assert lw.grad(several)(2.0, 3.0) == (0, 3, 0)
    assert slope(lambda x: several(x, x)[1] + several(x, 2 * x)[2], 5.0) == 12


def test_variants_have_their_own_derivative():
    cube = lw.kernel(lambda x: x * x * x)
    power = lw.kernel(variants={"form": {"square": None, "cube": cube}})(lambda x: x * x)
    assert (lw.grad(power)(2.0), lw.grad(power)(2.0, form="cube")) == (4, 12)


def test_value_and_gradient_share_their_work():
    loss = lw.kernel(lambda x: lw.exp(x * x))
    both = lw.kernel(lambda x: (loss(x), lw.grad(loss)(x)))
    np.testing.assert_allclose(both(X), [np.exp(X * X), 2 * X * np.exp(X * X)], rtol=1e-14)
    alone, together = (len(inline(k.definition.program(Type.F64)).ops) for k in (loss, both))
    assert together <= alone + 3


def test_calls_stay_calls():
    program = lw.grad(lw.kernel(lambda x: lw.exp(2 * x))).definition.program(Type.F32)
    assert [op.attribute.name for op in program.ops if op.kind == "call"] == ["exp_grad"]


def test_a_long_formula():
    @lw.kernel
    def staircase(x):
        total = x
        for step in range(1500):
            total = select(x > step, x * step, total)
        return total

    assert len(lw.grad(lw.kernel(lambda x: staircase(2 * x))).definition.program(Type.F32).ops) > 1500


def test_derivatives_pickle():
    assert pickle.loads(pickle.dumps(lw.grad(lw.exp))) is lw.grad(lw.exp)
    assert pickle.loads(pickle.dumps(lw.grad(lw.kernel(lambda x: x * lw.exp(x)))))(0.0) == 1


def test_a_kernel_keeps_its_own_rule_through_pickling():
    @lw.kernel(derivative=lambda x: 7 * surrogate(x))
    def surrogate(x):
        return 2 * x

    copy, outer = pickle.loads(pickle.dumps((surrogate, lw.kernel(lambda x: surrogate(x) + x))))
    assert (lw.grad(copy)(1.0), lw.grad(lw.grad(copy))(1.0), lw.grad(outer)(1.0)) == (14, 98, 15)


def test_a_rule_gives_a_number_for_each_result():
    assert lw.grad(lw.kernel(derivative=lambda x: x > 0)(lambda x: x))(X).dtype == np.float64
    with pytest.raises(TypeError, match=r"1 result.*gives 2.*derivative=\[one_rule"):
        lw.grad(lw.kernel(derivative=lambda x, y: (y, x))(lambda x, y: x * y))
    for wrong in (3, [lambda x: 1] * 2):
        with pytest.raises(TypeError, match="at most one for each argument"):
            lw.kernel(derivative=wrong)(lambda x: x)
