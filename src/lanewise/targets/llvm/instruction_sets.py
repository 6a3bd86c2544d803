"""What the printer and LLVM need to know of each instruction set."""

from __future__ import annotations

from typing import Literal, NamedTuple

CACHE_LINE = 64


class InstructionSet(NamedTuple):
    name: str
    architecture: Literal["x86_64", "aarch64"]
    cpu: str  # LLVM's name for the oldest processor that has it
    needs: tuple[str, ...]  # LLVM's names for the features that the host must report
    register_bits: int
    registers: int
    converts_float16: bool


_AVX2 = ("avx2", "fma", "f16c", "bmi", "bmi2", "lzcnt", "movbe")
_AVX512 = (*_AVX2, "avx512f", "avx512bw", "avx512cd", "avx512dq", "avx512vl")

INSTRUCTION_SETS = (  # best first
    InstructionSet("avx512", "x86_64", "x86-64-v4", _AVX512, 512, 32, True),
    InstructionSet("avx2", "x86_64", "x86-64-v3", _AVX2, 256, 16, True),
    InstructionSet("generic", "x86_64", "x86-64", (), 128, 0, False),
    InstructionSet("neon", "aarch64", "generic", (), 128, 32, True),
    InstructionSet("generic", "aarch64", "generic", (), 0, 0, False),
)
