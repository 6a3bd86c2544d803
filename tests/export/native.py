"""Compiles and runs C, CUDA and OpenCL."""

import ctypes
import functools
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pyopencl as cl
from cuda.bindings import nvrtc

# Debian's PoCL brings a Clang with it, under a name that ends in its version.
C_COMPILERS = ["gcc", *sorted(path.name for path in Path("/usr/bin").glob("clang-[0-9][0-9]"))[:1]]


def run_c(text, arrays, command=("gcc", "-O2", "-march=native")):
    """Calls `run` with a pointer to each array."""
    with tempfile.TemporaryDirectory() as folder:
        library = Path(folder, "export.so")
        flags = ["-Wall", "-Werror", "-Wno-unused", "-shared", "-fPIC", "-o", library]
        subprocess.run(
            [*command, *flags, "-x", "c++" if "++" in command[0] else "c", "-", "-lm"],
            input=text,
            text=True,
            check=True,
        )
        ctypes.CDLL(str(library)).run(*(ctypes.c_void_p(array.ctypes.data) for array in arrays))


def ptx(text, architecture=75):
    _, program = nvrtc.nvrtcCreateProgram(text.encode(), b"export.cu", 0, [], [])
    (failed,) = nvrtc.nvrtcCompileProgram(program, 1, [f"-arch=compute_{architecture}".encode()])
    log, code = bytearray(nvrtc.nvrtcGetProgramLogSize(program)[1]), bytearray(nvrtc.nvrtcGetPTXSize(program)[1] or 0)
    nvrtc.nvrtcGetProgramLog(program, log)
    assert not failed, log.decode()
    nvrtc.nvrtcGetPTX(program, code)
    return code.decode()


@functools.cache
def opencl_queue():
    (pocl,) = (platform for platform in cl.get_platforms() if "Portable" in platform.name)
    return cl.CommandQueue(cl.Context(pocl.get_devices()[:1]))


def build_opencl(text, options=""):
    return cl.Program(opencl_queue().context, text).build(options, cache_dir=False)


def run_opencl(kernel, items, *arguments):
    """Arrays go to the device and come back. One that is given twice is one buffer."""
    queue, flags = opencl_queue(), cl.mem_flags.READ_WRITE | cl.mem_flags.COPY_HOST_PTR
    arrays = {id(x): x for x in arguments if isinstance(x, np.ndarray)}
    buffers = {key: cl.Buffer(queue.context, flags, hostbuf=x) for key, x in arrays.items()}
    kernel(queue, (items,), (1,), *(buffers.get(id(x), x) for x in arguments))
    for key, array in arrays.items():
        cl.enqueue_copy(queue, array, buffers[key])
