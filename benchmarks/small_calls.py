"""`python -m benchmarks.small_calls` times the start, first calls, and calls on few elements beside SciPy's."""

from __future__ import annotations

import functools
import subprocess
import sys
import time

import numpy as np

from benchmarks.inputs import untuned_inputs
from benchmarks.timing import best_times, use_one_core
from lanewise.names import built_in_names, find

_START = "import time; start = time.perf_counter(); from {} import erf; erf(0.5); print(time.perf_counter() - start)"
FORMS = {
    "a Python float": lambda x: float(x[0]),
    "one float64": lambda x: x[:1],
    "one float32": lambda x: x[:1].astype(np.float32),
    "1,000 float64": lambda x: x,
    "1,000 float32": lambda x: x.astype(np.float32),
}


def report(title: str, figures: dict[str, float], unit: str) -> None:
    worst = ", ".join(f"{name} {figures[name]:.2f}" for name in sorted(figures, key=figures.__getitem__)[:-5:-1])
    print(f"{title}, {unit}: median {np.median(list(figures.values())):.2f}; worst {worst}")


def first_call(name: str, dtype: str) -> float:
    inputs, start = [x.astype(dtype) for x in untuned_inputs(name, 1000, 1)], time.perf_counter()
    find(name)(*inputs)
    return time.perf_counter() - start


def main() -> None:
    use_one_core()
    for package in "lanewise", "scipy.special":
        seconds = min(float(subprocess.check_output([sys.executable, "-c", _START.format(package)])) for _ in range(9))
        print(f"import {package}, and a first erf: {seconds:.3f} s")
    for dtype in "float32", "float64", "float16":
        report(f"first call in {dtype}", {name: first_call(name, dtype) for name in built_in_names()}, "seconds")

    from benchmarks.peers import scipy_function

    for label, form in FORMS.items():
        ratios = {}
        for name in filter(scipy_function, built_in_names()):
            inputs = list(map(form, untuned_inputs(name, 1000, 1)))
            calls = [functools.partial(function, *inputs) for function in (find(name), scipy_function(name))]
            ours, theirs = best_times(dict(enumerate(calls)), seconds=0.02).values()
            ratios[name] = ours / theirs
        report(label, ratios, "time over SciPy's")


if __name__ == "__main__":
    main()
