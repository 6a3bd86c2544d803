"""Functions with no rounding error."""

from lanewise.catalog.exact.choices import where
from lanewise.catalog.exact.clipping import clip
from lanewise.catalog.exact.extrema import fmax, fmin, maximum, minimum
from lanewise.catalog.exact.predicates import isfinite, isinf, isnan
from lanewise.catalog.exact.rounding import ceil, floor, round, trunc
from lanewise.catalog.exact.signs import abs, copysign, sign

__all__ = [
    "abs", "ceil", "clip", "copysign", "floor", "fmax", "fmin", "isfinite", "isinf", "isnan", "maximum", "minimum",
    "round", "sign", "trunc", "where",
]  # fmt: skip
