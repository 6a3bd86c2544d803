"""The middle of a transformer's gated feed-forward layer: bias, GELU and gate, with no temporary."""

import numpy as np

import lanewise as lw


@lw.kernel
def gated_gelu(x, bias, gate):
    return lw.gelu(x + bias) * gate


def make_inputs(size, dtype, width=1024):
    generator = np.random.default_rng(0)
    shapes = [(size // width, width), width, (size // width, width)]
    return [generator.standard_normal(shape).astype(dtype) for shape in shapes]


if __name__ == "__main__":
    hidden = gated_gelu(*make_inputs(1 << 18, np.float32))
    print(f"{hidden.shape} activations in {hidden.dtype}, with a standard deviation of {hidden.std():.4f}")
