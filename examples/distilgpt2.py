"""Swaps `lw.gelu_tanh` into a pretrained language model, and reports how its logits and its time change.

    pip install torch transformers
    python examples/distilgpt2.py

The first run downloads distilbert/distilgpt2 from Hugging Face (350 MB). A GPU is used if there is one.
"""

import copy
import time

import torch

import lanewise as lw

TEXT = (
    "The error function has no closed form, so every library has to approximate it. Most of them are right near "
    "the middle of the range, where it is easy, and few are right in the tails, where nobody looks. "
)


class GeluTanh(torch.nn.Module):
    def forward(self, x):
        return lw.gelu_tanh(x)


def with_activation(model, activation):
    """A copy of a GPT-2 model, with another activation in each block."""
    changed = copy.deepcopy(model)
    for block in changed.transformer.h:
        block.mlp.act = activation
    return changed


def least_seconds(calls, device, turns):
    """They take turns, so that a change in the machine's speed falls on all alike."""
    least = dict.fromkeys(calls, float("inf"))
    for _ in range(turns):
        for name, call in calls.items():
            start = time.perf_counter()
            call()
            torch.get_device_module(device).synchronize()
            least[name] = min(least[name], time.perf_counter() - start)
    return least


@torch.inference_mode()
def compare(model, tokens):
    models = {
        "as published": model,
        "torch.nn.GELU": with_activation(model, torch.nn.GELU(approximate="tanh")),
        "lw.gelu_tanh": with_activation(model, GeluTanh()),
    }
    logits = {name: each(tokens).logits for name, each in models.items()}
    published, precise = logits["as published"], copy.deepcopy(model).double()(tokens).logits
    whole = least_seconds({name: lambda m=each: m(tokens) for name, each in models.items()}, tokens.device, turns=10)
    hidden = torch.randn(*tokens.shape, 4 * model.config.n_embd, device=tokens.device)
    activations = {name: lambda m=each: m.transformer.h[0].mlp.act(hidden) for name, each in models.items()}
    alone = least_seconds(activations, tokens.device, turns=50)

    print(f"{tokens.numel()} tokens on {tokens.device}; the largest logit has a size of {published.abs().max():.0f}.")
    print(f"{'':14} {'largest change':>15} {'from float64':>13} {'same token':>11} {'model, ms':>10} {'GELU, ms':>9}")
    for name, own in logits.items():
        change, error = (own - published).abs().max(), (own - precise).abs().max()
        same = (own.argmax(-1) == published.argmax(-1)).float().mean()
        print(f"{name:14} {change:15.1e} {error:13.1e} {same:11.0%} {whole[name] * 1e3:10.1f} {alone[name] * 1e3:9.3f}")


if __name__ == "__main__":
    from transformers import AutoModelForCausalLM, AutoTokenizer

    name, device = "distilbert/distilgpt2", "cuda" if torch.cuda.is_available() else "cpu"
    tokens = AutoTokenizer.from_pretrained(name)(TEXT * 4, return_tensors="pt").input_ids[:, :128]
    compare(AutoModelForCausalLM.from_pretrained(name).to(device), tokens.to(device))
