"""What NumPy's and SciPy's functions mean when they meet a traced value."""

from __future__ import annotations

import functools
import inspect
import math
import operator
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from lanewise.built_ins import BUILT_INS
from lanewise.lang import compounds
from lanewise.lang.constants import PI
from lanewise.lang.mistakes import REDUCTIONS, reduction
from lanewise.lang.primitives import bits
from lanewise.lang.values import Operand, Value, as_number, unify

_OTHER_NAMES = {"absolute": "abs", "fabs": "abs", "rint": "round"}
_OTHER_NAMES |= {f"arc{name}": f"a{name}" for name in ("sin", "cos", "tan", "tan2", "sinh", "cosh", "tanh")}


def _logical(combine: Callable[..., Value]) -> Callable[..., Value]:
    return lambda *operands: combine(*(x.as_condition() if isinstance(x, Value) else bool(x) for x in operands))


def _heaviside(x: Operand, at_zero: Operand) -> Value:
    x, at_zero = unify([x, at_zero])
    return _where(x == 0, at_zero, _where(x < 0, 0, BUILT_INS["sign"](x)))


_UFUNCS: dict[str, Callable[..., Any]] = {
    "add": operator.add,
    "subtract": operator.sub,
    "multiply": operator.mul,
    "divide": operator.truediv,
    "floor_divide": operator.floordiv,
    "remainder": operator.mod,
    "divmod": lambda a, b: (a // b, a % b),
    "fmod": compounds.fmod,
    "power": operator.pow,
    "negative": operator.neg,
    "positive": operator.pos,
    "conjugate": operator.pos,
    "square": lambda x: x * x,
    "reciprocal": lambda x: 1 / x,
    "less": operator.lt,
    "less_equal": operator.le,
    "greater": operator.gt,
    "greater_equal": operator.ge,
    "equal": operator.eq,
    "not_equal": operator.ne,
    "bitwise_and": operator.and_,
    "bitwise_or": operator.or_,
    "bitwise_xor": operator.xor,
    "invert": operator.invert,
    "logical_and": _logical(operator.and_),
    "logical_or": _logical(operator.or_),
    "logical_xor": _logical(operator.xor),
    "logical_not": _logical(operator.invert),
    "signbit": lambda x: bits(*unify([x])) < 0,
    "heaviside": _heaviside,
    **dict.fromkeys(["deg2rad", "radians"], lambda x: x * (PI / 180)),
    **dict.fromkeys(["rad2deg", "degrees"], lambda x: x * (180 / PI)),
}


def _where(condition: Operand, x: Operand, y: Operand) -> Value:
    return BUILT_INS["where"](condition, x, y)


def _clip(a: Value, a_min: Any = None, a_max: Any = None, *, min: Any = None, max: Any = None) -> Value:
    return BUILT_INS["clip"](a, min if a_min is None else a_min, max if a_max is None else a_max)


def _select(condlist: Sequence[Operand], choicelist: Sequence[Operand], default: Operand = 0) -> Operand:
    for condition, choice in reversed(list(zip(condlist, choicelist, strict=True))):
        default = _where(condition, choice, default)
    return default


def _nan_to_num(x: Value, *, nan: Operand = 0, posinf: Operand | None = None, neginf: Operand | None = None) -> Operand:
    (x,) = unify([x])
    ends = x.type.largest if posinf is None else posinf, -x.type.largest if neginf is None else neginf
    return _select([x != x, x == math.inf, x == -math.inf], [nan, *ends], x)


def _full_like(a: Value, fill_value: Operand) -> Value:
    return a.like(fill_value)


def _polyval(p: Iterable[Operand], x: Operand) -> Value:
    x, *terms = unify([x, *(list(p) or [0])])
    return functools.reduce(lambda total, term: total * x + term, terms)


_FUNCTIONS: dict[Any, Callable[..., Any]] = {
    np.where: _where,
    np.clip: _clip,
    np.select: _select,
    np.round: compounds.around,
    np.around: compounds.around,
    np.nan_to_num: _nan_to_num,
    np.full_like: _full_like,
    np.zeros_like: lambda a: a.like(0),
    np.ones_like: lambda a: a.like(1),
    np.polyval: _polyval,
}


def _unknown(name: str) -> TypeError:
    if name in REDUCTIONS:
        return reduction(name)
    return TypeError(
        f"a kernel cannot call {name}: write it with operators and the functions of lw.functions(), "
        "or fit a kernel to it with lw.approximate"
    )


def call_ufunc(ufunc: np.ufunc, method: str, operands: Sequence[Any], options: Mapping[str, Any]) -> Any:
    name = ufunc.__name__
    if method != "__call__":
        raise reduction(f"{name}.{method}")
    # The name counts only for NumPy's and SciPy's own: another library's `erf` may be anything.
    meaning = _UFUNCS.get(name) or BUILT_INS.get(_OTHER_NAMES.get(name, name))
    if meaning is None or not _is_well_known(ufunc):
        raise _unknown(name)
    if options:
        raise TypeError(f"inside a kernel, {name} takes no `{min(options)}`: use its result, with lw.where to choose")
    return meaning(*(x if isinstance(x, Value) else as_number(x) for x in operands))


def _is_well_known(ufunc: np.ufunc) -> bool:
    homes = np, sys.modules.get("scipy.special")
    return any(getattr(home, ufunc.__name__, None) is ufunc for home in homes)


def call_function(function: Any, args: Sequence[Any], options: Mapping[str, Any]) -> Any:
    if function not in _FUNCTIONS:
        raise _unknown(function.__name__)
    signature = inspect.signature(_FUNCTIONS[function])
    try:
        signature.bind(*args, **options)
    except TypeError:
        raise TypeError(f"inside a kernel, {function.__name__} takes only {', '.join(signature.parameters)}") from None
    return _FUNCTIONS[function](*args, **options)
