"""Functions with no rounding error."""
