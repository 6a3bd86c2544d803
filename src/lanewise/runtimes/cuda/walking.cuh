// How a thread finds, reads and writes its packs. plans.py explains the kinds of access.
// Index, Offset and RANK are defined before this.

enum Access { DENSE, PACKED, ADJACENT, REPEATED, SPACED, SCATTERED };

template <typename T, int LANES> struct alignas(sizeof(T) * LANES) Pack { T lane[LANES]; };

struct Divisor { unsigned long long length, multiplier, shift; };

// The innermost axis comes first. The outermost needs no divisor.
template <int ARRAYS> struct Geometry { Divisor divisors[RANK]; long long strides[ARRAYS][RANK]; };

static __device__ __forceinline__ Index divide(Index n, const Divisor& by) {
    const Index high = sizeof(Index) == 4 ? __umulhi(n, by.multiplier) : __umul64hi(n, by.multiplier);
    return (n + high) >> (unsigned)by.shift;
}

template <int ARRAYS>
static __device__ __forceinline__ Offset locate(Index element, const Geometry<ARRAYS>& geometry, int array) {
    Index offset = 0;  // it wraps, for negative strides
#pragma unroll
    for (int axis = 0; axis < RANK - 1; ++axis) {
        const Index outer = divide(element, geometry.divisors[axis]);
        offset += (element - outer * (Index)geometry.divisors[axis].length) * (Index)geometry.strides[array][axis];
        element = outer;
    }
    return offset + element * (Index)geometry.strides[array][RANK - 1];
}

// Where a pack's lane lies. The compiler finds what the lanes have in common.
template <Access ACCESS, typename T, int ARRAYS>
static __device__ __forceinline__ T* find(T* data, Index first, int lane, const Geometry<ARRAYS>& geometry, int array) {
    if (ACCESS == DENSE) return data + first + lane;
    if (ACCESS == SCATTERED) return data + locate(first + lane, geometry, array);
    const Offset step = ACCESS == SPACED ? geometry.strides[array][0] : ACCESS != REPEATED;
    return data + locate(first, geometry, array) + lane * step;
}

template <Access ACCESS, int LANES, typename T, int ARRAYS>
static __device__ __forceinline__ Pack<T, LANES> load(const T* data, Index first, const Geometry<ARRAYS>& geometry, int array) {
    Pack<T, LANES> pack;
    if constexpr (ACCESS == DENSE || ACCESS == PACKED) {
        pack = *(const Pack<T, LANES>*)find<ACCESS>(data, first, 0, geometry, array);
    } else {
#pragma unroll
        for (int lane = 0; lane < LANES; ++lane) pack.lane[lane] = *find<ACCESS>(data, first, lane, geometry, array);
    }
    return pack;
}

// A result that is neither dense nor packed has one lane.
template <Access ACCESS, int LANES, typename T, int ARRAYS>
static __device__ __forceinline__ void store(Pack<T, LANES> pack, T* data, Index first, const Geometry<ARRAYS>& geometry, int array) {
    *(Pack<T, LANES>*)find<ACCESS>(data, first, 0, geometry, array) = pack;
}
