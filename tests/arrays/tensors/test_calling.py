import itertools
import math
import re
import threading
import weakref
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest
import torch
from torch._subclasses.fake_tensor import FakeTensorMode
from torch.testing._internal.two_tensor import TwoTensor
from torch.utils._python_dispatch import TorchDispatchMode

import lanewise as lw
from lanewise.arrays.tensors import launchers
from lanewise.names import built_in_names
from lanewise.runtimes.cpu import splitting
from tests.arrays.tensors.devices import DEVICES, FLOATS, assert_identical, sample
from tests.support import run_python

on_each_device = pytest.mark.parametrize("device", DEVICES)
ADD = lw.kernel(lambda a, b: a + b)


def through_numpy(kernel, *tensors):
    dtype = tensors[0].dtype
    stored = ml_dtypes.bfloat16 if dtype is torch.bfloat16 else str(dtype).removeprefix("torch.")
    result = np.asarray(kernel(*(x.cpu().double().numpy().astype(stored) for x in tensors)))
    return torch.tensor(result) if result.dtype == bool else torch.tensor(result.astype(np.float64)).to(dtype)


@pytest.fixture(autouse=True)
def _short_way_open():
    lw.erf(sample(3))


@on_each_device
@pytest.mark.parametrize("dtype", FLOATS)
def test_both_ways_give_numpys_bits(device, dtype):
    kernel = lw.kernel(lambda x: lw.erf(x))
    for length in (1, 0, 7, 100, 5000):
        x = sample(length, dtype=dtype, device=device)
        for result in (kernel(x), kernel(x)):
            assert result.device == x.device
            assert_identical(result, through_numpy(kernel, x))
    assert kernel.shortcuts[torch.Tensor](x) is not None


@on_each_device
@pytest.mark.parametrize("dtype", FLOATS[:2])
def test_every_16_bit_input(device, dtype):
    x = torch.arange(-(1 << 15), 1 << 15).to(device, torch.int16).view(dtype)
    with np.errstate(invalid="ignore"):
        assert_identical(lw.erf(x), through_numpy(lw.erf, x))


@pytest.mark.gpu
@pytest.mark.parametrize("name", built_in_names())
def test_cuda_gives_the_cpus_bits(name):
    kernel = lw.functions()[name]
    operands = [3 * sample(999, dtype=torch.bfloat16, seed=seed) for seed in range(len(kernel.definition.facts.usual))]
    assert_identical(kernel(*(x.cuda() for x in operands)), kernel(*operands))


VIEWS = {
    "odd start": lambda x: x.flatten()[1:],
    "half": lambda x: x.chunk(2, -1)[1],
    "transposed": lambda x: x.transpose(0, 2),
    "channels last": lambda x: x.contiguous(memory_format=torch.channels_last),
    "gaps in channels last": lambda x: x.contiguous(memory_format=torch.channels_last)[:, :, ::2],
    "expanded": lambda x: x[:, :1].expand_as(x),
    "axes of length 1": lambda x: x[0, 0, :1].T,
    "0-d": lambda x: x[1, 1, 1, 1],
    "empty": lambda x: x[:, :0],
}


@on_each_device
@pytest.mark.parametrize("view", VIEWS)
def test_layouts_are_kept(device, view):
    x = VIEWS[view](sample(2, 3, 5, 6, device=device))
    kernel = lw.kernel(lambda x: lw.erf(x))
    for result in (kernel(x), kernel(x)):
        assert_identical(result, through_numpy(lw.erf, x))
        assert result.stride() == torch.erf(x).stride() or not x.numel()


@on_each_device
def test_broadcasting(device):
    x = sample(2, 3, 4, 5, device=device).contiguous(memory_format=torch.channels_last)
    bias, one = sample(3, 1, 1, device=device), torch.tensor(0.5)
    ADD(bias, bias)
    for a, b in [(x, bias), (bias, x), (bias, bias.flatten()), (x, x.contiguous()), (one, x), (x, 2), (0.1, x)]:
        assert_identical(ADD(a, b), a + b)
        assert ADD(a, b).stride() == (a + b).stride()
    with pytest.raises(RuntimeError, match="must match"):
        ADD(sample(3, device=device), sample(4, device=device))


