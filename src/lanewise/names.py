"""Finds a kernel by the name that a user typed."""

from __future__ import annotations

import contextlib
import difflib
import pkgutil
import sys

from lanewise.built_ins import BUILT_INS
from lanewise.dispatch import Kernel


def find(name: str) -> Kernel:
    """A built-in kernel, or the one at `module:attribute`."""
    name = name.strip()
    if ":" in name:
        module, _, attribute = name.partition(":")
        if module.endswith(".py") or not all(map(str.isidentifier, f"{module}.{attribute}".split("."))):
            raise ValueError(f"cannot load {name}: write module:attribute, as mine:loss for `loss` in ./mine.py")
        try:
            with contextlib.redirect_stdout(sys.stderr):  # what the module prints is no part of an export or of JSON
                found = pkgutil.resolve_name(name)
        except (ImportError, AttributeError, SyntaxError) as error:
            raise ValueError(f"cannot load {name}: {error}") from error
        if not isinstance(found, Kernel):
            raise ValueError(f"{name} is not a kernel: decorate it with @lanewise.kernel")
        return found
    spelt = name.lower().replace("-", "_")
    if spelt not in BUILT_INS:
        nearest = difflib.get_close_matches(spelt, BUILT_INS, n=1)
        hint = f"did you mean {nearest[0]}?" if nearest else "`lanewise list` shows them all"
        raise ValueError(f"there is no function {name!r}; {hint}")
    return BUILT_INS[spelt]


def built_in_names() -> list[str]:
    """One name for each built-in kernel."""
    return sorted({name for _, name in BUILT_INS.homes.values()})


def names_of(kernel: Kernel) -> list[str]:
    """A built-in kernel's own name, then its others."""
    own = kernel.__name__
    return [own, *(other for other, (_, name) in BUILT_INS.homes.items() if name == own != other)]
