"""The activations of neural networks, but for GELU."""

from lanewise.catalog.activations.exponential_linear import elu, selu
from lanewise.catalog.activations.logistic import sigmoid, silu, swiglu
from lanewise.catalog.activations.logits import logit
from lanewise.catalog.activations.mishes import mish
from lanewise.catalog.activations.piecewise_linear import hardsigmoid, hardswish, leaky_relu, reglu, relu, relu6
from lanewise.catalog.activations.soft_plus import log_sigmoid, softplus

expit = sigmoid
log_expit = log_sigmoid

__all__ = [
    "elu", "expit", "hardsigmoid", "hardswish", "leaky_relu", "log_expit", "log_sigmoid", "logit", "mish",
    "reglu", "relu", "relu6", "selu", "sigmoid", "silu", "softplus", "swiglu",
]  # fmt: skip
