"""The language that functions are written in."""

from lanewise.lang.constants import LN2, LN10, PI, ROOT_PI, ROOT_TWO, split
from lanewise.lang.facts import ACTIVATION, COMPOUND, EXACT, ROUNDED, SPECIAL, Facts
from lanewise.lang.pairs import Pair, exact_product, exact_sum, ordered_sum, quotient
from lanewise.lang.pieces import Even, Fit, Octaves, Piece, Piecewise
from lanewise.lang.primitives import (
    Whole,
    at_least,
    at_most,
    bits,
    by_type,
    flip_sign,
    fma,
    from_bits,
    is_nan,
    mad,
    nearest,
    polynomial,
    rarely,
    select,
    shift_right_unsigned,
    small_to_float,
    square_root,
)
from lanewise.lang.tables import Fitter, Polynomial, Real, Rows, table
from lanewise.lang.types import Type
from lanewise.lang.values import Bool, Float, Int, Operand, Value

__all__ = [
    "ACTIVATION", "COMPOUND", "EXACT", "LN2", "LN10", "PI", "ROOT_PI", "ROOT_TWO", "ROUNDED", "SPECIAL",
    "Bool", "Even", "Facts", "Fit", "Fitter", "Float", "Int", "Octaves", "Operand", "Pair", "Piece",
    "Piecewise", "Polynomial", "Real", "Rows", "Type", "Value", "Whole",
    "at_least", "at_most", "bits", "by_type", "exact_product", "exact_sum", "flip_sign", "fma", "from_bits",
    "is_nan", "mad", "nearest", "ordered_sum", "polynomial", "quotient", "rarely", "select",
    "shift_right_unsigned", "small_to_float", "split", "square_root", "table",
]  # fmt: skip
