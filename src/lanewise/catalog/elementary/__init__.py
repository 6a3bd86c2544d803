"""Exponentials, logarithms, powers, and the trigonometric and hyperbolic functions."""

from lanewise.catalog.elementary.exponentials import exp
from lanewise.catalog.elementary.logarithms import log

__all__ = ["exp", "log"]
