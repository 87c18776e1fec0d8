// Scans by the threads that share a core.

//: ScanTotals
// The totals of all a group's fragments, and of those that come before a thread's warp.
template <class S>
struct ScanTotals {
  S totals[CORES], before[CORES];
};

//: scan_in_warp
// Makes each term the total so far within its warp's share of the elements, and gives that of the whole share.
template <class S, class Item>
__device__ __forceinline__ void scan_in_warp(S (&totals)[CORES], Fragment<Item>& items, S Item::*terms, Span span,
                                             const RowGroup& group) {
  for_each_item([&](int u, int c, int k) {
    if (TAIL && u == 0 && !span.has(u, k)) items[u][c][k].*terms = S::identity();
  });

  // Within each vector.
  S ends[UNROLL][CORES];  // the total up to its end
  for_each_item([&](int u, int c, int k) {
    S& term = items[u][c][k].*terms;
    ends[u][c] = term = k == 0 ? term : ends[u][c].combine(term, group.status);
  });

  // Across the lanes.
  const u32 lane = threadIdx.x & (group.lanes() - 1);
#pragma unroll
  for (u32 d = 1; d < 32; d *= 2) {
    if (d < group.columns || d >= group.lanes()) continue;
    for_each_item([&](int u, int c, int k) {
      if (k > 0) return;
      const S earlier = shuffled<UP>(ends[u][c], d);
      if (lane >= d) ends[u][c] = earlier.combine(ends[u][c], group.status);
    });
  }

  // From each of a thread's vectors to its next.
  for_each_core([&](int c) {
    totals[c] = S::identity();
#pragma unroll
    for (int u = 0; u < UNROLL; u++) {
      items[u][c][VEC - 1].*terms = totals[c].combine(ends[u][c], group.status);
      if constexpr (VEC > 1) {
        S before = shuffled<UP>(items[u][c][VEC - 1].*terms, 1);
        if (lane == 0) before = totals[c];
#pragma unroll
        for (int k = 0; k < VEC - 1; k++) items[u][c][k].*terms = before.combine(items[u][c][k].*terms, group.status);
      }
      totals[c] = items[u][c][VEC - 1].*terms;
      if (group.columns < group.lanes()) {
        totals[c] = shuffled<IDX>(totals[c], threadIdx.x % 32 | (group.lanes() - group.columns));
      }
    }
  });
}

//: scan_in_group
// The first half of an inclusive scan. It makes each term the total so far within its warp's share.
template <class S, class Item>
__device__ __forceinline__ ScanTotals<S> scan_in_group(Fragment<Item>& items, S Item::*terms, Span span,
                                                       const RowGroup& group) {
  ScanTotals<S> sums;
  scan_in_warp(sums.totals, items, terms, span, group);
  scan_warp_totals(sums.totals, sums.before, group);
  return sums;
}

//: apply_prefix
// The second half. It adds all that came before the share, given the total of the earlier iterations, and updates that.
template <class S, class Item>
__device__ __forceinline__ void apply_prefix(S (&prefix)[CORES], ScanTotals<S> sums, Fragment<Item>& items,
                                             S Item::*terms, u32* status) {
  for_each_core([&](int c) {
    sums.before[c] = prefix[c].combine(sums.before[c], status);
    prefix[c] = prefix[c].combine(sums.totals[c], status);
  });
  for_each_item([&](int u, int c, int k) {
    items[u][c][k].*terms = sums.before[c].combine(items[u][c][k].*terms, status);
  });
}

//: exclusive_scan
// Turns each thread's total into the group's, and returns that of the ranks before it.
template <class S>
__device__ __forceinline__ S exclusive_scan(S (&totals)[1], const RowGroup& group) {
  const u32 lane = threadIdx.x & (group.lanes() - 1);
  S earlier = S::identity(), before[1];
  if (group.columns < group.lanes()) {
#pragma unroll 1
    for (u32 d = group.columns; d < group.lanes(); d *= 2) {
      const S other = shuffled<UP>(totals[0], d);
      if (lane >= d) totals[0] = other.combine(totals[0], group.status);
    }
    const S other = shuffled<UP>(totals[0], group.columns);
    if (lane >= group.columns) earlier = other;
    totals[0] = shuffled<IDX>(totals[0], threadIdx.x % 32 | (group.lanes() - group.columns));
  }
  scan_warp_totals(totals, before, group);
  return before[0].combine(earlier, group.status);
}
