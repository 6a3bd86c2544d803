"""Exponentials, logarithms, powers and the hyperbolic functions."""
