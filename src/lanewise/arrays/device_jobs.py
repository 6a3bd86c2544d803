"""A call's types on a device, and the launch that carries it out on arrays that are there."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np

from lanewise.arrays.calls import Call, Callee
from lanewise.arrays.device_arrays import DeviceArray, Place, missing_type, row_major
from lanewise.arrays.numpy_types import PYTHON_NUMBERS, signature_of, to_dtype, typed_number
from lanewise.compiler.signatures import Signature, specialise
from lanewise.lang.definition import trace
from lanewise.lang.ir import Program
from lanewise.lang.primitives import select
from lanewise.lang.types import Type
from lanewise.lang.values import Value, convert
from lanewise.runtimes.devices import Device, Launch, View
from lanewise.runtimes.layouts import Strided, merge_axes
from lanewise.runtimes.queues import Queue
from lanewise.targets.launches import Access, Form


class Job:
    """A program for one device, compiled for each form of launch that turns up."""

    def __init__(self, program: Program) -> None:
        self.program = program
        self.operand_types, self.result_types = program.parameters, program.result_types
        self._launches: dict[Form, Launch] = {}

    def value(self, place: int, operand: Any) -> np.generic:
        """An operand that is one number on the host, as `run` takes it."""
        number = operand if type(operand) in PYTHON_NUMBERS else np.asarray(operand)[()]
        return typed_number(self.program.origin, place, number, to_dtype(self.operand_types[place]))

    def run(self, queue: Queue, operands: Sequence[DeviceArray | np.generic], results: Sequence[DeviceArray]) -> None:
        """The operands broadcast to the results, which are not empty, and overlap them only in place."""
        arrays = (*operands, *results)
        shape, form, strides = _plan(tuple([x.place if isinstance(x, DeviceArray) else None for x in arrays]))
        launch = self._launches.get(form)
        if launch is None:
            launch = self._launches.setdefault(form, queue.compile(self.program, form))
        arguments = [
            View(x.lease.buffer, x.place.offset, own) if isinstance(x, DeviceArray) else x
            for x, own in zip(arrays, strides, strict=True)
        ]
        queue.launch(launch, shape, arguments)


@functools.lru_cache(maxsize=256)
def _plan(places: tuple[Place | None, ...]) -> tuple[tuple[int, ...], Form, Sequence[tuple[int, ...]]]:
    """The merged axes, the form, and each array's strides. None stands for a value."""
    arrays = [Strided(place.shape, place.strides) if place else Strided((), ()) for place in places]
    shape, strides = merge_axes(arrays[-1].shape, arrays)
    dense = row_major(shape).strides

    def access(place: Place | None, own: tuple[int, ...]) -> Access:
        if place is None:
            return "value"
        return "dense" if own == dense or shape == (1,) else "strided"

    return shape, Form(len(shape), tuple(map(access, places, strides))), strides


def is_value(operand: Any) -> bool:
    """Whether an operand is one number on the host."""
    return type(operand) in PYTHON_NUMBERS or (not isinstance(operand, DeviceArray) and operand.ndim == 0)


def find_job(call: Call, operands: Sequence[Any], device: Device) -> Job:
    """The operands are DeviceArrays, or what `as_operand` gives."""
    dtype, casting = call.options.get("dtype"), call.options.get("casting", "same_kind")
    kinds = [
        x.type if type(x) is DeviceArray else type(x) if type(x) in PYTHON_NUMBERS else (x.dtype, not x.ndim)
        for x in operands
    ]
    key: tuple[Any, ...] = (device.backend, device, None if dtype is None else np.dtype(dtype), casting, *kinds)
    job = call.kernel.compiled.get(key)
    if job is None:
        signature = _signature_on(device, call.kernel, operands, dtype, casting)
        shared = (device.backend, device, signature)
        job = call.kernel.compiled.get(shared) or Job(specialise(call.kernel.definition, signature))
        job = call.kernel.compiled[key] = call.kernel.compiled.setdefault(shared, job)
    return job


def _signature_on(device: Device, kernel: Callee, operands: Sequence[Any], dtype: Any, casting: Any) -> Signature:
    """The host converts numbers, and its own arrays of a type that the device lacks."""
    definition = kernel.definition
    signature = signature_of(definition, operands, dtype, casting)
    given, result = signature.operands, signature.result
    for type_ in (result, result.working):
        if type_ not in device.types:
            raise missing_type(definition.name, type_, device)

    def stored(place: int) -> Type:
        if isinstance(operands[place], DeviceArray) and given[place] not in device.types:
            raise missing_type(definition.name, given[place], device)
        if is_value(operands[place]) or given[place] not in device.types:
            return Type.BOOL if place in definition.conditions else result.working
        return given[place]

    return Signature(tuple(map(stored, range(len(operands)))), result)


def store_job(kernel: Callee, device: Device, source: Type, target: Type, *, masked: bool) -> Job:
    """Casts its first operand. With `masked`, it takes a mask too, and what to keep where that is false."""

    def widened(x: Value) -> Value:
        return convert(x, x.type.working) if x.type.is_float else x

    def store(x: Value, mask: Value | None = None, kept: Value | None = None) -> Value:
        x = convert(widened(x), target.working if target.is_float else target)
        return convert(x if mask is None or kept is None else select(mask, x, widened(kept)), target)

    key = (device.backend, device, "store", source, target, masked)
    if key not in kernel.compiled:
        parameters = (source, Type.BOOL, target) if masked else (source,)
        kernel.compiled.setdefault(key, Job(trace(store, "store", Type.F32, parameters)))
    return kernel.compiled[key]
