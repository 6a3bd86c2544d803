"""`approximate`, which fits a kernel to a slow exact function."""

from __future__ import annotations

import itertools
import math
import sys
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

try:
    import gmpy2
    import mpmath

    from lanewise.fitting.goals import Goal
except ImportError as error:
    raise ImportError(f"lw.approximate needs `pip install 'lanewise[verify]'` ({error})") from error

from lanewise.dispatch import Kernel
from lanewise.fitting.marching import Marcher, Span
from lanewise.fitting.minimax import PRECISION
from lanewise.fitting.spans import spline
from lanewise.lang.definition import Definition
from lanewise.lang.facts import Bound, Facts
from lanewise.lang.tables import Real
from lanewise.lang.types import Type
from lanewise.lang.values import Bool, Float

MOST_PIECES = 4096
_DEGREES = {Type.F64: (13, 11, 9, 7, 5, 3), Type.F32: (7, 6, 5, 4, 3, 2)}  # float64 first: it tells a failure's cause
_FEW_PIECES = 16  # a table this short stays in registers, so a lower degree is then all gain
_WITNESSES = 257
_CHECKS, _CHECKS_A_PIECE = 1000, 2


class Report(NamedTuple):
    """How one type was fitted, and the worst errors that were then measured against the function."""

    pieces: int
    degree: int
    points: int
    ulp: float
    """Of the errors beyond `atol`."""
    at: float
    absolute: float


class Approximation(Kernel):
    """A kernel that was fitted to a function. `reports` has an entry for "float32" and one for "float64"."""

    reports: Mapping[str, Report]

    def __reduce__(self) -> tuple[Any, ...]:
        return Approximation, (self.definition,), {"reports": self.reports}

    def __repr__(self) -> str:
        return f"<lanewise kernel {self.__name__}, {_summary(self.reports)}>"


def _summary(reports: Mapping[str, Report]) -> str:
    errors = (f"{x.ulp:.2f} ULP" if x.ulp else f"{x.absolute:.2g}" for x in reports.values())
    return "measured error " + " and ".join(f"{error} in {label}" for error, label in zip(errors, reports, strict=True))


class _Progress:
    """One line on standard error, which terminals and notebooks both rewrite in place."""

    def __init__(self, name: str, shown: bool) -> None:
        self._name, self._shown, self._length = name, shown, 0

    def show(self, news: str) -> None:
        if self._shown:
            line = f"approximating {self._name}: {news}"
            print(f"\r{line:<{self._length}}", end="", file=sys.stderr, flush=True)
            self._length = len(line)

    def close(self) -> None:
        if self._length:
            print(file=sys.stderr)


def _checked_goal(f: Any, on: Any, ulp: float, atol: float, name: str | None) -> Goal:
    if not callable(f):
        raise TypeError(f"approximate takes a function of an mpmath number, not {f!r}")
    try:
        low, high = map(float, on)
    except (TypeError, ValueError):
        raise TypeError(f"the range is a pair of real numbers (low, high), not {on!r}") from None
    if not -math.inf < low < high < math.inf:
        raise ValueError(f"the range must be finite, with low below high, not {on!r}")
    if not 1 <= ulp < math.inf:
        raise ValueError(f"ulp must be finite and at least 1, since rounding alone takes 0.5; it is {ulp!r}")
    if not 0 <= atol < math.inf:
        raise ValueError(f"atol must be finite and not negative; it is {atol!r}")
    # mpmath's own functions are all named f.
    own = next((key for key, value in vars(mpmath).items() if value is f), getattr(f, "__name__", ""))
    return Goal(name or (own if own.isidentifier() else "fitted"), f, low, high, float(ulp), float(atol))


def _witnesses(goal: Goal) -> dict[float, Real]:
    """The ends first, and 0, since that is where faults usually are."""
    places = [goal.low, goal.high, *[0.0] * (goal.low < 0 < goal.high)]
    places += (goal.low * (1 - share) + goal.high * share for share in np.linspace(0, 1, _WITNESSES)[1:-1].tolist())
    values = {x: goal(x) for x in places}
    goal.refuse_floats(places[::16])
    return values


def _fit(goal: Goal, type_: Type, witnesses: Mapping[float, Real], progress: _Progress) -> list[Span]:
    low, high = goal.ends(type_)
    if low > high:
        return []
    highest, *lower = _DEGREES[type_]
    spans: list[Span] = []
    for span in Marcher(goal, type_, highest, witnesses).cover(low, high):
        if len(spans) == MOST_PIECES:
            advice = "Narrow the range, allow a larger ulp or atol, and compute it with mpmath, not with floats"
            goal.fail(span.start, f"it changes so fast that {MOST_PIECES} pieces reach only this far. {advice}")
        spans.append(span)
        if len(spans) < 16 or len(spans) % 16 == 0:
            progress.show(f"{type_}, piece {len(spans)} reaches {span.last:.6g} of {high:.6g}")
    for degree in lower:
        if len(spans) > _FEW_PIECES:
            break
        simpler = list(itertools.islice(Marcher(goal, type_, degree, witnesses).cover(low, high), _FEW_PIECES + 1))
        if len(simpler) > _FEW_PIECES:
            break
        spans = simpler
    return spans


