"""Compiles a loop's careful body when the driver first meets subnormal arithmetic, which most programs never do."""

from __future__ import annotations

import ctypes
import weakref

import llvmlite.binding as llvm

from lanewise.compiler.signatures import Signature, typed_call
from lanewise.compiler.subnormals import careful_form
from lanewise.lang.definition import Definition
from lanewise.runtimes.cpu.machine import MachineCode
from lanewise.targets.llvm.assembly import Module
from lanewise.targets.llvm.bodies import Block, print_body
from lanewise.targets.llvm.driver import Care
from lanewise.targets.llvm.instruction_sets import InstructionSet

_waiting: weakref.WeakValueDictionary[int, CarefulBody] = weakref.WeakValueDictionary()


@ctypes.CFUNCTYPE(None, ctypes.c_int64)  # type: ignore[untyped-decorator]
def _compile(address: int) -> None:
    """Of several threads that ask at once, the others go on with the usual body."""
    if body := _waiting.pop(address, None):
        body.compile(can_fuse=llvm.get_host_cpu_name().startswith("znver"))


class CarefulBody:
    def __init__(self, definition: Definition, signature: Signature, instruction_set: InstructionSet, block: Block):
        self._definition = weakref.ref(definition)  # a ufunc owns this, and must be part of no cycle
        self._signature, self._instruction_set, self._block = signature, instruction_set, block
        self.care = Care(ctypes.cast(_compile, ctypes.c_void_p))
        self.address = ctypes.addressof(self.care)
        _waiting[self.address] = self

    def compile(self, *, can_fuse: bool) -> None:
        self.care.compile = None
        if definition := self._definition():
            module, program = Module(), careful_form(typed_call(definition, self._signature), can_fuse=can_fuse)
            print_body(module, "body", program, self._instruction_set, self._block)
            self._code = MachineCode(module, self._instruction_set)
            self.care.body = self._code.address("body")
