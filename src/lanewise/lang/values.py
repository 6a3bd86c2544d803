"""Traced values: Python's operators on them add operations to a Builder."""

from __future__ import annotations

import numbers
from collections.abc import Callable, Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from types import ModuleType
from typing import Any, TypeAlias

import numpy as np

from lanewise.lang.builder import Builder
from lanewise.lang.ir import Kind, Op
from lanewise.lang.mistakes import NotAnArray, needs_floats, not_a_constant
from lanewise.lang.types import Number, Type


def _compounds() -> ModuleType:
    from lanewise.lang import compounds  # it is written in these values

    return compounds


def _compound(name: str, *, reflected: bool = False) -> Callable[[Value, Operand], Value]:
    def operator(self: Value, other: Operand) -> Value:
        return getattr(_compounds(), name)(*((other, self) if reflected else (self, other)))

    return operator


def _arithmetic(kind: Kind, *, reflected: bool = False) -> Callable[[Value, Operand], Value]:
    def operator(self: Value, other: Operand) -> Value:
        if getattr(other, "takes_over_operators", False):
            return NotImplemented
        return apply(kind, *((other, self) if reflected else (self, other)))

    return operator


def _comparison(kind: Kind, *, reflected: bool = False) -> Callable[[Value, Any], Value]:
    def operator(self: Value, other: Operand) -> Value:
        return emit(kind, Type.BOOL, unify((other, self) if reflected else (self, other)))

    return operator


def _logic(kind: Kind) -> Callable[[Value, Operand], Value]:
    def operator(self: Value, other: Operand) -> Value:
        if self.type.is_integer:
            return apply(kind, self, other)
        if not isinstance(other, Value) and not isinstance(as_number(other), bool):
            raise TypeError(
                f"a kernel computes in floats, so &, | and ^ join truths, and cannot take {other!r}: write x % 2 for "
                "x & 1, x**2 for a square, and brackets round each comparison, as in (x > 0) & (y < 1)"
            )
        return emit(kind, Type.BOOL, [self.as_condition(), self.like(other, Type.BOOL).as_condition()])

    return operator


class Value(NotAnArray):
    """One lane of an argument, or of something computed from the arguments."""

    __slots__ = ("builder", "place", "type")

    def __init__(self, builder: Builder, place: int) -> None:
        self.builder = builder
        self.place = place
        self.type = builder.ops[place].type

    def __repr__(self) -> str:
        return f"<traced {self.type}>"

    @property
    def op(self) -> Op:
        """The operation that made this value."""
        return self.builder.ops[self.place]

    def like(self, operand: Operand, type_: Type | None = None) -> Value:
        """`operand` as a Value: a number becomes a constant of this value's type, or of `type_`."""
        if isinstance(operand, Value):
            return operand
        return constant(self.builder, operand, type_ or self.type)

    def as_condition(self) -> Value:
        return self if self.type is Type.BOOL else self != 0

    __add__, __radd__ = _arithmetic("add"), _arithmetic("add", reflected=True)
    __sub__, __rsub__ = _arithmetic("sub"), _arithmetic("sub", reflected=True)
    __mul__, __rmul__ = _arithmetic("mul"), _arithmetic("mul", reflected=True)
    __truediv__, __rtruediv__ = _arithmetic("div"), _arithmetic("div", reflected=True)
    __floordiv__, __rfloordiv__ = _compound("floor_divide"), _compound("floor_divide", reflected=True)
    __mod__, __rmod__ = _compound("remainder"), _compound("remainder", reflected=True)
    __pow__, __rpow__ = _compound("power"), _compound("power", reflected=True)
    __lt__, __gt__ = _comparison("lt"), _comparison("lt", reflected=True)
    __le__, __ge__ = _comparison("le"), _comparison("le", reflected=True)
    __eq__, __ne__ = _comparison("eq"), _comparison("ne")  # type: ignore[assignment]
    __and__ = __rand__ = _logic("and")
    __or__ = __ror__ = _logic("or")
    __xor__ = __rxor__ = _logic("xor")

    def __pos__(self) -> Value:
        return self

    def __neg__(self) -> Value:
        return apply("neg", self)

    def __abs__(self) -> Value:
        return apply("abs", self) if self.type.is_float or self.type.is_signed else self

    def __invert__(self) -> Value:
        operand = self if self.type.is_integer else self.as_condition()
        return emit("not", operand.type, [operand])

    def __lshift__(self, distance: int) -> Value:
        return self._shift("shl", distance)

    def __rshift__(self, distance: int) -> Value:
        return self._shift("shr", distance)

    def _shift(self, kind: Kind, distance: int) -> Value:
        if not (self.type.is_integer and isinstance(distance, int) and 0 <= distance < self.type.bits):
            raise TypeError(f"a shift takes an integer value and a constant below its width, not {self!r}")
        return emit(kind, self.type, [self], distance) if distance else self

    def __divmod__(self, other: Operand) -> tuple[Value, Value]:
        return self // other, self % other

    def __rdivmod__(self, other: Operand) -> tuple[Value, Value]:
        return other // self, other % self

    def __round__(self, digits: int | None = None) -> Value:
        return _compounds().around(self, digits or 0)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *operands: Any, **options: Any) -> Any:
        from lanewise.lang.numpy_names import call_ufunc

        return call_ufunc(ufunc, method, operands, options)

    def __array_function__(self, function: Any, types: Any, args: Sequence[Any], options: Mapping[str, Any]) -> Any:
        from lanewise.lang.numpy_names import call_function

        return call_function(function, args, options)


