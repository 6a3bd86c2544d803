"""A hash of what a program computes, whatever its names, its calls and the order of its operations."""

from __future__ import annotations

import hashlib

from lanewise.compiler.rewriting import inline
from lanewise.lang.ir import Program


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


def fingerprint(program: Program) -> str:
    program = inline(program)
    digests: list[str] = []
    for op in program.ops:
        attribute = op.attribute[0].column(op.attribute[1]) if op.kind == "lookup" else op.attribute
        digests.append(_digest(op.kind, op.type.label, [digests[arg] for arg in op.args], attribute))
    return _digest(*(digests[result] for result in program.results))