def test_promotion_is_pytorchs():
    dtypes = [torch.bool, torch.uint8, torch.int8, torch.int64, *FLOATS]
    operands = [torch.ones(shape, dtype=dtype, device="meta") for shape in ((2,), ()) for dtype in dtypes]
    for a, b in itertools.product(operands, [*operands, True, 1, 1.0]):
        assert lw.maximum(a, b).dtype == torch.result_type(a, b)
        assert ADD(b, a).dtype == torch.true_divide(a, b).dtype


def test_integers_follow_the_default_type():
    x = torch.arange(3)
    assert lw.erf(x).dtype == torch.float32
    torch.set_default_dtype(torch.float64)
    try:
        assert lw.erf(x).dtype == torch.float64
    finally:
        torch.set_default_dtype(torch.float32)
    assert lw.erf(x, dtype=torch.float16).dtype == torch.float16
    assert lw.erf(x).dtype == torch.float32


@on_each_device
def test_numbers_enter_in_the_working_type(device):
    product = lw.kernel(lambda x, small, large: x * small * large)
    x, zero = torch.ones(3, dtype=torch.float16, device=device), torch.zeros(1, device=device)
    for _ in range(2):
        assert product(x, 2.0**-40, np.float32(2.0**41)).tolist() == [2] * 3
        assert product(x, 2.0**-70, 1 << 71).tolist() == [2] * 3
        assert [ADD(zero, number).item() for number in (1e300, 2.0**-149, True)] == [math.inf, 2.0**-149, 1]
        assert lw.maximum(torch.tensor([1], device=device), 2**62 + 1).item() == 2**62 + 1
        with pytest.raises(OverflowError):
            lw.maximum(torch.tensor([1], dtype=torch.int8, device=device), 300)


@on_each_device
def test_conditions_and_several_results(device):
    several, x = lw.kernel(lambda x, scale=2.0: (x > 0, x * scale)), sample(9, dtype=torch.bfloat16, device=device)
    for _ in range(2):
        positive, doubled = several(x)
        assert_identical(positive, x > 0)
        assert_identical(lw.where(positive, doubled, 0.5), torch.where(x > 0, 2 * x, 0.5))


@on_each_device
def test_out(device):
    x = sample(4, 6, device=device)
    wanted = lw.erf(x)
    for out in (torch.empty_like(x), x.new_empty(4, 12)[:, ::2], x.new_empty(6, 4).T, x.new_empty(0), x.double()):
        version = out._version
        assert lw.erf(x, out=out) is out
        assert out._version > version
        assert_identical(out, wanted.to(out.dtype))
    assert_identical(lw.erf(x, out=x), wanted)


@on_each_device
def test_out_that_overlaps_an_operand(device):
    x = sample(1000, device=device)
    wanted = lw.erf(x[:-1])
    assert_identical(lw.erf(x[:-1], out=x[1:]), wanted)
    wanted = x + x[0]
    assert_identical(ADD(x, x[0], out=x), wanted)


