"""Real constants to 50 digits. They are rounded only when they meet a value, to its type."""

from fractions import Fraction

from lanewise.lang.types import Type

PI = Fraction("3.14159265358979323846264338327950288419716939937511")
LN2 = Fraction("0.69314718055994530941723212145817656807550013436026")
LN10 = Fraction("2.30258509299404568401799145468436420760110148862877")
ROOT_TWO = Fraction("1.41421356237309504880168872420969807856967187537695")
ROOT_PI = Fraction("1.77245385090551602729816748334114518279754945612239")


def split(number: Fraction, type_: Type, *, spare_bits: int = 0) -> tuple[Fraction, Fraction]:
    """`number` as hi + lo. hi times an integer of `spare_bits` bits is exact in the type."""
    step = 1 << spare_bits
    hi = type_.exact((type_.encode(number) + step // 2) // step * step)
    return hi, number - hi
