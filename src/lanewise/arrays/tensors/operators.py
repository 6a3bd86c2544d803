# mypy: allow-untyped-calls
"""The one PyTorch operator that stands for every kernel, and its derivatives.

`register_autograd` would give it a forward-mode derivative of zero, so a Function is its autograd kernel.
"""

from __future__ import annotations

import sys
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor
from torch._C import _functorch
from torch._compile import _disable_dynamo

from lanewise.arrays.tensors.computing import can_bypass_dispatcher, compute, is_differentiated, tensors_among
from lanewise.arrays.tensors.layouts import common_device, new_results
from lanewise.arrays.tensors.promotion import DTYPES
from lanewise.arrays.tensors.shortcuts import compute_quickly
from lanewise.arrays.tensors.tasks import Step, Task

_LIBRARY = torch.library.Library("lanewise", "DEF")
_LIBRARY.define(
    "apply(str kernel, Tensor[] tensors, Scalar[]? numbers, int[] number_places, ScalarType dtype, int[] unrounded)"
    " -> Tensor[]",
    tags=(torch.Tag.pt2_compliant_tag,),
)


def untraced(function: Callable[..., Any]) -> Callable[..., Any]:
    """Keeps torch.compile out, where PyTorch calls back from compiled code. It does not load Dynamo to do so."""
    disabled = _disable_dynamo(function)
    return lambda *arguments: (disabled if "torch._dynamo" in sys.modules else function)(*arguments)


def _call_operator(task: Task, operands: Sequence[Any]) -> Sequence[Tensor]:
    if torch._C._is_tracing():  # torch.jit.trace cannot record a list of numbers
        types = [DTYPES[type_] for type_ in task.signature(operands).operands]
        operands = [x if isinstance(x, Tensor) else torch.full((), x, dtype=types[i]) for i, x in enumerate(operands)]
    places = [place for place, x in enumerate(operands) if not isinstance(x, Tensor)]
    numbers, dtype = [operands[place] for place in places] or None, DTYPES[task.result]
    return torch.ops.lanewise.apply.default(task.name, tensors_among(operands), numbers, places, dtype, task.unrounded)


def _unpack(
    name: str, tensors: list[Tensor], numbers: Any, places: list[int], dtype: torch.dtype, unrounded: list[int]
) -> tuple[Task, list[Any]]:
    operands = list(tensors)
    for place, number in zip(places, numbers or (), strict=True):
        operands.insert(place, number)
    return Task.named(name, dtype, unrounded), operands


def evaluate(task: Task, operands: Sequence[Any]) -> Sequence[Tensor]:
    """The results, by the shortest way that autograd, transforms, modes and subclasses allow."""
    if torch._C._are_functorch_transforms_active():
        if _functorch.peek_interpreter_stack().key() == _functorch.TransformType.Functionalize:
            return _call_operator(task, operands)  # that one takes no Function
        return _Elementwise.apply(task, *operands)
    tensors = tensors_among(operands)
    if is_differentiated(tensors) and can_bypass_dispatcher(tensors):
        return record(task, *operands)
    return compute_quickly(task, operands) or _call_operator(task, operands)


def _saved_operands(context: Any) -> list[Any]:
    saved = iter(context.saved_tensors)
    return [next(saved) if number is None else number for number in context.numbers]


def _is_old_batch(vector: Tensor) -> bool:
    """`is_grads_batched` and `jacobian(vectorize=True)` use an older vmap, which takes no rule from Python."""
    return _functorch.is_legacy_batchedtensor(vector)


def _by_products(task: Task, operands: Sequence[Any], terms: Sequence[tuple[Step, Tensor]]) -> list[Tensor]:
    """The sum of each step's partial derivatives times its vector, by PyTorch's own operators."""
    rows = [[p * vector for p in evaluate(task.then(step, ()), [*operands, 1])] for step, vector in terms]
    return [sum(column[1:], column[0]) for column in zip(*rows, strict=True)]


