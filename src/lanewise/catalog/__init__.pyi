# Made by scripts/describe_functions.py, since a type checker cannot see the `__call__` that each kernel gets.
# ruff: noqa: E501
# fmt: off
from typing import Any, Literal, TypedDict, Unpack

from numpy.typing import DTypeLike

from lanewise.dispatch import Kernel

class _Options(TypedDict, total=False):
    backend: str | None
    where: Any
    dtype: DTypeLike | None
    casting: Literal["no", "equiv", "safe", "same_kind", "unsafe"]
    order: Literal["K", "A", "C", "F"]
    subok: bool

def functions() -> dict[str, Kernel]: ...

class _abs(Kernel):
    def __call__(self, x: Any, out: Any = None, **options: Unpack[_Options]) -> Any:
        """The size of x. A signed type's lowest integer has none in the type, and stays as it is."""
abs: _abs
"""The size of x. A signed type's lowest integer has none in the type, and stays as it is."""

class _acos(Kernel):
    def __call__(self, x: Any, out: Any = None, **options: Unpack[_Options]) -> Any:
        """The angle from 0 to π whose cosine is x. It is NaN beyond ±1."""
acos: _acos
"""The angle from 0 to π whose cosine is x. It is NaN beyond ±1."""

class _acosh(Kernel):
    def __call__(self, x: Any, out: Any = None, **options: Unpack[_Options]) -> Any:
        """The inverse hyperbolic cosine, log(x + √(x² - 1)). It is NaN below 1."""
acosh: _acosh
"""The inverse hyperbolic cosine, log(x + √(x² - 1)). It is NaN below 1."""

class _asin(Kernel):
    def __call__(self, x: Any, out: Any = None, **options: Unpack[_Options]) -> Any:
        """The angle from -π/2 to π/2 whose sine is x. It is NaN beyond ±1."""
asin: _asin
"""The angle from -π/2 to π/2 whose sine is x. It is NaN beyond ±1."""

class _asinh(Kernel):
    def __call__(self, x: Any, out: Any = None, **options: Unpack[_Options]) -> Any:
        """The inverse hyperbolic sine, log(x + √(x² + 1))."""
asinh: _asinh
"""The inverse hyperbolic sine, log(x + √(x² + 1))."""

class _atan(Kernel):
    def __call__(self, x: Any, out: Any = None, **options: Unpack[_Options]) -> Any:
        """The angle from -π/2 to π/2 whose tangent is x."""
atan: _atan
"""The angle from -π/2 to π/2 whose tangent is x."""

class _atan2(Kernel):
    def __call__(self, x1: Any, x2: Any, out: Any = None, **options: Unpack[_Options]) -> Any:
        """The angle from -π to π of the point with y = x1 and x = x2. The signs of zeros count."""
atan2: _atan2
"""The angle from -π to π of the point with y = x1 and x = x2. The signs of zeros count."""

class _atanh(Kernel):
    def __call__(self, x: Any, out: Any = None, **options: Unpack[_Options]) -> Any:
        """The inverse hyperbolic tangent, ½·log((1 + x)/(1 - x)). It is ±inf at ±1, and NaN beyond."""
atanh: _atanh
"""The inverse hyperbolic tangent, ½·log((1 + x)/(1 - x)). It is ±inf at ±1, and NaN beyond."""

class _betaln(Kernel):
    def __call__(self, a: Any, b: Any, out: Any = None, **options: Unpack[_Options]) -> Any:
        """log|B(a, b)|, where B(a, b) = Γ(a)·Γ(b)/Γ(a + b). It stays accurate when one argument is huge."""
betaln: _betaln
"""log|B(a, b)|, where B(a, b) = Γ(a)·Γ(b)/Γ(a + b). It stays accurate when one argument is huge."""

class _cbrt(Kernel):
    def __call__(self, x: Any, out: Any = None, **options: Unpack[_Options]) -> Any:
        """The real cube root. Exact for cubes."""
