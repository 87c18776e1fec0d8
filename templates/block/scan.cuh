// Scans by the threads that share a core.

//: Scanned
// The totals of a team's tile, and of the part of it that comes before a thread's warp.
template <class S>
struct Scanned {
  S totals[CORES], before[CORES];
};

//: scan_in_warp
// Makes each term the total so far within its warp's run, and gives that of the whole run.
template <class S, class Item>
__device__ __forceinline__ void scan_in_warp(S (&totals)[CORES], Fragment<Item>& tile, S Item::*terms, Span span, const Team& team) {
  if (IN_ORDER) drop_past_end(tile, terms, span);
  each_place([&](int u, int c, int k) {
    if (TAIL && u == 0 && !span.has(u, k)) tile[u][c][k].*terms = S::identity();
  });
  S ends[UNROLL][CORES];  // the total up to the end of each vector
  each_place([&](int u, int c, int k) {
    S& term = tile[u][c][k].*terms;
    ends[u][c] = term = k == 0 ? term : ends[u][c].combine(term, team.status);
  });
  const u32 lane = threadIdx.x & (team.lanes() - 1);
#pragma unroll
  for (u32 d = 1; d < 32; d *= 2) {
    if (d < team.inner || d >= team.lanes()) continue;
    each_place([&](int u, int c, int k) {
      if (k > 0) return;
      const S earlier = shuffled<BEFORE>(ends[u][c], d);
      if (lane >= d) ends[u][c] = earlier.combine(ends[u][c], team.status);
    });
  }
  each_core([&](int c) {
    totals[c] = S::identity();
#pragma unroll
    for (int u = 0; u < UNROLL; u++) {
      tile[u][c][VEC - 1].*terms = totals[c].combine(ends[u][c], team.status);
      if constexpr (VEC > 1) {
        S before = shuffled<BEFORE>(tile[u][c][VEC - 1].*terms, 1);
        if (lane == 0) before = totals[c];
#pragma unroll
        for (int k = 0; k < VEC - 1; k++) tile[u][c][k].*terms = before.combine(tile[u][c][k].*terms, team.status);
      }
      totals[c] = tile[u][c][VEC - 1].*terms;
      if (team.inner < team.lanes()) totals[c] = shuffled<AT>(totals[c], threadIdx.x % 32 | (team.lanes() - team.inner));
    }
  });
}

//: scan_tile
// Makes each term the total so far within its warp's run.
template <class S, class Item>
__device__ __forceinline__ Scanned<S> scan_tile(Fragment<Item>& tile, S Item::*terms, Span span, const Team& team) {
  Scanned<S> sums;
  scan_in_warp(sums.totals, tile, terms, span, team);
  across_warps(sums.totals, sums.before, team);
  return sums;
}

//: carry_on
// Adds to each of those all that came before the run, of which carry has the earlier tiles.
template <class S, class Item>
__device__ __forceinline__ void carry_on(S (&carry)[CORES], Scanned<S> sums, Fragment<Item>& tile, S Item::*terms, u32* status) {
  each_core([&](int c) {
    sums.before[c] = carry[c].combine(sums.before[c], status);
    carry[c] = carry[c].combine(sums.totals[c], status);
  });
  each_place([&](int u, int c, int k) { tile[u][c][k].*terms = sums.before[c].combine(tile[u][c][k].*terms, status); });
}
