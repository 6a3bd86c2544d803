"""Special functions and activations, written once and compiled for SIMD CPUs and GPUs."""

import typing as _typing

from lanewise.built_ins import BUILT_INS as _BUILT_INS
from lanewise.catalog import functions as functions

if _typing.TYPE_CHECKING:
    from lanewise.arrays.device_arrays import to_device as to_device
    from lanewise.catalog import *
    from lanewise.dispatch import Kernel as Kernel
    from lanewise.dispatch import kernel as kernel
    from lanewise.export import source as source
    from lanewise.fitting.approximation import approximate as approximate
    from lanewise.gradients import grad as grad
    from lanewise.runtimes import BackendError as BackendError
    from lanewise.runtimes import backends as backends
    from lanewise.runtimes.cpu.threads import get_num_threads as get_num_threads
    from lanewise.runtimes.cpu.threads import set_num_threads as set_num_threads
else:
    # All is imported on first use, so that the command is in charge of Ctrl-C before anything slow is loaded.
    _MODULES = {
        "BackendError": "runtimes",
        "Kernel": "dispatch",
        "approximate": "fitting.approximation",
        "backends": "runtimes",
        "get_num_threads": "runtimes.cpu.threads",
        "grad": "gradients",
        "kernel": "dispatch",
        "set_num_threads": "runtimes.cpu.threads",
        "source": "export",
        "to_device": "arrays.device_arrays",
    }
    _HOMES = _BUILT_INS.homes | {name: (f"lanewise.{module}", name) for name, module in _MODULES.items()}
    __all__ = ["functions", *_HOMES]

    def __getattr__(name):
        if name not in _HOMES:
            raise AttributeError(f"module 'lanewise' has no attribute {name!r}")
        return globals().setdefault(name, _BUILT_INS.load(*_HOMES[name]))

    def __dir__():
        return sorted({*globals(), *_HOMES})
