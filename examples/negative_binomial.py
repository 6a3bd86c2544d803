"""The log-likelihood of overdispersed counts, as in models of gene expression."""

import numpy as np

import lanewise as lw


@lw.kernel
def negative_binomial(count, mean, dispersion):
    """The variance is mean + mean²/dispersion."""
    ways = lw.lgamma(count + dispersion) - lw.lgamma(dispersion) - lw.lgamma(count + 1)
    total = mean + dispersion
    return ways + dispersion * lw.log(dispersion / total) + count * lw.log(mean / total)


def make_inputs(size, dtype, dispersion=(0.5, 10)):
    generator = np.random.default_rng(0)
    mean, dispersion = generator.uniform(1, 30, size), generator.uniform(*dispersion, size)
    count = generator.negative_binomial(dispersion, dispersion / (dispersion + mean))
    return [x.astype(dtype) for x in (count, mean, dispersion)]


if __name__ == "__main__":
    count, mean, _ = make_inputs(1 << 18, np.float64, dispersion=(4, 4))
    best = max(range(1, 10), key=lambda dispersion: negative_binomial(count, mean, dispersion).sum())
    print(f"The counts were drawn with a dispersion of 4, and the likeliest is {best}")
