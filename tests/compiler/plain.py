"""The IR's meaning in plain NumPy, and seeded random formulas to compare the back ends with it."""

import operator
import random

import gmpy2
import numpy as np

import lanewise as lw
from lanewise.lang.ir import split_rarely


def fused(a, b, c):
    with gmpy2.context(gmpy2.ieee(8 * a.itemsize)):
        exact = [gmpy2.fma(*map(gmpy2.mpfr, lane)) for lane in zip(a.tolist(), b.tolist(), c.tolist(), strict=True)]
        return np.array(list(map(float, exact)), a.dtype)


OPERATIONS = {
    **{kind: getattr(operator, kind) for kind in ("add", "sub", "mul", "neg", "abs", "lt", "le", "eq", "ne", "xor")},
    **{kind: getattr(np, kind) for kind in ("sqrt", "floor", "ceil", "trunc")},
    "div": np.divide,
    "round": np.rint,
    "fma": fused,
    "mad": fused,
    "and": operator.and_,
    "or": operator.or_,
    "not": operator.invert,
    "lesser": lambda a, b: np.where(a < b, a, b),
    "greater": lambda a, b: np.where(a > b, a, b),
    "select": np.where,
}


def from_bits(patterns, type_):
    return np.array(patterns, type_.unsigned.label).view(type_.label)


def operate(op, args, values):
    match op.kind:
        case "constant":
            return from_bits([op.attribute] * len(values[0]), op.type)
        case "shl" | "shr":
            return args[0] << op.attribute if op.kind == "shl" else args[0] >> op.attribute
        case "bitcast":
            return args[0].view(op.type.label)
        case "convert":
            return args[0].astype(op.type.label)
        case "lookup":
            table, column = op.attribute
            return from_bits(table.column(column), op.type)[args[0] % len(table.rows)]
        case "call":
            return evaluate(op.attribute, args)
        case "rarely":
            _, rare, usual = split_rarely(op)
            return [np.where(args[0], values[a], values[b]) for a, b in zip(rare, usual, strict=True)]
        case "item":
            return args[0][op.attribute]
    return OPERATIONS[op.kind](*args)


def evaluate(program, arguments):
    values = list(arguments)
    with np.errstate(all="ignore"):
        for op in program.ops[len(arguments) :]:
            values.append(operate(op, [values[arg] for arg in op.args], values))
    return [values[result] for result in program.results]


# Those that keep values of a modest size modest, and their errors too: a shader may round them otherwise.
TAME = [
    lambda a, b, c: (a + b) * 0.5,
    lambda a, b, c: (a - b) / 2,
    lambda a, b, c: lw.tanh(a * b + c),
    lambda a, b, c: a / (1 + b**2),
    lambda a, b, c: lw.sqrt(1 + abs(a)),
    lambda a, b, c: lw.minimum(a, -b),
    lambda a, b, c: lw.maximum(a, 0.25),
    lambda a, b, c: lw.where(a > b, a, b),
    lambda a, b, c: lw.erf(a),
    lambda a, b, c: lw.gelu(a),
    lambda a, b, c: np.sin(a),
    lambda a, b, c: lw.grad(lw.softplus)(a),
]
# No step reads the sign of a NaN, which is nobody's to promise.
WILD = [
    *TAME,
    *(lambda a, b, c, f=f: f(a, b) for f in (operator.add, operator.sub, operator.mul, operator.truediv)),
    *(lambda a, b, c, f=f: f(a) for f in (lw.exp, lw.log, lw.lgamma, lw.floor, lw.round, lw.sqrt, lw.sign)),
    lambda a, b, c: a * b + c,
    lambda a, b, c: (a + b) - b,
    lambda a, b, c: a * 0 + -0.0,
    lambda a, b, c: a / 3 + 1e-40,
    lambda a, b, c: 0 - a**3,
    lambda a, b, c: lw.where(a < 0, -0.0, a),
    lambda a, b, c: lw.where((a <= b) ^ ~(b != c), a, np.inf),
    lambda a, b, c: lw.where(lw.isnan(a) | (b >= c), c, a),
    lambda a, b, c: (a == b) * c + (a > c),
    lambda a, b, c: lw.fmin(a, b),
]


def random_formula(seed, steps, length=24):
    """A kernel of three arguments, with three results. Each argument picks the step that one result shows."""

    def formula(x, y, z):
        chance, values = random.Random(seed), [x, y, z]
        for _ in range(length):
            operands = [chance.choice(values[-4:] if chance.random() < 0.5 else values) for _ in range(3)]
            values.append(chance.choice(steps)(*operands))
        results = [x, y, z]
        for value, threshold in zip(values[3:], np.linspace(-4, 4, length, endpoint=False), strict=True):
            results = [lw.where(key > threshold, value, old) for key, old in zip((x, y, z), results, strict=True)]
        return results

    return lw.kernel(formula)
