"""Functions with no rounding error."""

from lanewise.catalog.exact.extrema import maximum, minimum

__all__ = ["maximum", "minimum"]
