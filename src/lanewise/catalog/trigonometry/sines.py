"""The sine and the cosine.

With |x| = n·π/2 + r, each is ±sin r = r + r³·S(r²) or ±cos r = 1 - r²/2 + r⁴·C(r²). The first two terms of the
cosine are summed as hi + lo. A kernel that calls both on one angle shares all but the last choice.
"""

from lanewise.catalog.trigonometry.odd_curves import odd_curve
from lanewise.catalog.trigonometry.quadrants import REACH, hard_angles, reduce_by_quadrants
from lanewise.dispatch import kernel
from lanewise.lang import SPECIAL, Facts, Float, Int, Pair, Polynomial, bits, flip_sign, mad, padded_square, select

_USUAL = [(-10, 10)]
_SINE_CURVE = odd_curve("sin_curve", lambda m, r: m.sin(r), REACH, float32=2, float64=5)
_COSINE_CURVE = Polynomial(
    "cos_curve",
    lambda m, square: (m.cos(m.sqrt(square)) - 1 + square / 2) / square**2,
    on=(0, REACH * REACH),
    size=lambda m, square: m.cos(m.sqrt(square)) / square**2,
    float32=2,
    float64=5,
)


def _sine_and_cosine(rest: Pair) -> tuple[Float, Float]:
    r, lo = rest
    square, halved = padded_square(r), -0.5 * r
    parabola = mad(halved, r, 1)
    lost = mad(halved, r, 1 - parabola)
    cube = r * square
    sine = r + mad(_SINE_CURVE(square), cube, lo * parabola)
    return sine, parabola + mad(mad(_COSINE_CURVE(square), cube, -lo), r, lost)


def _negative_half(quadrant: Int) -> Int:
    """A sign bit, set in the two quadrants that have the sine negated."""
    return quadrant << quadrant.type.bits - 2


@kernel(
    Facts(
        lambda m, x: m.sin(x),
        SPECIAL,
        _USUAL,
        within=(-1, 1),
        symmetry="odd",
        hard=hard_angles,
        slopes=[lambda m, x: m.cos(x)],
    ),
    derivative=lambda x: cos(x),
    near_zero=lambda x: x,
)
def sin(x: Float) -> Float:
    """The sine of x radians, accurate for the largest x too."""
    quadrant, rest = reduce_by_quadrants(abs(x))
    sine, cosine = _sine_and_cosine(rest)
    return flip_sign(select(quadrant & 1, cosine, sine), _negative_half(quadrant) ^ bits(x))


@kernel(
    Facts(
        lambda m, x: m.cos(x),
        SPECIAL,
        _USUAL,
        within=(-1, 1),
        symmetry="even",
        hard=hard_angles,
        slopes=[lambda m, x: -m.sin(x)],
    ),
    derivative=lambda x: -sin(x),
    near_zero="flat",
)
def cos(x: Float) -> Float:
    """The cosine of x radians, accurate for the largest x too."""
    quadrant, rest = reduce_by_quadrants(abs(x))
    sine, cosine = _sine_and_cosine(rest)
    return flip_sign(select(quadrant & 1, sine, cosine), _negative_half(quadrant + 1))
