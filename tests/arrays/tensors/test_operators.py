import math

import pytest
import torch
from torch import func
from torch.autograd import forward_ad, gradcheck, gradgradcheck
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils.checkpoint import checkpoint

import lanewise as lw
import lanewise.arrays.tensors  # registers the operator
from lanewise.lang import bits, from_bits
from tests.arrays.tensors.devices import DEVICES, FLOATS, assert_identical, sample

pytestmark = pytest.mark.parametrize("device", DEVICES)


def formula(x, y, exp):
    return exp(-x * y) * x + y


OURS = lw.kernel(lambda x, y: formula(x, y, lw.exp))
SEVERAL = lw.kernel(lambda x, y, scale=3.0: (x > y, OURS(x, y), scale * x * x))


def theirs(x, y):
    return formula(x, y, torch.exp)


def doubles(device, *shapes, requires_grad=False):
    options = {"dtype": torch.float64, "device": device, "requires_grad": requires_grad}
    return tuple(sample(*shape, seed=seed, **options) for seed, shape in enumerate(shapes))


class Recorder(TorchDispatchMode):
    def __init__(self):
        super().__init__()
        self.calls = []

    def __torch_dispatch__(self, function, types, args=(), kwargs=None):
        self.calls.append((function, args))
        return function(*args, **kwargs)


@pytest.mark.parametrize("function", [OURS, lambda x, y: SEVERAL(x, y)[1:], lambda x, y: OURS(0.5, y) * x])
def test_gradcheck(device, function):
    operands = doubles(device, (2, 3), (3,), requires_grad=True)
    assert gradcheck(
        function, operands, check_forward_ad=True, check_batched_grad=True, check_batched_forward_grad=True
    )
    assert gradgradcheck(function, operands, check_fwd_over_rev=True, check_batched_grad=True)


@pytest.mark.parametrize(
    "transform",
    [
        lambda f: func.grad(lambda x, y: f(x, y).sum(), (0, 1)),
        lambda f: func.vmap(func.grad(f, (0, 1))),
        lambda f: func.vmap(func.vmap(f, (0, None)), (None, 0)),
        lambda f: lambda x, y: func.vmap(f, (1, 0))(x[:, None] * y, y),
        lambda f: lambda x, y: func.vmap(f, (0, None))(x, y[:, None] * y),
        lambda f: lambda x, y: func.jvp(f, (x, y), (y, x)),
        lambda f: lambda x, y: func.vjp(f, x, y)[1](y),
        lambda f: func.hessian(f, (0, 1)),
        lambda f: func.jacfwd(func.jacfwd(f, (0, 1)), (0, 1)),
        lambda f: func.jacrev(func.jacfwd(f, (0, 1)), (0, 1)),
        lambda f: func.jacrev(func.jacrev(f, (0, 1)), (0, 1)),
        lambda f: func.jacfwd(func.jacfwd(func.jacfwd(func.vmap(f)))),
        lambda f: func.functionalize(f),
        lambda f: lambda x, y: torch.autograd.functional.hessian(lambda *a: f(*a).sum(), (x, y), vectorize=True),
    ],
)
def test_transforms(device, transform):
    operands = doubles(device, (3,), (3,))
    OURS(*operands)
    torch.testing.assert_close(transform(OURS)(*operands), transform(theirs)(*operands))


def test_forward_mode_through_the_bare_operator(device):
    x, tangent = doubles(device, (3,), (3,))
    with forward_ad.dual_level():
        (result,) = torch.ops.lanewise.apply("exp", [forward_ad.make_dual(x, tangent)], [], [], x.dtype, [])
        assert_identical(forward_ad.unpack_dual(result).tangent, tangent * lw.exp(x))


@pytest.mark.parametrize("dtype", FLOATS)
def test_backward_is_one_pass_that_saves_only_the_inputs(device, dtype):
    x, y = (sample(50, dtype=dtype, device=device, seed=seed, requires_grad=True) for seed in range(2))
    saved, ones = [], torch.ones_like(x)
    with torch.autograd.graph.saved_tensors_hooks(lambda x: saved.append(x) or x, lambda x: x):
        result = OURS(x, y)
    assert [tensor.data_ptr() for tensor in saved] == [x.data_ptr(), y.data_ptr()]
    with Recorder() as recorder:
        gradients = torch.autograd.grad(result, (x, y), ones)
    assert [f for f, _ in recorder.calls if f is not torch.ops.aten.detach.default] == [
        torch.ops.lanewise.apply.default
    ]
    for position, gradient in enumerate(gradients):
        assert_identical(gradient, lw.grad(OURS, position)(x, y))


