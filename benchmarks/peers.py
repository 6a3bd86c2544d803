"""The other libraries' forms of each function, on the CPU.

A peer takes a name and NumPy arrays, and gives a call that is ready to time, or None if it has no such function.
"""

from __future__ import annotations

import ctypes
import functools
import importlib.metadata
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import jax
import jax.scipy.special
import numpy as np
import onnx.helper
import onnxruntime
import scipy.special
import torch

from lanewise.names import find, names_of

jax.config.update("jax_enable_x64", True)
onnxruntime.set_default_logger_severity(4)

Ready: TypeAlias = Callable[[], Any] | None


def named(name: str, *modules: Any) -> Any:
    names = names_of(find(name))
    return next((getattr(module, other) for module in modules for other in names if hasattr(module, other)), None)


def _composed(name: str, own: Callable[[str], Any]) -> Any:
    """What a library's users write where it has no function of that name. `own` finds its other functions."""
    gates = {"reglu": "relu", "swiglu": "silu"} | {f"geglu{form}": f"gelu{form}" for form in ("", "_tanh", "_quick")}
    if name in gates and (activation := own(gates[name])):
        return lambda gate, value: activation(gate) * value
    if name == "gelu_quick" and (sigmoid := own("sigmoid")):
        return lambda x: x * sigmoid(1.702 * x)
    return None


def torch_function(name: str) -> Any:
    functional = torch.nn.functional
    renamed = {
        "gelu_tanh": functools.partial(functional.gelu, approximate="tanh"),
        "log_sigmoid": functional.logsigmoid,
        "trigamma": functools.partial(torch.polygamma, 1),
        "where": lambda condition, a, b: torch.where(condition != 0, a, b),
    }
    return renamed.get(name) or named(name, torch.special, functional, torch) or _composed(name, torch_function)


def jax_function(name: str) -> Any:
    renamed = {
        "gelu": functools.partial(jax.nn.gelu, approximate=False),
        "gelu_tanh": jax.nn.gelu,
        "hardsigmoid": jax.nn.hard_sigmoid,
        "hardswish": jax.nn.hard_swish,
        "trigamma": functools.partial(jax.scipy.special.polygamma, 1),
        "erfinv": jax.lax.erf_inv,
        "rsqrt": jax.lax.rsqrt,
    }
    return renamed.get(name) or named(name, jax.scipy.special, jax.numpy, jax.nn) or _composed(name, jax_function)


def scipy_function(name: str) -> Any:
    return functools.partial(scipy.special.polygamma, 1) if name == "trigamma" else named(name, scipy.special)


def _numpy(name: str, inputs: Sequence[np.ndarray]) -> Ready:
    return (function := named(name, np)) and functools.partial(function, *inputs)


def _scipy(name: str, inputs: Sequence[np.ndarray]) -> Ready:
    return (function := scipy_function(name)) and functools.partial(function, *inputs)


def _torch(name: str, inputs: Sequence[np.ndarray]) -> Ready:
    tensors = [torch.from_numpy(x.view(f"i{x.itemsize}")).view(getattr(torch, x.dtype.name)) for x in inputs]
    return (function := torch_function(name)) and functools.partial(function, *tensors)


def _jax(name: str, inputs: Sequence[np.ndarray]) -> Ready:
    if not (function := jax_function(name)):
        return None
    compiled, arrays = jax.jit(function), [jax.device_put(x, jax.devices("cpu")[0]) for x in inputs]
    return lambda: compiled(*arrays).block_until_ready()


_ONNX_OPERATORS = {
    "gelu_tanh": ("Gelu", {"approximate": "tanh"}),
    "gelu_quick": ("QuickGelu", {"domain": "com.microsoft"}),
    "hardsigmoid": ("HardSigmoid", {"alpha": 1 / 6}),
    "hardswish": ("HardSwish", {}),
    "leaky_relu": ("LeakyRelu", {}),
    "minimum": ("Min", {}),
    "maximum": ("Max", {}),
    "isnan": ("IsNaN", {}),
    "isinf": ("IsInf", {}),
}


def _onnx_runtime(name: str, inputs: Sequence[np.ndarray]) -> Ready:
    helper, names = onnx.helper, [f"x{place}" for place in range(len(inputs))]
    operator, attributes = _ONNX_OPERATORS.get(name, (name.capitalize(), {}))
    given = [helper.make_tensor_value_info(n, helper.np_dtype_to_tensor_dtype(inputs[0].dtype), [None]) for n in names]
    node = helper.make_node(operator, names, ["y"], **attributes)
    graph = helper.make_graph([node], name, given, [helper.make_empty_tensor_value_info("y")])
    versions = [helper.make_opsetid("", 21), helper.make_opsetid("com.microsoft", 1)]
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = torch.get_num_threads()
    feed = dict(zip(names, inputs, strict=True))
    try:
        model = helper.make_model(graph, opset_imports=versions, ir_version=10).SerializeToString()
        session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
        session.run(["y"], feed)
    except Exception:  # its errors for a missing operator or type share no other base
        return None
    return lambda: session.run(["y"], feed)[0]


_MKL_NAMES = {
    "gamma": "TGamma",
    "lgamma": "LGamma",
    "log": "Ln",
    "erfinv": "ErfInv",
    "erfcinv": "ErfcInv",
    "ndtr": "CdfNorm",
    "ndtri": "CdfNormInv",
    "rsqrt": "InvSqrt",
    "round": "Rint",
    "copysign": "CopySign",
}


@functools.cache
def _mkl_library() -> ctypes.CDLL | None:
    files = [file for mkl in importlib.metadata.distributions(name="mkl") for file in mkl.files or ()]
    return next((ctypes.CDLL(str(file.locate())) for file in files if "mkl_rt" in file.name), None)


def _mkl(name: str, inputs: Sequence[np.ndarray]) -> Ready:
    first = inputs[0]
    symbol = f"v{'sd'[first.itemsize // 8]}{_MKL_NAMES.get(name, name.capitalize())}"
    if first.itemsize < 4 or not (function := getattr(_mkl_library(), symbol, None)):
        return None
    out = np.empty_like(first)  # it is spared the allocation, which ctypes would make dear
    pointers = [ctypes.c_void_p(x.ctypes.data) for x in (*inputs, out)]
    return lambda: (function(first.size, *pointers), out)[1]


PEERS = {"NumPy": _numpy, "SciPy": _scipy, "PyTorch": _torch, "JAX": _jax, "ONNX Runtime": _onnx_runtime, "MKL": _mkl}


def ready_peers(name: str, inputs: Sequence[np.ndarray]) -> dict[str, Callable[[], Any]]:
    return {peer: call for peer, prepare in PEERS.items() if (call := prepare(name, inputs))}
