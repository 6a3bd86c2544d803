"""Special functions and activations, written once and compiled for SIMD CPUs and GPUs."""

import importlib as _importlib
import typing as _typing

from lanewise.catalog import functions as functions
from lanewise.dispatch import Kernel as Kernel
from lanewise.dispatch import kernel as kernel
from lanewise.lang.built_ins import BUILT_INS as _BUILT_INS
from lanewise.runtimes import BackendError as BackendError
from lanewise.runtimes import backends as backends
from lanewise.runtimes.cpu.threads import get_num_threads as get_num_threads
from lanewise.runtimes.cpu.threads import set_num_threads as set_num_threads

if _typing.TYPE_CHECKING:
    from lanewise.arrays.on_device import to_device as to_device
    from lanewise.catalog import *
    from lanewise.export import source as source
    from lanewise.fitting.approximation import approximate as approximate
    from lanewise.gradients import grad as grad
else:
    # These are imported on first use, so that `import lanewise` stays quick.
    _HOMES = _BUILT_INS.homes | {
        "approximate": ("lanewise.fitting.approximation", "approximate"),
        "grad": ("lanewise.gradients", "grad"),
        "source": ("lanewise.export", "source"),
        "to_device": ("lanewise.arrays.on_device", "to_device"),
    }
    __all__ = ["BackendError", "Kernel", "backends", "functions", "get_num_threads", "kernel", "set_num_threads"]
    __all__ += _HOMES

    def __getattr__(name):
        if name not in _HOMES:
            raise AttributeError(f"module 'lanewise' has no attribute {name!r}")
        module, attribute = _HOMES[name]
        return globals().setdefault(name, getattr(_importlib.import_module(module), attribute))

    def __dir__():
        return sorted({*globals(), *_HOMES})
