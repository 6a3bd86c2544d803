"""Finds a kernel by the name that a user typed."""

from __future__ import annotations

import difflib
import pkgutil

from lanewise.catalog import functions
from lanewise.dispatch import Kernel


def find(name: str) -> Kernel:
    """A built-in kernel, or the one at `module:attribute`."""
    name = name.strip()
    if ":" in name:
        try:
            found = pkgutil.resolve_name(name)
        except (ImportError, AttributeError) as error:
            raise ValueError(f"cannot load {name}: {error}") from error
        if not isinstance(found, Kernel):
            raise ValueError(f"{name} is not a kernel: decorate it with @lanewise.kernel")
        return found
    known, spelt = functions(), name.lower().replace("-", "_")
    if spelt not in known:
        nearest = difflib.get_close_matches(spelt, known, n=1)
        hint = f"did you mean {nearest[0]}?" if nearest else "`lanewise list` shows them all"
        raise ValueError(f"there is no function {name!r}; {hint}")
    return known[spelt]


def built_in_names() -> list[str]:
    """One name for each built-in kernel."""
    return [name for name, kernel in functions().items() if kernel.__name__ == name]


def names_of(kernel: Kernel) -> list[str]:
    """A built-in kernel's own name, then its others."""
    return sorted(
        (name for name, same in functions().items() if same is kernel), key=lambda name: name != kernel.__name__
    )
