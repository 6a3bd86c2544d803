"""OpenCL C in which every value is a vector, for devices that are processors."""

from __future__ import annotations

from lanewise.compiler.rewriting import replay
from lanewise.lang.definition import trace
from lanewise.lang.ir import Op, Program, Table
from lanewise.lang.types import Type
from lanewise.lang.values import Value, convert
from lanewise.targets.language import Language, Variable
from lanewise.targets.opencl import OpenCL
from lanewise.targets.tables import Reader, Tables, table_name

_SCALARS = OpenCL()
_MOST_VECTORS = 8


class OpenCLVectors(OpenCL):
    """Every value is a vector. A truth is a mask as wide as `working`, but a uchar as a parameter or a result."""

    on_truths = Language.on_integers
    # PoCL's own `any` branches on each lane in turn. Clang has had the reduction since version 14.
    preamble = """#if __has_builtin(__builtin_reduce_or)
#define ANY(mask) __builtin_reduce_or(mask)
#else
#define ANY(mask) any(mask)
#endif"""

    def __init__(self, lanes: int, working: Type = Type.F32) -> None:
        super().__init__()
        self.lanes = lanes
        self.mask = working.signed

    def lower(self, program: Program) -> Program:
        def with_bytes(*stored: Value) -> list[Value]:
            results = replay(program, [convert(*both) for both in zip(stored, program.parameters, strict=True)])
            return [convert(x, Type.U8) if x.type is Type.BOOL else x for x in results]

        parameters = [Type.U8 if type_ is Type.BOOL else type_ for type_ in program.parameters]
        return super().lower(trace(with_bytes, program.name, program.working, parameters, program.origin))

    def type(self, type_: Type) -> str:
        return f"{super().type(self.mask if type_ is Type.BOOL else type_)}{self.lanes}"

    def literal(self, type_: Type, pattern: int) -> str:
        scalar = str(-pattern) if type_ is Type.BOOL else _SCALARS.literal(type_, pattern)
        return f"({self.type(type_)})({scalar})"

    def template(self, op: Op, source: Type) -> str:
        match op.kind:
            case "lt" | "le" | "eq" | "ne":
                return self._resize(source.signed, self.mask).format(super().template(op, source))
            case "lesser" | "greater":
                return f"select({{1}}, {{0}}, {{0}} {'<' if op.kind == 'lesser' else '>'} {{1}})"
            case "abs" if source.is_integer:
                return self.bitcast(source.unsigned, source).format("abs({0})")
            case "add" | "sub" | "mul" | "neg" | "shl" if source.is_signed:
                unsigned = [self.bitcast(source, source.unsigned).format(f"{{{place}}}") for place in range(2)]
                return self.bitcast(source.unsigned, source).format(
                    Language.template(self, op, source).format(*unsigned)
                )
        return Language.template(self, op, source)

    def _resize(self, source: Type, target: Type) -> str:
        return "{0}" if source is target else self.convert(source, target)

    def select(self, type_: Type) -> str:
        mask = self._resize(self.mask, self.mask if type_ is Type.BOOL else type_.signed)
        return f"select({{2}}, {{1}}, {mask})"

    def convert(self, source: Type, target: Type) -> str:
        return f"convert_{self.type(target)}({'-' * (source is Type.BOOL)}{{0}})"

    def any(self, condition: str) -> str:
        return f"ANY({condition})"


class Shuffles(Tables):
    """Tables for vectors. A short table's column is permuted out of a few vectors; others are read lane by lane.

    The permute is Clang's, which every OpenCL compiler for processors is built on: PoCL's `shuffle` is a slow loop.
    """

    def read(self, reader: Reader, table: Table, column: int, index: str) -> str:
        language, type_, length = reader.language, table.type, len(table.rows)
        lanes, entries = language.lanes, table.column(column)
        vector, mask = language.type(type_), language.type(type_.signed)

        def permuted(part: list[int]) -> str:
            if len(part) > lanes:
                half = len(part) // 2
                is_upper = reader.once((index, half), mask, f"({index} & {half}) != 0")
                return f"select({permuted(part[:half])}, {permuted(part[half:])}, {is_upper})"
            literals = ", ".join(_SCALARS.literal(type_, entry) for entry in part * (lanes // len(part)))
            return f"__builtin_shufflevector(({vector})({literals}), {index})"

        if length <= _MOST_VECTORS * lanes:
            return permuted(entries)

        def declaration(name: str) -> str:
            text = ", ".join(_SCALARS.literal(type_.unsigned, entry) for entry in entries)
            return _SCALARS.array(Variable(_SCALARS.type(type_.unsigned), name), length, f"    {text}")

        name = reader.define((table, column), f"{table_name(table)}_{column}", declaration)
        row = reader.once((table, index), mask, f"{index} & {length - 1}")
        gathered = ", ".join(f"{name}[{row}.s{lane:x}]" for lane in range(lanes))
        return language.bitcast(type_.unsigned, type_).format(f"({language.type(type_.unsigned)})({gathered})")
