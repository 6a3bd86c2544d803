"""What each function is timed on: its usual range, unless it has several that differ in cost."""

from __future__ import annotations

from typing import Any

import numpy as np

import lanewise as lw

NORMAL = "normal"
_RANGES: dict[str, list[Any]] = {
    "gelu": [NORMAL, (-9, 9)],
    "gelu_tanh": [NORMAL],
    "gelu_quick": [NORMAL],
    "gamma": [(0, 30), (-20, 30)],
    "lgamma": [(0, 100), (-20, 30)],
    "digamma": [(0, 100), (-20, 30)],
}


def spans_of(name: str) -> list[list[Any]]:
    """For each set of inputs, a range or NORMAL for each argument."""
    return [[span] for span in _RANGES.get(name, [])] or [lw.functions()[name].definition.facts.usual]


def input_sets(name: str, dtype: Any, size: int, seed: int = 0) -> dict[str, list[np.ndarray]]:
    """By label, an array for each argument."""
    generator = np.random.default_rng(seed)

    def draw(span: Any) -> np.ndarray:
        return (generator.standard_normal(size) if span == NORMAL else generator.uniform(*span, size)).astype(dtype)

    return {" ".join(map(str, spans)): list(map(draw, spans)) for spans in spans_of(name)}


def untuned_inputs(name: str, size: int, seed: int) -> list[np.ndarray]:
    """In float64, from a lopsided bell over the usual range, which no kernel was tuned on."""
    generator, usual = np.random.default_rng(seed), lw.functions()[name].definition.facts.usual
    return [np.resize(low + (high - low) * generator.beta(2, 3, min(size, 1 << 20)), size) for low, high in usual]
