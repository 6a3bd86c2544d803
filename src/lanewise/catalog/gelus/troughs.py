"""What the slopes of all forms of GELU share: they rise from -0 to 1, through a root where the function is least."""

from collections.abc import Callable

from lanewise.lang import Float, at_least, flip_sign, select


def step(x: Float) -> Float:
    """The slope's limit on x's side of 0, going by the sign bit."""
    return at_least(flip_sign(x.like(1), x), -0.0)


def near_trough(root: float) -> Callable[[Float], Float]:
    """The scale of the slope's errors: 1 within ¼ of its root."""
    return lambda x: select(abs(x - root) < 0.25, 1, 0)
