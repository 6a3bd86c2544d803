"""The scalar types of the IR, and exact conversion between numbers and their bits."""

from __future__ import annotations

import functools
import math
import struct
from enum import Enum
from fractions import Fraction
from typing import TypeAlias

Number: TypeAlias = int | float | Fraction


class Type(Enum):
    """A lane's type. `label` is NumPy's name for it."""

    BOOL = ("bool", 8)
    I8 = ("int8", 8)
    I16 = ("int16", 16)
    I32 = ("int32", 32)
    I64 = ("int64", 64)
    U8 = ("uint8", 8)
    U16 = ("uint16", 16)
    U32 = ("uint32", 32)
    U64 = ("uint64", 64)
    F16 = ("float16", 16, 10)
    BF16 = ("bfloat16", 16, 7)
    F32 = ("float32", 32, 23)
    F64 = ("float64", 64, 52)

    def __init__(self, label: str, bits: int, fraction_bits: int = 0) -> None:
        self.label = label
        self.bits = bits
        self.is_float = fraction_bits > 0
        self.is_signed = label.startswith("int")
        self.is_integer = "int" in label
        self.fraction_bits = fraction_bits
        self.max_exponent = (1 << bits - fraction_bits - 2) - 1  # also the exponent's bias
        self.min_exponent = 1 - self.max_exponent

    __hash__ = object.__hash__  # Enum's own is written in Python, and types are in every key

    def __str__(self) -> str:
        return self.label

    @property
    def size(self) -> int:
        """In bytes."""
        return self.bits // 8

    @functools.cached_property
    def working(self) -> Type:
        """The type that results of this type are computed in."""
        return {Type.F16: Type.F32, Type.BF16: Type.F32, Type.BOOL: Type.U8}.get(self, self)

    @property
    def signed(self) -> Type:
        """The signed integer of the same width."""
        return TYPES[f"int{self.bits}"]

    @property
    def unsigned(self) -> Type:
        return TYPES[f"uint{self.bits}"]

    @property
    def smallest_normal(self) -> float:
        return 2.0**self.min_exponent

    @property
    def largest(self) -> float:
        return (2 - 2.0**-self.fraction_bits) * 2.0**self.max_exponent

    @property
    def sign_mask(self) -> int:
        return 1 << self.bits - 1

    @property
    def infinity_bits(self) -> int:
        return self.sign_mask - (1 << self.fraction_bits)

    def encode(self, number: Number) -> int:
        """The bits of `number`, rounded once to nearest. Integers wrap.

        Only integer arithmetic is used, so the processor's flush and rounding modes have no say.
        """
        if self is Type.BOOL:
            return int(bool(number))
        if not self.is_float:
            if number != int(number):
                raise TypeError(f"{number} is not a value of {self}")
            return int(number) % (1 << self.bits)
        if not isinstance(number, float):
            return self.sign_mask * (number < 0) | self._encode_ratio(abs(number.numerator), number.denominator)
        if math.isnan(number):
            return self.infinity_bits | 1 << self.fraction_bits - 1
        (double,) = struct.unpack("<Q", struct.pack("<d", number))
        sign = self.sign_mask * (double >> 63)
        if math.isinf(number):
            return sign | self.infinity_bits
        return sign | self._encode_ratio(*Type.F64._ratio(double))

    def _encode_ratio(self, top: int, bottom: int) -> int:
        if not top:
            return 0
        exponent = top.bit_length() - bottom.bit_length()
        exponent = max(exponent - (top << max(-exponent, 0) < bottom << max(exponent, 0)), self.min_exponent)
        shift = self.fraction_bits - exponent
        top, bottom = top << max(shift, 0), bottom << max(-shift, 0)
        steps, left_over = divmod(top, bottom)
        steps += 2 * left_over + steps % 2 > bottom  # a tie goes to even
        return min(((exponent - self.min_exponent) << self.fraction_bits) + steps, self.infinity_bits)

    def _ratio(self, bits: int) -> tuple[int, int]:
        """The size of a finite float, as two integers. Fractions would make a table slow to load."""
        field, steps = divmod(bits % self.sign_mask, 1 << self.fraction_bits)
        if field:
            steps += 1 << self.fraction_bits
        shift = max(field, 1) - self.max_exponent - self.fraction_bits
        return steps << max(shift, 0), 1 << max(-shift, 0)

    def exact(self, bits: int) -> Fraction:
        """The value of a finite float's bits."""
        size = Fraction(*self._ratio(bits))
        return -size if bits & self.sign_mask else size

    def decode(self, bits: int) -> int | float:
        """The Python number with these bits."""
        if not self.is_float:
            return bits - 2 * (bits & self.sign_mask) if self.is_signed else bits
        if self is Type.F64:  # by its bits: flush-to-zero would lose a subnormal
            return struct.unpack("<d", struct.pack("<Q", bits))[0]
        magnitude = bits % self.sign_mask
        if magnitude > self.infinity_bits:
            return math.nan
        size = math.inf if magnitude == self.infinity_bits else float(self.exact(magnitude))
        return -size if bits & self.sign_mask else size

    def round(self, number: Number) -> Fraction:
        """The nearest value of this float type to a number within its range."""
        return self.exact(self.encode(number))


TYPES = {member.label: member for member in Type}
FLOATS = (Type.F16, Type.BF16, Type.F32, Type.F64)
WORKING_FLOATS = (Type.F32, Type.F64)
