"""Measures errors: against MPFR, and on every float32 input."""
