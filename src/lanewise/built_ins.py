"""The built-in kernels by name, for the layers below the catalog, which says where each one lives."""

from __future__ import annotations

import importlib
from collections.abc import Iterator, Mapping
from typing import Any


class _BuiltIns(Mapping[str, Any]):
    def __init__(self) -> None:
        self.homes: dict[str, tuple[str, str]] = {}  # a module, and the name there

    def __getitem__(self, name: str) -> Any:
        return self.load(*self.homes[name])

    @staticmethod
    def load(module: str, attribute: str) -> Any:
        # Threads that began the layers' imports at different places could deadlock, so all begin here.
        importlib.import_module("lanewise.dispatch")
        return getattr(importlib.import_module(module), attribute)

    def __iter__(self) -> Iterator[str]:
        return iter(sorted(self.homes))

    def __len__(self) -> int:
        return len(self.homes)


BUILT_INS = _BuiltIns()
