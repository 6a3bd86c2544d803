"""The error function and the normal distribution."""

from lanewise.catalog.normal.distribution import ndtr
from lanewise.catalog.normal.error_function import erf, erfc

__all__ = ["erf", "erfc", "ndtr"]
