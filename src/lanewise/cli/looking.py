"""The commands that look something up: `eval`, `list` and `backends`."""

from __future__ import annotations

import inspect
import json
import math
from typing import Annotated, Any

import numpy as np
import rich
import typer
from rich.table import Table
from rich.text import Text

from lanewise.arrays.numpy_types import to_dtype
from lanewise.cli.arguments import AsJson, Backend, parse_number, parse_type, split_keywords
from lanewise.dispatch import Kernel
from lanewise.lang.types import FLOATS, Number, Type
from lanewise.names import built_in_names, find, names_of
from lanewise.runtimes import backends


def _array(numbers: list[Number], type_: Type) -> Any:
    patterns = [type_.encode(number) if type_.is_float or math.isfinite(number) else 0 for number in numbers]
    for number, pattern in zip(numbers, patterns, strict=True):
        if not type_.is_float and type_.decode(pattern) != number:
            raise ValueError(f"{number} is not a value of {type_}")
    return np.array(patterns, f"u{type_.size}").view(to_dtype(type_))


def _keyword(kernel: Kernel, name: str, text: str, type_: Type) -> Any:
    if name in kernel.variants:
        return text
    if name not in kernel.definition.names:
        known = ", ".join(f"--{each}" for each in ("dtype", "backend", *kernel.definition.names, *kernel.variants))
        raise ValueError(f"'--{name}' is not an option of this command; for {kernel.__name__} it has {known}")
    number = parse_number(text)
    if not (type_.is_float or kernel.definition.integers):
        type_ = Type.F64  # what it computes in
    return _array([number], type_.working).item() if type_.is_float else _array([number], type_)


def evaluate(
    name: Annotated[str, typer.Argument(help="A function, or module:attribute for your own kernel.")],
    numbers: Annotated[list[str], typer.Argument(help="Inputs. A function of two arguments takes them in pairs.")],
    dtype: Annotated[str, typer.Option(help="The type to compute in.")] = "float64",
    backend: Backend = "cpu",
) -> None:
    """Print a function's value at each input, one to a line.

    An argument can be given by name, for all inputs: --eps 1e-6, --max 2, --approximate tanh.
    """
    kernel, type_ = find(name), parse_type(dtype)
    numbers, texts = split_keywords(numbers)
    arguments = {key: _keyword(kernel, key, text, type_) for key, text in texts.items()}
    options = {key: arguments.pop(key) for key in kernel.variants if key in arguments}
    # Once one limit of `clip` is named, the other may be left out.
    signature = inspect.signature(kernel) if arguments else kernel.definition.signature
    free = [signature.parameters[key] for key in kernel.definition.names if key not in arguments]
    listed = [x.name for x in free if x.default is x.empty] or [x.name for x in free[:1]]
    inputs = _array([parse_number(number) for number in numbers], type_)
    if not listed:
        raise ValueError(f"all arguments of {kernel.__name__} are given by name: leave one to take the inputs")
    if not len(inputs) or len(inputs) % len(listed):
        raise ValueError(f"{kernel.__name__} takes its inputs in groups of {len(listed)}, but got {len(inputs)}")
    bound = signature.bind_partial()
    bound.arguments.update(arguments | dict(zip(listed, inputs.reshape(-1, len(listed)).T, strict=True)))
    results = kernel(*bound.args, **bound.kwargs, **options, backend=backend)
    for row in zip(*(results if isinstance(results, tuple) else [results]), strict=True):
        print(*row)


def _entry(name: str) -> dict[str, Any]:
    kernel = find(name)
    definition = kernel.definition
    assert definition.facts
    return {
        "name": name,
        "arguments": list(definition.names),
        "other_names": names_of(kernel)[1:],
        "types": [type_.label for type_ in Type if type_ in FLOATS or definition.integers],
        "bounds_ulp": {
            where: round(ulp, 4) if math.isfinite(ulp) else None
            for where, ulp in definition.facts.bound._asdict().items()
        },
        "summary": (kernel.__doc__ or "").partition("\n")[0],
    }


def list_functions(as_json: AsJson = False) -> None:
    """Show the functions, their types and their error bounds."""
    entries = [_entry(name) for name in built_in_names()]
    if as_json:
        print(json.dumps(entries, indent=1))
        return
    caption = "Bounds in ULP. Each function takes float16, bfloat16, float32 and float64."
    table = Table("function", "integers", "float32", "float64", "16-bit", "shaders", box=None, caption=caption)
    for entry in entries:
        bounds = ("driver's" if ulp is None else f"{ulp:g}" if ulp else "exact" for ulp in entry["bounds_ulp"].values())
        call = f"{' = '.join([entry['name'], *entry['other_names']])}({', '.join(entry['arguments'])})"
        table.add_row(call, "kept" * ("int32" in entry["types"]), *bounds)
    rich.print(table)


def list_backends(as_json: AsJson = False) -> None:
    """Show what each back end runs on, or what it lacks."""
    if as_json:
        print(json.dumps(backends(), indent=1))
        return
    table = Table(box=None, show_header=False)
    for name, description in backends().items():
        table.add_row(name, Text(description))
    rich.print(table)