def test_out_spoils_what_autograd_saved():
    x, weight = sample(3), sample(3, requires_grad=True)
    loss = (x * weight).sum()
    lw.erf(x, out=x)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda x: lw.erf(x.clone().requires_grad_(), out=x), RuntimeError, "requires grad"),
        (lambda x: lw.erf(x, out=x.clone().requires_grad_()), RuntimeError, "requires grad"),
        (lambda x: lw.erf(x, out=x[:2]), RuntimeError, "shape"),
        (lambda x: lw.erf(x, out=x.int()), RuntimeError, "cannot cast"),
        (lambda x: lw.erf(x, out=x[:1].expand(4)), RuntimeError, "more than one element"),
        (lambda x: lw.erf(x, out=x.to("meta")), RuntimeError, "on meta"),
        (lambda x: lw.erf(x, out=np.empty(4)), TypeError, "needs a tensor"),
        (lambda x: lw.erf(1.0, out=x), TypeError, "needs a tensor"),
        (lambda x: lw.erf(x, out=(x, x)), ValueError, "1 result"),
        (lambda x: lw.erf(x, where=x > 0), TypeError, "`where`"),
        (lambda x: lw.erf(x, backend="cuda"), ValueError, "where they are"),
        (lambda x: lw.erf(x, dtype=torch.int32), TypeError, "cannot compute"),
        (lambda x: lw.erf(x.cfloat().conj()), TypeError, "erf does not take torch.complex64"),
        (lambda x: lw.erf(x.to(torch.float8_e5m2)), TypeError, "float8"),
        (lambda x: lw.erf(x.to_sparse()), TypeError, "sparse"),
        (lambda x: lw.erf(x.view(2, 2).to_sparse_csr()), TypeError, "sparse"),
        (lambda x: lw.erf(torch.nested.nested_tensor([x, x[:2]])), TypeError, "nested"),
        (lambda x: lw.erf(x.to_mkldnn()), TypeError, "mkldnn"),
        (lambda x: ADD(x, 1j), TypeError, "complex"),
        (lambda x: ADD(x, np.ones(4)), TypeError, "cannot mix"),
        (lambda x: ADD(x, x.to("meta")), RuntimeError, "different devices"),
        (lambda x: (x.untyped_storage().resize_(0), lw.erf(x)), RuntimeError, "freed"),
    ],
)
@pytest.mark.filterwarnings("ignore:.*(prototype|beta):UserWarning")
def test_mistakes(call, error, message):
    with pytest.raises(error, match=message):
        call(sample(4))


def test_a_device_that_we_lack_raises():
    with FakeTensorMode(), pytest.raises(TypeError, match="no back end for mps"):
        lw.erf(torch.empty(3, device="mps"))


def test_tensors_that_are_not_what_their_memory_holds():
    negated = torch.tensor([1 + 2j]).conj().imag
    assert negated.is_neg()
    assert_identical(lw.erf(negated), lw.erf(torch.tensor([-2.0])))
    assert lw.erf(torch.ones(1), out=negated).item() > 0
    assert lw.exp(torch._efficientzerotensor(3)).tolist() == [1] * 3


def test_meta_and_fake_tensors():
    real = sample(3, 4, dtype=torch.bfloat16).T
    with FakeTensorMode() as mode:
        fake = lw.erf(mode.from_tensor(real))
    for result in (fake, lw.erf(real.to("meta"))):
        assert (result.shape, result.stride(), result.dtype) == (real.shape, real.stride(), real.dtype)


def test_subclasses():
    class Tagged(torch.Tensor):
        pass

    x = sample(3)
    assert type(lw.erf(x.as_subclass(Tagged))) is Tagged
    assert type(lw.erf(torch.nn.Parameter(x, requires_grad=False))) is torch.Tensor
    pair = lw.erf(TwoTensor(x, -x))
    assert_identical(pair.a, lw.erf(x))
    assert_identical(pair.b, lw.erf(-x))


def test_a_distributed_tensor_is_not_read_as_memory():
    from torch.distributed.tensor import DeviceMesh, DTensor, Partial
    from torch.testing._internal.distributed.fake_pg import FakeStore

    torch.distributed.init_process_group("fake", rank=0, world_size=2, store=FakeStore())
    try:
        with pytest.raises(RuntimeError, match="lanewise"):
            lw.erf(DTensor.from_local(sample(3), DeviceMesh("cpu", [0, 1]), [Partial()]))
    finally:
        torch.distributed.destroy_process_group()


def test_modes_see_the_call():
    seen, x = [], sample(3)

    class Dispatch(TorchDispatchMode):
        def __torch_dispatch__(self, function, types, args=(), kwargs=None):
            seen.append(function)
            return function(*args, **kwargs)

    class Function(torch.overrides.TorchFunctionMode):
        __torch_function__ = lambda self, f, types, args=(), kwargs=None: seen.append(f) or f(*args, **kwargs or {})  # noqa: E731

    for mode in (Dispatch(), Function()):
        seen.clear()
        with mode:
            result = lw.erf(x)
        assert seen.count(torch.ops.lanewise.apply.default) == 1
        assert_identical(result, lw.erf(x))


