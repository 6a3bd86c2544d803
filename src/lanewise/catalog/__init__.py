"""The built-in functions, and the file that each is in. A file is imported when one of its functions is first used."""

from typing import Any

from lanewise.built_ins import BUILT_INS

_FILES = {
    "normal.distribution": "ndtr",
    "normal.error_function": "erf erfc",
    "normal.inverses": "erfcinv erfinv ndtri",
    "normal.log_distribution": "log_ndtr",
    "normal.scaled_complement": "erfcx",
    "gammas.factorials": "gamma gammasgn rgamma",
    "gammas.log_beta": "betaln",
    "gammas.log_gamma": "lgamma",
    "gammas.polygammas": "digamma trigamma",
    "gelus.exact_form": "gelu",
    "gelus.gated_units": "geglu geglu_quick geglu_tanh",
    "gelus.sigmoid_forms": "gelu_quick gelu_tanh",
    "activations.exponential_linear": "elu selu",
    "activations.logistic": "sigmoid silu swiglu",
    "activations.logits": "logit",
    "activations.mishes": "mish",
    "activations.piecewise_linear": "hardsigmoid hardswish leaky_relu reglu relu relu6",
    "activations.soft_plus": "log_sigmoid softplus",
    "elementary.entropies": "entr xlog1py xlogy",
    "elementary.exponentials": "exp exp2 expm1",
    "elementary.hyperbolic": "cosh sinh",
    "elementary.hyperbolic_tangent": "tanh",
    "elementary.hypotenuse": "hypot",
    "elementary.inverse_hyperbolic": "acosh asinh atanh",
    "elementary.log_sums": "logaddexp",
    "elementary.logarithms": "log log1p log2 log10",
    "elementary.powers": "pow",
    "elementary.roots": "cbrt rsqrt sqrt",
    "trigonometry.arcsines": "acos asin",
    "trigonometry.arctangents": "atan atan2",
    "trigonometry.half_turns": "cospi sinpi",
    "trigonometry.sines": "cos sin",
    "trigonometry.tangent": "tan",
    "exact.choices": "where",
    "exact.clipping": "clip",
    "exact.extrema": "fmax fmin maximum minimum",
    "exact.predicates": "isfinite isinf isnan",
    "exact.rounding": "ceil floor round trunc",
    "exact.signs": "abs copysign sign",
}
_OTHER_NAMES = {
    "expit": "sigmoid",
    "gammaln": "lgamma",
    "gelu_erf": "gelu",
    "log_expit": "log_sigmoid",
    "psi": "digamma",
    "tgamma": "gamma",
}

BUILT_INS.homes |= {name: (f"{__name__}.{file}", name) for file, names in _FILES.items() for name in names.split()}
BUILT_INS.homes |= {other: BUILT_INS.homes[name] for other, name in _OTHER_NAMES.items()}


def functions() -> dict[str, Any]:
    """The built-in kernels by name, other names for the same kernel included."""
    return dict(BUILT_INS)
