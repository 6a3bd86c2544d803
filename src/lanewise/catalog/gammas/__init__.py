"""The gamma function and its kin."""

from lanewise.catalog.gammas.factorials import gamma, gammasgn, rgamma
from lanewise.catalog.gammas.log_beta import betaln
from lanewise.catalog.gammas.log_gamma import lgamma
from lanewise.catalog.gammas.polygammas import digamma, trigamma

gammaln = lgamma
psi = digamma
tgamma = gamma

__all__ = ["betaln", "digamma", "gamma", "gammaln", "gammasgn", "lgamma", "psi", "rgamma", "tgamma", "trigamma"]
