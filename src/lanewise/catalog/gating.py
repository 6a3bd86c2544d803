"""What is known of a gated unit: our own f(gate), times the value, rounded once more."""

from lanewise.dispatch import Kernel
from lanewise.lang import Bool, Bound, Facts, Float


def gated(activation: Kernel) -> Facts:
    facts = activation.definition.facts
    assert facts

    def in_range(gate: Float, value: Float) -> Bool:
        """Elsewhere the product keeps what f(gate) lost to underflow, or overflows a step early."""
        factor = abs(activation(gate))
        return (factor >= 2 * gate.type.smallest_normal) & (factor * abs(value) < gate.type.largest / 2)

    # An ULP of f(gate) is at most two of the product.
    bound = Bound(*(2 * ulp + 0.5 for ulp in facts.bound))._replace(sixteen_bit=0.501)
    return Facts(lambda m, gate, value: facts.exact(m, gate) * value, bound, [*facts.usual, (-4, 4)], applies=in_range)