def test_inference_mode():
    with torch.inference_mode():
        x = sample(3)
        wanted = lw.erf(x)
        assert_identical(lw.erf(x, out=x), wanted)
    with pytest.raises(RuntimeError, match="inference tensor"):
        lw.erf(x, out=x)


def test_flush_to_zero_changes_nothing():
    x = torch.tensor([2.0**-140])
    torch.set_flush_denormal(True)
    try:
        results = [ADD(x, 2.0**-141) for _ in range(2)]
    finally:
        torch.set_flush_denormal(False)
    assert [result.item() for result in results] == [3 * 2.0**-141] * 2


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("columns", [np.s_[:], np.s_[:500], np.s_[::2], np.s_[:50]], ids=str)
def test_large_tensors_keep_to_pytorchs_threads_and_stay_resizable(monkeypatch, shares, threads, columns):
    kernel, x = lw.kernel(lambda x, bias, gain: lw.erf(x + bias) * gain), sample(4099, 1031)[:, columns]
    parts, run, before = [], launchers._torch_parallel_for, torch.get_num_threads()

    def counted(begin, end, share, *rest):
        parts.append(math.ceil((end - begin) / share))
        run(begin, end, share, *rest)

    monkeypatch.setattr(launchers, "_torch_parallel_for", counted)
    torch.set_num_threads(threads)
    try:
        results = [kernel(x, bias, 0.3) for bias in (x[0], x[0], x[0].expand_as(x).contiguous())]
    finally:
        torch.set_num_threads(before)
    assert not shares
    assert set(parts) == {threads} - {1}
    assert x.untyped_storage().resizable()
    for result in results:
        assert result.untyped_storage().resizable()
        assert_identical(result, torch.from_numpy(kernel.ufunc(x.clone().numpy(), x[0].clone().numpy(), 0.3)))


