"""NumPy arrays, lists and numbers."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from lanewise.arrays.calls import Call, Callee, layout_key
from lanewise.arrays.numpy_types import PYTHON_NUMBERS, signature_of, to_dtype, typed_number
from lanewise.arrays.subclasses import overrides_ufuncs, wrap
from lanewise.compiler.signatures import Signature
from lanewise.runtimes.cpu.direct_calls import try_direct_first, with_direct_call, with_shorter_call
from lanewise.runtimes.cpu.loops import Loop
from lanewise.runtimes.cpu.repeats import repeater
from lanewise.runtimes.cpu.splitting import call_in_pieces, large_from
from lanewise.runtimes.cpu.ufuncs import DTypes, first_loop, make_ufunc
from lanewise.runtimes.cpu.walks import OWN_POOL, Pool

_GRAINS_WORTH_A_WALK, _MOST_LAYOUTS = 8, 64
PLAIN = frozenset({np.ndarray, type(None), *PYTHON_NUMBERS})
# A copy of such an array could be huge, or lose its device, its units or its missing values.
_FOREIGN = ("__array__", "__array_namespace__", "__array_function__", "__dlpack__", "__cuda_array_interface__")


def single_loop(kernel: Callee, signature: Signature) -> tuple[np.ufunc, DTypes]:
    """A ufunc for one signature, and its dtypes. It converts mixed types in its own registers."""
    key = ("cpu", signature)
    if key not in kernel.compiled:
        loop = Loop(kernel.definition, signature)
        dtypes = [to_dtype(type_) for type_ in loop.types]
        ufunc = make_ufunc(kernel.definition.name, "", [(dtypes, loop)])
        kernel.compiled.setdefault(key, (ufunc, dtypes))
    return kernel.compiled[key]


def run(
    ufunc: np.ufunc,
    dtypes: DTypes,
    operands: Sequence[Any],
    out: tuple[Any, ...],
    options: dict[str, Any],
    pool: Pool = OWN_POOL,
) -> Any:
    """Calls a `single_loop`, in pieces if the arrays are large."""
    arrays = [x for x in (*operands, *out, options.get("where")) if isinstance(x, np.ndarray)]
    outs = out or (None,) * ufunc.nout
    size = _broadcast_size(arrays) if arrays else 1
    if size >= large_from(first_loop(ufunc)) and _can_split(ufunc, arrays, outs):
        results = call_in_pieces(ufunc, dtypes, operands, outs, options, pool)
        return wrap(results, operands, outs, options)
    return ufunc(*operands, out=out if out[1:] else out[0], **options) if out else ufunc(*operands, **options)


def _can_split(ufunc: np.ufunc, arrays: Sequence[Any], outs: Sequence[Any]) -> bool:
    are_arrays = all(out is None or isinstance(out, np.ndarray) for out in outs)
    return are_arrays and len(outs) == ufunc.nout and not any(map(overrides_ufuncs, arrays))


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


def as_mask(name: str, where: Any) -> Any:
    """As in NumPy, an array has to hold booleans, and anything else is taken for its truth."""
    return where if isinstance(where, np.ndarray | bool) else np.asarray(as_operand(name, where), bool)


def _shortcut_key(operand: Any) -> Any:
    if type(operand) is np.ndarray:
        return operand.dtype
    return type(operand) if isinstance(operand, (*PYTHON_NUMBERS, np.generic)) else None


def _shortcut(ufunc: Callable[..., Any], dtypes: DTypes, operands: Sequence[Any]) -> Callable[..., Any]:
    """It gives None for a Python integer that is out of range, and so leaves that to `typed_number`."""
    classes = set(map(type, operands))
    is_alone = classes <= {*PYTHON_NUMBERS}  # then NumPy would choose an integer's type by its size
    if int not in classes or not (is_alone or any(dtype.kind in "iu" for dtype in dtypes)):
        return ufunc
    makers = [dtype.type for dtype in dtypes]

    def unless_out_of_range(*args: Any) -> Any:
        try:
            if is_alone:
                return ufunc(*[make(x) if type(x) is int else x for make, x in zip(makers, args, strict=False)])
            return ufunc(*args)
        except OverflowError:
            return None

    return unless_out_of_range


def _set_direct(kernel: Callee, direct: Any) -> None:
    parameters = kernel.definition.signature.parameters.values()
    if direct is not kernel.direct:
        kernel.direct = direct
        if all(p.kind is not p.KEYWORD_ONLY for p in parameters):
            try_direct_first(type(kernel))  # each kernel has a class of its own


def remember_stand_in(kernel: Callee, stand_in: Callee) -> None:
    """It serves the calls that leave out the kernel's last operand."""
    if stand_in.direct:
        _set_direct(kernel, with_shorter_call(kernel.direct, kernel.definition.arity, stand_in))


def _remember_types(call: Call, key: tuple[Any, ...], ufunc: np.ufunc, dtypes: DTypes) -> None:
    kernel, loop = call.kernel, first_loop(ufunc)
    kernel.shortcuts[key if len(key) > 1 else key[0]] = _shortcut(ufunc, dtypes, call.operands)
    kernel.large = min(kernel.large, _GRAINS_WORTH_A_WALK * loop.grain)
    _set_direct(kernel, with_direct_call(kernel.direct, call.operands, dtypes, loop))


def _remember_layout(call: Call, ufunc: np.ufunc, dtypes: DTypes, operands: Sequence[Any], returned: Any) -> None:
    """For a call that the shortcut for its types has turned down."""
    results, layouts = returned if ufunc.nout > 1 else (returned,), call.kernel.layouts
    size, loop = results[0].size, first_loop(ufunc)
    walks = not call.out and size >= _GRAINS_WORTH_A_WALK * loop.grain
    way = (walks and repeater(ufunc, dtypes, operands, results)) or (size < large_from(loop) and ufunc)
    if way:
        if len(layouts) >= _MOST_LAYOUTS:
            layouts.clear()
        layouts[layout_key(*call.operands, *call.out)] = _shortcut(way, dtypes, call.operands)


def apply(call: Call) -> Any:
    definition, options = call.kernel.definition, dict(call.options)
    operands = [as_operand(call.name, operand) for operand in call.operands]
    for out in call.out:
        if not (out is None or out is ... or hasattr(out, "__array_ufunc__")):
            arguments = ", ".join(definition.names)
            raise TypeError(f"{call.name}({arguments}, out) takes an array for `out`, not {type(out).__name__}")
    signature = signature_of(definition, operands, options.pop("dtype", None), options.get("casting", "same_kind"))
    ufunc, dtypes = single_loop(call.kernel, signature)
    key = tuple(map(_shortcut_key, call.operands))
    is_plain = not call.options and not any(part is None for part in key)
    is_known = (key if len(key) > 1 else key[0]) in call.kernel.shortcuts
    if is_plain and not is_known:
        _remember_types(call, key, ufunc, dtypes)
    for place, x in enumerate(operands):
        if type(x) in PYTHON_NUMBERS:
            operands[place] = typed_number(definition, place, x, dtypes[place])
    if "where" in options:
        options["where"] = as_mask(call.name, options["where"])
    returned = run(ufunc, dtypes, operands, call.out, options)
    if is_plain and is_known and [*map(type, call.out)] in ([], [np.ndarray]):
        _remember_layout(call, ufunc, dtypes, operands, returned)
    return returned
