"""A function of lanes as its author wrote it, traced on demand, once for each working type."""

from __future__ import annotations

import contextlib
import contextvars
import importlib
import inspect
import math
import sys
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np

from lanewise.lang.builder import MOST_OPERATIONS, Builder
from lanewise.lang.callables import positional_signature, unwrapped
from lanewise.lang.facts import Facts
from lanewise.lang.ir import Program
from lanewise.lang.mistakes import needs_floats
from lanewise.lang.types import WORKING_FLOATS, Type
from lanewise.lang.values import Operand, Value, constant, convert, emit, is_truth, unify

Rule: TypeAlias = Callable[..., Any]

_being_traced: contextvars.ContextVar[tuple[tuple[Definition, Type], ...]] = contextvars.ContextVar("being_traced")


def _listed(one_or_several: Any) -> Sequence[Any]:
    return one_or_several if isinstance(one_or_several, tuple | list) else [one_or_several]


def trace(
    function: Callable[..., Any],
    name: str,
    working: Type,
    parameters: Sequence[Type],
    origin: Any = None,
    limit: float = math.inf,
) -> Program:
    """What `function` does to values of the given types."""
    builder = Builder(working, parameters, limit)

    def as_value(x: Any) -> Value:
        return x if isinstance(x, Value) else constant(builder, x, Type.BOOL if is_truth(x) else working)

    returned = function(*(Value(builder, place) for place in range(len(parameters))))
    results = _listed(returned)
    if returned is None or not results:
        raise TypeError(f"{name} returns nothing: end it with `return`")
    try:
        values = [as_value(x) for x in results]
    except TypeError as error:
        raise TypeError(f"{name} must return a value, or a flat tuple of them; {error}") from None
    if any(value.builder is not builder for value in values):
        raise TypeError(f"{name} returns a value from another kernel: pass it as an argument")
    return builder.finish(name, [value.place for value in values], origin)


def positional(function: Callable[..., Any], arity: int, name: str, conditions: Sequence[int] = ()) -> Definition:
    """A definition of a function that takes `*args`."""
    return Definition(function, name=name, signature=positional_signature(arity), conditions=conditions)


def _find(module: str, name: str) -> Definition:
    return getattr(importlib.import_module(module), name).definition


