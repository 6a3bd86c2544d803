"""NumPy arrays, lists and numbers."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from lanewise.arrays.calls import Call, Callee
from lanewise.arrays.numpy_types import PYTHON_NUMBERS, signature_of, to_dtype
from lanewise.compiler.signatures import Signature, specialise
from lanewise.runtimes.cpu.direct_calls import with_direct_call
from lanewise.runtimes.cpu.loops import Loop
from lanewise.runtimes.cpu.splitting import LARGE, call_in_pieces
from lanewise.runtimes.cpu.threads import get_num_threads
from lanewise.runtimes.cpu.ufuncs import DTypes, first_loop, make_ufunc

PLAIN = frozenset({np.ndarray, type(None), *PYTHON_NUMBERS})
# A copy of such an array could be huge, or lose its device, its units or its missing values.
_FOREIGN = ("__array__", "__array_namespace__", "__array_function__", "__dlpack__", "__cuda_array_interface__")


def single_loop(kernel: Callee, signature: Signature) -> tuple[np.ufunc, DTypes]:
    """A ufunc for one signature, and its dtypes. It converts mixed types in its own registers."""
    key = ("cpu", signature)
    if key not in kernel.compiled:
        loop = Loop(specialise(kernel.definition, signature))
        dtypes = [to_dtype(type_) for type_ in loop.types]
        ufunc = make_ufunc(kernel.definition.name, "", [(dtypes, loop)], lambda *_: dtypes)
        kernel.compiled.setdefault(key, (ufunc, dtypes))
    return kernel.compiled[key]


def run(
    ufunc: np.ufunc,
    dtypes: DTypes,
    operands: Sequence[Any],
    out: tuple[Any, ...],
    options: dict[str, Any],
    threads: Callable[[], int] = get_num_threads,
) -> Any:
    """Calls a `single_loop`, in pieces if the arrays are large."""
    arrays = [x for x in (*operands, *out, options.get("where")) if isinstance(x, np.ndarray)]
    if arrays and _broadcast_size(arrays) >= LARGE and all(type(x) is np.ndarray for x in arrays):
        outs = out or (None,) * ufunc.nout
        results = call_in_pieces(ufunc, operands, outs, dtypes[ufunc.nin :], options, threads())
        return results[0] if len(results) == 1 else tuple(results)
    return ufunc(*operands, out=out, **options) if out else ufunc(*operands, **options)


def _broadcast_size(arrays: Sequence[Any]) -> int:
    try:
        return arrays[0].size if len(arrays) == 1 else np.broadcast(*arrays[:64]).size
    except ValueError:  # the ufunc has the clearer message
        return 0


def as_operand(name: str, operand: Any) -> Any:
    """A Python number, or something with a NumPy dtype."""
    if type(operand) in PYTHON_NUMBERS or isinstance(operand, np.ndarray | np.generic):
        return operand
    if any(hasattr(operand, protocol) for protocol in _FOREIGN):
        kind = f"{type(operand).__module__.partition('.')[0]} arrays"
        raise TypeError(f"{name} does not take {kind}; to copy one to the host, pass np.asarray(x)")
    return np.asarray(operand)


def _shortcut_key(operand: Any) -> Any:
    if type(operand) is np.ndarray:
        return operand.dtype
    return type(operand) if isinstance(operand, (*PYTHON_NUMBERS, np.generic)) else None


def _with_typed_numbers(ufunc: np.ufunc, dtypes: DTypes) -> Callable[..., Any]:
    """With no array beside it, NumPy makes an object of a Python integer past 64 bits."""
    makers = [dtype.type for dtype in dtypes]
    return lambda *args: ufunc(*(make(x) if type(x) is int else x for make, x in zip(makers, args, strict=False)))


def apply(call: Call) -> Any:
    operands = [as_operand(call.name, operand) for operand in call.operands]
    options = dict(call.options)
    signature = signature_of(call.kernel.definition, operands, options.pop("dtype", None))
    ufunc, dtypes = single_loop(call.kernel, signature)
    only_numbers = all(type(operand) in PYTHON_NUMBERS for operand in operands)
    shortcut = _with_typed_numbers(ufunc, dtypes) if only_numbers and int in map(type, operands) else ufunc
    key = tuple(map(_shortcut_key, call.operands))
    if not call.options and not any(part is None for part in key):
        call.kernel.shortcuts[key if len(key) > 1 else key[0]] = shortcut
        call.kernel.direct = with_direct_call(call.kernel.direct, operands, dtypes, first_loop(ufunc))
    if only_numbers:
        operands = [dtype.type(operand) for dtype, operand in zip(dtypes, operands, strict=False)]
    if isinstance(options.get("where"), list | tuple):
        options["where"] = np.asarray(options["where"])
    return run(ufunc, dtypes, operands, call.out, options)
