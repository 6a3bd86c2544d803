"""Makes a program mean the same after a shader compiler has been at it.

Such a compiler takes floats for real numbers. It regroups sums and products, cancels terms, fuses a product in one
use and not in another, and forgets NaN, infinities and the sign of zero. It cannot reason about a value that has met
a number which it does not know: a zero to XOR the bits with, or a one to multiply by. The one is free where it
fuses with the sum that follows.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from functools import reduce
from operator import xor

from lanewise.compiler.rewriting import replay
from lanewise.compiler.splitting import split_products
from lanewise.compiler.words import in_words
from lanewise.lang.definition import trace
from lanewise.lang.ir import Op, Program
from lanewise.lang.primitives import bitcast, bits, from_bits, mad, select
from lanewise.lang.types import Type
from lanewise.lang.values import Bool, Float, Int, Value, convert, emit

_F32 = Type.F32
_SUMS = ("add", "sub", "mad", "fma")
_SIGNS = ("neg", "abs")
_PRODUCTS = ("mul", "div", "sqrt")
_COMPARISONS = ("lt", "le", "eq", "ne", "lesser", "greater")


def lower_for_shaders(program: Program, *, given_zero: bool = False, splits: bool = True) -> Program:
    """With `given_zero`, the arguments come straight from memory, and the unknown zero is one more.

    Without `splits`, the driver is trusted to fuse a product into the one sum that it can see.
    """
    for op in program.ops:
        if op.type.bits == 64:
            raise TypeError(f"{program.name} needs {op.type}, which shaders lack")
    program = split_products(in_words(program)) if splits else in_words(program)
    arity = len(program.parameters)

    def guarded(*arguments: Value) -> list[Value]:
        zero = arguments[arity] if given_zero else _unknown_zero(arguments)
        guards = _Guards(program, zero, sees_callers=not given_zero)
        return replay(program, [guards.enter(x) for x in arguments[:arity]], guards.rule)

    parameters = [*program.parameters, *[Type.I32] * given_zero]
    return trace(guarded, program.name, program.working, parameters, program.origin)


def _unknown_zero(arguments: Sequence[Value]) -> Int:
    """No square leaves 5 or 7 when divided by 8. It takes all arguments, since any may be a constant."""
    mixed = reduce(xor, (convert(x, Type.I32) if x.type is Type.BOOL else bits(x) for x in arguments))
    square = mixed * mixed
    return square & square >> 2 & 1


class _Guards:
    """Decides from the operations of `program`, which `rule` is handed in order."""

    def __init__(self, program: Program, zero: Int, *, sees_callers: bool) -> None:
        self.ops = program.ops
        self.zero = zero
        self.one = from_bits(zero | _F32.encode(1))
        self.sees_callers = sees_callers
        self.values: dict[int, Value] = {}
        args = (arg for op in program.ops if op.kind not in _SIGNS for arg in op.args)
        self.uses = Counter(map(self._unsigned, (*program.results, *args)))

    def enter(self, x: Value) -> Value:
        """A driver that compares a subnormal as zero must not go on to select it, so a product flushes it first."""
        compares = any(op.kind in _COMPARISONS and self.ops[op.args[0]].type.is_float for op in self.ops)
        return x * self.one if compares and x.type.is_float else x

    def _unsigned(self, place: int) -> int:
        """What a value is made from by changing only its sign."""
        while self.ops[place].kind in _SIGNS:
            place = self.ops[place].args[0]
        return place

    def _may_be(self, kinds: Sequence[str], place: int) -> bool:
        op = self.ops[self._unsigned(place)]
        if op.kind == "item":
            return self.ops[op.args[0]].kind == "call"
        return op.kind in kinds or (op.kind == "parameter" and self.sees_callers)

    def _factors(self, place: int) -> set[int]:
        op = self.ops[self._unsigned(place)]
        return set(map(self._unsigned, op.args)) if op.kind == "mul" else set()

    def _hidden(self, x: Value) -> Value:
        if x.op.kind == "neg" and x.type.is_float:  # a sign is free where it is used
            return -self._hidden(Value(x.builder, x.op.args[0]))
        return bitcast(bits(x) ^ self.zero, x.type)

    def rule(self, op: Op, args: list[Value]) -> Value | None:
        self.values.update(zip(op.args, args, strict=True))
        if op.kind == "constant":
            return self._constant(op)
        if op.kind == "call" and not self.sees_callers:  # it is lowered as this is, so hide how its arguments were made
            hidden = [self._hidden(x) if x.type.is_float else x for x in args]
            return emit("call", op.type, [*hidden, self.zero], op.attribute)
        if op.kind in ("call", "rarely", "item", "lookup") or args[0].type is Type.BOOL:
            return None
        if all(x.op.kind == "constant" for x in args):  # WGSL refuses constants that overflow
            args = [self._hidden(args[0]), *args[1:]]
        if args[0].type.is_float:
            match op.kind:
                case "add" | "sub":
                    return self._sum(op, *args)
                case "mad":
                    return self._mad(op, *args)
                case "fma":
                    return self._lone_mad(op, *args)
                case "mul" | "div":
                    return emit(op.kind, op.type, self._guard_factors(op.args, args))
                case "lt" | "le" | "eq" | "ne":
                    return self._compare(op.kind, op.args, args)
                case "lesser":
                    return select(self._compare("lt", op.args, args), *args)
                case "greater":
                    return select(self._compare("lt", op.args, args[::-1]), *args)
        return emit(op.kind, op.type, args, op.attribute)

    def _constant(self, op: Op) -> Value | None:
        if not op.type.is_float or 1 << _F32.fraction_bits <= op.attribute % _F32.sign_mask < _F32.infinity_bits:
            return None
        return from_bits(self.zero | op.attribute if op.attribute else self.zero)

    def _is_shared_product(self, place: int) -> bool:
        """Fused in a sum, it would differ from what its other uses see."""
        source = self._unsigned(place)
        is_local = self.ops[source].kind in _PRODUCTS
        return self._may_be(_PRODUCTS, place) and (self.uses[source] > 1 or not is_local)

    def _sum(self, op: Op, a: Float, b: Float) -> Float:
        first, second = op.args
        terms = [a, -b if op.kind == "sub" else b]
        if self._unsigned(first) == self._unsigned(second):  # x - x is not 0 for every x
            return mad(self._hidden(a), self.one, self._hidden(terms[1]))
        shares_a_factor = self._factors(first) & self._factors(second)
        sums = []
        for position, place in enumerate(op.args):
            if self._is_shared_product(place) or (position == 0 and shares_a_factor):
                terms[position] = self._hidden(terms[position])
            elif self._may_be(_SUMS, place):
                sums.append(position)
        if not sums:
            return terms[0] + terms[1] if op.kind == "add" else terms[0] - -terms[1]
        other = terms[1 - sums[0]]
        return mad(terms[sums[0]], self.one, self._hidden(other) if len(sums) > 1 else other)

    def _mad(self, op: Op, a: Float, b: Float, c: Float) -> Float:
        *factors, term = op.args
        shares_a_factor = self._factors(term) & set(map(self._unsigned, factors))
        if self._may_be(_SUMS, term) or self._is_shared_product(term) or shares_a_factor:
            c = self._hidden(c)
        a, b = self._guard_factors(factors, [a, b])
        return mad(a, b, c)

    def _lone_mad(self, op: Op, a: Float, b: Float, c: Float) -> Float:
        """Nothing shares the product, nothing competes for the sum, and (p + 1)·y cannot become p·y + y."""
        factors = self._guard_factors(op.args[:2], [a, b])
        if all(guarded is bare for guarded, bare in zip(factors, (a, b), strict=True)):
            position = 0 if self._has_constant(op.args[:1]) else 1  # a constant is hidden at no cost
            factors[position] = self._hidden(factors[position])
        return mad(factors[0], factors[1], self._hidden(c))

    def _has_constant(self, places: Sequence[int]) -> bool:
        return any(self.ops[place].kind == "constant" for place in places)

    def _guard_factors(self, places: Sequence[int], factors: Sequence[Float]) -> list[Float]:
        """Regrouped products overflow, and (x - a)·b is not x·b - a·b."""

        def needs_guard(place: int) -> bool:
            op = self.ops[self._unsigned(place)]
            terms = op.args[-1:] if op.kind == "mad" else op.args[-2:]
            is_shifted = op.kind in _SUMS and self._has_constant(terms)
            return self._may_be(_PRODUCTS, place) or (is_shifted and self._has_constant(places))

        return [self._hidden(x) if needs_guard(place) else x for place, x in zip(places, factors, strict=True)]

    def _is_number(self, place: int) -> Bool | None:
        """Whether a value is no NaN, by its bits. None if it never is one."""
        place = self._unsigned(place)
        op = self.ops[place]
        while op.kind in ("lesser", "greater") and self._is_never_nan(self.ops[op.args[0]]):
            place = self._unsigned(op.args[1])
            op = self.ops[place]
        if self._is_never_nan(op):
            return None
        return bits(self.values[place]) & _F32.sign_mask - 1 <= _F32.infinity_bits

    @staticmethod
    def _is_never_nan(op: Op) -> bool:
        return op.kind == "convert" or (op.kind == "constant" and op.attribute % _F32.sign_mask <= _F32.infinity_bits)

    def _compare(self, kind: str, places: Sequence[int], args: Sequence[Float]) -> Bool:
        """The driver's comparison, where neither is NaN. That also keeps a clamp from becoming its `min`."""
        a, b = args
        tests = [test for place in dict.fromkeys(places) if (test := self._is_number(place)) is not None]
        if not (tests and a.place == b.place and kind != "lt"):
            tests.append(a < b if kind == "lt" else a <= b if kind == "le" else a == b)
        holds = reduce(Value.__and__, tests)
        return ~holds if kind == "ne" else holds
