"""Functions with no rounding error."""

from lanewise.catalog.exact.choices import where
from lanewise.catalog.exact.extrema import maximum, minimum
from lanewise.catalog.exact.rounding import ceil, floor, round, trunc

__all__ = ["ceil", "floor", "maximum", "minimum", "round", "trunc", "where"]