cbrt: _cbrt
"""The real cube root. Exact for cubes."""

class _ceil(Kernel):
    def __call__(self, x: Any, out: Any = None, **options: Unpack[_Options]) -> Any:
        """The least whole number that is not below x."""
ceil: _ceil
"""The least whole number that is not below x."""

class _clip(Kernel):
    def __call__(self, x: Any, min: Any = None, max: Any = None, out: Any = None, **options: Unpack[_Options]) -> Any:
        """x, raised to min and then lowered to max. A limit may be None. NaN if any operand is NaN; -0 is below +0."""
clip: _clip
"""x, raised to min and then lowered to max. A limit may be None. NaN if any operand is NaN; -0 is below +0."""

class _copysign(Kernel):
    def __call__(self, x1: Any, x2: Any, out: Any = None, **options: Unpack[_Options]) -> Any:
        """The size of x1 with the sign bit of x2, which zeros and NaNs have too."""
copysign: _copysign
"""The size of x1 with the sign bit of x2, which zeros and NaNs have too."""

class _cos(Kernel):
    def __call__(self, x: Any, out: Any = None, **options: Unpack[_Options]) -> Any:
        """The cosine of x radians, accurate for the largest x too."""
cos: _cos
"""The cosine of x radians, accurate for the largest x too."""

class _cosh(Kernel):
    def __call__(self, x: Any, out: Any = None, **options: Unpack[_Options]) -> Any:
        """The hyperbolic cosine, (exp(x) + exp(-x))/2."""
cosh: _cosh
"""The hyperbolic cosine, (exp(x) + exp(-x))/2."""

class _cospi(Kernel):
    def __call__(self, x: Any, out: Any = None, **options: Unpack[_Options]) -> Any:
        """cos(πx). It is exact at multiples of ½, and its zeros are +0."""
cospi: _cospi
"""cos(πx). It is exact at multiples of ½, and its zeros are +0."""

class _digamma(Kernel):
    def __call__(self, x: Any, out: Any = None, **options: Unpack[_Options]) -> Any:
        """ψ(x), the derivative of log Γ(x). It is NaN at the negative integers, and ∓inf at ±0."""
digamma: _digamma
"""ψ(x), the derivative of log Γ(x). It is NaN at the negative integers, and ∓inf at ±0."""
psi: _digamma
"""ψ(x), the derivative of log Γ(x). It is NaN at the negative integers, and ∓inf at ±0."""

class _elu(Kernel):
    def __call__(self, x: Any, alpha: Any = 1.0, out: Any = None, **options: Unpack[_Options]) -> Any:
        """The exponential linear unit: x from 0 up, and alpha·(exp(x) - 1) below."""
elu: _elu
"""The exponential linear unit: x from 0 up, and alpha·(exp(x) - 1) below."""

class _entr(Kernel):
    def __call__(self, x: Any, out: Any = None, **options: Unpack[_Options]) -> Any:
        """-x·log(x), a term of an entropy. It is 0 at 0, and -inf below."""
entr: _entr
"""-x·log(x), a term of an entropy. It is 0 at 0, and -inf below."""

class _erf(Kernel):
    def __call__(self, x: Any, out: Any = None, **options: Unpack[_Options]) -> Any:
        """The error function: the integral of 2/√π·exp(-t²) from 0 to x."""
erf: _erf
"""The error function: the integral of 2/√π·exp(-t²) from 0 to x."""

class _erfc(Kernel):
    def __call__(self, x: Any, out: Any = None, **options: Unpack[_Options]) -> Any:
        """1 - erf(x), accurate where erf(x) is near 1."""
erfc: _erfc
"""1 - erf(x), accurate where erf(x) is near 1."""

class _erfcinv(Kernel):
    def __call__(self, x: Any, out: Any = None, **options: Unpack[_Options]) -> Any:
        """The y for which erfc(y) = x. It is +inf at 0, -inf at 2, and NaN beyond those."""
