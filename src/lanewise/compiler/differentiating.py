"""Derivatives, by the chain rule in forward mode, before calls are inlined.

A call contributes its function's own rule. A path that a `select` cuts off is left out rather than multiplied
by zero, so that an infinity or a NaN along it does no harm.
"""

from __future__ import annotations

import dataclasses
import functools
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeAlias

from lanewise.compiler.rewriting import replay
from lanewise.lang.definition import Definition, positional, trace
from lanewise.lang.ir import Op, Program, split_rarely
from lanewise.lang.primitives import rarely, select
from lanewise.lang.types import Type
from lanewise.lang.values import Bool, Float, Value, constant, convert

Lanes: TypeAlias = Bool | bool
"""Some of the lanes. A Python truth stands for all or none."""
Choice: TypeAlias = Callable[[Bool, Any, Any], Value]

_STEPS = frozenset({"floor", "ceil", "trunc", "round"})


class NoDerivativeError(TypeError):
    """A result depends on the argument through something that the chain rule cannot follow."""


class _Tangent(NamedTuple):
    value: Float
    live: Lanes = True  # where it depends on the argument at all; elsewhere the value is 0


Slope: TypeAlias = _Tangent | NoDerivativeError | None
"""None is zero. An error is raised only if it reaches a result, since a comparison may absorb it."""


def _both(a: Lanes, b: Lanes) -> Lanes:
    if isinstance(a, bool):
        return b if a else False
    return _both(b, a) if isinstance(b, bool) else a & b


def _either(a: Lanes, b: Lanes) -> Lanes:
    if isinstance(a, bool):
        return True if a else b
    return _either(b, a) if isinstance(b, bool) else a | b


def _chosen_lanes(condition: Bool, a: Lanes, b: Lanes, choose: Choice = select) -> Lanes:
    if isinstance(a, bool) and isinstance(b, bool):
        return a if a == b else condition if a else ~condition
    return choose(condition, a, b)


def _within(live: Lanes, value: Float) -> Slope:
    if isinstance(live, bool):
        return _Tangent(value) if live else None
    return _Tangent(select(live, value, 0), live)


def _mapped(slope: Slope, linear: Callable[[Float], Float]) -> Slope:
    return _within(slope.live, linear(slope.value)) if isinstance(slope, _Tangent) else slope


def _times(slope: Slope, factor: Float, live: Lanes = True) -> Slope:
    """The factor is 0 outside `live`."""
    if not isinstance(slope, _Tangent):
        return slope
    if slope.value.place == slope.value.like(1).place and live is not False:
        return _Tangent(factor, live)
    return _within(_both(slope.live, live), slope.value * factor)


def _plus(a: Slope, b: Slope) -> Slope:
    if isinstance(a, _Tangent) and isinstance(b, _Tangent):
        return _Tangent(a.value + b.value, _either(a.live, b.live))
    return b if a is None or isinstance(b, NoDerivativeError) else a


def _chosen(condition: Bool, a: Slope, b: Slope, choose: Choice = select) -> Slope:
    if isinstance(a, NoDerivativeError) or isinstance(b, NoDerivativeError) or not (a or b):
        return _plus(a, b)
    value = choose(condition, a.value if a else 0, b.value if b else 0)
    return _Tangent(value, _chosen_lanes(condition, a.live if a else False, b.live if b else False, choose))


def _every_value(program: Program, arguments: Sequence[Value]) -> list[Value]:
    return replay(dataclasses.replace(program, results=tuple(range(len(program.ops)))), arguments)


def _not_chosen_zero(program: Program, arguments: Sequence[Value]) -> list[Lanes]:
    """For each result, the lanes in which it is anything but a constant 0 that was selected."""
    values = _every_value(program, arguments)
    called = functools.cache(lambda op: _not_chosen_zero(op.attribute, [values[arg] for arg in op.args]))
    lanes: list[Lanes] = []
    for op in program.ops:
        if op.kind == "select":
            lanes.append(_chosen_lanes(values[op.args[0]], lanes[op.args[1]], lanes[op.args[2]]))
        elif op.kind == "item" and program.ops[op.args[0]].kind == "call":
            lanes.append(called(program.ops[op.args[0]])[op.attribute])
        else:
            lanes.append(not (op.kind == "constant" and op.attribute == 0))
    return [lanes[result] for result in program.results]


def _live_lanes(partial: Definition, working: Type, arguments: Sequence[Value]) -> list[Lanes]:
    """`_not_chosen_zero`, traced once, so that a call adds only the few operations that decide it."""
    if working not in partial.live_lanes:
        whole = partial.program(working)
        partial.live_lanes[working] = trace(lambda *x: _not_chosen_zero(whole, x), "live", working, whole.parameters)
    tests = partial.live_lanes[working]
    return [
        bool(tests.ops[place].attribute) if tests.ops[place].kind == "constant" else lanes
        for place, lanes in zip(tests.results, replay(tests, arguments), strict=True)
    ]


def _through_call(program: Program, arguments: Sequence[Value], slopes: Sequence[Slope]) -> list[Slope]:
    if all(op.kind in ("parameter", "select") for op in program.ops):
        return _through_body(program, arguments, slopes)
    totals: list[Slope] = [None] * len(program.results)
    for position, slope in enumerate(slopes):
        terms = [slope] * len(totals)
        if isinstance(slope, _Tangent):
            partial = derivative(program.origin, position)
            try:
                lanes = _live_lanes(partial, program.working, arguments)
                terms = [_times(slope, *both) for both in zip(partial.call(arguments), lanes, strict=True)]
            except NoDerivativeError as error:
                terms = [error] * len(totals)
        totals = [_plus(*both) for both in zip(totals, terms, strict=True)]
    return totals


