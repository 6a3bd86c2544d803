"""Turns LLVM assembly into machine code in this process."""

from __future__ import annotations

import functools
import os
import threading

import llvmlite.binding as llvm

from lanewise.runtimes import BackendError
from lanewise.targets.llvm.assembly import Module
from lanewise.targets.llvm.instruction_sets import INSTRUCTION_SETS, InstructionSet

_compiling = threading.RLock()  # a target machine serves one thread at a time
if hasattr(os, "register_at_fork"):
    # llvmlite's own lock is also held while code is freed, on any thread. The last of these is taken first.
    for _lock in llvm.ffi.lib._lock._lock, _compiling:
        os.register_at_fork(before=_lock.acquire, after_in_parent=_lock.release, after_in_child=_lock.release)


def _host_architecture() -> str:
    return llvm.get_process_triple().partition("-")[0].replace("arm64", "aarch64")


def available_instruction_sets() -> list[InstructionSet]:
    """Those that this machine has, best first."""
    return [
        candidate
        for candidate in INSTRUCTION_SETS
        if candidate.architecture == _host_architecture()
        and (not candidate.needs or all(map(llvm.get_host_cpu_features().get, candidate.needs)))
    ]


@functools.cache
def host_instruction_set() -> InstructionSet:
    available = {candidate.name: candidate for candidate in available_instruction_sets()}
    if not available:
        raise BackendError(f"the CPU back end runs on x86-64 and 64-bit Arm, not on {_host_architecture()}")
    wanted = os.environ.get("LANEWISE_CPU", "").strip().lower().replace("-", "") or next(iter(available))
    if wanted not in available:
        raise BackendError(f"LANEWISE_CPU is {wanted!r}, but this machine has {', '.join(available)}")
    return available[wanted]


def _new_target_machine(instruction_set: InstructionSet) -> llvm.TargetMachine:
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    native = instruction_set.architecture == _host_architecture()
    triple = llvm.get_process_triple() if native else f"{instruction_set.architecture}-unknown-linux-gnu"
    target = llvm.Target.from_triple(triple)
    # The large code model reaches libm, which lends `generic` its fma, from anywhere in memory.
    reloc, model = ("pic", "small") if instruction_set.registers else ("static", "large")
    return target.create_target_machine(instruction_set.cpu, opt=2, reloc=reloc, codemodel=model, jit=True)


_shared_target_machine = functools.cache(_new_target_machine)


def emit(module: Module, instruction_set: InstructionSet) -> bytes:
    """An object file. LLVM's global context and its optimiser both leak, so neither is used."""
    with _compiling, llvm.create_context() as context, llvm.parse_assembly(str(module), context) as parsed:
        machine = _shared_target_machine(instruction_set)
        parsed.triple, parsed.data_layout = machine.triple, str(machine.target_data)
        parsed.verify()
        return machine.emit_object(parsed)


class MachineCode:
    """A module's functions, which stay in memory as long as this object does."""

    def __init__(self, module: Module, instruction_set: InstructionSet) -> None:
        with _compiling:
            code = llvm.ObjectFileRef.from_data(emit(module, instruction_set))
            # llvmlite's memory manager keeps code and constants together. LLVM's may put them out of reach, and abort.
            self._engine = llvm.create_mcjit_compiler(
                llvm.parse_assembly(""), _new_target_machine(instruction_set), use_lmm=True
            )
            self._engine.add_object_file(code)
            self._engine.finalize_object()

    def address(self, function: str) -> int:
        with _compiling:
            return self._engine.get_function_address(function)