class Definition:
    """A function, and how calls treat it.

    derivative: a traced function of the arguments. For several arguments, one each, or None for the chain rule.
    integers: integer operands stay integers, so the function is traced in their types too.
    picks: it returns one of its two operands, whatever their order, so a reduction may take any order.
    conditions: the positions of the arguments that are truths and have no say in the result's type.
    near_zero: how the CPU gets the same bits for a tiny first argument, without slow subnormal products. It is
        "flat" if they are those at 0; "products" if only the function's own `*` need care; or else a short formula.
    """

    def __init__(
        self,
        function: Callable[..., Any],
        *,
        name: str | None = None,
        signature: inspect.Signature | None = None,
        facts: Facts | None = None,
        derivative: Rule | Sequence[Rule | None] | None = None,
        integers: bool = False,
        picks: bool = False,
        conditions: Sequence[int] = (),
        near_zero: str | Rule | None = None,
    ) -> None:
        self.function = function
        self.name: str = name or getattr(function, "__name__", type(function).__name__)
        self.doc = inspect.getdoc(unwrapped(function))
        self.signature = inspect.signature(function) if signature is None else signature
        self.facts = facts
        self.derivatives = _listed(derivative or [])
        self.integers = integers
        self.picks = picks
        self.conditions = tuple(conditions)
        self.near_zero = near_zero
        self.names = tuple(self.signature.parameters)
        self.arity = len(self.names)
        if len(self.derivatives) > self.arity or not all(rule is None or callable(rule) for rule in self.derivatives):
            raise TypeError(f"`derivative=` of {self.name} is a function, or a list with at most one for each argument")
        if not (near_zero in (None, "flat", "products") or callable(near_zero)):
            raise ValueError(f'`near_zero=` of {self.name} is "flat", "products" or a function, not {near_zero!r}')
        self.derived: dict[int, Definition] = {}  # the derivatives that have been asked for, by position
        self.live_lanes: dict[Type, Program] = {}  # what the chain rule has found of this one, as a derivative
        self._programs: dict[Type, Program] = {}
        self._slopes: dict[int, Definition | None] = {}

    @property
    def defaults(self) -> list[float | None]:
        """For each argument, its default if that is one number."""
        given = (parameter.default for parameter in self.signature.parameters.values())
        return [None if x is None or x is inspect.Parameter.empty or np.ndim(x) else float(x) for x in given]

    @property
    def is_built_in(self) -> bool:
        """Whether this defines a kernel of the catalog, which another process can find by name."""
        module = sys.modules.get(getattr(self.function, "__module__", ""))
        found = getattr(getattr(module, self.name, None), "definition", None)
        return found is self and getattr(module, "__name__", "").startswith("lanewise.")

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickles the traces instead of the function, so that lambdas and closures travel too."""
        if self.is_built_in:
            return _find, (self.function.__module__, self.name)
        types = [type_ for type_ in Type if type_.working is type_ and (type_.is_float or self.integers)]
        slopes = {place: self.slope(place) for place in range(self.arity)}
        traces = {"_programs": {type_: self.program(type_) for type_ in types}, "_slopes": slopes}
        dropped: dict[str, Any] = {"function": None, "facts": None, "derivatives": (), "derived": {}, "near_zero": None}
        bare = [parameter.replace(annotation=parameter.empty) for parameter in self.signature.parameters.values()]
        return object.__new__, (Definition,), vars(self) | dropped | traces | {"signature": inspect.Signature(bare)}

    def slope(self, position: int) -> Definition | None:
        """The function's own rule for its derivative by one argument, if it has one."""
        if position not in self._slopes:
            rule = self.derivatives[position] if position < len(self.derivatives) else None
            facts = self.facts.of_slope(position) if self.facts and position < len(self.facts.slopes) else None
            self._slopes.setdefault(position, self.as_slope(position, rule, facts) if rule else None)
        return self._slopes[position]

    def as_slope(self, position: int, rule: Rule, facts: Facts | None = None) -> Definition:
        """A derivative that has this function's signature. The rule is given every argument by position."""

        def by_position(*args: Value, **keywords: Value) -> Any:
            operands = *args, *keywords.values()
            return self._as_numbers(position, rule(*operands), operands[0].builder)

        by_position.__doc__ = f"The derivative of {self.name} by {self.names[position]}."
        by_position.__module__ = getattr(rule, "__module__", __name__)
        name = f"{self.name}_grad{position or ''}"
        return Definition(by_position, name=name, signature=self.signature, facts=facts, conditions=self.conditions)

    def _as_numbers(self, position: int, returned: Any, builder: Builder) -> list[Value]:
        """What a rule gives: a number for each result. A built-in function is not traced just to count them."""
        slopes = _listed(returned)
        if not self.is_built_in and len(slopes) != (count := len(self.program(builder.working).results)):
            raise TypeError(
                f"{self.name} has {count} result(s), but its rule for the derivative by {self.names[position]} "
                f"gives {len(slopes)}: for several arguments, write derivative=[one_rule, another]"
            )
        return [unify([slope], builder)[0] for slope in slopes]

    def program(self, working: Type) -> Program:
        if working not in self._programs:
            self._trace(working)
            if not str(getattr(self.function, "__module__", "")).startswith("lanewise."):
                # At once, so that both types agree even if the variables that it reads change later.
                for other in set(WORKING_FLOATS) - self._programs.keys():
                    with contextlib.suppress(Exception):  # a call in that type will raise it
                        self._trace(other)
        return self._programs[working]

    def traced(self, program: Program) -> bool:
        """Whether this is the very program, and none that was made from it."""
        return self._programs.get(program.working) is program

    def _trace(self, working: Type) -> None:
        outer = _being_traced.get(())
        if (self, working) in outer:
            raise TypeError(
                f"{self.name} calls itself, and lw.where evaluates both sides, so that would never end: "
                "write a loop with a constant count, or recurse on a constant in a plain helper function"
            )
        types = [Type.BOOL if place in self.conditions else working for place in range(self.arity)]
        token = _being_traced.set((*outer, (self, working)))
        try:
            self._programs.setdefault(working, trace(self._run, self.name, working, types, self, MOST_OPERATIONS))
        finally:
            _being_traced.reset(token)

    def _run(self, *values: Value) -> Any:
        bound = self.bind(values)
        return self.function(*bound.args, **bound.kwargs)

    def bind(self, operands: Sequence[Any]) -> inspect.BoundArguments:
        """For the first arguments, in their order, keyword-only ones too."""
        bound = self.signature.bind_partial()
        bound.arguments.update(zip(self.names, operands, strict=False))
        return bound

    def call(self, operands: Sequence[Operand]) -> list[Value]:
        """The results of a call from inside another kernel."""
        builder = next(operand.builder for operand in operands if isinstance(operand, Value))
        given = [x for place, x in enumerate(operands) if place not in self.conditions]
        numbers = unify(given, builder)
        working, remaining = numbers[0].type if numbers else builder.working, iter(numbers)
        if working.is_integer and not self.integers:
            raise needs_floats(self.name)
        args = [
            convert(unify([operand], builder)[0], Type.BOOL) if place in self.conditions else next(remaining)
            for place, operand in enumerate(operands)
        ]
        program = self.program(working)
        types = program.result_types
        called = emit("call", types[0], args, program)
        results = [emit("item", type_, [called], position) for position, type_ in enumerate(types)]
        # What keeps integers keeps truths too, as it does outside a kernel.
        return [x.as_condition() for x in results] if self.integers and all(map(is_truth, given)) else results
