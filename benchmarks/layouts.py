"""`python -m benchmarks.layouts` times awkward operands on one core, worst first.

The allowance is the time on contiguous operands, plus 1.5 times that of copying the operands to such.
"""

from __future__ import annotations

import numpy as np

import lanewise as lw
from benchmarks.timing import best_times, use_one_core


def awkward_operands(dtype: type, size: int) -> dict[str, list[np.ndarray]]:
    """Two operands each. A function of one argument takes the first."""
    a, b = np.random.default_rng(1).uniform(0.1, 4, (2, 8 * size)).astype(dtype)
    side = int(size**0.5)
    square = a[: side * side].reshape(side, side)
    return {
        "every second": [a[: 2 * size : 2], b[: 2 * size : 2]],
        "every seventh": [a[: 7 * size : 7], b[:size]],
        "reversed": [a[:size][::-1], b[:size]],
        "transposed": [square.T, square],
        "rows of 3": [a[: size // 3 * 4].reshape(-1, 4)[:, :3], b[:3]],
        "rows of 20": [a[: size // 20 * 40].reshape(-1, 40)[:, :20], b[:20]],
        "rows of 100": [a[: size // 100 * 200].reshape(-1, 200)[:, :100], b[:100]],
        "column and row": [np.broadcast_to(a[:side, None], square.shape), b[:side]],
        "column and short row": [np.broadcast_to(a[: size // 5, None], (size // 5, 5)), b[:5]],
        "integers": [a[:size].astype(np.int16) + 1, b[:size]],
        "big-endian": [a[:size].astype(a.dtype.newbyteorder(">")), b[:size]],
    }


def share_of_allowance(kernel: lw.Kernel, operands: list[np.ndarray]) -> tuple[float, dict[str, float]]:
    result = kernel(*operands)

    def copies() -> list[np.ndarray]:
        return [np.broadcast_to(x, result.shape).astype(result.dtype, order="C") for x in operands]

    plain = copies()
    times = best_times(
        {"as given": lambda: kernel(*operands), "contiguous": lambda: kernel(*plain), "copy": copies}, 0.05
    )
    share = times["as given"] / (times["contiguous"] + 1.5 * times["copy"])
    return share, {name: seconds / result.size * 1e9 for name, seconds in times.items()}


def main() -> None:
    use_one_core()
    rows = []
    for size in 10_000, 1_000_000:
        for dtype in np.float32, np.float64:
            for label, operands in awkward_operands(dtype, size).items():
                for kernel in lw.erf, lw.lgamma, lw.minimum, lw.pow:
                    share, times = share_of_allowance(kernel, operands[: kernel.definition.arity])
                    cells = "  ".join(f"{name} {time:.2f}" for name, time in times.items())
                    rows.append((share, f"{kernel.__name__:<8} {np.dtype(dtype)} {size:>9,} {label:<21} {cells}"))
    print("Share of the allowance used, then ns an element.")
    print(*(f"{share:5.2f}  {row}" for share, row in sorted(rows, reverse=True)), sep="\n")


if __name__ == "__main__":
    main()
