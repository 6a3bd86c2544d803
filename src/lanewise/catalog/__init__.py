"""The built-in functions: a package for each family, whose `__all__` lists its public names."""

from lanewise.catalog.activations import *
from lanewise.catalog.elementary import *
from lanewise.catalog.exact import *
from lanewise.catalog.gammas import *
from lanewise.catalog.gelus import *
from lanewise.catalog.normal import *
from lanewise.catalog.trigonometry import *
from lanewise.dispatch import Kernel
from lanewise.lang.values import BUILT_INS as _BUILT_INS

_BY_NAME = {name: value for name, value in sorted(globals().items()) if isinstance(value, Kernel)}
_BUILT_INS.update(_BY_NAME)


def functions() -> dict[str, Kernel]:
    """The built-in kernels by name, other names for the same kernel included."""
    return dict(_BY_NAME)
