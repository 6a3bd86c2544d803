import pytest
import torch
from torch._dynamo.testing import CompileCounterWithBackend
from torch.fx.experimental.proxy_tensor import make_fx

import lanewise as lw
from tests.arrays.tensors.devices import DEVICES, assert_identical, sample
from tests.support import run_python

on_each_device = pytest.mark.parametrize("device", DEVICES)
GATED = lw.kernel(lambda x, bias, scale=0.5: lw.exp(x + bias) * scale)


class Block(torch.nn.Module):
    def forward(self, x, bias):
        return lw.maximum(GATED(x, bias), 0.25)


@pytest.fixture(autouse=True)
def _forget_graphs():
    torch.compiler.reset()


def operands(device, rows=2):
    x = sample(rows, 3, 4, 5, device=device).contiguous(memory_format=torch.channels_last).requires_grad_()
    return x, sample(3, 1, 1, device=device, requires_grad=True)


def assert_like_eager(function, compiled, *given):
    got, wanted = compiled(*given), function(*given)
    assert_identical(got, wanted)
    assert got.stride() == wanted.stride()
    leaves = [x for x in given if getattr(x, "requires_grad", False)]
    torch.testing.assert_close(torch.autograd.grad(got.sum(), leaves), torch.autograd.grad(wanted.sum(), leaves))


@on_each_device
def test_inductor_keeps_the_eager_bits_and_strides(device):
    assert_like_eager(Block(), torch.compile(Block(), fullgraph=True), *operands(device))


def test_compiling_before_any_eager_call():
    program = """
        import torch, lanewise as lw
        compiled = torch.compile(lambda x: lw.exp(x) * 2, fullgraph=True, backend="aot_eager")
        x = torch.zeros(2, requires_grad=True)
        compiled(x).sum().backward()
        print(x.grad.tolist())
    """
    assert run_python(program) == "[2.0, 2.0]"


@on_each_device
def test_dynamic_shapes_and_numbers(device):
    def function(x, bias, scale):
        return lw.minimum(GATED(x, bias, scale), x.shape[0])

    counter = CompileCounterWithBackend("aot_eager")
    compiled = torch.compile(function, fullgraph=True, dynamic=True, backend=counter)
    compiled(*operands(device, 6), 1.5)
    counter.clear()
    for rows in (7, 9):
        assert_like_eager(function, compiled, *operands(device, rows), 1.5)
    assert counter.frame_count == 0
    assert_like_eager(function, compiled, *operands(device, 6), 2.5)


def test_eager_calls_cause_no_recompiling():
    kernel, x, counter = lw.kernel(lambda x: x + 1), sample(3), CompileCounterWithBackend("eager")
    compiled = torch.compile(lambda x: kernel(x), fullgraph=True, backend=counter)
    for _ in range(2):
        assert_identical(compiled(x), kernel(x))
        kernel(x.numpy())
    assert counter.frame_count == 1


def test_a_kernel_compiles_by_itself():
    x, wanted = sample(3), lw.erf(sample(3))
    assert_identical(torch.compile(lw.erf, fullgraph=True, backend="eager")(x), wanted)
    assert_identical(torch.compile(lw.erf.__call__, backend="eager")(x), wanted)


def test_many_kernels_in_one_graph():
    kernels = [lw.kernel(lambda x, step=float(step): x + step) for step in range(12)]
    compiled = torch.compile(lambda x: [kernel(x) for kernel in kernels], fullgraph=True, backend="eager")
    assert torch.cat(compiled(torch.zeros(1))).tolist() == list(range(12))


def test_a_graph_tells_kernels_of_one_name_apart():
    x, compiled = sample(3), torch.compile(lambda kernel, x: kernel(x), fullgraph=True, backend="aot_eager")
    assert_identical(compiled(lw.kernel(lambda x: x + 1), x), x + 1)
    assert_identical(compiled(lw.kernel(lambda x: x + 2), x), x + 2)


def test_keywords_and_several_results():
    double = lw.kernel(lambda x: 2 * x)
    chooser = lw.kernel(variants={"form": {"plain": None, "double": double}})(lambda x: x)
    pair = lw.kernel(without={"y": lw.kernel(lambda x: (x > 0, x))})(lambda x, y: (x > y, x - y))

    def function(x, out):
        lw.erf(chooser(x, form="double"), out=out)
        return *pair(out), *pair(x, out), lw.erf(x, dtype=torch.float64, backend="cpu")

    x, out, eager_out = sample(5), torch.empty(5), torch.empty(5)
    got = torch.compile(function, fullgraph=True, backend="aot_eager")(x, out)
    torch.testing.assert_close((got, out), (function(x, eager_out), eager_out), rtol=0, atol=0)


def test_transforms_inside_a_graph():
    function, x = torch.func.vmap(torch.func.grad(lambda x: GATED(x, x))), sample(4)
    assert_identical(torch.compile(function, fullgraph=True, backend="aot_eager")(x), function(x))


@pytest.mark.filterwarnings("error:Dynamo:UserWarning")
@pytest.mark.parametrize("compiled_autograd", [False, True])
def test_an_eager_calls_backward_pass_inside_compiled_code(compiled_autograd):
    x = sample(5, requires_grad=True)
    with torch._dynamo.config.patch(compiled_autograd=compiled_autograd):
        backward = torch.compile(lambda loss: loss.backward(), backend="aot_eager")
        for _ in range(2):
            x.grad = None
            backward(lw.exp(x).sum())
            assert_identical(x.grad, lw.exp(x))


@pytest.mark.parametrize("strict", [False, True])
def test_export(strict):
    exported = torch.export.export(Block(), operands("cpu"), strict=strict)
    assert_like_eager(Block(), exported.module(), *operands("cpu"))


def test_built_in_functions_with_an_argument_left_out_are_found_in_another_process():
    graph = make_fx(lambda x: lw.clip(lw.logit(x), max=1))(torch.ones(2)).graph
    logit, clip = (node.args[0] for node in graph.nodes if node.target is torch.ops.lanewise.apply.default)
    program = f"""
        import torch, lanewise.arrays.tensors
        ys = torch.ops.lanewise.apply({logit!r}, [torch.tensor([0.5, 1])], None, [], torch.float32, [])
        print(torch.ops.lanewise.apply({clip!r}, ys, [1], [1], torch.float32, [])[0].tolist())
    """
    assert run_python(program) == "[0.0, 1.0]"


def test_symbolic_tracing():
    def function(x, bias):
        return lw.geglu(lw.leaky_relu(x), bias)

    assert_like_eager(function, torch.fx.symbolic_trace(function), *operands("cpu"))


@pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::torch.jit.TracerWarning")
def test_the_old_tracer_records_the_call():
    x, other = sample(3), sample(3, seed=1)
    GATED(x, 0.1)
    assert_identical(torch.jit.trace(lambda x: GATED(x, 0.1), x)(other), GATED(other, 0.1))


@pytest.mark.parametrize(
    "name", ["unknown", f"{GATED.token}@another_fingerprint", "lanewise.catalog.gone:erf", "this:s"]
)
def test_a_graph_from_another_process_never_runs_the_wrong_kernel(name):
    with pytest.raises(RuntimeError, match="does not exist in this process"):
        torch.ops.lanewise.apply(name, [sample(3)] * 3, [], [], torch.float32, [])
