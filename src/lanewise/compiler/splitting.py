"""`fma` in float32 from products that need no rounding, for targets that may not fuse (Dekker)."""

from __future__ import annotations

from lanewise.compiler.rewriting import rewrite
from lanewise.lang.ir import Op, Program
from lanewise.lang.primitives import bits, from_bits, mad, select
from lanewise.lang.types import Type
from lanewise.lang.values import Bool, Float, Value

_HIGH_HALF = -1 << 12
_HALF_SPACING = 2.0**-24 * (1 + 2.0**-20)  # relative, and a little over


def _halves(x: Float) -> list[Float]:
    """Numbers of 12 bits that add up to x."""
    op = x.op
    if op.kind == "neg":
        return [-half for half in _halves(Value(x.builder, op.args[0]))]
    if op.kind == "constant" and op.attribute % Type.F32.sign_mask < Type.F32.infinity_bits:
        whole, leading = Type.F32.exact(op.attribute), Type.F32.exact(op.attribute & _HIGH_HALF)
        return [x] if whole == leading else [x.like(leading), x.like(whole - leading)]
    high = from_bits(bits(x) & _HIGH_HALF)
    return [high, x - high]


def _is_power_of_two(x: Float) -> bool:
    return x.op.kind == "constant" and not x.op.attribute % (1 << Type.F32.fraction_bits)


def _rounding_error(a: Float, b: Float, product: Float) -> tuple[Float, Bool]:
    """a·b - product, and whether that holds: near underflow and overflow the parts are lost, and it does not."""
    error = -product
    for from_a in _halves(a):
        for from_b in _halves(b):
            error = mad(from_a, from_b, error)
    return error, abs(error) < abs(product) * _HALF_SPACING


def _fma(a: Float, b: Float, c: Float) -> Float:
    """Exact where c cancels the product, and within 1 ULP elsewhere."""
    if _is_power_of_two(a) or _is_power_of_two(b):
        return mad(a, b, c)
    product = a * b
    error, holds = _rounding_error(a, b, product)
    if c.op == Op("neg", c.type, (product.place,)):
        return select(holds, error, 0)
    total = product + c
    return select(holds, total + error, total)


def split_products(program: Program) -> Program:
    return rewrite(program, lambda op, args: _fma(*args) if op.kind == "fma" else None)


def trust_products(program: Program) -> Program:
    """Instead, for a driver that is known to fuse every `mad`."""
    return rewrite(program, lambda op, args: mad(*args) if op.kind == "fma" else None)
