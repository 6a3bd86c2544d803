"""CUDA source to machine code. This needs neither a GPU nor a driver."""

from __future__ import annotations

from typing import Any

from cuda.bindings import nvrtc

from lanewise.runtimes import BackendError

_OPTIONS = (b"--std=c++17", b"--minimal", b"--no-cache")


def _check(returned: tuple[Any, ...]) -> Any:
    if returned[0]:
        raise BackendError(f"NVRTC failed with {returned[0].name}")
    return returned[-1]


def _target(architecture: int) -> str:
    """A GPU that is newer than NVRTC gets PTX, which its driver finishes."""
    try:
        known = _check(nvrtc.nvrtcGetSupportedArchs())
    except RuntimeError as error:
        raise BackendError(f"the cuda back end needs NVRTC: `pip install 'lanewise[cuda]'` ({error})") from error
    if architecture < min(known):
        raise BackendError(f"CUDA needs compute capability {min(known) / 10}, and this GPU has {architecture / 10}")
    return f"sm_{architecture}" if architecture in known else f"compute_{max(n for n in known if n < architecture)}"


def compile_source(source: str, architecture: int) -> bytes:
    """What the driver loads. `architecture` is 90 for compute capability 9.0."""
    target = _target(architecture)
    options = [f"--gpu-architecture={target}".encode(), *_OPTIONS]
    program = _check(nvrtc.nvrtcCreateProgram(source.encode(), b"lanewise.cu", 0, [], []))

    def fetch(size: Any, content: Any) -> bytes:
        room = bytearray(_check(size(program)))
        _check(content(program, room))
        return bytes(room)

    try:
        if nvrtc.nvrtcCompileProgram(program, len(options), options)[0]:
            log = fetch(nvrtc.nvrtcGetProgramLogSize, nvrtc.nvrtcGetProgramLog)
            raise BackendError(f"NVRTC could not compile a kernel:\n{log[:-1].decode(errors='replace')}")
        if target.startswith("sm"):
            return fetch(nvrtc.nvrtcGetCUBINSize, nvrtc.nvrtcGetCUBIN)
        return fetch(nvrtc.nvrtcGetPTXSize, nvrtc.nvrtcGetPTX)
    finally:
        nvrtc.nvrtcDestroyProgram(program)