erfcinv: _erfcinv
"""The y for which erfc(y) = x. It is +inf at 0, -inf at 2, and NaN beyond those."""

class _erfcx(Kernel):
    def __call__(self, x: Any, out: Any = None, **options: Unpack[_Options]) -> Any:
        """exp(x²)·erfc(x), which stays in range where erfc(x) underflows."""
erfcx: _erfcx
"""exp(x²)·erfc(x), which stays in range where erfc(x) underflows."""

class _erfinv(Kernel):
    def __call__(self, x: Any, out: Any = None, **options: Unpack[_Options]) -> Any:
        """The y for which erf(y) = x. It is ±inf at ±1, and NaN beyond."""
erfinv: _erfinv
"""The y for which erf(y) = x. It is ±inf at ±1, and NaN beyond."""

class _exp(Kernel):
    def __call__(self, x: Any, out: Any = None, **options: Unpack[_Options]) -> Any:
        """e to the power x."""
exp: _exp
"""e to the power x."""

class _exp2(Kernel):
    def __call__(self, x: Any, out: Any = None, **options: Unpack[_Options]) -> Any:
        """2 to the power x. Exact for whole x."""
exp2: _exp2
"""2 to the power x. Exact for whole x."""

class _expm1(Kernel):
    def __call__(self, x: Any, out: Any = None, **options: Unpack[_Options]) -> Any:
        """exp(x) - 1, accurate near 0 too."""
expm1: _expm1
"""exp(x) - 1, accurate near 0 too."""

class _floor(Kernel):
    def __call__(self, x: Any, out: Any = None, **options: Unpack[_Options]) -> Any:
        """The greatest whole number that is not above x."""
floor: _floor
"""The greatest whole number that is not above x."""

class _fmax(Kernel):
    def __call__(self, x1: Any, x2: Any, out: Any = None, **options: Unpack[_Options]) -> Any:
        """The greater of x1 and x2, or the other if one is NaN. +0 is above -0."""
fmax: _fmax
"""The greater of x1 and x2, or the other if one is NaN. +0 is above -0."""

class _fmin(Kernel):
    def __call__(self, x1: Any, x2: Any, out: Any = None, **options: Unpack[_Options]) -> Any:
        """The lesser of x1 and x2, or the other if one is NaN. -0 is below +0."""
fmin: _fmin
"""The lesser of x1 and x2, or the other if one is NaN. -0 is below +0."""

class _gamma(Kernel):
    def __call__(self, x: Any, out: Any = None, **options: Unpack[_Options]) -> Any:
        """Γ(x), which is (x - 1)! for whole x > 0. It is NaN at the negative integers, and ±inf at ±0."""
gamma: _gamma
"""Γ(x), which is (x - 1)! for whole x > 0. It is NaN at the negative integers, and ±inf at ±0."""
tgamma: _gamma
"""Γ(x), which is (x - 1)! for whole x > 0. It is NaN at the negative integers, and ±inf at ±0."""

class _gammasgn(Kernel):
    def __call__(self, x: Any, out: Any = None, **options: Unpack[_Options]) -> Any:
        """The sign of Γ(x): -1 or 1, and NaN at the negative integers."""
gammasgn: _gammasgn
"""The sign of Γ(x): -1 or 1, and NaN at the negative integers."""

class _geglu(Kernel):
    def __call__(self, gate: Any, value: Any, out: Any = None, **options: Unpack[_Options]) -> Any:
        """The gated unit gelu(gate)·value."""
geglu: _geglu
"""The gated unit gelu(gate)·value."""

class _geglu_quick(Kernel):
    def __call__(self, gate: Any, value: Any, out: Any = None, **options: Unpack[_Options]) -> Any:
        """The gated unit gelu_quick(gate)·value."""
geglu_quick: _geglu_quick
"""The gated unit gelu_quick(gate)·value."""

