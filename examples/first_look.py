"""Speed and tails, beside SciPy and the formulas that people write by hand."""

import timeit

import numpy as np
import scipy.special

import lanewise as lw


def textbook_gelu(x):
    return x * (1 + scipy.special.erf(x * 0.5**0.5)) / 2


x = np.random.default_rng(0).uniform(-8, 8, 65536).astype(np.float32)
print(f"{x.size:,} float32 values, on one core:")
for ours, theirs in [
    (lw.erf, scipy.special.erf),
    (lw.gelu, textbook_gelu),
    (lw.gamma, scipy.special.gamma),
    (lw.lgamma, scipy.special.gammaln),
]:
    fast, slow = (min(timeit.repeat(lambda f=f: f(x), number=3, repeat=20)) / 3 for f in (ours, theirs))
    print(f"  {ours.__name__:<7} {fast * 1e6:4.0f} µs, {slow / fast:3.0f} times as fast as with SciPy")

print("\nThe tail of GELU in float32:")
print(f"  {'x':>4} {'lanewise':>14} {'from erf':>14} {'true':>14}")
for point in np.float32([-3, -5, -6, -10, -13]):
    true = float(point) * scipy.special.ndtr(float(point))
    print(f"  {point:4.0f} {lw.gelu(point):14.6e} {textbook_gelu(point):14.6e} {true:14.6e}")