def test_a_mode_that_torch_compile_overlooks_sees_a_known_call(device):
    """Its guards overlook any mode on the thread of CUDA's backward pass, too."""

    class Overlooked(Recorder):
        ignore_compile_internals = classmethod(lambda _: True)

    x = sample(5, device=device)
    lw.erf(x)
    with Overlooked() as recorder:
        lw.erf(x)
    assert [f for f, _ in recorder.calls] == [torch.ops.lanewise.apply.default]


def test_a_broadcast_gradient_is_summed_before_it_is_rounded(device):
    x = torch.tensor([1 + 2**-10, -1], dtype=torch.float16, device=device).repeat(500).requires_grad_()
    scale = torch.ones(1, dtype=torch.float16, device=device, requires_grad=True)
    lw.kernel(lambda x, scale: (x + 2**-14) * scale)(x, scale).sum().backward()
    assert scale.grad.item() == 500 * (2**-10 + 2**-13)
    assert (x.grad.dtype, scale.grad.dtype) == (torch.float16,) * 2


def test_a_0_d_cpu_tensor_gets_its_gradient(device):
    x, scale = sample(5, dtype=torch.bfloat16, device=device), torch.tensor(0.25, requires_grad=True)
    OURS(x, scale).sum().backward()
    torch.testing.assert_close(scale.grad, lw.grad(OURS, 1)(x.float(), 0.25).sum().cpu())


def test_paths_not_taken_add_no_nan(device):
    x = torch.tensor([0.0, 2.0], device=device, requires_grad=True)
    lw.kernel(lambda x: (1 / x, 3 * x))(x)[1].sum().backward()
    assert x.grad.tolist() == [3, 3]
    (gradient,) = torch.autograd.grad(lw.where(x > 1, x, 5.0), x, x.new_tensor([math.inf, 1]))
    assert gradient.tolist() == [0, 1]


def test_truths_and_integers_need_no_gradient(device):
    x = sample(3, device=device, requires_grad=True)
    assert not lw.kernel(lambda x: x > 0)(x).requires_grad
    lw.maximum(x, torch.tensor([9, -9, -9], device=device)).sum().backward()
    assert x.grad.tolist() == [0, 1, 1]
    (gradient,) = torch.autograd.grad(lw.where(x, 1, 2) + lw.where(x, 1.0, 2.0), x, torch.ones_like(x))
    assert gradient.tolist() == [0] * 3


def test_a_missing_derivative_raises(device):
    result = lw.kernel(lambda x: from_bits(bits(x) + 1))(sample(3, device=device, requires_grad=True))
    with pytest.raises(TypeError, match="no derivative"):
        result.sum().backward()


@pytest.mark.parametrize("reentrant", [False, True])
def test_checkpointing(device, reentrant):
    x, y = doubles(device, (4,), (4,), requires_grad=True)
    checkpoint(lambda x, y: OURS(OURS(x, y), y), x, y, use_reentrant=reentrant).sum().backward()
    torch.testing.assert_close((x.grad, y.grad), torch.autograd.grad(theirs(theirs(x, y), y).sum(), (x, y)))


def test_opcheck(device):
    x, y = doubles(device, (2, 3), (2,), requires_grad=True)
    with Recorder() as recorder:
        torch.autograd.grad(OURS(x.detach().T.requires_grad_(), y)[0, 0] + lw.maximum(x, 0.5)[0, 0], (x, y))
    calls = [args for function, args in recorder.calls if function is torch.ops.lanewise.apply.default]
    assert len(calls) == 4
    for name, tensors, *rest in calls:
        tensors = [tensor.detach().requires_grad_() for tensor in tensors]
        torch.library.opcheck(torch.ops.lanewise.apply.default, (name, tensors, *rest))
