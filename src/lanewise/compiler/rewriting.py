"""Replays a program through a rule, which is written in the same language as functions are."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import TypeAlias

from lanewise.compiler.scheduling import depth_first
from lanewise.lang.builder import MOST_INLINED, size_of
from lanewise.lang.definition import trace
from lanewise.lang.ir import Op, Program
from lanewise.lang.values import Value, emit

_CHEAPER_THAN_A_CALL = 8

Rule: TypeAlias = Callable[[Op, list[Value]], Value | Sequence[Value] | None]
"""From an operation and its new arguments to its replacement (a list for several results), or None."""


def replay(program: Program, arguments: Sequence[Value], rule: Rule | None = None) -> list[Value]:
    """Adds the program's operations to the trace that `arguments` belong to."""
    builder = arguments[0].builder
    values = list(arguments)
    several: dict[int, Sequence[Value]] = {}
    for op in program.ops[len(arguments) :]:
        args = [values[arg] for arg in op.args]
        if op.kind == "item" and op.args[0] in several:
            replacement: Value | Sequence[Value] | None = several[op.args[0]][op.attribute]
        else:
            replacement = rule(op, args) if rule else None
        if replacement is None:
            replacement = Value(builder, builder.add(op._replace(args=tuple(arg.place for arg in args))))
        if not isinstance(replacement, Value):
            several[len(values)] = replacement
            replacement = replacement[0]
        values.append(replacement)
    return [values[result] for result in program.results]


def rewrite(program: Program, rule: Rule) -> Program:
    return trace(
        lambda *arguments: replay(program, arguments, rule),
        program.name,
        program.working,
        program.parameters,
        program.origin,
    )


def _expand_call(op: Op, args: list[Value]) -> list[Value] | None:
    return replay(op.attribute, args, _expand_call) if op.kind == "call" else None


def inline(program: Program) -> Program:
    """The same program without calls."""
    return rewrite(program, _expand_call)


def flatten(program: Program) -> Program:
    """`inline`, but a large program keeps calls, to functions that have none, so as to compile in linear time."""
    if size_of(program).inlined <= MOST_INLINED:
        return inline(program)
    inlined = functools.cache(inline)

    def rule(op: Op, args: list[Value]) -> Value | list[Value] | None:
        if op.kind != "call":
            return None
        if _CHEAPER_THAN_A_CALL < size_of(op.attribute).inlined <= MOST_INLINED:
            return emit("call", op.type, args, inlined(op.attribute))
        return replay(op.attribute, args, rule)

    return depth_first(rewrite(program, rule))
