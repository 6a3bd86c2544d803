"""A loop changes bodies as it goes, so the two must agree in every bit."""

import numpy as np
import pytest

import lanewise as lw
from lanewise.accuracy.inputs import hard_inputs
from lanewise.accuracy.subjects import Subject
from lanewise.compiler.signatures import Signature
from lanewise.compiler.subnormals import has_careful_form, tiny_below
from lanewise.lang.types import WORKING_FLOATS, Type
from lanewise.names import built_in_names, find
from lanewise.runtimes.cpu.loops import Loop
from lanewise.runtimes.cpu.machine import host_instruction_set
from lanewise.runtimes.cpu.ufuncs import make_ufunc
from tests.support import assert_same_bits

pytestmark = pytest.mark.skipif(host_instruction_set().architecture != "x86_64", reason="only x86 needs the care")
NAMES = [name for name in built_in_names() if has_careful_form(find(name).definition.program(Type.F32))]


def with_loop(kernel, type_):
    loop = Loop(kernel.definition, Signature((type_,) * kernel.definition.arity, type_))
    return make_ufunc("body", "", [([np.dtype(each.label) for each in loop.types], loop)]), loop


def both_bodies(kernel, type_, can_fuse=False):
    (usual, first), (careful, second) = with_loop(kernel, type_), with_loop(kernel, type_)
    first.careful.care.compile = None
    second.careful.compile(can_fuse=can_fuse)

    def carefully(*inputs):
        results = []
        for start in range(0, len(inputs[0]), 1 << 22):
            second.careful.care.elements_left = 1 << 23
            results.append(careful(*(x[start : start + (1 << 22)] for x in inputs)))
        return np.concatenate(results)

    return usual, carefully


def any_floats(type_, below, count, seed):
    """From every binade up to there. A third end in zeros, which makes ties, and a quarter are subnormal."""
    generator, unsigned = np.random.default_rng(seed), np.dtype(type_.unsigned.label)
    patterns = generator.integers(0, type_.encode(below), count, unsigned, endpoint=True)
    patterns[::3] &= ~unsigned.type((1 << type_.fraction_bits - 3) - 1)
    patterns[::4] >>= generator.integers(type_.bits - type_.fraction_bits - 1, type_.bits, count // 4, unsigned)
    return generator.permutation(patterns.view(type_.label)) * generator.choice(np.array([-1, 1], type_.label), count)


@pytest.mark.parametrize("type_", WORKING_FLOATS, ids=str)
@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("can_fuse", [False, True])
def test_the_careful_body_gives_the_same_bits(name, type_, can_fuse):
    kernel, count = find(name), 1 << 17
    usual, careful = both_bodies(kernel, type_, can_fuse)
    others = [any_floats(type_, np.inf, count, seed) for seed in range(1, kernel.definition.arity)]
    hard = hard_inputs(Subject(name), type_, 2001)
    hard += [np.full_like(hard[0], default) for default in Subject(name).defaults(type_)]
    for inputs in hard, [any_floats(type_, 4 * tiny_below(type_), count, 0), *others]:
        assert_same_bits(careful(*inputs), usual(*inputs))


@pytest.mark.exhaustive
@pytest.mark.parametrize("name", [name for name in NAMES if len(find(name).definition.facts.usual) == 1])
def test_the_bodies_agree_on_every_tiny_float32(name):
    (usual, careful), (_, fused) = (both_bodies(find(name), Type.F32, can_fuse) for can_fuse in (False, True))
    step, sign = 1 << 22, Type.F32.sign_mask
    defaults = [np.full(step, default, np.float32) for default in Subject(name).defaults(Type.F32)]
    for start in range(0, Type.F32.encode(tiny_below(Type.F32)) + 1, step):
        for first in start, start + sign:
            x = np.arange(first, first + step, dtype=np.uint32).view(np.float32)
            wanted = usual(x, *defaults)
            assert_same_bits(careful(x, *defaults), wanted)
            assert_same_bits(fused(x, *defaults), wanted)


@pytest.mark.parametrize("type_", WORKING_FLOATS, ids=str)
def test_a_careful_product_is_the_processors(type_):
    _, careful = both_bodies(lw.kernel(lambda a, b: a * b, near_zero="products"), type_)
    ends = np.array([0, np.inf, np.nan, 1, 0.5, type_.largest, type_.smallest_normal, type_.decode(1)], type_.label)
    ends = np.resize([*ends, *-ends], 16 * 16)
    cases = [(ends, ends.reshape(16, 16).T.ravel())]
    cases += [[any_floats(type_, below, 1 << 20, seed) for seed in range(2)] for below in (np.inf, 4)]
    for a, b in cases:
        with np.errstate(all="ignore"):
            assert_same_bits(careful(a, b), a * b)


def test_a_misspelt_rule_is_refused():
    with pytest.raises(ValueError, match='is "flat", "products" or a function'):
        lw.kernel(lambda x: x, near_zero="flatt")


def test_a_loop_takes_care_after_subnormal_arithmetic_and_not_for_ever():
    wrong = lw.kernel(lambda x: x * x + x, near_zero=lambda x: -x)  # so that the result shows which body ran
    ufunc, loop = with_loop(wrong, Type.F32)
    tiny, harmless = np.full(1 << 16, 1e-40, np.float32), np.full(1 << 16, 1e-12, np.float32)
    assert (tiny * 0.3).any()  # a flag that was up before the call does not count
    assert (ufunc(harmless) > 0).all()
    assert not loop.careful.care.body
    assert np.sign(ufunc(tiny))[[0, -1]].tolist() == [1, -1]
    signs = [np.sign(ufunc(harmless)[0]) for _ in range(200)]
    assert signs == sorted(signs)
    assert (signs[0], signs[-1]) == (-1, 1)


def test_a_users_kernel_takes_care_in_the_functions_that_it_calls(shares):
    kernel, x = lw.kernel(lambda x: lw.erf(x) + lw.exp(x) * x), np.full(1 << 21, 1e-310)
    assert_same_bits(kernel(x), np.full_like(x, kernel(x[0])))
    ((ufunc, _),) = kernel.compiled.values()
    assert ufunc._owned[-1][0][1].careful.care.body
    assert shares
