"""CuPy arrays. They run on their own device, in CuPy's current stream there, with results from its allocator."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import Any

import cupy
import numpy as np

from lanewise.arrays.calls import Call, Callee, returned
from lanewise.arrays.checks import check_outputs, common_shape
from lanewise.arrays.numpy_types import PYTHON_NUMBERS, signature_of, to_dtype
from lanewise.runtimes import load

cuda = load("cuda")


def _is_array(x: Any) -> bool:
    return isinstance(x, cupy.ndarray)


def _common_device(call: Call, arrays: Sequence[Any]) -> int:
    if call.backend not in (None, "cuda"):
        load(call.backend)  # a misspelt name has its own message
        raise ValueError(
            f"{call.name} runs CuPy arrays on cuda, not {call.backend}; cupy.asnumpy(x) copies to the host"
        )
    for x in arrays:
        if not _is_array(x):
            raise TypeError(f"{call.name} cannot mix CuPy arrays with {type(x).__name__}; convert by cupy.asarray(x)")
    devices = {x.data.device_id for x in arrays}
    if len(devices) > 1:
        raise ValueError(f"{call.name} has arrays on CUDA devices {sorted(devices)}; move them to one")
    return devices.pop()


def _allocate(shape: tuple[int, ...], dtype: np.dtype[Any], order: str | None, operands: Sequence[Any]) -> Any:
    arrays = list(filter(_is_array, operands))
    if order == "A":
        order = "F" if all(x.flags.f_contiguous and not x.flags.c_contiguous for x in arrays) else "C"
    if order not in (None, "K"):
        return cupy.empty(shape, dtype, order)
    model = next((x for x in arrays if x.shape == shape and 0 not in x.strides), None)
    return cupy.empty(shape, dtype) if model is None else cupy.empty_like(model, dtype)


def _view(name: str, x: Any) -> Any:
    size = x.itemsize
    if any(offset % size for offset in (x.data.ptr, *x.strides)) or not x.dtype.isnative:
        raise ValueError(f"{name} takes CuPy arrays whose elements are aligned, and in the GPU's byte order")
    return cuda.View(x.data.ptr, x.shape, [stride // size for stride in x.strides])


def _overlaps(x: Any, out: Any) -> bool:
    """In any way but element for element."""
    is_same = (x.data.ptr, x.shape, x.strides, x.itemsize) == (out.data.ptr, out.shape, out.strides, out.itemsize)
    return not is_same and cupy.may_share_memory(x, out)


class _Shortcut:
    """Skips the checks for dense arrays of one shape on the current device, once their types have been seen."""

    def __init__(self, kernel: Callee) -> None:
        self._kernel = kernel
        self.known: dict[Hashable, tuple[Any, np.dtype[Any]]] = {}

    def __call__(self, *operands: Any) -> Any:
        arity, device = self._kernel.definition.arity, cupy.cuda.runtime.getDevice()
        key, arguments, shape = [device], list(operands), None
        for place, x in enumerate(operands):
            if type(x) is cupy.ndarray:
                shape, arguments[place] = x.shape if shape is None else shape, x.data.ptr
                if (
                    x.shape != shape
                    or not x.flags.c_contiguous
                    or x.data.device_id != device
                    or x.data.ptr % x.itemsize
                ):
                    break
                key.append(x.dtype)
        else:
            if len(operands) == arity and (known := self.known.get(tuple(key))):
                result = cupy.ndarray(shape, known[1])
                known[0].flat(cupy.cuda.get_current_stream(device).ptr, result.size, *arguments, result.data.ptr)
                return result
        return apply(Call(self._kernel, operands[:arity], operands[arity:], None, {}))


def _remember(call: Call, launcher: Any, device: int) -> None:
    classes = tuple(map(type, call.operands))
    if len(launcher.result_types) == 1 and cupy.ndarray in classes and {cupy.ndarray, *PYTHON_NUMBERS} >= set(classes):
        shortcut: Any = call.kernel.shortcuts.setdefault(classes if classes[1:] else classes[0], _Shortcut(call.kernel))
        key = (device, *(x.dtype for x in call.operands if _is_array(x)))
        shortcut.known[key] = launcher, to_dtype(launcher.result_types[0])


def apply(call: Call) -> Any:
    operands = [x[()] if type(x) is np.ndarray and not x.ndim else x for x in call.operands]
    numbers = tuple(isinstance(x, (*PYTHON_NUMBERS, np.generic)) for x in operands)
    mask = call.options.get("where", True)
    inputs = [x for x, is_number in zip(operands, numbers, strict=True) if not is_number]
    given = [out for out in call.out if out is not None]
    arrays = inputs + given + [mask] * (not isinstance(mask, bool | np.bool))
    device = _common_device(call, arrays)
    shape = common_shape(call.name, arrays, given)
    casting = call.options.get("casting", "same_kind")
    signature = signature_of(call.kernel.definition, operands, call.options.get("dtype"), casting)
    launcher = cuda.launcher(call.kernel, signature, numbers, device)
    dtypes = [to_dtype(type_) for type_ in launcher.result_types]
    check_outputs(call, launcher.result_types)
    if _is_array(mask) and mask.dtype != bool:
        raise TypeError(f"{call.name} takes booleans for `where`, not {mask.dtype}")

    def takes_result(out: Any, dtype: np.dtype[Any]) -> bool:
        return out is not None and mask is True and out.dtype == dtype and not any(_overlaps(x, out) for x in inputs)

    outs = call.out or [None] * len(dtypes)
    with cupy.cuda.Device(device):
        results = [
            out if takes_result(out, dtype) else _allocate(shape, dtype, call.options.get("order"), operands)
            for out, dtype in zip(outs, dtypes, strict=True)
        ]
        arguments = [
            _view(call.name, x) if _is_array(x) else x.item() if isinstance(x, np.generic) else x
            for x in (*operands, *results)
        ]
        launcher.strided(cupy.cuda.get_current_stream().ptr, shape, arguments)
        for place, out in enumerate(outs):
            if out is not None and out is not results[place]:
                if _is_array(mask) or mask:
                    cupy.copyto(out, results[place], "unsafe", mask if _is_array(mask) else None)
                results[place] = out
    if not call.options:
        _remember(call, launcher, device)
    return returned(results)
