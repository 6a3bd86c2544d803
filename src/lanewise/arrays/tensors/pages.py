"""Asks Linux for huge pages under a large new result, as NumPy does and PyTorch does not.

Faulting small pages in takes several times as long as computing what goes into them.
"""

from __future__ import annotations

import ctypes
import mmap
import sys

from torch import Tensor

HUGE_FROM = 1 << 22  # elements; a smaller result mostly gets memory that the process has used before


def prefer_huge_pages(*results: Tensor) -> None:
    if sys.platform == "linux":
        for result in results:
            gap = -result.data_ptr() % mmap.PAGESIZE
            start, size = ctypes.c_void_p(result.data_ptr() + gap), ctypes.c_size_t(result.nbytes - gap)
            ctypes.CDLL(None).madvise(start, size, mmap.MADV_HUGEPAGE)