def _through_operation(op: Op, result: Value, args: Sequence[Value], slopes: Sequence[Slope]) -> Slope:
    match op.kind, args, slopes:
        case "add", _, [da, db]:
            return _plus(da, db)
        case "sub", _, [da, db]:
            return _plus(da, _mapped(db, lambda t: -t))
        case "neg", _, [da]:
            return _mapped(da, lambda t: -t)
        case "mul", [a, b], [da, db]:
            return _plus(_times(da, b), _times(db, a))
        case "fma" | "mad", [a, b, _], [da, db, dc]:
            return _plus(_plus(_times(da, b), _times(db, a)), dc)
        case "div", [_, b], [da, db]:
            return _mapped(_plus(da, _times(db, -result)), lambda t: t / b)
        case "sqrt", _, [da]:
            return _mapped(da, lambda t: t / (result + result))
        case "abs", [a], [da]:
            return _times(da, select(a > 0, 1, select(a < 0, -1, result * 0)))
        case "lesser", [a, b], [da, db]:
            return _chosen(a < b, da, db)
        case "greater", [a, b], [da, db]:
            return _chosen(a > b, da, db)
        case "select", [condition, _, _], [_, da, db]:
            return _chosen(condition, da, db)
        case "convert", _, [da]:
            return _mapped(da, lambda t: convert(t, op.type))
    return NoDerivativeError("a table read" if op.kind == "lookup" else "an operation on bits")


def _through_body(program: Program, arguments: Sequence[Value], seeds: Sequence[Slope]) -> list[Slope]:
    values, slopes = _every_value(program, arguments), list(seeds)
    several: dict[int, list[Slope]] = {}
    for place, op in enumerate(program.ops[len(seeds) :], len(seeds)):
        args, given = [values[arg] for arg in op.args], [slopes[arg] for arg in op.args]
        slope = None
        if op.kind == "call":
            several[place] = _through_call(op.attribute, args, given)
        elif op.kind == "rarely":
            sides = zip(*split_rarely(op)[1:], strict=True)
            several[place] = [_chosen(args[0], slopes[rare], slopes[usual], rarely) for rare, usual in sides]
        elif op.type is Type.BOOL or op.kind in _STEPS:
            pass
        elif op.kind == "item":
            slope = several[op.args[0]][op.attribute]
        elif any(given):
            slope = _through_operation(op, values[place], args, given)
        slopes.append(slope)
    return [slopes[result] for result in program.results]


def _settled(slopes: Sequence[Slope], like: Value) -> list[Float]:
    for slope in slopes:
        if isinstance(slope, NoDerivativeError):
            raise slope
    zero = constant(like.builder, 0, like.builder.working)
    return [slope.value if isinstance(slope, _Tangent) else zero for slope in slopes]


def _seeded(arity: int, seeds: dict[int, Float]) -> list[Slope]:
    return [_Tangent(seeds[place]) if place in seeds else None for place in range(arity)]


def _by_chain_rule(definition: Definition, position: int) -> Definition:
    def differentiated(*arguments: Value) -> list[Float]:
        builder = arguments[0].builder
        seeds = {} if position in definition.conditions else {position: constant(builder, 1, builder.working)}
        slopes = _through_body(definition.program(builder.working), arguments, _seeded(definition.arity, seeds))
        try:
            return _settled(slopes, arguments[0])
        except NoDerivativeError as cause:
            name = definition.names[position]
            raise NoDerivativeError(
                f"{definition.name} has no derivative by {name}; give it a `derivative=` rule. In the way: {cause}"
            ) from None

    return definition.as_slope(position, differentiated)


def derivative(definition: Definition, position: int) -> Definition:
    """The derivative of each result by one argument: the function's own rule, or else by the chain rule."""
    if position not in definition.derived:
        definition.derived.setdefault(position, definition.slope(position) or _by_chain_rule(definition, position))
    return definition.derived[position]


def _extended(definition: Definition, suffix: str, extra: int, function: Callable[..., Any]) -> Definition:
    """`function` takes the definition's program, its arguments, and `extra` more."""

    def body(*values: Value) -> Any:
        program = definition.program(values[0].builder.working)
        return function(program, values[: definition.arity], values[definition.arity :])

    return positional(body, definition.arity + extra, f"{definition.name}_{suffix}", definition.conditions)


def pushforward(definition: Definition, positions: Sequence[int]) -> Definition:
    """From the arguments, and a tangent for each of those at `positions`, to the tangent of each result."""

    def push(program: Program, arguments: Sequence[Value], tangents: Sequence[Float]) -> list[Float]:
        seeds = _seeded(definition.arity, dict(zip(positions, tangents, strict=True)))
        return _settled(_through_call(program, arguments, seeds), arguments[0])

    return _extended(definition, "tangent", len(positions), push)


def pullback(definition: Definition, positions: Sequence[int], results: Sequence[int]) -> Definition:
    """From the arguments, and a gradient for each of `results`, to the gradients of those at `positions`."""

    def pull(program: Program, arguments: Sequence[Value], gradients: Sequence[Float]) -> list[Float]:
        def terms(position: int) -> list[Slope]:
            return [
                _through_call(program, arguments, _seeded(definition.arity, {position: gradient}))[result]
                for result, gradient in zip(results, gradients, strict=True)
            ]

        return _settled([functools.reduce(_plus, terms(position)) for position in positions], arguments[0])

    return _extended(definition, "backward", len(results), pull)
