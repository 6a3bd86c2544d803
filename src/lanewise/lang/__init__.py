"""The language that functions are written in."""

from lanewise.lang.constants import LN2, LN10, PI, ROOT_PI, ROOT_TWO, split
from lanewise.lang.expansions import Expansions, paired_polynomial
from lanewise.lang.facts import ACTIVATION, COMPOUND, EXACT, ROUNDED, SPECIAL, Bound, Facts
from lanewise.lang.pairs import Pair, exact_product, exact_sum, ordered_sum, quotient, select_pair
from lanewise.lang.pieces import Even, Fit, Octaves, OctavesFromZero, Piece, Piecewise
from lanewise.lang.primitives import (
    Parameter,
    Whole,
    at_least,
    at_most,
    bits,
    by_type,
    clamp,
    flip_sign,
    fma,
    from_bits,
    is_nan,
    is_outside,
    mad,
    nearest,
    polynomial,
    polynomial_by_pairs,
    rarely,
    select,
    shift_right_unsigned,
    small_to_float,
    square_root,
    unit_sign,
    with_sign,
)
from lanewise.lang.scaling import rough_reciprocal, scale, scale_within_range
from lanewise.lang.subnormals import (
    is_not_positive_normal,
    lift_subnormal,
    linear_if_flushed,
    over_smallest_normal,
    padded_square,
    plain_octaves,
    steady_product,
    times_smallest_normal,
    trifle,
)
from lanewise.lang.tables import Exact, Fitted, Fitter, Polynomial, Real, Rows, table
from lanewise.lang.types import Number, Type
from lanewise.lang.values import Bool, Float, Int, Operand, Value

__all__ = [
    "ACTIVATION", "COMPOUND", "EXACT", "LN2", "LN10", "PI", "ROOT_PI", "ROOT_TWO", "ROUNDED", "SPECIAL", "Bool",
    "Bound", "Even", "Exact", "Expansions", "Facts", "Fit", "Fitted", "Fitter", "Float", "Int", "Number", "Octaves",
    "OctavesFromZero", "Operand", "Pair", "Parameter", "Piece", "Piecewise", "Polynomial", "Real", "Rows", "Type",
    "Value", "Whole", "at_least", "at_most", "bits", "by_type", "clamp", "exact_product", "exact_sum", "flip_sign",
    "fma", "from_bits", "is_nan", "is_not_positive_normal", "is_outside", "lift_subnormal", "linear_if_flushed",
    "mad", "nearest", "ordered_sum", "over_smallest_normal", "padded_square", "paired_polynomial",
    "plain_octaves", "polynomial", "polynomial_by_pairs", "quotient", "rarely", "rough_reciprocal", "scale",
    "scale_within_range", "select", "select_pair", "shift_right_unsigned", "small_to_float", "split", "square_root",
    "steady_product", "table", "times_smallest_normal", "trifle", "unit_sign", "with_sign",
]  # fmt: skip
