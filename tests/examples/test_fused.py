import runpy

import numpy as np
import pytest
from scipy import special, stats

from benchmarks.fused import EXAMPLES, as_arrays, bytes_beyond_results, load
from tests.support import ROOT


def black_scholes(spot, strike, years, rate, volatility):
    spread, discounted = volatility * years**0.5, strike * np.exp(-rate * years)
    d1 = np.log(spot / discounted) / spread + spread / 2
    return [s * (spot * special.ndtr(s * d1) - discounted * special.ndtr(s * (d1 - spread))) for s in (1, -1)]


def probit(score, label):
    sign = np.where(label, 1, -1)
    return stats.norm.logcdf(sign * score), sign * stats.norm.pdf(score) / stats.norm.cdf(sign * score)


REFERENCES = {
    "black_scholes": black_scholes,
    "negative_binomial": lambda count, mean, r: [stats.nbinom.logpmf(count, r, r / (r + mean))],
    "probit": probit,
    "gated_gelu": lambda x, bias, gate: [(x + bias) * special.ndtr(x + bias) * gate],
}
ENDINGS = {
    "black_scholes": "call 10.4506, put 5.5735, the call's delta 0.6368",
    "negative_binomial": "the likeliest is 4",
    "probit": "the fitted one 1.00",
    "gated_gelu": "(256, 1024) activations in float32",
}


@pytest.mark.parametrize(("dtype", "tolerance"), [("float32", 2e-4), ("float64", 1e-11)])
@pytest.mark.parametrize("name", EXAMPLES)
def test_right_results_and_no_temporaries(name, dtype, tolerance):
    kernel, inputs = load(name, 1 << 18, dtype)
    wanted = REFERENCES[name](*(x.ravel()[:1024].astype(float) for x in inputs))
    np.testing.assert_allclose([x.ravel()[:1024] for x in as_arrays(kernel(*inputs))], wanted, tolerance, tolerance)
    assert bytes_beyond_results(lambda: kernel(*inputs)) < 1 << 18


@pytest.mark.parametrize("name", EXAMPLES)
def test_it_runs_as_a_script(name, capsys):
    runpy.run_path(str(ROOT / "examples" / f"{name}.py"), run_name="__main__")
    assert ENDINGS[name] in capsys.readouterr().out
