"""`python -m benchmarks.approximate` times fits, and races the fitted kernels against scipy.special on one core."""

from __future__ import annotations

import functools
import time

import mpmath
import numpy as np
import scipy.special

import lanewise as lw
from benchmarks.timing import best_times, use_one_core

CASES = {
    "i0": (functools.partial(mpmath.besseli, 0), [(0, 10), (0, 100)]),
    "ellipk": (mpmath.ellipk, [(0, 0.9), (0, 1 - 1e-12)]),
    "exp1": (mpmath.e1, [(0.1, 10), (1e-10, 700)]),
}


def main() -> None:
    use_one_core()
    print("Seconds to fit, then speed over SciPy's in float32 and in float64.")
    for name, (exact, ranges) in CASES.items():
        for on in ranges:
            start = time.perf_counter()
            rivals = {"lanewise": lw.approximate(exact, on, progress=False), "SciPy": getattr(scipy.special, name)}
            cells = [f"{name:<7} {on!s:<20} {time.perf_counter() - start:4.1f}"]
            for dtype in ("float32", "float64"):
                x = np.random.default_rng(0).uniform(*on, 65536).astype(dtype)
                times = best_times({rival: functools.partial(f, x) for rival, f in rivals.items()}, 0.5)
                cells.append(f"{times['SciPy'] / times['lanewise']:7.1f}x")
            print(*cells, flush=True)


if __name__ == "__main__":
    main()
