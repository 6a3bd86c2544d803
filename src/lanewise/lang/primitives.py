"""What functions are written in, beyond Python's operators."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias, TypeVar, overload

from lanewise.lang.ir import Table
from lanewise.lang.types import Number, Type
from lanewise.lang.values import Bool, Float, Int, Operand, Value, apply, convert, emit, is_truth, unify

T = TypeVar("T")
Parameter: TypeAlias = Value | Any
"""The annotation of a kernel's argument whose default is a number. The body gets a Value all the same."""


def by_type(x: Value, *, float32: T, float64: T) -> T:
    """The parameter that goes with the type of `x`."""
    return float64 if x.type.bits == 64 else float32


def fma(a: Operand, b: Operand, c: Operand) -> Float:
    """a·b + c with an exact product on every target. Shaders pay dearly for it: prefer `mad`."""
    return apply("fma", a, b, c)


def mad(a: Operand, b: Operand, c: Operand) -> Float:
    """a·b + c, fused everywhere but in shaders."""
    return apply("mad", a, b, c)


def polynomial(t: Float, coefficients: Sequence[Operand]) -> Float:
    """c₀ + c₁t + c₂t² + ..., by Horner's rule."""
    total = t.like(coefficients[-1])
    for coefficient in reversed(coefficients[:-1]):
        total = mad(total, t, coefficient)
    return total


def polynomial_by_pairs(t: Float, coefficients: Sequence[Operand], square: Float | None = None) -> Float:
    """c₀ + t·((c₁ + c₂t) + t²·((c₃ + c₄t) + ...)): half as long a chain as Horner's, for the price of t²."""
    first, *others = coefficients
    pairs = [polynomial(t, others[start : start + 2]) for start in range(0, len(others), 2)]
    if len(pairs) <= 2:
        return polynomial(t, coefficients)
    return mad(polynomial(t * t if square is None else square, pairs), t, first)


def square_root(x: Float) -> Float:
    return apply("sqrt", x)


def at_most(x: Value, limit: Operand) -> Value:
    """A one-instruction clamp. It gives `x` if the two are equal or either is NaN."""
    return apply("lesser", limit, x)


def at_least(x: Value, limit: Operand) -> Value:
    """A one-instruction clamp. It gives `x` if the two are equal or either is NaN."""
    return apply("greater", limit, x)


def clamp(x: Value, low: Operand, high: Operand) -> Value:
    return at_most(at_least(x, low), high)


def is_outside(x: Float, low: Number, high: Number) -> Bool:
    """Whether x is NaN, or not from `low` to `high`, which are positive. It takes one comparison."""
    first, last = x.type.encode(low), x.type.encode(high)
    return bitcast(bits(x) - first, x.type.unsigned) > last - first


def is_nan(x: Value) -> Bool:
    return x != x


def _alternatives(condition: Value, a: Operand, b: Operand) -> list[Value]:
    if is_truth(a) and is_truth(b):
        return [condition.like(a, Type.BOOL), condition.like(b, Type.BOOL)]
    return unify((a, b), condition.builder)


def select(condition: Value, a: Operand, b: Operand) -> Value:
    """`a` in the lanes where the condition holds, `b` in the others."""
    options = _alternatives(condition, a, b)
    return emit("select", options[0].type, [condition.as_condition(), *options])


@overload
def rarely(condition: Bool, rare: Operand, usual: Operand) -> Value: ...
@overload
def rarely(condition: Bool, rare: Sequence[Operand], usual: Sequence[Operand]) -> list[Value]: ...
def rarely(
    condition: Bool, rare: Operand | Sequence[Operand], usual: Operand | Sequence[Operand]
) -> Value | list[Value]:
    """`select`, but what only `rare` needs is skipped while no lane of a vector meets the condition."""
    if not (isinstance(rare, Sequence) and isinstance(usual, Sequence)):
        return rarely(condition, [rare], [usual])[0]  # type: ignore[list-item]
    rares, usuals = zip(*(_alternatives(condition, *both) for both in zip(rare, usual, strict=True)), strict=True)
    chosen = emit("rarely", rares[0].type, [condition, *rares, *usuals])
    return [emit("item", value.type, [chosen], position) for position, value in enumerate(rares)]


def bitcast(x: Value, type_: Type) -> Value:
    if x.type.bits != type_.bits:
        raise TypeError(f"{x.type} and {type_} differ in width")
    return emit("bitcast", type_, [x])


def bits(x: Value) -> Int:
    """The bits of `x`, as a signed integer."""
    return bitcast(x, x.type.signed)


def from_bits(pattern: Int) -> Float:
    return bitcast(pattern, by_type(pattern, float32=Type.F32, float64=Type.F64))


def shift_right_unsigned(pattern: Int, distance: int) -> Int:
    """`>>` that shifts in zeros. AVX2 has no other for 64 bits."""
    return bitcast(bitcast(pattern, pattern.type.unsigned) >> distance, pattern.type)


def flip_sign(x: Float, source: Value) -> Float:
    """`x`, negated where the sign bit of `source`, a float or an integer, is set."""
    return from_bits(bits(x) ^ (bits(source) & x.type.sign_mask))


def unit_sign(x: Float) -> Float:
    """1 or -1, going by the sign bit."""
    return flip_sign(x.like(1), x)


def with_sign(y: Float, x: Float) -> Float:
    """y, which has the sign of x already, or else is a +0 that should have it."""
    return from_bits(bits(y) | (bits(x) & x.type.sign_mask))


class Whole(NamedTuple):
    """A whole number, twice over."""

    value: Float
    low_bits: Int  # two's complement in the lowest `fraction_bits - 1` bits; the rest are arbitrary


def _shifter(type_: Type) -> int:
    """Adding this leaves a number's whole part in the sum's last bits."""
    return 3 << type_.fraction_bits - 1


def nearest(x: Float, times: Number = 1, *, bias: int = 0) -> Whole:
    """x·times rounded to a whole number, if below 2^(fraction_bits - 1). `bias` is added to `low_bits`."""
    shifter = _shifter(x.type) + bias
    shifted = x + shifter if times == 1 else mad(x, times, shifter)
    return Whole(shifted - shifter, bits(shifted))


def small_to_float(n: Int) -> Float:
    """An integer below 2^22 in size as a float of the same width."""
    if n.type.bits == 32:
        return convert(n, Type.F32)
    shifter = _shifter(Type.F64)  # AVX2 cannot convert 64-bit integers
    return from_bits(n + Type.F64.encode(shifter)) - shifter


def lookup(table: Table, index: Int) -> list[Float]:
    """The row at `index` modulo the table's length. Columns that go unused cost nothing."""
    if index.type is not table.type.signed:
        raise TypeError(f"a table of {table.type} takes an index of {table.type.signed}, not {index.type}")
    return [emit("lookup", table.type, [index], (table, column)) for column in range(len(table.rows[0]))]