class _geglu_tanh(Kernel):
    def __call__(self, gate: Any, value: Any, out: Any = None, **options: Unpack[_Options]) -> Any:
        """The gated unit gelu_tanh(gate)·value."""
geglu_tanh: _geglu_tanh
"""The gated unit gelu_tanh(gate)·value."""

class _gelu(Kernel):
    def __call__(self, x: Any, out: Any = None, *, approximate: Literal['none', 'tanh'] = 'none', **options: Unpack[_Options]) -> Any:
        """The Gaussian error linear unit, x·Φ(x). With `approximate="tanh"` it is `gelu_tanh`."""
gelu: _gelu
"""The Gaussian error linear unit, x·Φ(x). With `approximate="tanh"` it is `gelu_tanh`."""
gelu_erf: _gelu
"""The Gaussian error linear unit, x·Φ(x). With `approximate="tanh"` it is `gelu_tanh`."""

class _gelu_quick(Kernel):
    def __call__(self, x: Any, out: Any = None, **options: Unpack[_Options]) -> Any:
        """GELU's coarser approximation, x·sigmoid(1.702x)."""
gelu_quick: _gelu_quick
"""GELU's coarser approximation, x·sigmoid(1.702x)."""

class _gelu_tanh(Kernel):
    def __call__(self, x: Any, out: Any = None, **options: Unpack[_Options]) -> Any:
        """GELU's usual approximation, ½x·(1 + tanh(√(2/π)·(x + 0.044715x³)))."""
gelu_tanh: _gelu_tanh
"""GELU's usual approximation, ½x·(1 + tanh(√(2/π)·(x + 0.044715x³)))."""

class _hardsigmoid(Kernel):
    def __call__(self, x: Any, out: Any = None, **options: Unpack[_Options]) -> Any:
        """A sigmoid of straight lines, relu6(x + 3)/6."""
hardsigmoid: _hardsigmoid
"""A sigmoid of straight lines, relu6(x + 3)/6."""

class _hardswish(Kernel):
    def __call__(self, x: Any, out: Any = None, **options: Unpack[_Options]) -> Any:
        """A cheap stand-in for silu, x·hardsigmoid(x)."""
hardswish: _hardswish
"""A cheap stand-in for silu, x·hardsigmoid(x)."""

class _hypot(Kernel):
    def __call__(self, x1: Any, x2: Any, out: Any = None, **options: Unpack[_Options]) -> Any:
        """√(x1² + x2²), with no overflow or underflow on the way. Infinite if either is, even beside a NaN."""
hypot: _hypot
"""√(x1² + x2²), with no overflow or underflow on the way. Infinite if either is, even beside a NaN."""

class _isfinite(Kernel):
    def __call__(self, x: Any, out: Any = None, **options: Unpack[_Options]) -> Any:
        """Whether x is neither infinite nor NaN."""
isfinite: _isfinite
"""Whether x is neither infinite nor NaN."""

class _isinf(Kernel):
    def __call__(self, x: Any, out: Any = None, **options: Unpack[_Options]) -> Any:
        """Whether x is infinite, of either sign."""
isinf: _isinf
"""Whether x is infinite, of either sign."""

class _isnan(Kernel):
    def __call__(self, x: Any, out: Any = None, **options: Unpack[_Options]) -> Any:
        """Whether x is NaN."""
isnan: _isnan
"""Whether x is NaN."""

class _leaky_relu(Kernel):
    def __call__(self, x: Any, negative_slope: Any = 0.01, out: Any = None, **options: Unpack[_Options]) -> Any:
        """The leaky rectifier: x from 0 up, and negative_slope·x below."""
leaky_relu: _leaky_relu
"""The leaky rectifier: x from 0 up, and negative_slope·x below."""

class _lgamma(Kernel):
    def __call__(self, x: Any, out: Any = None, **options: Unpack[_Options]) -> Any:
        """log|Γ(x)|. It is +inf at 0 and the negative integers."""
