"""Hard inputs for the whole catalogue, laid out so that one program can run many functions, and their judges."""

import functools

import numpy as np

import lanewise as lw
from lanewise.accuracy.errors import against_float64
from lanewise.accuracy.inputs import hard_inputs
from lanewise.accuracy.subjects import Subject
from lanewise.lang import Type
from lanewise.names import built_in_names
from tests.support import assert_same_bits

POINTS = 4096
NAMES = built_in_names()
GROUPS = [NAMES[start : start + 12] for start in range(0, len(NAMES), 12)]

subject = functools.cache(Subject)


def parameters(name):
    return lw.functions()[name].definition.program(Type.F32).parameters


@functools.cache
def operands(name, type_=Type.F32):
    """(POINTS, 4): each point's arguments, then the defaults, then zeros."""
    varied = np.array(hard_inputs(subject(name), type_, POINTS // 2)).T
    chosen = np.resize(np.random.default_rng(0).permutation(len(varied)), POINTS)
    chosen[: POINTS // 2] = np.arange(-POINTS // 2, 0)  # not only special values, however many combinations they have
    table = np.zeros((POINTS, 4), type_.label)
    table[:, : varied.shape[1]] = varied[chosen]
    table[:, varied.shape[1] : len(parameters(name))] = subject(name).defaults(type_)
    for place in subject(name).kernel.definition.conditions:
        table[:, place] = np.signbit(table[:, place])
    return table


def stacked(names, type_=Type.F32):
    return np.stack([operands(name, type_) for name in names])


def call(function, name, operand, truth="{} != 0.0"):
    """The text of a call. `operand` makes the text of an argument from its position."""
    texts = (truth.format(operand(at)) if t is Type.BOOL else operand(at) for at, t in enumerate(parameters(name)))
    return f"{function}({', '.join(texts)})"


def assert_cpu_bits(names, results, type_=Type.F32):
    for name, got in zip(names, results, strict=True):
        wanted = subject(name).compute(operands(name, type_).T[: subject(name).arity])
        try:
            assert_same_bits(got, wanted.astype(got.dtype))
        except AssertionError as error:
            raise AssertionError(f"{name} in {type_}") from error


def assert_within_shader_bounds(names, results):
    """`results` may hold only the first points."""
    faults = []
    for name, got in zip(names, results, strict=True):
        inputs = list(np.ascontiguousarray(operands(name).T[: subject(name).arity, : len(got)]))
        errors = against_float64(subject(name), Type.F32, True, inputs, np.ascontiguousarray(got))
        worst, bound = errors.argmax(), subject(name).facts(Type.F32).bound.shader
        if errors[worst] > min(bound, 8):  # even the driver's own operations are nearly right
            faults.append(f"{name}{tuple(x[worst].item() for x in inputs)} = {got[worst]}: {errors[worst]:.3g} ULP")
    assert not faults, "\n".join(faults)
