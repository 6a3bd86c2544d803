"""Special functions and activations, written once and compiled for SIMD CPUs and GPUs."""

import importlib as _importlib
import typing as _typing

from lanewise.catalog import *
from lanewise.catalog import functions as functions
from lanewise.dispatch import Kernel as Kernel
from lanewise.dispatch import kernel as kernel
from lanewise.runtimes import BackendError as BackendError
from lanewise.runtimes import backends as backends
from lanewise.runtimes.cpu.threads import get_num_threads as get_num_threads
from lanewise.runtimes.cpu.threads import set_num_threads as set_num_threads

if _typing.TYPE_CHECKING:
    from lanewise.arrays.on_device import to_device as to_device
    from lanewise.export import source as source
    from lanewise.fitting.approximation import approximate as approximate
    from lanewise.gradients import grad as grad
else:
    # Imported on first use, so that `import lanewise` stays quick.
    _HOMES = {
        "approximate": "fitting.approximation",
        "grad": "gradients",
        "source": "export",
        "to_device": "arrays.on_device",
    }

    def __getattr__(name):
        if name not in _HOMES:
            raise AttributeError(f"module 'lanewise' has no attribute {name!r}")
        return globals().setdefault(name, getattr(_importlib.import_module(f"lanewise.{_HOMES[name]}"), name))

    def __dir__():
        return sorted({*globals(), *_HOMES})
