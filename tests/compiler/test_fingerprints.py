import lanewise as lw
from lanewise.compiler.fingerprints import fingerprint
from lanewise.lang import Type


def of(function):
    return fingerprint(lw.kernel(function).definition.program(Type.F32))


def test_names_and_calls_do_not_count():
    assert of(lambda other: lw.erf(other)) == fingerprint(lw.erf.definition.program(Type.F32))


def test_each_bit_of_a_constant_and_each_operation_counts():
    formulas = [lambda x: x + 0.0, lambda x: x + -0.0, lambda x: x - 0.0, lambda x: x + 1, lambda x: x + (1 + 2**-23)]
    assert len(set(map(of, formulas))) == len(formulas)
