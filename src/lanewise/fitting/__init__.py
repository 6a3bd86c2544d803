"""Fits polynomials to exact values: the tables of the built-in functions."""
