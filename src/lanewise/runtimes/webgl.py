"""The WebGL back end: GLSL ES 3.00 fragment shaders, on moderngl.

Each context has a thread of its own. So any thread may call, and a context that the caller has made current stays so.
"""

from __future__ import annotations

import functools
import math
import re
import sys
import threading
import weakref
from collections.abc import Callable, Sequence
from queue import SimpleQueue
from typing import Any, TypeVar

import moderngl
import numpy as np
from numpy.typing import NDArray

from lanewise.lang.ir import Program
from lanewise.lang.types import Type
from lanewise.runtimes import BackendError
from lanewise.runtimes.devices import Buffer, Candidate, Device, Form, Launch, open_device
from lanewise.runtimes.quads import check_limit, fuses, pack_numbers
from lanewise.targets.launches import quads
from lanewise.targets.launches.fragment import TABLE_WIDTH, VERTEX_SHADER, print_shader

T = TypeVar("T")

_HEADLESS = {"backend": "egl", "libgl": "libGL.so.1", "libegl": "libEGL.so.1"}
_ON_CPU = re.compile("llvmpipe|softpipe|swiftshader|software|basic render|gdi generic", re.IGNORECASE)


class _Thread:
    def __init__(self) -> None:
        self.tasks: SimpleQueue[Callable[[], object] | None] = SimpleQueue()  # `put` is safe in a finaliser
        threading.Thread(target=self._serve, name="lanewise-webgl", daemon=True).start()

    def _serve(self) -> None:
        while task := self.tasks.get():
            task()
            del task  # it may hold textures

    def run(self, function: Callable[..., T], *args: Any) -> T:
        reply: SimpleQueue[tuple[Any, Exception | None]] = SimpleQueue()

        def task() -> None:
            try:
                reply.put((function(*args), None))
            except Exception as error:
                reply.put((None, error))

        self.tasks.put(task)
        result, error = reply.get()
        if error is not None:
            raise error
        return result

    def release_with(self, owner: object, *objects: Any) -> None:
        weakref.finalize(owner, self.tasks.put, lambda: [each.release() for each in objects]).atexit = False


