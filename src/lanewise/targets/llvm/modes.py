"""The processor's floating-point modes and flags."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from lanewise.targets.llvm.assembly import Function, Operand, i64
from lanewise.targets.llvm.instruction_sets import InstructionSet

_DEFAULT_MXCSR, _MXCSR_FLAGS, SUBNORMAL_FLAGS = 0x1F80, 0x3F, 0x12


def read_mxcsr(f: Function) -> Operand:
    f.intrinsic("void", "x86.sse.stmxcsr", word := f.stack(4))
    return f.load("i32", word)


def write_mxcsr(f: Function, value: Operand = Operand("i32", str(_DEFAULT_MXCSR))) -> None:  # noqa: B008
    f.store(value, word := f.stack(4))
    f.intrinsic("void", "x86.sse.ldmxcsr", word)


@contextmanager
def default_modes(f: Function, instruction_set: InstructionSet, is_watched: Operand) -> Iterator[None]:
    """Rounds to nearest and keeps subnormals. Restores the flags too, which NumPy would make warnings of."""
    if instruction_set.architecture == "x86_64":
        saved, masks = read_mxcsr(f), (Operand("i32", str(~_MXCSR_FLAGS | x)) for x in (SUBNORMAL_FLAGS, 0))
        with f.when(f.compare("ne", f.binary("and", saved, f.select(is_watched, *masks)), _DEFAULT_MXCSR)):
            write_mxcsr(f)
        yield
        write_mxcsr(f, saved)
    else:
        registers = {name: f.intrinsic("i64", f"aarch64.get.{name}") for name in ("fpcr", "fpsr")}
        f.intrinsic("void", "aarch64.set.fpcr", i64(0))
        yield
        for name, value in registers.items():
            f.intrinsic("void", f"aarch64.set.{name}", value)
