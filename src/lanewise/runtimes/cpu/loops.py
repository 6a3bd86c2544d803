"""A program, compiled into the function and data that make one loop of a ufunc."""

from __future__ import annotations

import ctypes
import functools

from lanewise.compiler.scheduling import usual_operations
from lanewise.compiler.signatures import Signature, specialise
from lanewise.compiler.subnormals import has_careful_form
from lanewise.lang.definition import Definition
from lanewise.lang.types import Type
from lanewise.runtimes.cpu.careful import CarefulBody
from lanewise.runtimes.cpu.machine import MachineCode, host_instruction_set
from lanewise.runtimes.cpu.tabulating import Tabulated, suits_table
from lanewise.targets.llvm.assembly import Module
from lanewise.targets.llvm.bodies import ONE_ELEMENT, best_block, print_body
from lanewise.targets.llvm.driver import MOST_OPERANDS, plan, print_driver
from lanewise.targets.llvm.instruction_sets import InstructionSet

GRAIN_SECONDS = 5e-6
GRAINS_A_ROUND = 4096
"""A thread does at most this much work, about 20 ms, before Ctrl-C has its turn."""
_OPERATIONS_A_NANOSECOND, _BYTES_A_NANOSECOND = 6, 100  # of a core, within a factor of two
_DIVISION = 12  # operations


@functools.cache
def _driver(instruction_set: InstructionSet, reduces: bool) -> MachineCode:
    module = Module()
    print_driver(module, instruction_set, reduces=reduces)
    return MachineCode(module, instruction_set)


def _needs_care(definition: Definition, signature: Signature) -> bool:
    """float16 has no number that is subnormal in float32."""
    return signature.result is not Type.F16 and has_careful_form(definition.program(signature.result.working))


class Loop:
    """`reduces` adds what `reduce` and `accumulate` need. `grain` is the fewest elements that are worth a thread."""

    def __init__(
        self,
        definition: Definition,
        signature: Signature,
        instruction_set: InstructionSet | None = None,
        *,
        reduces: bool = False,
    ) -> None:
        program = specialise(definition, signature)
        self.types = (*program.parameters, *program.result_types)
        self.inputs = len(program.parameters)
        if len(self.types) > MOST_OPERANDS:
            raise ValueError(f"{program.name} has over {MOST_OPERANDS} arguments and results, NumPy's limit")
        instruction_set = instruction_set or host_instruction_set()
        module, block = Module(), best_block(program, instruction_set)
        print_body(module, "body", program, instruction_set, block)
        if reduces:
            print_body(module, "one_by_one", program, instruction_set, ONE_ELEMENT)
        self._code, self._driver = MachineCode(module, instruction_set), _driver(instruction_set, reduces)
        one_by_one = self._code.address("one_by_one") if reduces else 0
        sizes = [type_.size for type_ in self.types]
        is_looked_up = suits_table(program, instruction_set)
        needs_care = not is_looked_up and _needs_care(definition, signature)
        self.careful = CarefulBody(definition, signature, instruction_set, block) if needs_care else None
        care = self.careful.address if self.careful else 0
        row = plan(self._code.address("body"), one_by_one, care, definition.picks, block.elements, self.inputs, sizes)
        self._plan = (ctypes.c_int64 * len(row))(*row)
        self.function, self.data = self._driver.address("drive"), ctypes.addressof(self._plan)
        operations = usual_operations(program) + _DIVISION * sum(op.kind in ("div", "sqrt") for op in program.ops)
        nanoseconds = operations / block.lanes / _OPERATIONS_A_NANOSECOND + sum(sizes) / _BYTES_A_NANOSECOND
        if is_looked_up:
            self._table = Tabulated(self.function, self.data, instruction_set)
            self._plan[:] = [*plan(self._table.body, 0, 0, False, self._table.block, self.inputs, sizes)]
            nanoseconds = self._table.nanoseconds
        self.grain = max(int(GRAIN_SECONDS * 1e9 / nanoseconds), block.elements)
