"""Inputs that other libraries got wrong, with the right values."""

import csv
import math
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

import lanewise as lw
from lanewise.lang.types import TYPES
from tests.support import assert_same_bits

with Path(__file__).with_name("cases.tsv").open(newline="") as file:
    CASES = list(csv.DictReader(file, delimiter="\t"))


@pytest.mark.parametrize("case", CASES, ids=lambda case: "{function}-{dtype}-{inputs}".format(**case))
def test_case(case):
    kernel, type_, dtype = lw.functions()[case["function"]], TYPES[case["dtype"]], np.dtype(case["dtype"]).type
    got = kernel(*map(dtype, case["inputs"].split()))
    with np.errstate(over="ignore"):
        rounded = dtype(case["exact"])
    if not np.isfinite(rounded) or float(case["exact"]) == 0 or case["kind of fault"] == "exact result":
        assert_same_bits(got, rounded)
        return
    exact = Fraction(case["exact"])
    exponent = max(math.frexp(exact)[1] - 1, type_.min_exponent)
    error = abs(Fraction(float(got)) - exact) / Fraction(2) ** (exponent - type_.fraction_bits)
    assert error <= kernel.definition.facts.bound.of(type_)
    assert np.signbit(got) == (exact < 0)
