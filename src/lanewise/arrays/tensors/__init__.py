"""PyTorch's tensors, on the CPU and on CUDA. Importing this registers the operator `lanewise::apply`."""

from __future__ import annotations

from typing import Any

import torch

from lanewise.arrays.calls import Call
from lanewise.arrays.tensors.calling import run


def apply(call: Call) -> Any:
    if torch.compiler.is_dynamo_compiling():
        from lanewise.arrays.tensors.graphs import lanewise_call

        return lanewise_call(call.kernel.token, call.operands, call.out, call.backend, **call.options)
    return run(call)
