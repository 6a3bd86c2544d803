"""The error function and the normal distribution."""

from lanewise.catalog.normal.distribution import ndtr
from lanewise.catalog.normal.error_function import erf, erfc
from lanewise.catalog.normal.inverses import erfcinv, erfinv, ndtri
from lanewise.catalog.normal.log_distribution import log_ndtr
from lanewise.catalog.normal.scaled_complement import erfcx

__all__ = ["erf", "erfc", "erfcinv", "erfcx", "erfinv", "log_ndtr", "ndtr", "ndtri"]