def _error(y: float, true: Real, type_: Type) -> tuple[Real, Real]:
    """The distance from the true value, and the type's spacing there. Infinity is one step past the largest."""
    beyond = gmpy2.exp2(type_.max_exponent + 1)
    got, true = (max(min(x, beyond), -beyond) for x in (gmpy2.mpfr(y), true))
    exponent = min(max(gmpy2.get_exp(true) - 1 if true else -math.inf, type_.min_exponent), type_.max_exponent)
    return gmpy2.inf() if math.isnan(y) else abs(got - true), gmpy2.exp2(exponent - type_.fraction_bits)


def _measure(kernel: Kernel, goal: Goal, spans: Sequence[Span], type_: Type) -> Report:
    """The compiled kernel against the function: at the pieces' ends, and at random within each and overall."""
    if not spans:
        return Report(0, 0, 0, 0, math.nan, 0)
    generator = np.random.default_rng(0)
    starts, lasts = np.array([span[:2] for span in spans]).T
    shares = (
        generator.random((_CHECKS_A_PIECE + _CHECKS // 2 // len(spans), len(spans))),
        generator.random(_CHECKS // 2),
    )
    within = [starts * (1 - shares[0]) + lasts * shares[0], starts[0] * (1 - shares[1]) + lasts[-1] * shares[1]]
    with np.errstate(all="ignore"):
        inputs = np.concatenate([starts, lasts, *map(np.ravel, within)]).clip(starts[0], lasts[-1]).astype(type_.label)
    errors = [_error(y, goal(x), type_) for x, y in zip(inputs.tolist(), kernel(inputs).tolist(), strict=True)]
    in_ulp = [float(distance / spacing) if distance > goal.atol else 0 for distance, spacing in errors]
    worst, at = max(zip(in_ulp, inputs.tolist(), strict=True))
    if worst > goal.ulp:
        goal.fail(
            at, f"the fit is {worst:.3g} ULP off in {type_}, at a feature too narrow to see. Split the range there"
        )
    return Report(len(spans), len(spans[0].coefficients) - 2, len(inputs), worst, at, float(max(errors)[0]))


def _facts(goal: Goal, narrow: Sequence[Span]) -> Facts:
    ends = (narrow[0].start, narrow[-1].last) if narrow else ()

    def exact(m: Any, x: Real) -> Real:
        return goal(x) if goal.low <= x <= goal.high else m.nan()

    def applies(x: Float) -> Bool:
        """Not at an end that float32 has rounded outwards."""
        outside = [end for end in ends if not goal.low <= end <= goal.high]
        return sum((x == end for end in outside if x.type is Type.F32), x.like(0)) == 0

    bound = Bound(goal.ulp, goal.ulp, 0.5 + max(0.001, goal.ulp * 2**-13), 2 * goal.ulp)
    return Facts(exact, bound, usual=[(goal.low, goal.high)], applies=applies, atol=goal.atol)


def approximate(
    f: Callable[[Any], Any],
    on: tuple[float, float],
    *,
    ulp: float = 2,
    atol: float = 0,
    name: str | None = None,
    progress: bool = True,
) -> Approximation:
    """A kernel that is within `ulp` of f, or else within `atol`, on the range (low, high), and NaN outside it.

    f takes and returns mpmath numbers. If it has roots in the range, give `atol`. Where the bound cannot be
    reached, ValueError says where and why. The result's `reports` hold the errors that were measured.
    """
    goal = _checked_goal(f, on, ulp, atol, name)
    line = _Progress(goal.name, progress)
    try:
        with gmpy2.context(precision=PRECISION):
            witnesses = _witnesses(goal)
            spans = {type_: _fit(goal, type_, witnesses, line) for type_ in _DEGREES}
            splines = {type_: spline(spans[type_], type_) for type_ in spans}

            def fitted(x: Float) -> Float:
                return splines[x.type](x)

            fitted.__doc__ = f"{goal.name}, fitted on [{goal.low!r}, {goal.high!r}]. NaN outside that range."
            kernel = Approximation(Definition(fitted, name=goal.name, facts=_facts(goal, spans[Type.F32])))
            line.show("checking")
            kernel.reports = {type_.label: _measure(kernel, goal, spans[type_], type_) for type_ in reversed(spans)}
        line.show(_summary(kernel.reports))
    finally:
        line.close()
    return kernel