class _Texture:
    """Rows of quads, with the framebuffer that writes and reads them."""

    def __init__(self, texture: Any, framebuffer: Any) -> None:
        self.texture, self.framebuffer = texture, framebuffer

    def split(self, array: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
        """The bytes of the array's whole rows, and those left over."""
        row, data = self.texture.width * 4 * array.itemsize, array.view(np.uint8)
        whole = len(data) // row
        return data[: whole * row].reshape(whole, row), data[whole * row :]


class WebGLDevice(Device):
    backend = "webgl"
    types = quads.TYPES
    works_in_place = False

    def __init__(self, settings: dict[str, Any]) -> None:
        self._thread = _Thread()
        try:
            self._thread.run(self._open, settings)
        except Exception:
            self._thread.tasks.put(None)
            raise

    def _open(self, settings: dict[str, Any]) -> None:
        store = vars(moderngl)["_store"]
        default = store.default_context  # a new context would take its place
        self._context: Any = moderngl.create_context(standalone=True, **settings)
        store.default_context = default
        self._info = self._context.info
        self.name = self._info["GL_RENDERER"]
        self.is_gpu = not _ON_CPU.search(self.name)
        self._side = min(self._info["GL_MAX_TEXTURE_SIZE"], *self._info["GL_MAX_VIEWPORT_DIMS"])
        # After many a step moderngl binds the last framebuffer in use again, so that must be one that stays.
        self._resting = self._context.simple_framebuffer((1, 1))
        self._resting.use()

    def close(self) -> None:
        self._thread.run(self._context.release)
        self._thread.tasks.put(None)

    def most_elements(self, type_: Type) -> int:
        return min(4 * self._side**2, quads.MOST_ELEMENTS)

    def _check(self) -> None:
        error = self._context.error
        if error == "GL_OUT_OF_MEMORY":
            raise MemoryError(error)
        if error != "GL_NO_ERROR":
            raise BackendError(f"{self} failed with {error}")

    def allocate(self, count: int, type_: Type) -> Buffer:
        return self._thread.run(self._allocate, -(-count // 4), type_.size)

    def _allocate(self, texels: int, size: int) -> _Texture:
        width = min(1 << math.isqrt(texels - 1).bit_length(), self._side)  # about square, which wastes least
        texture = self._context.texture((width, -(-texels // width)), 4, dtype=f"u{size}")
        try:
            self._check()
            made = _Texture(texture, self._context.framebuffer([texture]))
        except Exception:
            texture.release()
            raise
        self._thread.release_with(made, made.framebuffer, texture)
        return made

    def write(self, buffer: Buffer, source: NDArray[Any]) -> None:
        self._thread.run(self._write, buffer, source)

    def _write(self, buffer: _Texture, source: NDArray[Any]) -> None:
        texture, (rows, rest) = buffer.texture, buffer.split(source)
        if len(rows):
            texture.write(rows, (0, 0, texture.width, len(rows)))
        if len(rest):
            texture.write(rest.tobytes().ljust(rows.shape[1], b"\0"), (0, len(rows), texture.width, 1))
        self._check()

    def read(self, buffer: Buffer, target: NDArray[Any]) -> None:
        self._thread.run(self._read, buffer, target)

    def _read(self, buffer: _Texture, target: NDArray[Any]) -> None:
        texture, (rows, rest) = buffer.texture, buffer.split(target)
        if len(rows):
            buffer.framebuffer.read_into(rows, (0, 0, texture.width, len(rows)), 4, dtype=texture.dtype)
        if len(rest):
            last = buffer.framebuffer.read((0, len(rows), texture.width, 1), 4, dtype=texture.dtype)
            rest.data[:] = last[: len(rest)]
        self._check()

    def finish(self) -> None:
        self._thread.run(self._context.finish)

    def compile(self, program: Program, form: Form) -> Launch:
        results = len(program.results)
        operands = len(form.accesses) - form.accesses.count("value") - results
        check_limit(self, program.name, "results", results, self._info["GL_MAX_DRAW_BUFFERS"])
        check_limit(self, program.name, "array operands", operands, self._info["GL_MAX_TEXTURE_IMAGE_UNITS"] - 1)
        return self.build(print_shader(program, form, fuses=fuses(self), on_gpu=self.is_gpu), form, results)

    def build(self, shader: quads.Shader, form: Form, results: int) -> Launch:
        return functools.partial(self._thread.run, self._thread.run(self._build, shader, form, results))

    def _build(self, shader: quads.Shader, form: Form, results: int) -> Launch:
        context = self._context
        try:
            program = context.program(vertex_shader=VERTEX_SHADER, fragment_shader=shader.text)
        except moderngl.Error as error:
            raise BackendError(f"{self} could not compile a kernel: {error}") from error
        triangle = context.vertex_array(program, [])
        chunks = max(1, len(shader.tables) // 16)
        width, height = min(chunks, TABLE_WIDTH), -(-chunks // TABLE_WIDTH)
        tables = context.texture((width, height), 4, shader.tables.ljust(width * height * 16, b"\0"), dtype="f4")
        tables.filter = moderngl.NEAREST, moderngl.NEAREST
        # The compiler drops the uniforms, and the ends of arrays, that it finds no use for.
        numbers, row_length = program.get("numbers", None), program.get("width", None)
        sampled = [place for place in range(len(form.accesses)) if program.get(f"array{place}", None)]
        for unit, place in enumerate(sampled, 1):
            program[f"array{place}"].value = unit

        def draw(shape: tuple[int, ...], arguments: Sequence[Any]) -> None:
            targets = [view.buffer for view in arguments[-results:]]
            if numbers:
                numbers.write(pack_numbers(form, shape, arguments)[: 16 * numbers.array_length])
            if row_length:
                row_length.value = targets[0].texture.width
            tables.use(0)
            for unit, place in enumerate(sampled, 1):
                arguments[place].buffer.texture.use(unit)
            framebuffer = context.framebuffer([x.texture for x in targets]) if results > 1 else targets[0].framebuffer
            framebuffer.use()
            triangle.render(moderngl.TRIANGLES, 3)
            self._resting.use()
            if results > 1:
                framebuffer.release()
            self._check()

        self._thread.release_with(draw, triangle, program, tables)
        return draw


def find_devices() -> list[Candidate]:
    """On Linux, EGL's devices, which need no display. Elsewhere, the one that the system chooses."""
    choices = ({**_HEADLESS, "device_index": index} for index in range(16)) if sys.platform == "linux" else [{}]
    found, failures = [], []
    for settings in choices:
        try:
            device = WebGLDevice(settings)
        except Exception as error:  # glcontext has no class of its own
            failures.append(error)
            if "requested device index" in str(error):
                break
        else:
            device.close()
            merit = device.is_gpu * (1 if "Intel" in device.name else 2)
            found.append(Candidate(device.name, merit, functools.partial(WebGLDevice, settings)))
    if not found:
        raise BackendError(
            f"OpenGL has no device ({failures[0]}); install your GPU's driver, or Mesa's for the CPU "
            "(Debian: libegl1 libgl1 libegl-mesa0 libgl1-mesa-dri)"
        )
    return found


def describe() -> str:
    return open_device("webgl").name


def is_exact() -> bool:
    return False
