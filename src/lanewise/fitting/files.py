"""The text of a table's file: for each working type, its rows as hexadecimal floats."""

from __future__ import annotations

import json
import re

import gmpy2

from lanewise.fitting.minimax import PRECISION, MinimaxFitter
from lanewise.lang.tables import Fitted, Real
from lanewise.lang.types import WORKING_FLOATS, Type


def _hexadecimal(fitter: MinimaxFitter, entry: Real) -> str:
    number = fitter.real(entry)
    return re.sub(r"\.?0*p", "p", float(fitter.round(number) if gmpy2.is_regular(number) else number).hex())


def fit_table(table: Fitted) -> tuple[str, dict[Type, list[float]]]:
    """The text, and the error of each fit that went into it."""
    stored, errors = {}, {}
    with gmpy2.context(precision=PRECISION):
        for type_ in WORKING_FLOATS:
            fitter = MinimaxFitter(type_)
            stored[type_.label] = [" ".join(_hexadecimal(fitter, x) for x in row) for row in table.recipe(fitter)]
            errors[type_] = fitter.errors
    return json.dumps(stored, indent=1) + "\n", errors
