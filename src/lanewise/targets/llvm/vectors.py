"""Vectors of one length in one function: their types, constants, and the instruction for each operation."""

from __future__ import annotations

from lanewise.lang.ir import Op
from lanewise.lang.types import Type
from lanewise.targets.llvm.assembly import Function, Operand, scalar_type

_INTRINSICS = {
    "sqrt": "sqrt",
    "abs": "fabs",
    "fma": "fma",
    "mad": "fma",
    "floor": "floor",
    "ceil": "ceil",
    "trunc": "trunc",
    "round": "roundeven",
}
_FLOAT_PREDICATES = {"lt": "olt", "le": "ole", "gt": "ogt", "eq": "oeq", "ne": "une"}


class Vectors:
    """A boolean is all ones or all zeros in `mask_bits`. Without mask registers, LLVM would repack an i1."""

    def __init__(self, function: Function, lanes: int, mask_bits: int) -> None:
        self.f = function
        self.lanes = lanes
        self.mask_bits = mask_bits

    def of(self, element: str) -> str:
        return f"<{self.lanes} x {element}>"

    def type(self, type_: Type) -> str:
        return self.of(f"i{self.mask_bits}" if type_ is Type.BOOL else scalar_type(type_))

    def splat(self, type_: Type, pattern: int) -> Operand:
        if type_ is Type.BOOL:
            return Operand(self.type(type_), f"splat (i{self.mask_bits} {-pattern})")
        integers = Operand(self.type(type_.signed), f"splat (i{type_.bits} {type_.signed.decode(pattern)})")
        if type_.is_float:
            return Operand(self.type(type_), f"bitcast ({integers} to {self.type(type_)})")
        return integers

    def truth(self, mask: Operand) -> Operand:
        """Where the top bit is set."""
        if mask.type == self.of("i1"):
            return mask
        return self.f.let(self.of("i1"), f"icmp slt {mask}, zeroinitializer")

    def any(self, masks: list[Operand]) -> Operand:
        merged = masks[0]
        for mask in masks[1:]:
            merged = self.f.binary("or", merged, mask)
        return self.f.compare("ne", self.f.cast("bitcast", self.truth(merged), f"i{self.lanes}"), 0)

    def load(self, type_: Type, pointer: Operand) -> Operand:
        stored = self.f.load(self.of(scalar_type(type_)), pointer)
        if type_ is Type.BOOL:
            return self._mask(self._compare("ne", Type.U8, stored, self.splat(Type.U8, 0)))
        return stored

    def store(self, type_: Type, value: Operand, pointer: Operand) -> None:
        self.f.store(self._convert(value, type_, Type.U8) if type_ is Type.BOOL else value, pointer)

    def _mask(self, truth: Operand) -> Operand:
        return self.f.cast("sext", truth, self.type(Type.BOOL))

    def _compare(self, relation: str, type_: Type, a: Operand, b: Operand) -> Operand:
        if type_.is_float:
            test = f"fcmp {_FLOAT_PREDICATES[relation]}"
        else:
            test = f"icmp {'' if relation in ('eq', 'ne') else 's' if type_.is_signed else 'u'}{relation}"
        return self.f.let(self.of("i1"), f"{test} {a}, {b.name}")

    def _convert(self, x: Operand, source: Type, target: Type) -> Operand:
        if source is Type.BOOL:
            return self.f.select(self.truth(x), self.splat(target, target.encode(1)), self.splat(target, 0))
        if source.is_float:
            instruction = "fpext" if target.bits > source.bits else "fptrunc"
        elif target.is_float:
            instruction = "sitofp" if source.is_signed else "uitofp"
        else:
            instruction = "trunc" if target.bits < source.bits else "sext" if source.is_signed else "zext"
        return self.f.cast(instruction, x, self.type(target))

    def compute(self, op: Op, source: Type, args: list[Operand]) -> Operand:
        """`source` is the type of the first argument."""
        f, type_ = self.f, op.type
        match op.kind:
            case "constant":
                return self.splat(type_, op.attribute)
            case "add" | "sub" | "mul" | "div":
                return f.binary("f" * type_.is_float + op.kind, *args)
            case "neg" if type_.is_float:
                return f.let(args[0].type, f"fneg {args[0]}")
            case "neg":
                return f.binary("sub", self.splat(type_, 0), args[0])
            case "abs" if not type_.is_float:
                name = f"abs.v{self.lanes}i{type_.bits}"
                return f.intrinsic(args[0].type, name, args[0], Operand("i1", "false"))
            case "lesser" | "greater":
                return f.select(self._compare("lt" if op.kind == "lesser" else "gt", type_, *args), *args)
            case "lt" | "le" | "eq" | "ne":
                return self._mask(self._compare(op.kind, source, *args))
            case "select":
                return f.select(self.truth(args[0]), *args[1:])
            case "and" | "or" | "xor":
                return f.binary(op.kind, *args)
            case "not":
                return f.binary("xor", args[0], self.splat(type_, type_.encode(-1)))
            case "shl" | "shr":
                instruction = "shl" if op.kind == "shl" else "ashr" if type_.is_signed else "lshr"
                return f.binary(instruction, args[0], self.splat(type_, op.attribute))
            case "bitcast":
                return f.cast("bitcast", args[0], self.type(type_))
            case "convert":
                return self._convert(args[0], source, type_)
        return f.intrinsic(args[0].type, f"{_INTRINSICS[op.kind]}.v{self.lanes}f{type_.bits}", *args)
