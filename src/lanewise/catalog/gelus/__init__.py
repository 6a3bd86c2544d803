"""The Gaussian error linear unit, its two approximations, and their gated units."""

from lanewise.catalog.gelus.exact_form import gelu
from lanewise.catalog.gelus.gated_units import geglu, geglu_quick, geglu_tanh
from lanewise.catalog.gelus.sigmoid_forms import gelu_quick, gelu_tanh

gelu_erf = gelu

__all__ = ["geglu", "geglu_quick", "geglu_tanh", "gelu", "gelu_erf", "gelu_quick", "gelu_tanh"]
