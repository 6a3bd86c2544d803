"""The way into torch.compile's graphs. Importing this loads Dynamo, which takes a second."""

from __future__ import annotations

from typing import Any

import torch

from lanewise.arrays.calls import BY_TOKEN, Call
from lanewise.arrays.tensors.calling import run


@torch.compiler.allow_in_graph  # type: ignore[untyped-decorator]
def lanewise_call(token: str, operands: tuple[Any, ...], out: tuple[Any, ...], backend: Any, **options: Any) -> Any:
    """Dynamo does not look inside, and the compiler behind it finds our operator there."""
    return run(Call(BY_TOKEN[token], operands, out, backend, options))
