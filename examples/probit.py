"""A probit log-likelihood and its gradient in one pass, and a regression fitted with them."""

import numpy as np

import lanewise as lw


@lw.kernel
def log_likelihood(score, label):
    """The label is 0 or 1."""
    return lw.log_ndtr((2 * label - 1) * score)


@lw.kernel
def probit(score, label):
    return log_likelihood(score, label), lw.grad(log_likelihood)(score, label)


def make_inputs(size, dtype):
    generator = np.random.default_rng(0)
    score = 2 * generator.standard_normal(size)
    return [score.astype(dtype), (score + generator.standard_normal(size) > 0).astype(dtype)]


if __name__ == "__main__":
    score, label = make_inputs(1 << 18, np.float64)
    weight = 0.0
    for _ in range(50):
        likelihoods, slopes = probit(weight * score, label)
        weight += (slopes * score).mean()
    print(f"The mean log-likelihood is {likelihoods.mean():.4f}. The true weight is 1, and the fitted one {weight:.2f}")
