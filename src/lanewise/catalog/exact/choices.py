"""Choosing between two values.

`where` has no rule for its derivative on purpose: the derivative of its `select` is a select too, which keeps
out a NaN of the side not taken, where a factor of 0 would not.
"""

from lanewise.dispatch import kernel
from lanewise.lang import EXACT, Bool, Facts, Value, select


@kernel(
    Facts(lambda m, condition, a, b: a if condition != 0 else b, EXACT, usual=[(-4, 4)] * 3),
    integers=True,
    conditions=[0],
)
def where(condition: Bool, x1: Value, x2: Value) -> Value:
    """x1 where the condition holds, and x2 elsewhere. A number holds unless it is zero."""
    return select(condition, x1, x2)
