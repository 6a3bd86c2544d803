import pytest
import torch

import lanewise as lw
from tests.arrays.tensors.devices import assert_identical, sample

pytestmark = pytest.mark.gpu


@pytest.mark.parametrize("step", [1, 2])
def test_the_current_stream_is_used_and_not_waited_for(step):
    source, stream = sample(1 << 16, device="cuda"), torch.cuda.Stream()
    wanted, x = lw.erf(source[::step]), torch.zeros_like(source)
    with torch.cuda.stream(stream):
        lw.erf(x[::step])  # so that the stream's pool has a block to give
        torch.cuda.synchronize()
        torch.cuda._sleep(200_000_000)
        x.copy_(source)
        result = lw.erf(x[::step])
        assert not stream.query()
    stream.synchronize()
    assert_identical(result, wanted)


def test_capture_in_a_graph():
    kernel, x, graph = lw.kernel(lambda x, y: lw.erf(x) * y), sample(8, 8, device="cuda"), torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        result = kernel(kernel(kernel(x, 2.0), 2.0), x.T)
    x.copy_(sample(8, 8, seed=1))
    graph.replay()
    assert_identical(result, kernel(kernel(kernel(x, 2.0), 2.0), x.T))


def test_more_than_2_to_the_31_elements():
    x = torch.zeros((1 << 31) + 5, dtype=torch.bfloat16, device="cuda")
    x[-9:] = sample(9)
    assert_identical(lw.erf(x)[-99:], lw.erf(x[-99:].cpu()))


def test_tensors_on_two_devices():
    with pytest.raises(RuntimeError, match="different devices"):
        lw.maximum(sample(3, device="cuda"), sample(3))