lgamma: _lgamma
"""log|Γ(x)|. It is +inf at 0 and the negative integers."""
gammaln: _lgamma
"""log|Γ(x)|. It is +inf at 0 and the negative integers."""

class _log(Kernel):
    def __call__(self, x: Any, out: Any = None, **options: Unpack[_Options]) -> Any:
        """The natural logarithm. It is -inf at 0, and NaN below."""
log: _log
"""The natural logarithm. It is -inf at 0, and NaN below."""

class _log10(Kernel):
    def __call__(self, x: Any, out: Any = None, **options: Unpack[_Options]) -> Any:
        """The logarithm to base 10. Exact for powers of 10."""
log10: _log10
"""The logarithm to base 10. Exact for powers of 10."""

class _log1p(Kernel):
    def __call__(self, x: Any, out: Any = None, **options: Unpack[_Options]) -> Any:
        """log(1 + x), accurate near 0 too. It is -inf at -1, and NaN below."""
log1p: _log1p
"""log(1 + x), accurate near 0 too. It is -inf at -1, and NaN below."""

class _log2(Kernel):
    def __call__(self, x: Any, out: Any = None, **options: Unpack[_Options]) -> Any:
        """The logarithm to base 2. Exact for powers of 2."""
log2: _log2
"""The logarithm to base 2. Exact for powers of 2."""

class _log_ndtr(Kernel):
    def __call__(self, x: Any, out: Any = None, **options: Unpack[_Options]) -> Any:
        """log(Φ(x)), accurate where Φ(x) underflows and where it rounds to 1."""
log_ndtr: _log_ndtr
"""log(Φ(x)), accurate where Φ(x) underflows and where it rounds to 1."""

class _log_sigmoid(Kernel):
    def __call__(self, x: Any, out: Any = None, **options: Unpack[_Options]) -> Any:
        """log(sigmoid(x)), accurate where sigmoid(x) underflows and where it rounds to 1."""
log_sigmoid: _log_sigmoid
"""log(sigmoid(x)), accurate where sigmoid(x) underflows and where it rounds to 1."""
log_expit: _log_sigmoid
"""log(sigmoid(x)), accurate where sigmoid(x) underflows and where it rounds to 1."""

class _logaddexp(Kernel):
    def __call__(self, x1: Any, x2: Any, out: Any = None, **options: Unpack[_Options]) -> Any:
        """log(exp(x1) + exp(x2)), with no overflow or underflow on the way."""
logaddexp: _logaddexp
"""log(exp(x1) + exp(x2)), with no overflow or underflow on the way."""

class _logit(Kernel):
    def __call__(self, x: Any, eps: Any = None, out: Any = None, **options: Unpack[_Options]) -> Any:
        """The inverse of sigmoid, log(x/(1 - x)). Unless eps is None or negative, x is first clipped to [eps, 1 - eps]."""
logit: _logit
"""The inverse of sigmoid, log(x/(1 - x)). Unless eps is None or negative, x is first clipped to [eps, 1 - eps]."""

class _maximum(Kernel):
    def __call__(self, x1: Any, x2: Any, out: Any = None, **options: Unpack[_Options]) -> Any:
        """The greater of x1 and x2. NaN if either is NaN; +0 is above -0."""
maximum: _maximum
"""The greater of x1 and x2. NaN if either is NaN; +0 is above -0."""

class _minimum(Kernel):
    def __call__(self, x1: Any, x2: Any, out: Any = None, **options: Unpack[_Options]) -> Any:
        """The lesser of x1 and x2. NaN if either is NaN; -0 is below +0."""
minimum: _minimum
"""The lesser of x1 and x2. NaN if either is NaN; -0 is below +0."""

class _mish(Kernel):
    def __call__(self, x: Any, out: Any = None, **options: Unpack[_Options]) -> Any:
        """The smooth activation x·tanh(softplus(x))."""
mish: _mish
"""The smooth activation x·tanh(softplus(x))."""

