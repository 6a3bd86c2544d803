"""The trigonometric functions and their inverses."""

from lanewise.catalog.trigonometry.arcsines import acos, asin
from lanewise.catalog.trigonometry.arctangents import atan, atan2
from lanewise.catalog.trigonometry.half_turns import cospi, sinpi
from lanewise.catalog.trigonometry.sines import cos, sin
from lanewise.catalog.trigonometry.tangent import tan

__all__ = ["acos", "asin", "atan", "atan2", "cos", "cospi", "sin", "sinpi", "tan"]
