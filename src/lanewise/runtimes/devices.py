"""What a device back end implements, and the choice among its devices.

A back end's module has a subclass of `Device`, and `find_devices() -> list[Candidate]`. Types, broadcasting,
NumPy's keywords, the reuse of buffers and of programs, and locking are all done for it.
"""

from __future__ import annotations

import functools
import os
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from lanewise.lang.ir import Program
from lanewise.lang.types import Type
from lanewise.runtimes import BackendError, load
from lanewise.targets.launches import Form as Form

Buffer: TypeAlias = Any
"""A back end's own object, which frees its memory when it is dropped, on whichever thread."""


class View(NamedTuple):
    buffer: Buffer
    offset: int  # in elements, like the strides
    strides: tuple[int, ...]


Launch: TypeAlias = Callable[[tuple[int, ...], Sequence[View | np.generic]], None]
"""Queues a program over a shape that is not empty, on its operands and then its results."""


class DeviceMemoryError(BackendError, MemoryError):
    """An array does not fit on a device."""


class Device(ABC):
    """One in-order queue of work. Its methods are called from any thread, but by one at a time."""

    backend: str
    name: str
    is_gpu: bool
    types: Collection[Type]
    """What it can store, and compute in the working type of."""
    works_in_place: bool
    """Whether a launch may write the very elements that it reads."""

    @abstractmethod
    def most_elements(self, type_: Type) -> int:
        """In one buffer."""

    @abstractmethod
    def allocate(self, count: int, type_: Type) -> Buffer:
        """Room for at least one element. Raises MemoryError if the device has none left."""

    @abstractmethod
    def write(self, buffer: Buffer, source: NDArray[Any]) -> None:
        """Fills a buffer from a flat, contiguous array, which is free to change once this returns."""

    @abstractmethod
    def read(self, buffer: Buffer, target: NDArray[Any]) -> None:
        """Waits for the queue, and fills a flat, contiguous array."""

    @abstractmethod
    def compile(self, program: Program, form: Form) -> Launch:
        """The program has no calls. A value is a boolean, or of its working type.

        In the back end's own buffers, results are dense, and an operand has no offset and no negative stride.
        The code is freed when the Launch is dropped.
        """

    @abstractmethod
    def finish(self) -> None:
        """Waits for the queue."""

    def __str__(self) -> str:
        return f"{self.backend} ({self.name})"


class Candidate(NamedTuple):
    name: str
    merit: int  # 0 for a processor that stands in for a GPU, 1 for a GPU that shares its memory, 2 for one with its own
    open: Callable[[], Device]


_OPENING = threading.RLock()


@functools.cache
def _candidates(backend: str) -> list[Candidate]:
    return load(backend).find_devices()


@functools.cache
def _opened(backend: str, index: int) -> Device:
    return _candidates(backend)[index].open()


@functools.cache
def _chosen(backend: str, choice: str) -> Device:
    with _OPENING:
        found = dict(enumerate(_candidates(backend)))
        if choice.isdecimal() and int(choice) in found:
            return _opened(backend, int(choice))
        is_index = choice.isdecimal() and len(choice) < 3  # a longer number is a model's
        matches = [index for index in found if not is_index and choice.casefold() in found[index].name.casefold()]
        if not matches:
            listed = "; ".join(f"{index}: {candidate.name}" for index, candidate in found.items())
            raise BackendError(f"{backend} has no device {choice!r}; give the number, or part of the name, of {listed}")
        return _opened(backend, max(matches, key=lambda index: found[index].merit))


def open_device(backend: str, choice: int | str | None = None) -> Device:
    """By its number or a part of its name; else by LANEWISE_<BACKEND>_DEVICE; else the best there is."""
    if choice is None:
        choice = os.environ.get(f"LANEWISE_{backend}_DEVICE".upper(), "")
    return _chosen(backend, str(choice))
