"""The CPU back end: LLVM's machine code behind real NumPy ufuncs."""

from lanewise.runtimes.cpu.machine import host_instruction_set
from lanewise.runtimes.cpu.threads import get_num_threads


def describe() -> str:
    return f"{host_instruction_set().name}, up to {get_num_threads()} threads"


def is_exact() -> bool:
    return True
