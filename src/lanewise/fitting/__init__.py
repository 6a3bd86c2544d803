"""Fits polynomials to exact values: the tables of the built-in functions, and users' own by `approximate`."""
