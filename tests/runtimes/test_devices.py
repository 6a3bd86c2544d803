"""Choosing a device, and what a call says when it has none, or no room on it."""

import functools
import os
import sys
from types import SimpleNamespace

import pytest

import lanewise as lw
from lanewise.runtimes import devices, load
from lanewise.runtimes.devices import Candidate, open_device
from tests.runtimes.backends import PORTABLE, SHADERS, numbers, run_on_devices


@pytest.fixture
def three_devices(monkeypatch):
    """Each opens as its own name."""
    merits = {"Emulator": 0, "Integrated 770": 1, "Discrete 4090": 2}
    found = [Candidate(name, merit, functools.partial(str, name)) for name, merit in merits.items()]
    monkeypatch.setattr(devices, "load", lambda _: SimpleNamespace(find_devices=lambda: found))


@pytest.mark.usefixtures("three_devices")
def test_a_real_gpu_is_preferred_and_the_user_can_choose(monkeypatch):
    assert open_device("imagined") == "Discrete 4090"
    assert [open_device("imagined", choice) for choice in (0, "1", "EMUL", "770")] == ["Emulator", "Integrated 770"] * 2
    monkeypatch.setenv("LANEWISE_IMAGINED_DEVICE", "integrated")
    assert (open_device("imagined"), open_device("imagined", 2)) == ("Integrated 770", "Discrete 4090")
    for choice in (4, -1, "Radeon"):
        with pytest.raises(lw.BackendError, match="0: Emulator; 1: Integrated 770; 2: Discrete 4090"):
            open_device("imagined", choice)


@pytest.mark.parametrize("backend", PORTABLE)
def test_a_device_is_opened_once_however_it_is_named(backend):
    there = lw.to_device(numbers(3), backend)
    assert lw.to_device(there, backend, there.device) is there
    assert load(backend).describe() == there.device


@pytest.mark.parametrize(
    ("change", "advice"),
    [
        (
            "sys.modules.update(pyopencl=None, moderngl=None, wgpu=None)",
            [f"pip install 'lanewise[{backend}]'" for backend in PORTABLE],
        ),
        (
            "os.environ.update(OCL_ICD_VENDORS=empty, VK_ICD_FILENAMES=empty, __EGL_VENDOR_LIBRARY_DIRS=empty)",
            ["pocl-opencl-icd", "libegl-mesa0", "mesa-vulkan-drivers"],
        ),
    ],
    ids=["package", "driver"],
)
def test_what_is_missing_is_named(change, advice, tmp_path):
    printed = run_on_devices(f"""
        import os, sys
        empty = {str(tmp_path)!r}
        {change}
        import numpy as np, lanewise as lw
        for backend in {PORTABLE}:
            try:
                lw.erf(np.float32(1), backend=backend)
            except lw.BackendError as error:
                print(error)
    """)
    for line, wanted in zip(printed.splitlines(), advice, strict=True):
        assert wanted in line


@pytest.mark.skipif(sys.platform != "linux", reason="limits the memory of the CPU's drivers, as Linux can")
@pytest.mark.parametrize("backend", PORTABLE)
def test_exhausted_memory_raises_and_leaves_the_device_usable(backend):
    printed = run_on_devices(f"""
        import resource, numpy as np, lanewise as lw
        row, column = (lw.to_device(np.ones(shape, np.float32), {backend!r}) for shape in (4096, (2048, 1)))
        lw.minimum(row, column).wait()
        with open("/proc/self/statm") as file:
            size = int(file.read().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (size + (200 << 20), -1))
        kept = []
        try:
            while len(kept) < 30:
                kept.append(lw.minimum(row, column).wait())
        except MemoryError as error:
            print(isinstance(error, lw.BackendError), error)
        kept.clear()
        print(np.asarray(lw.minimum(row, 0.5)).sum())
    """)
    error, total = printed.splitlines()
    assert error.startswith(f"True {backend}")
    assert "no memory left for 33,554,432 bytes; delete some device arrays" in error
    assert total == "2048.0"


@pytest.mark.parametrize("backend", SHADERS)
def test_a_kernel_with_more_arrays_than_a_shader_can_have(backend):
    many = lw.kernel(lambda x: [x + step for step in range(60)])
    with pytest.raises(lw.BackendError, match="split it into smaller kernels"):
        many(numbers(3), backend=backend)


def test_webgl_leaves_the_callers_own_context_alone():
    printed = run_on_devices("""
        import moderngl, numpy as np, lanewise as lw
        context = moderngl.create_context(standalone=True, backend="egl", libgl="libGL.so.1", libegl="libEGL.so.1")
        buffer = context.buffer(b"mine")
        lw.erf(np.float32(1), backend="webgl")
        print(buffer.read(), moderngl.get_context() is context)
    """)
    assert printed == "b'mine' True"


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_forked_process_gets_an_error_and_does_not_hang():
    printed = run_on_devices(f"""
        import os, warnings, numpy as np, lanewise as lw
        warnings.simplefilter("ignore", DeprecationWarning)
        arrays = [lw.to_device(np.float32([1]), backend) for backend in {PORTABLE}]
        if os.fork():
            os.wait()
        else:
            for array in arrays:
                try:
                    np.asarray(array)
                except lw.BackendError as error:
                    print("'spawn'" in str(error), flush=True)
            os._exit(0)
    """)
    assert printed.split() == ["True"] * 3
