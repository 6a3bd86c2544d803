import inspect
import pydoc

import lanewise as lw


def test_signature_and_help_name_the_keywords():
    parameters = "x, out=None, *, approximate='none', backend=None, **options)"
    assert str(inspect.signature(lw.gelu)) == f"({parameters}"
    assert f"__call__(self, /, {parameters}" in pydoc.render_doc(lw.gelu, renderer=pydoc.plaintext)


def test_a_kernels_own_arguments_may_have_any_of_those_names():
    kernel = lw.kernel(lambda self, backend, options: self + backend * options)
    assert list(inspect.signature(kernel).parameters) == ["self", "backend", "options", "out", "options_"]
    assert kernel(self=1, backend=2, options=3) == 7