class _ndtr(Kernel):
    def __call__(self, x: Any, out: Any = None, **options: Unpack[_Options]) -> Any:
        """Φ(x), the probability that a standard normal variable is below x."""
ndtr: _ndtr
"""Φ(x), the probability that a standard normal variable is below x."""

class _ndtri(Kernel):
    def __call__(self, p: Any, out: Any = None, **options: Unpack[_Options]) -> Any:
        """The normal quantile: the x for which ndtr(x) = p. It is -inf at 0, +inf at 1, and NaN beyond those."""
ndtri: _ndtri
"""The normal quantile: the x for which ndtr(x) = p. It is -inf at 0, +inf at 1, and NaN beyond those."""

class _pow(Kernel):
    def __call__(self, x1: Any, x2: Any, out: Any = None, **options: Unpack[_Options]) -> Any:
        """x1 to the power x2, with C's special cases. Exact for whole numbers, where the type holds the result."""
pow: _pow
"""x1 to the power x2, with C's special cases. Exact for whole numbers, where the type holds the result."""

class _reglu(Kernel):
    def __call__(self, gate: Any, value: Any, out: Any = None, **options: Unpack[_Options]) -> Any:
        """The gated unit relu(gate)·value."""
reglu: _reglu
"""The gated unit relu(gate)·value."""

class _relu(Kernel):
    def __call__(self, x: Any, out: Any = None, **options: Unpack[_Options]) -> Any:
        """The rectifier, maximum(x, 0)."""
relu: _relu
"""The rectifier, maximum(x, 0)."""

class _relu6(Kernel):
    def __call__(self, x: Any, out: Any = None, **options: Unpack[_Options]) -> Any:
        """The capped rectifier, minimum(relu(x), 6)."""
relu6: _relu6
"""The capped rectifier, minimum(relu(x), 6)."""

class _rgamma(Kernel):
    def __call__(self, x: Any, out: Any = None, **options: Unpack[_Options]) -> Any:
        """1/Γ(x). It is +0 at the negative integers."""
rgamma: _rgamma
"""1/Γ(x). It is +0 at the negative integers."""

class _round(Kernel):
    def __call__(self, x: Any, out: Any = None, **options: Unpack[_Options]) -> Any:
        """The nearest whole number, and the even one in a tie."""
round: _round
"""The nearest whole number, and the even one in a tie."""

class _rsqrt(Kernel):
    def __call__(self, x: Any, out: Any = None, **options: Unpack[_Options]) -> Any:
        """The reciprocal square root, 1/√x. It is ±inf at ±0, and NaN below."""
rsqrt: _rsqrt
"""The reciprocal square root, 1/√x. It is ±inf at ±0, and NaN below."""

class _selu(Kernel):
    def __call__(self, x: Any, out: Any = None, **options: Unpack[_Options]) -> Any:
        """The self-normalising unit, about 1.0507·elu(x, 1.6733)."""
selu: _selu
"""The self-normalising unit, about 1.0507·elu(x, 1.6733)."""

class _sigmoid(Kernel):
    def __call__(self, x: Any, out: Any = None, **options: Unpack[_Options]) -> Any:
        """The logistic function, 1/(1 + exp(-x))."""
sigmoid: _sigmoid
"""The logistic function, 1/(1 + exp(-x))."""
expit: _sigmoid
"""The logistic function, 1/(1 + exp(-x))."""

class _sign(Kernel):
    def __call__(self, x: Any, out: Any = None, **options: Unpack[_Options]) -> Any:
        """1 above zero, and -1 below. A zero or a NaN stays as it is."""
sign: _sign
"""1 above zero, and -1 below. A zero or a NaN stays as it is."""

class _silu(Kernel):
    def __call__(self, x: Any, out: Any = None, **options: Unpack[_Options]) -> Any:
        """The sigmoid linear unit, or swish: x·sigmoid(x)."""
silu: _silu
"""The sigmoid linear unit, or swish: x·sigmoid(x)."""

