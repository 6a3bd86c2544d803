"""The true value of a user's formula: its operations without their rounding, and each built-in call exact."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Sequence
from typing import Any

import gmpy2

from lanewise.lang.definition import Definition
from lanewise.lang.facts import Bound, Facts
from lanewise.lang.ir import Program, split_rarely
from lanewise.lang.tables import Real
from lanewise.lang.types import Type

_NO_BOUND = Bound(math.inf, math.inf, math.inf, math.inf)
_OPERATIONS: dict[str, Callable[..., Real]] = {
    **{kind: getattr(operator, kind) for kind in ("add", "sub", "mul", "neg", "abs", "lt", "le", "eq", "ne", "xor")},
    "div": operator.truediv,
    "sqrt": gmpy2.sqrt,
    "fma": gmpy2.fma,
    "mad": gmpy2.fma,
    "and": operator.and_,
    "or": operator.or_,
    "not": operator.not_,
    "lesser": lambda a, b: a if a < b else b,
    "greater": lambda a, b: a if a > b else b,
    "select": lambda condition, a, b: a if condition else b,
    "convert": lambda x: gmpy2.mpfr(+x),
}


def _evaluate(program: Program, arguments: Sequence[Real]) -> list[Real]:
    if facts := getattr(program.origin, "facts", None):
        return [facts.exact(gmpy2, *arguments)]
    values: list[Any] = list(arguments)
    for op in program.ops[len(arguments) :]:
        args = [values[arg] for arg in op.args]
        if op.kind == "constant":
            values.append(gmpy2.mpfr(op.type.decode(op.attribute)) if op.type.is_float else bool(op.attribute))
        elif op.kind == "call":
            values.append(_evaluate(op.attribute, args))
        elif op.kind == "rarely":
            condition, rare, usual = split_rarely(op)
            values.append([values[place] for place in (rare if values[condition] else usual)])
        elif op.kind == "item":
            values.append(args[0][op.attribute])
        elif op.kind in _OPERATIONS:
            values.append(_OPERATIONS[op.kind](*args))
        else:
            raise ValueError(f"the true value of {program.name} is unknown, since it uses `{op.kind}`: give it Facts")
    return [values[result] for result in program.results]


def facts_as_written(definition: Definition, working: Type, result: int, varied: int) -> Facts:
    """Such a formula has errors to report, but no bound to keep."""
    program = definition.program(working)
    return Facts(lambda m, *arguments: _evaluate(program, arguments)[result], _NO_BOUND, [(-4, 4)] * varied)
