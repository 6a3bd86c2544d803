"""Special functions and activations, written once and compiled for SIMD CPUs and GPUs."""

from lanewise.catalog import *
from lanewise.catalog import functions as functions
from lanewise.dispatch import Kernel as Kernel
from lanewise.dispatch import kernel as kernel
from lanewise.runtimes import BackendError as BackendError
from lanewise.runtimes import backends as backends
from lanewise.runtimes.cpu.threads import get_num_threads as get_num_threads
from lanewise.runtimes.cpu.threads import set_num_threads as set_num_threads
