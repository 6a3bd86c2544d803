"""The error of a result, in ULP. Breaking a rule for zeros, infinities, NaN or range counts as infinite."""

from __future__ import annotations

import functools
import itertools
import math
from collections.abc import Callable, Sequence
from typing import TypeAlias

import gmpy2
import numpy as np

from lanewise.accuracy.subjects import Array, Subject
from lanewise.dispatch import Kernel
from lanewise.lang import Facts, Float, Real, Type, at_least, bits, from_bits, is_nan, select
from lanewise.lang.definition import positional
from lanewise.lang.values import convert

PRECISION = 96
_TINY = Type.F64.smallest_normal
_JUST_BELOW = -0.0  # a float64 reference of 1 may stand for 0.99...9, where the spacing is finer

Measure: TypeAlias = Callable[[Subject, Type, bool, Sequence[Array], Array], Array]
"""From a subject, its type, whether subnormals may be flushed, inputs and results, to errors."""


def _error(y: Float, exact: Float, excess: Float, scale: Float, facts: Facts, type_: Type, flush: bool) -> Float:
    """In float64. The true value is `exact`, with its size increased by `excess` times that size."""
    size = at_least(abs(exact), _TINY)
    true_size = select(bits(excess) < 0, from_bits(bits(size) - 1), size)
    binade = bits(at_least(at_least(true_size, scale), type_.smallest_normal)) & Type.F64.infinity_bits
    inverse = from_bits(Type.F64.infinity_bits - binade)  # twice the binade's reciprocal, which stays normal
    along = select(bits(exact) < 0, -y, y)
    distance = (along - abs(exact)) * inverse - excess * (size * inverse)
    if flush:
        distance = select(y == 0, at_least(abs(exact) - type_.smallest_normal, 0) * inverse, distance)
    beyond = math.inf if type_ is Type.F64 else 2.0 ** (type_.max_exponent + 1)
    past_largest = (abs(exact) - type_.largest) * inverse + excess * (size * inverse)
    overflows = (along == math.inf) & ((past_largest > 0) | (abs(exact) >= beyond))
    # Infinity counts as one step past the largest number.
    distance = select(
        overflows, select(abs(exact) < beyond, 2 ** (1 - type_.fraction_bits) - past_largest, 0), distance
    )
    low, high = (type_.decode(type_.encode(end)) for end in facts.within)
    wrong = (y < low) | (y > high) | is_nan(distance) | is_nan(y) | ((abs(exact) >= beyond) & ~overflows)
    # Where terms cancel, a zero is as uncertain as any other result.
    is_zero = (exact == 0) & (excess <= 0)
    wrong |= (scale + facts.atol == 0) & select(y == 0, (bits(y) ^ bits(exact)) < 0, is_zero)
    if facts.atol:
        distance = at_least(abs(distance) - facts.atol * inverse, 0)
    error = select(wrong, math.inf, abs(distance) * 2 ** (type_.fraction_bits - 1))
    return select(is_nan(exact), select(is_nan(y), 0, math.inf), error)


@functools.lru_cache(maxsize=16)
def _judge(subject: Subject, type_: Type, flush: bool, *, own_reference: bool) -> Kernel:
    """A kernel of the result, the true value unless it computes one in float64, and the inputs."""
    facts = subject.facts(type_)

    def error(y: Float, exact: Float, excess: Float, *inputs: Float) -> Float:
        operands = [*inputs, *map(y.like, subject.defaults(type_))]
        scale = y.like(facts.scale(*operands) if facts.scale else 0)
        found = _error(y, exact, excess, select(abs(scale) < math.inf, abs(scale), 0), facts, type_, flush)
        found = select((abs(scale) == math.inf) & (abs(y) < math.inf) & (abs(exact) < math.inf), 0, found)
        if facts.applies:
            return select(facts.applies(*(convert(x, type_.working) for x in operands)), found, 0)
        return found

    def error_by_float64(y: Float, *inputs: Float) -> Float:
        exact = subject.kernel.definition.call([*inputs, *subject.defaults(type_)])[subject.result]
        return error(y, convert(exact, Type.F64), y.like(_JUST_BELOW), *inputs)

    if own_reference:
        return Kernel(positional(error_by_float64, 1 + subject.arity, "error"))
    return Kernel(positional(error, 3 + subject.arity, "error"))


def _real(x: float) -> Real:
    return gmpy2.mpfr(x) if x == x else gmpy2.set_sign(gmpy2.nan(), math.copysign(1, x) < 0)


def true_values(subject: Subject, type_: Type, inputs: Sequence[Array]) -> tuple[Array, Array]:
    """The nearest float64 to each, and by how much of that the true size exceeds it."""
    exact, rows = subject.facts(type_).exact, []
    with gmpy2.context(precision=PRECISION):
        defaults = list(map(gmpy2.mpfr, subject.defaults(type_)))
        for point in zip(*(x.astype(np.float64).tolist() for x in inputs), strict=True):
            value = gmpy2.mpfr(+exact(gmpy2, *map(_real, point), *defaults))
            rounded = float(value)
            if math.isinf(rounded) and abs(value) < 1 << 1024:
                rounded = math.copysign(Type.F64.largest, rounded)
            size = abs(rounded)
            rows.append((rounded, float((abs(value) - size) / max(size, _TINY)) if size < math.inf else 0.0))
    table = np.array(rows, np.float64).reshape(-1, 2)
    return table[:, 0], table[:, 1]


def _forgiving_flushed_inputs(measure: Measure) -> Measure:
    def forgiving(subject: Subject, type_: Type, flush: bool, inputs: Sequence[Array], results: Array) -> Array:
        errors = measure(subject, type_, flush, inputs, results)
        if flush and errors.max(initial=0) > 0:
            tiny = [np.abs(x) < type_.working.smallest_normal for x in inputs]
            chosen = np.flatnonzero(functools.reduce(np.logical_or, tiny))
            either = [
                (x[chosen], np.where(t[chosen], np.copysign(0, x[chosen]), x[chosen]))
                for x, t in zip(inputs, tiny, strict=True)
            ]
            for flushed in itertools.islice(itertools.product(*either), 1, None):
                errors[chosen] = np.minimum(errors[chosen], measure(subject, type_, flush, flushed, results[chosen]))
        return errors

    return np.errstate(invalid="ignore")(forgiving)  # NumPy warns of signalling NaNs


@_forgiving_flushed_inputs
def against_mpfr(subject: Subject, type_: Type, flush: bool, inputs: Sequence[Array], results: Array) -> Array:
    judge = _judge(subject, type_, flush, own_reference=False)
    return judge(results, *true_values(subject, type_, inputs), *inputs, dtype=np.float64)


@_forgiving_flushed_inputs
def against_float64(subject: Subject, type_: Type, flush: bool, inputs: Sequence[Array], results: Array) -> Array:
    """For the narrower types: a thousand times quicker, and as good once MPFR has checked the float64 kernel."""
    return _judge(subject, type_, flush, own_reference=True)(results, *inputs, dtype=np.float64)
