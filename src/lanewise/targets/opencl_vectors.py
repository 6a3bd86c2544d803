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


class OpenCLVectors(OpenCL):
    """Every value is a vector. A truth is a mask as wide as `working`, but a uchar as a parameter or a result."""

    on_truths = Language.on_integers

    def __init__(self, lanes: int, working: Type = Type.F32) -> None:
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
        return f"any({condition})"


class Shuffles(Tables):
    """Tables for vectors. A short table's column is a shuffle of one or two vectors; others are read lane by lane."""

    def read(self, reader: Reader, table: Table, column: int, index: str) -> str:
        language, type_, length = reader.language, table.type, len(table.rows)
        lanes, entries = language.lanes, table.column(column)
        if length <= 2 * lanes:
            entries *= max(lanes // length, 1)
            vectors = [
                f"({language.type(type_)})({', '.join(_SCALARS.literal(type_, x) for x in entries[at : at + lanes])})"
                for at in range(0, len(entries), lanes)
            ]
            mask = language.bitcast(type_.signed, type_.unsigned).format(index)
            return f"shuffle{'2' * (length > lanes)}({', '.join(vectors)}, {mask})"

        def declaration(name: str) -> str:
            text = ", ".join(_SCALARS.literal(type_.unsigned, entry) for entry in entries)
            return _SCALARS.array(Variable(_SCALARS.type(type_.unsigned), name), length, f"    {text}")

        name = reader.define((table, column), f"{table_name(table)}_{column}", declaration)
        row = reader.once((table, index), language.type(type_.signed), f"{index} & {length - 1}")
        gathered = ", ".join(f"{name}[{row}.s{lane:x}]" for lane in range(lanes))
        return language.bitcast(type_.unsigned, type_).format(f"({language.type(type_.unsigned)})({gathered})")
