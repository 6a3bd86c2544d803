// A warp runs a rare branch whenever one of its 32 threads needs it. If many elements do, the warp first sorts
// its elements by that need, so that few of its rounds take the branch. No result depends on the order.

constexpr unsigned WARP = 32, EVERY_THREAD = 0xffffffff;

// Judged by one element from each thread.
static __device__ __forceinline__ bool is_mixed(bool sample) {
    const int rare = __popc(__ballot_sync(EVERY_THREAD, sample));
    return rare >= 2 && rare <= 22;
}

// Replaces each element with its result.
template <typename T, int LANES, int PACKS, typename IsRare, typename Compute>
static __device__ __forceinline__ void compute_sorted(Pack<T, LANES> (&packs)[PACKS], IsRare is_rare, Compute compute) {
    constexpr unsigned ROUNDS = LANES * PACKS;
    __shared__ T rooms[THREADS / WARP][ROUNDS * WARP];
    T* const room = rooms[threadIdx.x / WARP];
    const unsigned thread = threadIdx.x % WARP;

    // Rare elements fill the room from its front, and usual ones from its back.
    unsigned seats[ROUNDS], rare_so_far = 0;
#pragma unroll
    for (int round = 0; round < ROUNDS; ++round) {
        const T x = packs[round / LANES].lane[round % LANES];
        const unsigned rare = __ballot_sync(EVERY_THREAD, is_rare(x));
        const unsigned rare_before = rare_so_far + __popc(rare & ((1u << thread) - 1));
        seats[round] = rare_before + (is_rare(x) ? 0 : (ROUNDS - round) * WARP - 1 - thread);
        room[seats[round]] = x;
        rare_so_far += __popc(rare);
    }
    __syncwarp();
#pragma unroll 1
    for (unsigned seat = 0; seat < ROUNDS * WARP; seat += WARP) room[seat + thread] = compute(room[seat + thread]);
    __syncwarp();
#pragma unroll
    for (int round = 0; round < ROUNDS; ++round) packs[round / LANES].lane[round % LANES] = room[seats[round]];
}