@pytest.mark.skipif(not Path("/sys/kernel/mm/transparent_hugepage").exists(), reason="no huge pages on this system")
def test_a_large_result_asks_for_huge_pages():
    kernel, x = lw.kernel(lambda x: -x), torch.ones(10**7)
    for result in [kernel(x), kernel(x)]:  # the long way, then the short one
        middle, maps = result[len(x) // 2].data_ptr(), Path("/proc/self/smaps").read_text()
        areas = re.findall(r"^(\w+)-(\w+) .*?^VmFlags:(.*?)$", maps, re.DOTALL | re.MULTILINE)
        (flags,) = [flags for start, end, flags in areas if int(start, 16) <= middle < int(end, 16)]
        assert "hg" in flags.split()


@on_each_device
def test_first_calls_from_many_threads(device):
    kernel, x, results = lw.kernel(lambda x: lw.erf(x)), sample(9999, device=device), []
    threads = [threading.Thread(target=lambda: results.extend(kernel(x) for _ in range(20))) for _ in range(8)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert_identical(torch.stack(results), lw.erf(x).expand(160, -1))


def test_a_kernel_is_freed_after_use():
    kernel, x = lw.kernel(lambda x: x * x), sample(3, requires_grad=True)
    kernel(x).sum().backward()
    kernel(x.detach())
    alive = weakref.ref(kernel)
    del kernel
    assert alive() is None


def test_eager_calls_load_neither_dynamo_nor_ml_dtypes():
    program = """
        import sys, torch, lanewise as lw
        x = torch.ones(2, 3, dtype=torch.bfloat16, requires_grad=True)
        lw.maximum(lw.exp(x), x[0]).sum().backward()
        print({"torch._dynamo", "ml_dtypes", "sympy"} & sys.modules.keys())
    """
    assert run_python(program) == "set()"


def test_cudas_autocast_widens_what_it_widens_in_pytorch():
    with FakeTensorMode():
        x = torch.empty(2, dtype=torch.float16, device="cuda")
        torch.set_autocast_enabled("cuda", True)  # torch.autocast declines where there is no GPU
        try:
            dtypes = [lw.exp(x).dtype, lw.erf(x).dtype, lw.exp(x.double()).dtype]
        finally:
            torch.set_autocast_enabled("cuda", False)
        assert [*dtypes, lw.exp(x).dtype] == [torch.float32, torch.float16, torch.float64, torch.float16]


@on_each_device
@pytest.mark.parametrize("name", built_in_names())
def test_autocast_gives_the_twins_type(device, name):
    kernel = lw.functions()[name]
    twins = [getattr(home, name) for home in (torch.nn.functional, torch.special, torch) if hasattr(home, name)]
    operands = [torch.ones(2, dtype=torch.bfloat16, device=device)] * len(kernel.definition.facts.usual)
    operands[: len(kernel.definition.conditions)] = [operands[0] > 0] * len(kernel.definition.conditions)
    plain = kernel(*operands).dtype
    with torch.autocast(device, torch.bfloat16):
        got = kernel(*operands).dtype
        try:
            wanted = twins[0](*operands).dtype
        except (IndexError, RuntimeError):  # no twin, or none for bfloat16
            wanted = plain
    assert (got, kernel(*operands).dtype) == (wanted, plain)


@on_each_device
def test_out_takes_the_short_way_only_where_that_is_safe(device, monkeypatch):
    kernel, memory = lw.kernel(lambda a, b: a + b), sample(400, device=device)
    x = memory[100:200]
    kernel(x, 1.0, out=torch.empty_like(x))
    with monkeypatch.context() as patch:
        patch.setattr(kernel, "_dispatch", None)
        for out in memory[:100], memory[200:300], x:
            wanted, version = x + 2, out._version
            assert kernel(x, 2.0, out=out) is out
            assert_identical(out, wanted)
            assert out._version == version + 1
    for out in memory[1:101], memory[199:299], memory[200::2], x.double(), x.new_empty(0), x.expand(2, -1)[0].clone():
        wanted = x + 2
        assert_identical(kernel(x, 2.0, out=out).float(), wanted)
    for operand, out in (x, x.clone().requires_grad_()), (x.clone().requires_grad_(), x):
        with torch.no_grad():
            kernel(operand, 1.0, out=out)
        with pytest.raises(RuntimeError, match="cannot be differentiated"):
            kernel(operand, 1.0, out=out)


@on_each_device
def test_a_recorded_call_and_a_tensor_given_twice_take_the_short_way(device, monkeypatch):
    kernel, x = lw.kernel(lambda a, b: a * b), sample(5, device=device, requires_grad=True)
    kernel(x, x)
    monkeypatch.setattr(kernel, "_dispatch", None)
    kernel(x, x).sum().backward()
    assert_identical(x.grad, 2 * x.detach())
    with torch.no_grad():
        assert not kernel(x, x).requires_grad


@on_each_device
def test_a_layout_met_before_takes_the_short_way_to_the_same_result(device, monkeypatch):
    kernel = lw.kernel(lambda a, b, c: (a - b * c, a < b))

    def cases(seed):
        x, large = sample(6, 6, device=device, seed=seed), sample(splitting.LARGE, device=device, seed=seed)
        pairs = [(x, x[0]), (x[0], x), (x.T, x.T), (x.T, x), x.chunk(2, -1), (x[:, :1], x[0]), (x[0, 0], x.double())]
        return [(a, b, seed + 0.5) for a, b in [*pairs, (x[1:1], x[0]), (large, -large)]]

    strides = [kernel(*operands)[0].stride() for operands in cases(0)]
    for operands, own in zip(cases(1), strides, strict=True):
        with monkeypatch.context() as patch:
            if operands[0].numel():
                patch.setattr(kernel, "_dispatch", None)
            (difference, is_less), (a, b, c) = kernel(*operands), operands
        assert_identical(difference, a - b * c)
        assert_identical(is_less, a < b)
        assert difference.stride() == is_less.stride() == own


def test_an_old_pytorch_is_named():
    program = """
        import torch, lanewise as lw
        torch.__version__ = type(torch.__version__)("2.9.1+cpu")
        try:
            lw.erf(torch.ones(1))
        except ImportError as error:
            print(error)
    """
    assert run_python(program) == "lanewise needs PyTorch 2.10 or later for tensors, not 2.9.1+cpu"