class _sin(Kernel):
    def __call__(self, x: Any, out: Any = None, **options: Unpack[_Options]) -> Any:
        """The sine of x radians, accurate for the largest x too."""
sin: _sin
"""The sine of x radians, accurate for the largest x too."""

class _sinh(Kernel):
    def __call__(self, x: Any, out: Any = None, **options: Unpack[_Options]) -> Any:
        """The hyperbolic sine, (exp(x) - exp(-x))/2."""
sinh: _sinh
"""The hyperbolic sine, (exp(x) - exp(-x))/2."""

class _sinpi(Kernel):
    def __call__(self, x: Any, out: Any = None, **options: Unpack[_Options]) -> Any:
        """sin(πx). It is exact at multiples of ½, and its zeros have the sign of x."""
sinpi: _sinpi
"""sin(πx). It is exact at multiples of ½, and its zeros have the sign of x."""

class _softplus(Kernel):
    def __call__(self, x: Any, beta: Any = 1.0, out: Any = None, **options: Unpack[_Options]) -> Any:
        """log(1 + exp(beta·x))/beta: a smooth relu."""
softplus: _softplus
"""log(1 + exp(beta·x))/beta: a smooth relu."""

class _sqrt(Kernel):
    def __call__(self, x: Any, out: Any = None, **options: Unpack[_Options]) -> Any:
        """The square root, correctly rounded. It is NaN below 0."""
sqrt: _sqrt
"""The square root, correctly rounded. It is NaN below 0."""

class _swiglu(Kernel):
    def __call__(self, gate: Any, value: Any, out: Any = None, **options: Unpack[_Options]) -> Any:
        """The gated unit silu(gate)·value."""
swiglu: _swiglu
"""The gated unit silu(gate)·value."""

class _tan(Kernel):
    def __call__(self, x: Any, out: Any = None, **options: Unpack[_Options]) -> Any:
        """The tangent of x radians, accurate for the largest x too."""
tan: _tan
"""The tangent of x radians, accurate for the largest x too."""

class _tanh(Kernel):
    def __call__(self, x: Any, out: Any = None, **options: Unpack[_Options]) -> Any:
        """The hyperbolic tangent, sinh(x)/cosh(x)."""
tanh: _tanh
"""The hyperbolic tangent, sinh(x)/cosh(x)."""

class _trigamma(Kernel):
    def __call__(self, x: Any, out: Any = None, **options: Unpack[_Options]) -> Any:
        """ψ′(x), the second derivative of log Γ(x). It is +inf at 0 and the negative integers."""
trigamma: _trigamma
"""ψ′(x), the second derivative of log Γ(x). It is +inf at 0 and the negative integers."""

class _trunc(Kernel):
    def __call__(self, x: Any, out: Any = None, **options: Unpack[_Options]) -> Any:
        """x without its fraction: rounded towards 0."""
trunc: _trunc
"""x without its fraction: rounded towards 0."""

class _where(Kernel):
    def __call__(self, condition: Any, x1: Any, x2: Any, out: Any = None, **options: Unpack[_Options]) -> Any:
        """x1 where the condition holds, and x2 elsewhere. A number holds unless it is zero."""
where: _where
"""x1 where the condition holds, and x2 elsewhere. A number holds unless it is zero."""

class _xlog1py(Kernel):
    def __call__(self, x: Any, y: Any, out: Any = None, **options: Unpack[_Options]) -> Any:
        """x·log(1 + y), and 0 where x is 0 unless y is NaN."""
xlog1py: _xlog1py
"""x·log(1 + y), and 0 where x is 0 unless y is NaN."""

class _xlogy(Kernel):
    def __call__(self, x: Any, y: Any, out: Any = None, **options: Unpack[_Options]) -> Any:
        """x·log(y), and 0 where x is 0 unless y is NaN."""
xlogy: _xlogy
"""x·log(y), and 0 where x is 0 unless y is NaN."""
