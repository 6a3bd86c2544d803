import operator
from fractions import Fraction

import numpy as np
import pytest

import lanewise as lw
from lanewise.lang import PI, exact_product, exact_sum, quotient

A, B, C, D = np.random.default_rng(0).uniform(0.5, 4, (4, 200)).astype(np.float32)


def exact(*arrays):
    return sum(np.array([Fraction(float(x)) for x in array]) for array in arrays)


def test_sums_and_products_are_exact():
    assert (exact(*lw.kernel(lambda a, b: tuple(exact_sum(a, b)))(A, B * 1000)) == exact(A, B * 1000)).all()
    assert (exact(*lw.kernel(lambda a, b: tuple(exact_product(a, b)))(A, B)) == exact(A) * exact(B)).all()


@pytest.mark.parametrize("operation", [operator.add, operator.mul, lambda p, q: p * PI + (q - 1)])
def test_pairs_have_twice_the_precision(operation):
    kernel = lw.kernel(lambda a, b, c, d: tuple(operation(exact_product(a, b), exact_sum(c, d))))
    wanted = operation(exact(A) * exact(B), exact(C, D))
    assert abs(exact(*kernel(A, B, C, D)) / wanted - 1).max() < 2**-44


def test_quotient():
    kernel = lw.kernel(lambda a, b, c, d: tuple(quotient(exact_product(a, b), exact_sum(c, d))))
    assert abs(exact(*kernel(A, B, C, D)) * exact(C, D) / (exact(A) * exact(B)) - 1).max() < 2**-44


def test_size():
    size = exact(*lw.kernel(lambda a, b: tuple(abs(exact_product(a, b))))(A - 2, B))
    assert (size == abs(exact(A - 2) * exact(B))).all()
