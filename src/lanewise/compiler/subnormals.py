"""A program's careful form, which gives the same bits with no subnormal number in a product.

Intel's processors take about 150 cycles over each such product. A function's `near_zero` says how to go round them.
"""

from __future__ import annotations

from typing import Any, NamedTuple

from lanewise.compiler.rewriting import Rule, replay, rewrite
from lanewise.lang.builder import size_of
from lanewise.lang.definition import trace
from lanewise.lang.ir import Op, Program
from lanewise.lang.primitives import at_least, at_most, bitcast, bits, flip_sign, from_bits, mad, rarely, select
from lanewise.lang.subnormals import steady_product
from lanewise.lang.types import Type
from lanewise.lang.values import Bool, Float, Value

_MOST_OPERATIONS = 1500  # a longer program is not worth compiling twice


def tiny_below(type_: Type) -> float:
    """The fourth power of a larger number is still normal, and the first of a smaller is lost beside 1."""
    return 2.0 ** (-31 if type_.bits == 32 else -60)


def _is_within(x: Float, limit: float) -> Bool:
    """Whether 0 < |x| < limit."""
    return bitcast(bits(abs(x)) - 1, x.type.unsigned) < x.type.encode(limit) - 1


def _lifted(size: Float) -> Float:
    """A tiny magnitude over the smallest normal number."""
    raised = from_bits(bits(size) + size.type.encode(1))
    return at_most(raised - 1, raised * 0.5)


def _lowered_mad(lifted: Float, factor: Float, addend: Float) -> Float:
    """Rounded as it would be if it were not lifted: below 1, adding 1 leaves just the bits that a subnormal has."""
    total = mad(lifted, factor, addend)
    return from_bits(bits(select(total < 1, mad(lifted, factor, addend + 1), total + total)) - lifted.type.encode(1))


def _tiny_mad(x: Float, factor: Float, addend: Float | None = None) -> Float:
    """For a tiny x, a factor of everyday size, and an addend below their product."""
    sign = bits(x) ^ bits(factor)
    extra = x.like(0) if addend is None else flip_sign(_lifted(abs(addend)), bits(addend) ^ sign)
    return flip_sign(_lowered_mad(_lifted(abs(x)), abs(factor), extra), sign)


def _product(a: Float, b: Float) -> Float:
    """Of any two numbers."""
    smallest, plain = a.type.smallest_normal, 2.0**a.type.bits  # times `plain`, even a subnormal is normal
    lesser, greater = at_most(abs(a), abs(b)), at_least(abs(b), abs(a))
    is_small, lifted = _is_within(lesser, smallest**0.5), _lifted(at_most(lesser, smallest**0.5))
    moderate = at_least(at_most(greater, plain), smallest * plain)  # below that, the product is 0 anyway
    large = lifted * (at_least(greater, plain) * smallest)
    size = select(greater < plain, _lowered_mad(lifted, moderate, a.like(0)), large)
    return rarely(is_small, flip_sign(size, bits(a) ^ bits(b)), select(is_small, 0, a) * select(is_small, 0, b))


def _in_formula(formula: Program) -> Rule:
    is_fixed: list[bool] = []
    for op in formula.ops:
        is_fixed.append(op.kind != "parameter" and all(is_fixed[arg] for arg in op.args))

    def rule(op: Op, args: list[Value]) -> Value | None:
        if op.kind not in ("mul", "mad", "fma"):
            return None
        match is_fixed[op.args[0]], is_fixed[op.args[1]]:
            case False, False:
                return _product(*args)
            case False, True:
                return _tiny_mad(*args)
            case True, False:
                return _tiny_mad(args[1], args[0], *args[2:])
        return None

    return rule


def _is_product(op: Op, args: list[Value]) -> bool:
    """Written with `*`, or with `steady_product`."""
    return op.kind == "mul" or (op.kind == "mad" and args[2].place == args[2].like(-0.0).place)


def _fused(op: Op, args: list[Value]) -> Value | None:
    return steady_product(*args) if op.kind == "mul" else None


class _Rules(NamedTuple):
    can_fuse: bool

    def in_products(self, op: Op, args: list[Value]) -> Value | list[Value] | None:
        if _is_product(op, args):
            return (steady_product if self.can_fuse else _product)(*args[:2])
        return self.in_calls(op, args)

    def in_calls(self, op: Op, args: list[Value]) -> list[Value] | None:
        if op.kind != "call":
            return None
        callee, near_zero, (x, *others) = op.attribute, _near_zero(op.attribute), args
        if near_zero in (None, "products"):
            return replay(callee, args, self.in_products if near_zero else self.in_calls)
        limit = tiny_below(x.type)
        is_tiny = abs(x) < limit if near_zero == "flat" else _is_within(x, limit)
        (usual,) = replay(callee, [select(is_tiny, 0, x), *others])
        if near_zero == "flat":
            return [usual]
        formula = trace(near_zero, callee.name, callee.working, callee.parameters)
        (tiny,) = replay(formula, [select(is_tiny, x, 0), *others], _fused if self.can_fuse else _in_formula(formula))
        return [rarely(is_tiny, tiny, usual)]


def _near_zero(program: Program) -> Any:
    definition = program.origin
    return definition.near_zero if definition and definition.traced(program) else None


def has_careful_form(program: Program) -> bool:
    if size_of(program).inlined > _MOST_OPERATIONS:
        return False
    return bool(_near_zero(program)) or any(has_careful_form(op.attribute) for op in program.ops if op.kind == "call")


def careful_form(program: Program, *, can_fuse: bool) -> Program:
    """Of the functions that it calls. `can_fuse` says that a fused product is quick with any number, as on AMD's."""
    return rewrite(program, _Rules(can_fuse).in_calls)
