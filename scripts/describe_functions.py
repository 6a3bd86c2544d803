"""`python scripts/describe_functions.py` writes the manual's table of functions, and the stub that editors read.

Both come from the kernels themselves, and from the records in verified/.
"""

from __future__ import annotations

import inspect
import itertools
import math
from pathlib import Path

import lanewise as lw
from lanewise.accuracy.records import fingerprint_of, read_records
from lanewise.accuracy.subjects import Subject, subjects_of
from lanewise.lang.types import Type
from lanewise.names import built_in_names, names_of

ROOT = Path(__file__).parent.parent
FAMILIES = {
    "normal": "Error function and normal distribution",
    "gammas": "Gamma",
    "gelus": "GELU",
    "activations": "Other activations",
    "elementary": "Exponentials, logarithms and powers",
    "trigonometry": "Trigonometry",
    "exact": "Exact",
}

PAGE = """\
# Functions

<!-- Made by scripts/describe_functions.py. -->

Each function takes float16, bfloat16, float32 and float64, on every back end that has the type. A cell gives the
worst error found, then the bound, in ULP; [Accuracy](accuracy.md) says how they are measured. *Shaders* is the worst of
WebGL and WebGPU on the drivers tried, and *derivative* the worst of the first derivatives in float32 and float64.
"""
COLUMNS = """\
| Function | Definition | float32 | float64 | Shaders | Derivative |
|---|---|---|---|---|---|"""

STUB = """\
# Made by scripts/describe_functions.py, since a type checker cannot see the `__call__` that each kernel gets.
# ruff: noqa: E501
# fmt: off
from typing import Any, Literal, TypedDict, Unpack

from numpy.typing import DTypeLike

from lanewise.dispatch import Kernel

class _Options(TypedDict, total=False):
    backend: str | None
    where: Any
    dtype: DTypeLike | None
    casting: Literal["no", "equiv", "safe", "same_kind", "unsafe"]
    order: Literal["K", "A", "C", "F"]
    subok: bool

def functions() -> dict[str, Kernel]: ...
"""


def _worst(subjects: list[Subject], types: list[Type], backends: list[str]) -> str:
    """Records of other code than today's do not count."""
    current = {(str(subject), t.label, fingerprint_of(subject, t)) for subject in subjects for t in types}
    found = [
        record
        for record in (read_records(ROOT / "verified", subjects[0].parent.__name__) if subjects else [])
        if (record["function"], record["dtype"], record["fingerprint"]) in current and record["backend"] in backends
    ]
    if not found:
        return ""
    worst = max(record["worst_ulp"] for record in found)
    if found[0]["bound_ulp"] == 0:
        return "exact"
    return f"{math.ceil(worst * 100) / 100:.2f} / {found[0]['bound_ulp'] or 'none'}".removesuffix(".0")


def _row(name: str) -> str:
    kernel, (own, *slopes) = lw.functions()[name], subjects_of(name, derivatives=True)
    parameters = list(inspect.signature(kernel).parameters.values())[: kernel.definition.arity]
    call = f"`{name}({', '.join(map(str, parameters))})`" + "".join(f", `{other}`" for other in names_of(kernel)[1:])
    cells = [
        call,
        " ".join((kernel.__doc__ or "").split()).replace("|", "\\|"),
        _worst([own], [Type.F32], ["cpu"]),
        _worst([own], [Type.F64], ["cpu"]),
        _worst([own], [Type.F32], ["webgl", "webgpu"]),
        _worst(slopes, [Type.F32, Type.F64], ["cpu"]),
    ]
    return f"| {' | '.join(cells)} |"


def page() -> str:
    def family(name: str) -> str:
        return lw.functions()[name].__module__.split(".")[2]

    names = sorted(built_in_names(), key=lambda name: list(FAMILIES).index(family(name)))
    tables = [
        "\n".join([f"## {FAMILIES[package]}\n", COLUMNS, *map(_row, members), ""])
        for package, members in itertools.groupby(names, family)
    ]
    return "\n".join([PAGE, *tables])


def _stub_of(name: str) -> str:
    kernel = lw.functions()[name]
    parameters = list(inspect.signature(kernel).parameters.values())[: kernel.definition.arity + 1]  # with `out`
    typed = [f"{p.name}: Any" + ("" if p.default is p.empty else f" = {p.default!r}") for p in parameters]
    for keyword, choices in kernel.variants.items():
        typed += ["*", f"{keyword}: Literal{list(choices)!r} = {next(iter(choices))!r}"]
    doc = f'"""{kernel.__doc__}"""'
    call = f"def __call__(self, {', '.join(typed)}, **options: Unpack[_Options]) -> Any:"
    variables = (f"{other}: _{name}\n{doc}" for other in names_of(kernel))
    return "\n".join([f"class _{name}(Kernel):", f"    {call}", f"        {doc}", *variables, ""])


def stub() -> str:
    return "\n".join([STUB, *map(_stub_of, built_in_names())])


FILES = {ROOT / "docs" / "functions.md": page, ROOT / "src" / "lanewise" / "catalog" / "__init__.pyi": stub}

if __name__ == "__main__":
    for path, text in FILES.items():
        path.write_text(text(), encoding="utf-8", newline="\n")
