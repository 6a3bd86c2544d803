import runpy
from types import SimpleNamespace

import torch
from torch import nn

from tests.support import ROOT


class TinyModel(nn.Module):
    """It has the parts of GPT-2 that the example touches."""

    config = SimpleNamespace(n_embd=8)

    def __init__(self):
        super().__init__()
        self.embedding = nn.Embedding(10, 8)
        block = nn.ModuleDict({"mlp": nn.ModuleDict({"act": nn.GELU(approximate="tanh")})})
        self.transformer = nn.ModuleDict({"h": nn.ModuleList([block])})

    def forward(self, tokens):
        return SimpleNamespace(logits=self.transformer.h[0].mlp.act(self.embedding(tokens)))


def test_the_swap_changes_logits_by_rounding_only(capsys):
    torch.manual_seed(0)
    runpy.run_path(str(ROOT / "examples" / "distilgpt2.py"))["compare"](TinyModel(), torch.arange(10)[None])
    name, change, _, same, *_ = capsys.readouterr().out.splitlines()[-1].split()
    assert (name, same) == ("lw.gelu_tanh", "100%")
    assert 0 < float(change) < 1e-6
