// Reductions by the threads that share a core.

//: scan_warp_totals
// Turns each warp's totals into the group's, and gives those of the warps before it.
template <class S>
__device__ __forceinline__ void scan_warp_totals(S (&totals)[CORES], S (&before)[CORES], const RowGroup& group) {
  for_each_core([&](int c) { before[c] = S::identity(); });
  if constexpr (MAX_GROUP > 32) {
    __shared__ S slots[CORES][COLUMNS ? BLOCK : BLOCK / 32];
    if (group.threads() <= 32) return;
    const u32 warp = threadIdx.x / 32, warps = group.threads() / 32;
    const u32 first = warp & ~(warps - 1);
    if (threadIdx.x % 32 < group.columns) {
      for_each_core([&](int c) { slots[c][warp * group.columns + group.column()] = totals[c]; });
    }
    __syncthreads();
    if constexpr (COLUMNS) {  // each thread goes through the warps
      for_each_core([&](int c) { totals[c] = slots[c][first * group.columns + group.column()]; });
#pragma unroll 1
      for (u32 w = first + 1; w < first + warps; w++) {
        for_each_core([&](int c) {
          if (w == warp) before[c] = totals[c];
          totals[c] = totals[c].combine(slots[c][w * group.columns + group.column()], group.status);
        });
      }
    } else {  // each lane takes a warp's
      const u32 lane = threadIdx.x & (warps - 1);
      S inclusive = slots[0][first + lane];
#pragma unroll 1
      for (u32 d = 1; d < warps; d *= 2) {
        const S earlier = shuffled<UP>(inclusive, d);
        if (lane >= d) inclusive = earlier.combine(inclusive, group.status);
      }
      const S earlier = shuffled<IDX>(inclusive, warp - first - 1 & 31);
      if (warp > first) before[0] = earlier;
      totals[0] = shuffled<IDX>(inclusive, warps - 1);
    }
    __syncthreads();
  }
}

//: reduce_in_group
// Gives every thread of a group the totals of them all.
template <class S>
__device__ __forceinline__ void reduce_in_group(S (&totals)[CORES], const RowGroup& group) {
#pragma unroll
  for (u32 d = 1; d < 32; d *= 2) {
    if (d < group.columns || d >= group.lanes()) continue;
    for_each_core([&](int c) {
      const S own = totals[c], other = shuffled<XOR>(own, d);
      const bool is_later = !S::COMMUTES && threadIdx.x & d;
      totals[c] = (is_later ? S(other) : S(own)).combine(is_later ? S(own) : S(other), group.status);
    });
  }
  S before[CORES];
  scan_warp_totals(totals, before, group);
}
