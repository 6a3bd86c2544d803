"""A GELU of one operand, times another."""

from lanewise.catalog.gating import gated
from lanewise.catalog.gelus.exact_form import gelu
from lanewise.catalog.gelus.sigmoid_forms import gelu_quick, gelu_tanh
from lanewise.dispatch import kernel
from lanewise.lang import Float


@kernel(gated(gelu), near_zero="products")
def geglu(gate: Float, value: Float) -> Float:
    """The gated unit gelu(gate)·value."""
    return gelu(gate) * value


@kernel(gated(gelu_tanh), near_zero="products")
def geglu_tanh(gate: Float, value: Float) -> Float:
    """The gated unit gelu_tanh(gate)·value."""
    return gelu_tanh(gate) * value


@kernel(gated(gelu_quick), near_zero="products")
def geglu_quick(gate: Float, value: Float) -> Float:
    """The gated unit gelu_quick(gate)·value."""
    return gelu_quick(gate) * value