Operand: TypeAlias = Value | Number
Float: TypeAlias = Value
Int: TypeAlias = Value
Bool: TypeAlias = Value


def as_number(operand: Any) -> Number:
    """A constant, from any of the kinds of real number that Python and NumPy have."""
    if isinstance(operand, np.generic | np.ndarray) and not operand.ndim and operand.dtype.kind not in "mM":
        operand = operand.item()
    if isinstance(operand, int | Fraction):
        return operand
    if isinstance(operand, numbers.Integral):
        return int(operand)
    if isinstance(operand, numbers.Real | Decimal):
        return float(operand)
    raise not_a_constant(operand)


def is_truth(operand: Any) -> bool:
    return operand.type is Type.BOOL if isinstance(operand, Value) else isinstance(operand, bool | np.bool_)


def constant(builder: Builder, number: Any, type_: Type) -> Value:
    return Value(builder, builder.add(Op("constant", type_, (), type_.encode(as_number(number)))))


def _shared_builder(values: Sequence[Value]) -> Builder:
    builder = values[0].builder
    if any(value.builder is not builder for value in values):
        raise TypeError("a value from one kernel was used in another: pass it as an argument")
    return builder


def emit(kind: Kind, type_: Type, args: Sequence[Value], attribute: Any = None) -> Value:
    builder = _shared_builder(args)
    return Value(builder, builder.add(Op(kind, type_, tuple(arg.place for arg in args), attribute)))


def convert(x: Value, type_: Type) -> Value:
    """`x` as the nearest value of another type. There is no way from floats to integers: see `nearest`."""
    if type_ is Type.BOOL:
        return x.as_condition()
    if x.type.is_float and not type_.is_float:
        raise TypeError(f"{x.type} does not convert to {type_}")
    return emit("convert", type_, [x])


def unify(operands: Sequence[Operand], builder: Builder | None = None) -> list[Value]:
    """The operands as Values of one type. Numbers and booleans take that of the others."""
    values = [operand for operand in operands if isinstance(operand, Value)]
    builder = builder or values[0].builder
    types = {value.type for value in values} - {Type.BOOL} or {builder.working}
    if len(types) > 1:
        _shared_builder(values)  # the likelier cause
        raise TypeError(f"operands of different types: {', '.join(sorted(map(str, types)))}")
    (type_,) = types
    return [convert(x, type_) if isinstance(x, Value) else constant(builder, x, type_) for x in operands]


def apply(kind: Kind, *operands: Operand) -> Value:
    """An operation whose operands and result share one type."""
    args = unify(operands)
    if kind in ("div", "sqrt", "fma", "mad") and args[0].type.is_integer:
        raise needs_floats(kind)
    return emit(kind, args[0].type, args)
