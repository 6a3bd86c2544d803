"""The error function and the normal distribution."""

from lanewise.catalog.normal.error_function import erf

__all__ = ["erf"]
