"""A check of one subject in one type on one back end, cut into parts that processes can share."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from lanewise import runtimes
from lanewise.accuracy.errors import Measure, against_float64, against_mpfr
from lanewise.accuracy.inputs import hard_inputs
from lanewise.accuracy.subjects import Array, Subject
from lanewise.arrays.numpy_types import to_dtype
from lanewise.lang.types import Type

MILLION = 10**6
_MPFR_PART, _SAMPLE_PART, _SWEEP_PART = 1 << 14, 1 << 20, 1 << 24
_BLOCK = 1 << 16  # stays in the cache, and is all that memory holds of a sweep's errors
_KEPT = 64  # points from each part, for plots
_CONFIRMED = 256
_MORE_SAMPLES = 32


class Findings(NamedTuple):
    """The worst point from each of many groups."""

    inputs: Array  # float64, a row for each argument
    errors: Array
    count: int  # type: ignore[assignment]
    other_bits: int  # how many results differ from the CPU's, on a back end that promises none

    @staticmethod
    def merged(parts: Sequence[Findings]) -> Findings:
        inputs, errors, counts, other_bits = zip(*parts, strict=True)
        return Findings(np.concatenate(inputs, axis=1), np.concatenate(errors), sum(counts), sum(other_bits))


def count_other_bits(a: Array, b: Array) -> int:
    """Any NaN equals any other."""
    differ = np.flatnonzero(a.view(f"u{a.itemsize}") != b.view(f"u{b.itemsize}"))
    return int(np.count_nonzero(~(np.isnan(a[differ]) & np.isnan(b[differ]))))


class Verdict(NamedTuple):
    check: Check
    findings: Findings

    @property
    def worst(self) -> float:
        return float(self.findings.errors.max())

    @property
    def at(self) -> list[float]:
        return self.findings.inputs[:, self.findings.errors.argmax()].tolist()

    @property
    def passed(self) -> bool:
        return self.worst <= self.check.bound and not self.findings.other_bits


@dataclass(frozen=True)
class Check:
    subject: Subject
    type: Type
    backend: str = "cpu"
    exhaustive: bool = False
    points: int = MILLION

    @property
    def flushes(self) -> bool:
        return not runtimes.load(self.backend).is_exact()

    @property
    def bound(self) -> float:
        return self.subject.facts(self.type).bound.of(self.type, shader=self.flushes)

    @property
    def is_sweep(self) -> bool:
        return self.subject.arity == 1 and self.type.bits <= (32 if self.exhaustive else 16)

    def parts(self) -> list[Callable[[], Findings]]:
        if self.is_sweep:
            return [partial(self._sweep, start) for start in range(0, 1 << self.type.bits, _SWEEP_PART)]
        plans = []
        if self.type is Type.F64 or self.subject.arity > 1:
            plans.append((True, self.points, _MPFR_PART))
        if self.type is not Type.F64:
            plans.append((False, self.points * (_MORE_SAMPLES if self.exhaustive else 1), _SAMPLE_PART))
        sizes = [(mpfr, min(step, total - start)) for mpfr, total, step in plans for start in range(0, total, step)]
        return [partial(self._sample, mpfr, count, seed) for seed, (mpfr, count) in enumerate(sizes)]

    def _sweep(self, start: int) -> Findings:
        patterns = np.arange(start, min(start + _SWEEP_PART, 1 << self.type.bits), dtype=f"u{self.type.size}")
        return self._measure(against_float64, [patterns.view(to_dtype(self.type))])

    def _sample(self, by_mpfr: bool, count: int, seed: int) -> Findings:
        inputs = hard_inputs(self.subject, self.type, count, seed)
        order = np.argsort(inputs[0].view(f"u{self.type.size}"))
        return self._measure(against_mpfr if by_mpfr else against_float64, [x[order] for x in inputs])

    @np.errstate(invalid="ignore")
    def _measure(self, measure: Measure, inputs: Sequence[Array]) -> Findings:
        results, flushes = self.subject.compute(inputs, self.backend), self.flushes
        step = min(_BLOCK, -(-len(results) // _KEPT))
        places, errors, other_bits = [], [], 0
        for start in range(0, len(results), step):
            block, computed = [x[start : start + step] for x in inputs], results[start : start + step]
            found = measure(self.subject, self.type, flushes, block, computed)
            places.append(start + (worst := found.argmax()))
            errors.append(found[worst])
            if self.backend != "cpu" and not flushes:
                other_bits += count_other_bits(computed, self.subject.compute(block))
        return Findings(np.array([x[places] for x in inputs], np.float64), np.array(errors), len(results), other_bits)

    @np.errstate(invalid="ignore")
    def conclude(self, parts: Iterable[Findings]) -> Verdict:
        """MPFR measures the worst points again, and the larger error stands."""
        findings = Findings.merged(list(parts))
        worst = np.argsort(findings.errors)[-_CONFIRMED:]
        inputs = list(np.ascontiguousarray(findings.inputs[:, worst], to_dtype(self.type)))
        again = against_mpfr(self.subject, self.type, self.flushes, inputs, self.subject.compute(inputs, self.backend))
        findings.errors[worst] = np.maximum(findings.errors[worst], again)
        return Verdict(self, findings)

    def run(self) -> Verdict:
        """In this process."""
        return self.conclude(part() for part in self.parts())
