"""Reads arguments as people type them."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable
from decimal import Decimal, InvalidOperation
from fractions import Fraction
from typing import Annotated

import typer

from lanewise.lang.types import FLOATS, TYPES, Number, Type

Backend = Annotated[
    str, typer.Option(help="cpu, cuda, opencl, webgl or webgpu.", callback=lambda text: text.strip().lower())
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]

_OTHER_SPELLINGS = {"half": Type.F16, "single": Type.F32, "double": Type.F64} | {t.name.lower(): t for t in Type}
_FARTHEST_EXPONENT = 400


def parse_type(text: str) -> Type:
    spelt = text.strip().lower().replace("fp", "f")
    if found := TYPES.get(spelt) or _OTHER_SPELLINGS.get(spelt):
        return found
    raise ValueError(f"there is no type {text!r}; choose from {', '.join(map(str, FLOATS))}")


def _hexadecimal(spelt: str) -> Number:
    nearest = float.fromhex(spelt)
    if not nearest:
        return nearest
    digits, _, exponent = spelt.partition("p")
    whole, _, fraction = digits.partition(".")
    return int(whole + fraction, 16) * Fraction(2) ** (int(exponent or 0) - 4 * len(fraction))


def parse_number(text: str) -> Number:
    """Numbers stay exact, so that they are rounded once, to the type asked for."""
    spelt = text.strip().rstrip(",").lower().replace("\N{MINUS SIGN}", "-").replace("\N{INFINITY}", "inf")
    try:
        if re.match(r"[+-]?0x", spelt):
            return _hexadecimal(spelt)
        number = Decimal(spelt)
        exact = number.is_finite() and number and abs(number.adjusted()) < _FARTHEST_EXPONENT
        return Fraction(number) if exact else float(number)
    except OverflowError:
        return -math.inf if spelt.startswith("-") else math.inf
    except (ValueError, InvalidOperation):
        raise ValueError(f"{text!r} is not a number") from None


def split_keywords(words: Iterable[str]) -> tuple[list[str], dict[str, str]]:
    """The plain words; and each `--some-name value` or `--some-name=value`, as some_name."""
    plain, keywords, rest = [], {}, iter(words)
    for word in rest:
        if not word.startswith("--"):
            plain.append(word)
            continue
        name, _, value = word[2:].partition("=")
        keywords[name.replace("-", "_")] = value or next(rest, "")
    return plain, keywords
