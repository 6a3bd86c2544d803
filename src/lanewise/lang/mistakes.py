"""What people try on a traced value that a kernel cannot do, and what to write instead."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NoReturn

REDUCTIONS = {
    "all", "amax", "amin", "any", "argmax", "argmin", "argsort", "average", "count_nonzero", "cumprod", "cumsum",
    "diff", "dot", "matmul", "max", "mean", "median", "min", "nanmax", "nanmean", "nanmin", "nanstd", "nansum", "norm",
    "percentile", "prod", "ptp", "quantile", "sort", "std", "sum", "var",
}  # fmt: skip
_ONE_ELEMENT = "a kernel sees one element at a time"


def reduction(name: str) -> TypeError:
    return TypeError(
        f"{name} is a reduction, or needs other elements, but {_ONE_ELEMENT}: apply it to the kernel's result, "
        "or compute it first and pass it as an argument"
    )


def not_a_constant(operand: Any) -> TypeError:
    kind = type(operand).__name__
    if hasattr(operand, "shape") and hasattr(operand, "__len__"):
        return TypeError(f"a kernel cannot capture an array ({kind}) from outside: pass it as an argument")
    return TypeError(f"a kernel computes with its arguments and with real numbers, not with {kind}")


def needs_floats(name: str) -> TypeError:
    return TypeError(f"{name} cannot take integers inside a kernel: leave out `integers=True`")


def _refuse(message: str) -> Callable[..., NoReturn]:
    def method(*_: Any, **__: Any) -> NoReturn:
        raise TypeError(message)

    return method


class NotAnArray:
    """The parts of a number's and an array's interface that a traced value lacks."""

    __slots__ = ()

    __bool__ = _refuse(
        "a kernel's value has no single truth: write lw.where(condition, a, b) for `if`; &, | and ~ for `and`, `or` "
        "and `not`; (a < x) & (x < b) for a < x < b; and lw.maximum and lw.minimum for max and min"
    )
    __float__ = __complex__ = _refuse(
        "a kernel's value is not a Python number, so float() and the math module cannot take it: "
        "write lw.erf(x) for math.erf(x), and so on, and leave float() out"
    )
    __int__ = __index__ = __floor__ = __ceil__ = __trunc__ = _refuse(
        "a kernel's value is not a Python integer, so it can be no index or count: write lw.trunc, lw.floor or "
        "lw.ceil to round it and lw.where to choose by it, and take a loop's count from a constant"
    )
    __getitem__ = __len__ = __iter__ = _refuse(
        f"{_ONE_ELEMENT}, so its values have no index or length: slice the arrays before the call, and pass each "
        "part as an argument; apply a reduction such as sum to the kernel's result"
    )
    __setitem__ = _refuse(f"{_ONE_ELEMENT}: write x = lw.where(condition, new, x) for x[condition] = new")
    __matmul__ = __rmatmul__ = _refuse(str(reduction("@")))
    __array__ = _refuse(
        "a kernel's value cannot become an array: use lanewise's functions and NumPy's ufuncs on it, "
        "and return several results as a tuple"
    )
    __torch_function__ = classmethod(
        _refuse(
            "a kernel can neither call PyTorch nor capture a tensor: write lw.exp(x) for torch.exp(x), "
            "and pass each tensor as an argument"
        )
    )

    def __getattr__(self, name: str) -> NoReturn:
        if name in REDUCTIONS:
            raise reduction(f".{name}()")
        raise AttributeError(
            f"a kernel's value has no attribute {name!r}: it is one number, in the type of the call. "
            "Write functions for methods, as in lw.clip(x, 0, 1)"
        )
