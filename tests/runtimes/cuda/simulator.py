"""A stand-in for the driver that runs kernels on the host, so that their indexing is tested without a GPU."""

import ctypes
import itertools
import re
import subprocess
import threading

import numpy as np
from cuda.bindings import driver

# A block's threads run in turn: all of them as far as the barrier, if there is one, and then all to the end.
_SHIM = r"""
#define __device__
#define __global__
#define __shared__
#define __constant__
#define __grid_constant__
#define __forceinline__ inline
#define __launch_bounds__(...)
#define __align__(n) __attribute__((aligned(n)))
#define __ldg(p) (*(p))
#define __syncwarp()
#define __syncthreads() if (stops_at_barrier) return
struct uint4 { unsigned x, y, z, w; };
struct uint2 { unsigned x, y; };
struct uint1 { unsigned x; };
static uint1 threadIdx, blockIdx, blockDim, gridDim;
static bool stops_at_barrier;
__align__(16) unsigned short shared_table[65536];
template <typename T> inline T min(T a, T b) { return a < b ? a : b; }
inline unsigned __umulhi(unsigned a, unsigned b) { return (unsigned long long)a * b >> 32; }
inline unsigned long long __umul64hi(unsigned long long a, unsigned long long b) { return (__uint128_t)a * b >> 64; }
#define ARITHMETIC(T, L, F) \
    inline T __##L##add_rn(T a, T b) { return a + b; } \
    inline T __##L##sub_rn(T a, T b) { return a - b; } \
    inline T __##L##mul_rn(T a, T b) { return a * b; } \
    inline T __##L##div_rn(T a, T b) { return a / b; } \
    inline T __##L##sqrt_rn(T a) { return __builtin_sqrt##F(a); } \
    inline T __fma##F##_rn(T a, T b, T c) { return __builtin_fma##F(a, b, c); } \
    extern "C" T fabs##F(T), floor##F(T), ceil##F(T), trunc##F(T), rint##F(T);
ARITHMETIC(float, f, f)
ARITHMETIC(double, d, )
#define __float_as_int(x) __builtin_bit_cast(int, (float)(x))
#define __float_as_uint(x) __builtin_bit_cast(unsigned, (float)(x))
#define __int_as_float(x) __builtin_bit_cast(float, (int)(x))
#define __uint_as_float(x) __builtin_bit_cast(float, (unsigned)(x))
#define __double_as_longlong(x) __builtin_bit_cast(long long, (double)(x))
#define __hiloint2double(hi, lo) __builtin_bit_cast(double, (unsigned long long)(hi) << 32 | (lo))
#define __longlong_as_double(x) __builtin_bit_cast(double, (long long)(x))
"""

_GRID = """
extern "C" void run_{name}(unsigned blocks, unsigned threads, bool has_barrier, const Arguments** arguments) {{
    gridDim.x = blocks, blockDim.x = threads;
    for (blockIdx.x = 0; blockIdx.x < blocks; ++blockIdx.x)
        for (int pass = !has_barrier; pass < 2; ++pass)
            for (stops_at_barrier = !pass, threadIdx.x = 0; threadIdx.x < threads; ++threadIdx.x) {name}(**arguments);
}}
"""

_OK = driver.CUresult.CUDA_SUCCESS
CAPTURING = 7  # a stream that is being captured


class Driver:
    """It has one GPU, and insists on that GPU's context wherever the real driver would."""

    def __init__(self, folder):
        self.folder, self.loaded, self.waits = folder, set(), []
        self._memory, self._numbers = {}, itertools.count(100)
        self._thread, self._running = threading.local(), threading.Lock()

    def __getattr__(self, name):
        if not name.startswith("CU"):
            raise AttributeError(name)
        return getattr(driver, name)

    def compile_source(self, source, architecture):
        entries = "".join(_GRID.format(name=name) for name in re.findall(r"(\w+)\(const __grid_constant__", source))
        path = self.folder / f"{next(self._numbers)}.so"
        checks = ["-fsanitize=alignment", "-fsanitize-undefined-trap-on-error"]
        options = ["-std=c++17", "-Og", "-ffp-contract=off", "-fno-strict-aliasing", "-shared", "-fPIC", *checks]
        subprocess.run(
            ["g++", *options, "-xc++", "-", "-o", path], input=(_SHIM + source + entries).encode(), check=True
        )
        return bytes(path)

    @property
    def contexts(self):
        return vars(self._thread).setdefault("contexts", [])

    def _in_context(self, *results):
        return (_OK if self.contexts else driver.CUresult.CUDA_ERROR_INVALID_CONTEXT, *results)

    def cuInit(self, flags):
        return (_OK,)

    def cuGetErrorString(self, status):
        return _OK, b"simulated"

    def cuDeviceGetCount(self):
        return _OK, 1

    def cuDeviceGet(self, ordinal):
        return _OK, ordinal

    def cuDeviceGetName(self, length, device):
        return _OK, b"Simulated GPU\0   "

    def cuDeviceGetAttribute(self, attribute, device):
        values = {"MAJOR": 9, "MINOR": 0, "COUNT": 3, "OPTIN": 227 << 10}
        return _OK, values[attribute.name.rpartition("_")[2]]

    def cuDevicePrimaryCtxRetain(self, device):
        return _OK, 1

    def cuCtxGetCurrent(self):
        return _OK, self.contexts[-1] if self.contexts else 0

    def cuCtxPushCurrent(self, context):
        self.contexts.append(context)
        return (_OK,)

    def cuCtxPopCurrent(self):
        return _OK, self.contexts.pop()

    def cuThreadExchangeStreamCaptureMode(self, mode):
        return _OK, mode

    def cuStreamCreate(self, flags):
        return self._in_context(next(self._numbers))

    def cuStreamDestroy(self, stream):
        return self._in_context()

    def cuStreamSynchronize(self, stream):
        self.waits.append(stream)
        return self._in_context()

    def cuStreamIsCapturing(self, stream):
        return _OK, stream == CAPTURING

    def cuMemAlloc(self, size):
        if size > 1 << 36:
            return driver.CUresult.CUDA_ERROR_OUT_OF_MEMORY, None
        memory = np.empty(size + 255, np.uint8)
        address = -(-memory.ctypes.data // 256) * 256
        self._memory[address] = memory
        return self._in_context(address)

    def cuMemFree(self, address):
        del self._memory[address]
        return self._in_context()

    def cuMemcpyHtoDAsync(self, target, source, size, stream):
        ctypes.memmove(target, source, size)
        return self._in_context()

    cuMemcpyDtoHAsync = cuMemcpyHtoDAsync

    def cuModuleLoadData(self, image):
        self.loaded.add(module := ctypes.CDLL(image.decode()))
        return self._in_context(module)

    def cuModuleUnload(self, module):
        self.loaded.remove(module)
        return self._in_context()

    def cuModuleGetFunction(self, module, name):
        return _OK, module[f"run_{name.decode()}"]

    def cuFuncSetAttribute(self, function, attribute, value):
        return (_OK,)

    def cuLaunchKernel(self, function, blocks, _y, _z, threads, _ty, _tz, shared_bytes, stream, parameters, extra):
        with self._running:
            function(blocks, threads, shared_bytes > 0, ctypes.c_void_p(parameters))
        return self._in_context()
