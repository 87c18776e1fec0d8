// Reductions by the threads that share a core.

//: across_warps
// Turns each warp's totals into the team's, and gives those of the warps before it.
template <class S>
__device__ __forceinline__ void across_warps(S (&totals)[CORES], S (&before)[CORES], const Team& team) {
  each_core([&](int c) { before[c] = S::identity(); });
  if constexpr (SHARES > 32) {
    __shared__ S slots[CORES][COLUMNS ? BLOCK : BLOCK / 32];
    if (team.threads() <= 32) return;
    const u32 warp = threadIdx.x / 32, warps = team.threads() / 32, first = warp & ~(warps - 1);
    if (threadIdx.x % 32 < team.inner) each_core([&](int c) { slots[c][warp * team.inner + team.column()] = totals[c]; });
    __syncthreads();
    if constexpr (COLUMNS) {
      each_core([&](int c) { totals[c] = slots[c][first * team.inner + team.column()]; });
#pragma unroll 1
      for (u32 w = first + 1; w < first + warps; w++) {
        each_core([&](int c) {
          if (w == warp) before[c] = totals[c];
          totals[c] = totals[c].combine(slots[c][w * team.inner + team.column()], team.status);
        });
      }
    } else {  // each lane takes a warp's
      const u32 lane = threadIdx.x & (warps - 1);
      S upto = slots[0][first + lane];
#pragma unroll 1
      for (u32 d = 1; d < warps; d *= 2) {
        const S earlier = shuffled<BEFORE>(upto, d);
        if (lane >= d) upto = earlier.combine(upto, team.status);
      }
      const S earlier = shuffled<AT>(upto, warp - first - 1 & 31);
      if (warp > first) before[0] = earlier;
      totals[0] = shuffled<AT>(upto, warps - 1);
    }
    __syncthreads();
  }
}

//: join_team
// Gives every member the totals of them all.
template <class S>
__device__ __forceinline__ void join_team(S (&totals)[CORES], const Team& team) {
#pragma unroll
  for (u32 d = 1; d < 32; d *= 2) {
    if (d < team.inner || d >= team.lanes()) continue;
    each_core([&](int c) {
      const S own = totals[c], other = shuffled<ACROSS>(own, d);
      const bool is_later = !S::COMMUTES && threadIdx.x & d;
      totals[c] = (is_later ? S(other) : S(own)).combine(is_later ? S(own) : S(other), team.status);
    });
  }
  S before[CORES];
  across_warps(totals, before, team);
}
