"""Every instruction set gives the same bits: this machine's natively, and the other architecture's under QEMU."""

import functools
import subprocess

import numpy as np
import pytest

import lanewise as lw
from lanewise.accuracy.inputs import hard_inputs
from lanewise.accuracy.subjects import Subject
from lanewise.arrays.numpy_types import to_dtype
from lanewise.compiler.signatures import Signature, specialise
from lanewise.lang.types import WORKING_FLOATS, Type
from lanewise.names import built_in_names, find
from lanewise.runtimes.cpu.loops import Loop
from lanewise.runtimes.cpu.machine import available_instruction_sets, emit, host_instruction_set
from lanewise.runtimes.cpu.ufuncs import make_ufunc
from lanewise.targets.llvm.assembly import Module
from lanewise.targets.llvm.bodies import best_block, print_body
from lanewise.targets.llvm.driver import plan, print_driver
from lanewise.targets.llvm.instruction_sets import INSTRUCTION_SETS
from tests.support import assert_same_bits

CASES = [(name, type_) for name in built_in_names() for type_ in WORKING_FLOATS]
CASES += [(name, type_) for name in ("erf", "exp", "minimum") for type_ in (Type.F16, Type.BF16)]
NATIVE = [each for each in available_instruction_sets() if each != host_instruction_set()]
FOREIGN = [  # QEMU has no AVX-512
    each
    for each in INSTRUCTION_SETS
    if each.architecture != host_instruction_set().architecture and each.name != "avx512"
]


@functools.cache
def prepare(name, type_):
    """The program, its inputs, and the result on this machine's best instruction set."""
    subject = Subject(name)
    inputs = hard_inputs(subject, type_, 2001)
    inputs += [np.full_like(inputs[0], default) for default in subject.defaults(type_)]
    program = specialise(find(name).definition, Signature((type_,) * len(inputs), type_))
    return program, inputs, subject.compute(inputs)


@pytest.mark.parametrize("instruction_set", NATIVE, ids=lambda each: each.name)
@pytest.mark.parametrize(("name", "type_"), CASES, ids=str)
def test_native(name, type_, instruction_set):
    program, inputs, wanted = prepare(name, type_)
    loop = Loop(find(name).definition, Signature(program.parameters, type_), instruction_set)
    dtypes = list(map(to_dtype, loop.types))
    assert_same_bits(make_ufunc(name, "", [(dtypes, loop)])(*inputs), wanted)


def test_the_results_compared_are_not_trivial():
    _, (x,), result = prepare("erf", Type.F32)
    assert len(np.unique(result)) > 500
    assert_same_bits(result, lw.erf(x))


MAIN = """
#include <stdio.h>
#include <stdlib.h>
void drive(char **pointers, long *length, long *strides, long *plan);
static void run(void (*body)(void), long *plan, long *sizes, int operands, long length) {
    char *pointers[8];
    for (int i = 0; i < operands; i++) pointers[i] = malloc(length * sizes[i]);
    for (int i = 0; i < operands - 1; i++) if (!fread(pointers[i], sizes[i], length, stdin)) exit(1);
    plan[0] = (long)body;
    drive(pointers, &length, sizes, plan);
    fwrite(pointers[operands - 1], sizes[operands - 1], length, stdout);
}
"""


@pytest.mark.parametrize("instruction_set", FOREIGN, ids=lambda each: f"{each.architecture}-{each.name}")
def test_foreign(instruction_set, tmp_path):
    module, calls = Module(), []
    print_driver(module, instruction_set)
    for number, (program, inputs, _) in enumerate(prepare(*case) for case in CASES):
        block = best_block(program, instruction_set)
        print_body(module, f"body{number}", program, instruction_set, block)
        sizes = [type_.size for type_ in (*program.parameters, *program.result_types)]
        rows = plan(0, 0, 0, False, block.elements, len(inputs), sizes), sizes
        arrays = ", ".join(f"(long[]){{{str(row)[1:-1].replace('False', '0')}}}" for row in rows)
        calls.append(f"void body{number}(void); run(body{number}, {arrays}, {len(sizes)}, {len(inputs[0])});")
    (tmp_path / "kernels.o").write_bytes(emit(module, instruction_set))
    (tmp_path / "main.c").write_text(MAIN + "int main(void) {\n" + "\n".join(calls) + "\n}\n")
    architecture = instruction_set.architecture
    build = [f"{architecture}-linux-gnu-gcc", "-static", "main.c", "kernels.o", "-lm", "-o", "main"]
    subprocess.run(build, cwd=tmp_path, check=True)
    given = b"".join(x.tobytes() for case in CASES for x in prepare(*case)[1])
    output = subprocess.run(
        [f"qemu-{architecture}", tmp_path / "main"], input=given, capture_output=True, check=True
    ).stdout
    for case in CASES:
        wanted = prepare(*case)[2]
        assert_same_bits(np.frombuffer(output[: wanted.nbytes], wanted.dtype), wanted)
        output = output[wanted.nbytes :]
