"""The trigonometric functions and their inverses."""

from lanewise.catalog.trigonometry.half_turns import cospi, sinpi

__all__ = ["cospi", "sinpi"]
