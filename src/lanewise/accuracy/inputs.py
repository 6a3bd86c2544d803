"""Inputs that are likely to be hard, for where there are too many to try them all.

The edges of a kernel's pieces, its roots and poles, and where it overflows or underflows are found by
bisection on the kernel itself, so a function's author need not list them.
"""

from __future__ import annotations

import functools
import itertools
import math
from collections.abc import Callable

import numpy as np

from lanewise.accuracy.subjects import Array, Subject
from lanewise.arrays.numpy_types import to_dtype
from lanewise.compiler.rewriting import inline, replay
from lanewise.dispatch import Kernel
from lanewise.lang import Float, Type, Value, bits, from_bits, select
from lanewise.lang.definition import positional
from lanewise.lang.ir import Op
from lanewise.lang.values import convert

_WHOLE_NUMBERS = 200  # covers gamma's poles until it underflows


def special_values(type_: Type) -> Array:
    tiniest = type_.decode(1)
    sizes = [0, tiniest, type_.smallest_normal - tiniest, type_.smallest_normal, 0.25, 0.5, 1.5, 2.5, 1, 2, 3, 4, 6, 10]
    whole = 2.0**type_.fraction_bits
    sizes += [1 - 0.5 / whole, 1 + 1 / whole, whole - 0.5, whole + 1, 2 * whole, type_.largest, math.inf, math.nan]
    return np.array([*sizes, *(-float(size) for size in sizes)], to_dtype(type_))


def _flip_negatives(patterns: Array) -> Array:
    """Maps floats' bits to integers in the floats' order, and back."""
    return np.where(patterns < 0, patterns ^ np.iinfo(patterns.dtype).max, patterns)


def _rank(x: Array) -> Array:
    return _flip_negatives(x.view(f"i{x.itemsize}"))


def _unrank(ranks: Array) -> Array:
    return _flip_negatives(ranks).view(f"f{ranks.itemsize}")


def scatter(generator: np.random.Generator, x: Array) -> Array:
    """Neighbours of `x` on either side, as many within 2 to 4 ULP as within 2 to 4 million."""
    steps = 2 ** generator.uniform(-1, np.finfo(x.dtype).nmant - 2, x.shape) * generator.choice([-1, 1], x.shape)
    return _unrank(_rank(x) + steps.astype(f"i{x.itemsize}"))


def _broad(generator: np.random.Generator, count: int, type_: Type, usual: tuple[float, float]) -> Array:
    dtype, (low, high) = to_dtype(type_), usual
    signs = generator.choice([-1, 1], count)
    halves = np.floor(2 * _WHOLE_NUMBERS ** generator.uniform(-0.3, 1, count)) / 2
    kinds = [
        *generator.uniform(low, high, (3, count)),
        generator.uniform(low - 4 * (high - low), high + 4 * (high - low), count),
        signs * 2 ** generator.uniform(-type_.fraction_bits - 4, 12, count),
        signs * 2 ** generator.uniform(-4, type_.fraction_bits + 4, count),
        scatter(generator, (signs * halves).astype(dtype)),
        np.frombuffer(generator.bytes(count * type_.size), dtype),
    ]
    return np.choose(generator.integers(len(kinds), size=count), [kind.astype(dtype) for kind in kinds])


@functools.lru_cache(maxsize=16)
def _regions(subject: Subject, type_: Type) -> Kernel:
    """A kernel with three results, whose bits change with the path taken, the result's sign, and its class."""

    def regions(*inputs: Float) -> list[Float]:
        zero = bits(inputs[0].like(0))
        marks: dict[int, Value] = {}

        def note(op: Op, args: list[Value]) -> None:
            if op.kind == "lookup":
                mark = args[0] & len(op.attribute[0].rows) - 1
            elif op.kind in ("select", "rarely", "lesser", "greater"):
                mark = args[0] if args[0].type is Type.BOOL else args[0] < args[1]
            else:
                return
            marks[mark.place] = convert(mark, zero.type)

        program = inline(subject.kernel.definition.program(type_))
        operands = [*inputs, *map(inputs[0].like, subject.defaults(type_))]
        y = convert(replay(program, list(map(convert, operands, program.parameters)), note)[subject.result], type_)
        path = functools.reduce(lambda total, mark: total * 31 + mark, marks.values(), zero)
        limits = (0, type_.smallest_normal, type_.largest)
        return [from_bits(path), select(y < 0, 1, 0), sum(abs(y) > limit for limit in limits) + (y != y) * 4]

    return Kernel(positional(regions, subject.arity, "regions"))


def _near_edges(generator: np.random.Generator, region: Callable[[Array], Array], starts: Array) -> Array:
    """Moves one argument of each start to where `region` changes, if it does on the way to another start's."""
    moving = generator.integers(len(starts), size=starts.shape[1]) == np.arange(len(starts))[:, None]
    ends = np.where(moving, generator.permutation(starts, axis=1), starts)
    home = _rank(region(starts))
    inside, outside = _rank(starts), _rank(ends)
    for _ in range(8 * starts.itemsize):
        middle = (inside >> 1) + (outside >> 1) + (inside & outside & 1)
        same = _rank(region(_unrank(middle))) == home
        inside, outside = np.where(same, middle, inside), np.where(same, outside, middle)
    found = moving & (_rank(region(ends)) != home)
    return np.where(found, scatter(generator, _unrank(inside)), starts)


@np.errstate(all="ignore")
def hard_inputs(subject: Subject, type_: Type, count: int, seed: int = 0) -> list[Array]:
    """`count` values for each argument. With seed 0, every combination of special values comes first."""
    generator, facts, working = np.random.default_rng(seed), subject.facts(type_), type_.working
    points = np.array([_broad(generator, count, working, usual) for usual in facts.usual])
    share = count // 8
    for kind, (first, last) in enumerate([(0, 2), (2, 2.5), (2.5, 3)]):  # the shares for each result of `_regions`
        part = points[:, int(first * share) : int(last * share)]
        region = functools.partial(lambda x, kind: _regions(subject, working)(*x)[kind], kind=kind)
        part[:] = _near_edges(generator, region, part)
    if facts.hard:
        points[:, 3 * share : 5 * share] = facts.hard(generator, 2 * share, working)
    if seed == 0:
        specials = np.array(list(itertools.islice(itertools.product(special_values(type_), repeat=len(points)), 10**5)))
        points = np.concatenate([specials.T.astype(points.dtype), points], axis=1)
    return list(np.ascontiguousarray(points, to_dtype(type_)))
