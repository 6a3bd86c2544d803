"""The examples' formulas as their peers' users would write them."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Sequence
from types import SimpleNamespace
from typing import Any

_ROOT_HALF, _LOG_ROOT_TWO_PI = math.sqrt(0.5), math.log(2 * math.pi) / 2


def formulas(m: Any) -> dict[str, Callable[..., Any]]:
    """In the functions of `m`. They are closures, which Numba can compile too."""
    exp, log, sqrt, ndtr, log_ndtr, lgamma, gelu = m.exp, m.log, m.sqrt, m.ndtr, m.log_ndtr, m.lgamma, m.gelu
    one, half, log_root_two_pi = m.number(1), m.number(0.5), m.number(_LOG_ROOT_TWO_PI)

    def black_scholes(spot, strike, years, rate, volatility):
        spread = volatility * sqrt(years)
        d1 = (log(spot / strike) + (rate + half * volatility * volatility) * years) / spread
        discounted = strike * exp(-rate * years)
        call = spot * ndtr(d1) - discounted * ndtr(d1 - spread)
        return call, call - spot + discounted

    def negative_binomial(count, mean, dispersion):
        ways = lgamma(count + dispersion) - lgamma(dispersion) - lgamma(count + one)
        total = mean + dispersion
        return ways + dispersion * log(dispersion / total) + count * log(mean / total)

    def probit(score, label):
        sign = label + label - one
        value = log_ndtr(sign * score)
        return value, sign * exp(-half * score * score - log_root_two_pi - value)

    def gated_gelu(x, bias, gate):
        return gelu(x + bias) * gate

    return {formula.__name__: formula for formula in (black_scholes, negative_binomial, probit, gated_gelu)}


def with_jax(name: str, inputs: Sequence[Any]) -> Callable[[], Any]:
    import jax
    from jax.scipy import special

    jax.config.update("jax_enable_x64", True)
    names = {"ndtr": special.ndtr, "log_ndtr": special.log_ndtr, "lgamma": special.gammaln, "number": float}
    gelu = functools.partial(jax.nn.gelu, approximate=False)
    m = SimpleNamespace(exp=jax.numpy.exp, log=jax.numpy.log, sqrt=jax.numpy.sqrt, gelu=gelu, **names)
    compiled, arrays = jax.jit(formulas(m)[name]), list(map(jax.numpy.asarray, inputs))
    return lambda: jax.block_until_ready(compiled(*arrays))


def with_torch(name: str, inputs: Sequence[Any]) -> Callable[[], Any]:
    import torch

    names = {"ndtr": torch.special.ndtr, "log_ndtr": torch.special.log_ndtr, "gelu": torch.nn.functional.gelu}
    m = SimpleNamespace(exp=torch.exp, log=torch.log, sqrt=torch.sqrt, lgamma=torch.lgamma, number=float, **names)
    return functools.partial(torch.compile(formulas(m)[name], dynamic=False), *map(torch.as_tensor, inputs))


def with_numba(name: str, inputs: Sequence[Any]) -> Callable[[], Any]:
    import numba
    import numpy as np

    jit, number = numba.njit(fastmath=True, error_model="numpy"), inputs[0].dtype.type
    half, root_half = number(0.5), number(_ROOT_HALF)
    ndtr = jit(lambda x: half * math.erfc(-x * root_half))
    names = {"ndtr": ndtr, "log_ndtr": jit(lambda x: math.log(ndtr(x))), "gelu": jit(lambda x: x * ndtr(x))}
    m = SimpleNamespace(exp=math.exp, log=math.log, sqrt=math.sqrt, lgamma=math.lgamma, number=number, **names)
    one = jit(formulas(m)[name])

    @jit
    def prices(spot, strike, years, rate, volatility):
        call, put = np.empty_like(spot), np.empty_like(spot)
        for i in range(spot.size):
            call[i], put[i] = one(spot[i], strike[i], years[i], rate[i], volatility[i])
        return call, put

    @jit
    def with_slopes(score, label):
        value, slope = np.empty_like(score), np.empty_like(score)
        for i in range(score.size):
            value[i], slope[i] = one(score[i], label[i])
        return value, slope

    ufunc = numba.vectorize(fastmath=True)(lambda a, b, c: one(a, b, c))
    return functools.partial({"black_scholes": prices, "probit": with_slopes}.get(name, ufunc), *inputs)


def with_numexpr(name: str, inputs: Sequence[Any]) -> Callable[[], Any]:
    """numexpr has no special functions, so SciPy supplies them."""
    import numexpr
    from scipy.special import gammaln, log_ndtr, ndtr

    number = inputs[0].dtype.type
    constants = {"half": number(0.5), "offset": number(_LOG_ROOT_TWO_PI)}

    def run(expression: str, **arrays: Any) -> Any:
        return numexpr.evaluate(expression, constants | arrays)

    def black_scholes(s, k, t, r, v):
        spread, discounted = run("v * sqrt(t)", v=v, t=t), run("k * exp(-r * t)", k=k, r=r, t=t)
        d1 = run("(log(s / k) + (r + half * v * v) * t) / w", s=s, k=k, r=r, v=v, t=t, w=spread)
        call = run("s * a - d * b", s=s, a=ndtr(d1), d=discounted, b=ndtr(d1 - spread))
        return call, run("c - s + d", c=call, s=s, d=discounted)

    def negative_binomial(k, m, r):
        logs = {"a": gammaln(k + r), "b": gammaln(r), "c": gammaln(k + 1)}
        return run("a - b - c + r * log(r / (m + r)) + k * log(m / (m + r))", k=k, m=m, r=r, **logs)

    def probit(z, y):
        value = log_ndtr(run("(2 * y - 1) * z", y=y, z=z))
        return value, run("(2 * y - 1) * exp(-half * z * z - offset - v)", y=y, z=z, v=value)

    def gated_gelu(x, bias, gate):
        shifted = x + bias
        return run("x * p * g", x=shifted, p=ndtr(shifted), g=gate)

    by_name = {formula.__name__: formula for formula in (black_scholes, negative_binomial, probit, gated_gelu)}
    return functools.partial(by_name[name], *inputs)


PEERS = {"jax.jit": with_jax, "torch.compile": with_torch, "Numba": with_numba, "numexpr": with_numexpr}
