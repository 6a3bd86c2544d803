"""Where no careful body helps, a function keeps subnormal numbers out of its products. Intel's are slow with them."""

import gmpy2
import numpy as np
import pytest

from lanewise.accuracy.subjects import Subject
from lanewise.compiler.rewriting import inline
from lanewise.compiler.scheduling import schedule
from lanewise.lang.types import WORKING_FLOATS, Type
from lanewise.names import find
from tests.compiler.plain import operate

# Sizes in float32 and in float64.
TAILS = {
    **dict.fromkeys(["erfc", "gelu", "ndtr"], ([13.5, 20, np.inf], [27, 38, np.inf])),
    **dict.fromkeys(["log_sigmoid", "mish", "softplus"], ([44, 50, 95, np.inf], [355, 360, 720, np.inf])),
    **dict.fromkeys(["erfcx", "log_ndtr"], ([1e19, np.inf], [1e154, np.inf])),
    "gelu_quick": ([52, np.inf], [418, np.inf]),
    "gelu_tanh": ([10.0625, np.inf], [21.125, np.inf]),
}


def is_slow(op, args):
    """A product or quotient of a subnormal number, or with a result that is subnormal or only just rounds to 0."""
    if op.kind not in ("mul", "div", "mad", "fma") or not op.type.is_float:
        return False
    a, b, *addend = (gmpy2.mpfr(float(x[0])) for x in args)
    result = a / b if op.kind == "div" else gmpy2.fma(a, b, sum(addend))
    least = gmpy2.exp2(-op.type.max_exponent - op.type.bits)
    return any(least <= abs(x) < op.type.smallest_normal for x in (a, b, *addend, result))


@np.errstate(all="ignore")
def slow_operations(name, type_, *numbers):
    """Those that run, which includes the ones whose result a select discards."""
    program = inline(find(name).definition.program(type_))
    values = [np.array([x], type_.label) for x in (*numbers, *Subject(name).defaults(type_))]
    for op in program.ops[len(values) :]:
        values.append(operate(op, [values[arg] for arg in op.args], values))

    def walk(steps):
        for step in steps:
            op = program.ops[step.place]
            args = [values[arg] for arg in op.args]
            if op.kind == "rarely" and args[0][0]:
                yield from walk(step.rare)
            elif is_slow(op, args):
                yield op

    return list(walk(schedule(program)))


@pytest.mark.parametrize("type_", WORKING_FLOATS, ids=str)
def test_a_slow_product_is_seen(type_):
    assert slow_operations("reglu", type_, 1, 3) == []
    assert slow_operations("reglu", type_, type_.smallest_normal / 4, 3)


@pytest.mark.parametrize("type_", WORKING_FLOATS, ids=str)
@pytest.mark.parametrize("name", ["cbrt", "digamma", "gamma", "rsqrt", "trigamma"])
def test_subnormal_arguments(name, type_):
    for size in (type_.smallest_normal / 3, type_.decode(1)):
        assert slow_operations(name, type_, size) == slow_operations(name, type_, -size) == []


@pytest.mark.parametrize("type_", WORKING_FLOATS, ids=str)
@pytest.mark.parametrize("name", TAILS)
def test_tails(name, type_):
    for size in TAILS[name][type_ is Type.F64]:
        assert slow_operations(name, type_, size) == slow_operations(name, type_, -size) == [], size


@pytest.mark.parametrize("type_", WORKING_FLOATS, ids=str)
def test_a_sum_with_a_term_whose_square_is_subnormal(type_):
    assert slow_operations("logaddexp", type_, 0, np.log(type_.smallest_normal) / 2 - 1) == []