class _Elementwise(torch.autograd.Function):
    """Its arguments are a Task and the operands. Each derivative is another Task, and so has derivatives too."""

    @staticmethod
    def forward(task: Task, *operands: Any) -> tuple[Tensor, ...]:
        if results := compute_quickly(task, operands):
            return results
        with torch._C._AutoDispatchBelowAutograd():
            return tuple(_call_operator(task, operands))

    @staticmethod
    def setup_context(context: Any, inputs: tuple[Any, ...], output: tuple[Tensor, ...]) -> None:
        context.task, *operands = inputs
        context.numbers = [None if isinstance(x, Tensor) else x for x in operands]
        context.floats = [result.is_floating_point() for result in output]
        context.save_for_backward(*tensors_among(operands))
        context.save_for_forward(*tensors_among(operands))
        context.set_materialize_grads(False)  # zeros for an unused result would meet its infinite partials

    @staticmethod
    @untraced
    def backward(context: Any, *gradients: Tensor | None) -> tuple[Tensor | None, ...]:
        task, operands = context.task, _saved_operands(context)
        positions = tuple(place for place, needed in enumerate(context.needs_input_grad[1:]) if needed)
        given = {place: g for place, g in enumerate(gradients) if g is not None and context.floats[place]}
        if not given:
            return (None,) * (1 + len(operands))
        if any(map(_is_old_batch, given.values())):
            found: Sequence[Tensor] = _by_products(
                task, operands, [(Step(positions, (r,)), g) for r, g in given.items()]
            )
        else:
            shape, dtype = next(iter(given.values())).shape, DTYPES[task.result]
            wanted = [operands[position] for position in positions]
            unrounded = [place for place, x in enumerate(wanted) if x.shape != shape or x.dtype != dtype]
            found = evaluate(task.then(Step(positions, tuple(given)), unrounded), [*operands, *given.values()])
        by_position = dict(zip(positions, found, strict=True))
        # Autograd sums a broadcast operand's gradient, and only then rounds it to the operand's type.
        return None, *map(by_position.get, range(len(operands)))

    @staticmethod
    def jvp(context: Any, _: None, *tangents: Tensor | None) -> tuple[Tensor | None, ...]:
        # An outer jvp sees Functions here, but none of PyTorch's operators: one would make its derivative zero.
        task, operands = context.task, _saved_operands(context)
        given = {place: tangent for place, tangent in enumerate(tangents) if tangent is not None}
        if not any(context.floats):
            return (None,) * len(context.floats)
        if any(map(_is_old_batch, given.values())):
            found: Sequence[Tensor] = _by_products(task, operands, [(Step((p,)), t) for p, t in given.items()])
        else:
            found = evaluate(task.then(Step(tuple(given)), task.unrounded), [*operands, *given.values()])
        return tuple(tangent if is_float else None for tangent, is_float in zip(found, context.floats, strict=True))

    @staticmethod
    def vmap(_: Any, axes: tuple[int | None, ...], task: Task, *operands: Any) -> tuple[Any, ...]:
        given = list(zip(operands, axes[1:], strict=True))
        rank = max(x.dim() - (axis is not None) for x, axis in given if isinstance(x, Tensor))

        def batch_first(x: Any, axis: int | None) -> Any:
            return x if axis is None else x.movedim(axis, 0)[:, *[None] * (rank + 1 - x.dim())]

        return tuple(evaluate(task, [batch_first(*both) for both in given])), 0


record: Callable[..., Sequence[Tensor]] = super(torch.autograd.Function, _Elementwise).apply
"""`apply` outside functorch, less the Python wrapper that inspects `forward` at each call."""


def _with_autograd(*arguments: Any) -> list[Tensor]:
    task, operands = _unpack(*arguments)
    if is_differentiated(tensors_among(operands)):
        return list(_Elementwise.apply(task, *operands))
    with torch._C._AutoDispatchBelowAutograd():
        return torch.ops.lanewise.apply.default(*arguments)


def _with_data(*arguments: Any) -> list[Tensor]:
    return list(compute(*_unpack(*arguments)))


def _without_data(*arguments: Any) -> list[Tensor]:
    task, operands = _unpack(*arguments)
    tensors = tensors_among(operands)
    return new_results(tensors, task.result_dtypes(), common_device(task.root.definition.name, tensors))


_LIBRARY.impl("apply", untraced(_with_autograd), "Autograd")
for _key in ("CPU", "CUDA"):
    _LIBRARY.impl("apply", untraced(_with_data), _key)
torch.library.register_fake("lanewise::apply", _without_data, lib=_LIBRARY)
