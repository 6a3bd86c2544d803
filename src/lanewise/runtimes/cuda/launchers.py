"""Runs a program on raw addresses, on the caller's stream. It allocates nothing and waits for nothing."""

from __future__ import annotations

import math
import struct
import threading
from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple, Protocol

from lanewise.compiler.signatures import Signature, specialise
from lanewise.lang.definition import Definition
from lanewise.lang.ir import Program
from lanewise.lang.types import Type
from lanewise.runtimes.cuda.gpus import Gpu, find_gpu
from lanewise.runtimes.cuda.kernels import TABLE_BYTES, argument_format, geometry_bytes
from lanewise.runtimes.cuda.modules import Module
from lanewise.runtimes.cuda.plans import PACK_BYTES, SMALL, TABULATED, Plan, TablePlace, View, plan_walk

_MOST_REMEMBERED = 256  # layouts
_FREE_OPERATIONS = 20  # so many hide behind the memory's time for a 16-bit element


class _Prepared(NamedTuple):
    module: Module
    geometry: bytes


def _table_place(program: Program, arrays: Sequence[int], gpu: Gpu) -> TablePlace | None:
    """A table pays for a function from one 16-bit array to another, unless that is all but free."""
    types = [(*program.parameters, *program.result_types)[place] for place in arrays]
    if [type_.bits for type_ in types] != [16, 16] or len(program.results) > 1 or len(program.ops) <= _FREE_OPERATIONS:
        return None
    return "shared" if types[0] is not Type.BF16 and gpu.shared_bytes >= TABLE_BYTES else "cached"


class Launcher:
    """`numbers` says which operands come by value. A result may be an operand itself, but not overlap one."""

    def __init__(self, program: Program, numbers: Sequence[bool], gpu: Gpu) -> None:
        self.result_types = program.result_types
        self._program, self._gpu = program, gpu
        self._numbers = (*numbers, *[False] * len(program.results))
        self._arrays = [place for place, is_number in enumerate(self._numbers) if not is_number]
        self._pack = struct.Struct(argument_format(program, self._numbers)).pack
        self._table = _table_place(program, self._arrays, gpu)
        self._numbers_in_table: bytes | None = None
        self._modules: dict[Plan, Module] = {}
        self._layouts: dict[Hashable, _Prepared] = {}
        self._small: _Prepared | None = None
        self._compiling = threading.RLock()

    def flat(self, stream: int, count: int, *arguments: Any) -> None:
        """Each array is dense and is given by its address. The operands come first, then the results."""
        if not count:
            return
        try:
            packed = self._pack(count, *arguments)
        except struct.error:
            raise self._overflow(arguments) from None
        if count >= SMALL or (prepared := self._small) is None:
            prepared = self._prepare_flat(count, arguments)
        prepared.module.launch(stream, count, packed + prepared.geometry)

    def strided(self, stream: int, shape: Sequence[int], arguments: Sequence[Any]) -> None:
        """Each array is a View that broadcasts to `shape`."""
        if not (count := math.prod(shape)):
            return
        values, layout = list(arguments), []
        for place in self._arrays:
            values[place], own_shape, strides = arguments[place]
            layout.append((values[place] % PACK_BYTES, *own_shape, *strides))
        try:
            packed = self._pack(count, *values)
        except struct.error:
            raise self._overflow(values) from None
        tabulate = self._may_tabulate(count, values)
        key = (tuple(shape), tabulate, *layout)
        prepared = self._layouts.get(key) or self._prepare(key, shape, arguments, tabulate)
        prepared.module.launch(stream, count, packed + prepared.geometry)

    def _prepare_flat(self, count: int, arguments: Sequence[Any]) -> _Prepared:
        """The thresholds of a plan are powers of two, so counts of one bit length share it."""
        tabulate = self._may_tabulate(count, arguments)
        key = (count.bit_length(), tabulate, *[arguments[place] % PACK_BYTES for place in self._arrays])
        if not (prepared := self._layouts.get(key)):
            shape = [max(count, 2)]  # one element would have no stride
            views = [x if number else View(x, shape, [1]) for x, number in zip(arguments, self._numbers, strict=True)]
            prepared = self._prepare(key, shape, views, tabulate)
            if count < SMALL:
                self._small = prepared
        return prepared

    def _prepare(self, key: Hashable, shape: Sequence[int], arguments: Sequence[Any], tabulate: bool) -> _Prepared:
        views = [None if number else x for x, number in zip(arguments, self._numbers, strict=True)]
        plan, geometry = plan_walk(self._program, shape, views, self._table if tabulate else None)
        with self._compiling:
            if plan not in self._modules:
                module = Module(self._gpu, self._program, plan)
                if plan.table:
                    module.fill_table(self._only_numbers(arguments) + geometry_bytes(geometry))
                self._modules[plan] = module
        if len(self._layouts) >= _MOST_REMEMBERED:
            self._layouts.clear()
        prepared = self._layouts[key] = _Prepared(self._modules[plan], geometry_bytes(geometry))
        return prepared

    def _only_numbers(self, arguments: Sequence[Any]) -> bytes:
        return self._pack(0, *(x if number else 0 for x, number in zip(arguments, self._numbers, strict=True)))

    def _may_tabulate(self, count: int, arguments: Sequence[Any]) -> bool:
        """A table holds for the numbers that it was first wanted for, such as ELU's alpha. Others are computed."""
        if not self._table or count < TABULATED:
            return False
        numbers = self._only_numbers(arguments)
        with self._compiling:
            self._numbers_in_table = self._numbers_in_table or numbers
        return numbers == self._numbers_in_table

    def _overflow(self, arguments: Sequence[Any]) -> OverflowError:
        given = zip(arguments, self._program.parameters, self._numbers, strict=False)
        numbers = ", ".join(f"{x} as {type_}" for x, type_, number in given if number)
        return OverflowError(f"{self._program.name} cannot take {numbers}: an integer is out of bounds")


class Owner(Protocol):
    """A Kernel."""

    definition: Definition
    compiled: dict[Hashable, Any]


def launcher(kernel: Owner, signature: Signature, numbers: tuple[bool, ...], device: int) -> Launcher:
    """It is kept by the kernel, and freed with it. `device` is CUDA's number for a GPU."""
    key = ("cuda", signature, numbers, device)
    if key not in kernel.compiled:
        types = [
            t.working if number and t.is_float else t for t, number in zip(signature.operands, numbers, strict=True)
        ]
        program = specialise(kernel.definition, signature._replace(operands=tuple(types)))
        kernel.compiled.setdefault(key, Launcher(program, numbers, find_gpu(device)))
    return kernel.compiled[key]
