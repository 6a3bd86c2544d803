"""European call and put prices, in one pass over the data."""

import numpy as np

import lanewise as lw


@lw.kernel
def black_scholes(spot, strike, years, rate, volatility):
    spread = volatility * lw.sqrt(years)
    d1 = (lw.log(spot / strike) + (rate + 0.5 * volatility**2) * years) / spread
    discounted = strike * lw.exp(-rate * years)
    call = spot * lw.ndtr(d1) - discounted * lw.ndtr(d1 - spread)
    return call, call - spot + discounted


def make_inputs(size, dtype):
    generator = np.random.default_rng(0)
    ranges = [(80, 120), (80, 120), (0.25, 2), (0.01, 0.05), (0.1, 0.5)]
    return [generator.uniform(low, high, size).astype(dtype) for low, high in ranges]


if __name__ == "__main__":
    call, put = black_scholes(100, 100, years=1, rate=0.05, volatility=0.2)
    delta, _ = lw.grad(black_scholes, "spot")(100, 100, years=1, rate=0.05, volatility=0.2)
    print(f"At the money: call {call:.4f}, put {put:.4f}, the call's delta {delta:.4f}")
    calls, _ = black_scholes(*make_inputs(1 << 18, np.float32))
    print(f"{calls.size:,} calls are worth {calls.mean():.4f} on average")
