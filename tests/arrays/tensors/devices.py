"""What the tests of tensors share."""

import pytest
import torch

DEVICES = ["cpu", pytest.param("cuda", marks=pytest.mark.gpu)]
FLOATS = [torch.float16, torch.bfloat16, torch.float32, torch.float64]


def sample(*shape, dtype=torch.float32, device="cpu", seed=0, requires_grad=False):
    values = torch.randn(shape, generator=torch.Generator().manual_seed(seed), dtype=torch.float64)
    return values.to(device, dtype).requires_grad_(requires_grad)


def assert_identical(got, wanted):
    """The same bits, on whatever devices. Any NaN equals any other."""
    got, wanted = got.detach().cpu(), wanted.detach().cpu()
    torch.testing.assert_close(got, wanted, rtol=0, atol=0, equal_nan=True)
    if got.is_floating_point():
        assert torch.equal(got.signbit() | got.isnan(), wanted.signbit() | wanted.isnan())
