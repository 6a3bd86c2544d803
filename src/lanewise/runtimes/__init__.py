"""The back ends. Each is a module here, which is imported when it is first asked for."""

from __future__ import annotations

import importlib
from types import ModuleType

BACKENDS = ("cpu", "cuda", "opencl", "webgl", "webgpu")


class BackendError(RuntimeError):
    """A back end cannot run here, or failed. The message says what to do."""


def load(name: str) -> ModuleType:
    """A back end's module.

    Its `describe()` says what it runs on, or raises BackendError. Its `is_exact()` says whether that device has
    FMA, subnormals and exact division, and so gives the CPU's bits.
    """
    if name not in BACKENDS:
        raise ValueError(f"there is no back end {name!r}; choose from {', '.join(BACKENDS)}")
    try:
        return importlib.import_module(f"{__name__}.{name}")
    except ImportError as error:
        raise BackendError(f"the {name} back end needs `pip install 'lanewise[{name}]'` ({error})") from error


def backends() -> dict[str, str]:
    """For each back end, what it runs on; or why it cannot, and what to install."""

    def describe(name: str) -> str:
        try:
            return load(name).describe()
        except BackendError as error:
            return f"unavailable: {error}"

    return {name: describe(name) for name in BACKENDS}
