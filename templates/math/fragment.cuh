// One thread's elements in a kernel that takes rows, and its work on them. In an iteration it has UNROLL
// vectors, each of VEC elements of CORES cores. An Item holds all that is known of one element.

//: Fragment
template <class Item, int N = UNROLL>
using Fragment = Item[N][CORES][VEC];

//: for_each_item
template <int N = UNROLL, class Visit>
__device__ __forceinline__ void for_each_item(Visit visit) {
#pragma unroll
  for (int u = 0; u < N; u++) {
#pragma unroll
    for (int c = 0; c < CORES; c++) {
#pragma unroll
      for (int k = 0; k < VEC; k++) visit(u, c, k);
    }
  }
}

//: for_each_core
template <class Visit>
__device__ __forceinline__ void for_each_core(Visit visit) {
#pragma unroll
  for (int c = 0; c < CORES; c++) visit(c);
}

//: Span
// Where a fragment's vectors lie along the core. An index before its start wraps round, and so is past its end.
struct Span {
  index_t first, step, end;
  __device__ index_t index(int u, int k) const { return first + u * step + k; }
  __device__ bool has(int u, int k) const { return index(u, TAIL ? k : 0) < end; }
  __device__ bool has_all(int u) const { return has(u, VEC - 1) && (u > 0 || has(u, 0)); }
  // Whether the core has any of VEC elements, from some before a vector's first.
  __device__ bool has_any(int u, int back = 0) const { return index(u, VEC - 1) - back < end + VEC - 1 && end > 0; }
};

//: for_each_vector
// Takes a fragment's vectors one at a time, for work that would otherwise need registers for them all.
// It visits copies, so it suits only a last pass.
template <class Item, class Visit>
__device__ __forceinline__ void for_each_vector(Fragment<Item>& items, Span span, Visit visit) {
#pragma unroll
  for (int u = 0; u < UNROLL; u++) {
    Fragment<Item, 1> vector;
    for_each_item<1>([&](int, int c, int k) { vector[0][c][k] = items[u][c][k]; });
    visit(vector, Span{span.index(u, 0), span.step, span.end}, u);
  }
}

//: compute_all
// Runs a part of the body on each item. It needs no branch, as it runs where the core has no element too.
template <auto part, class Core, class Item, int N>
__device__ __forceinline__ void compute_all(Fragment<Item, N>& items, const Core (&cores)[CORES]) {
  for_each_item<N>([&](int u, int c, int k) { part(cores[c], items[u][c][k]); });
}

//: compute_masked
// The same for a body that fetches. It reads nothing for an item that is not valid.
template <auto part, class Core, class Item, int N>
__device__ __forceinline__ void compute_masked(Fragment<Item, N>& items, const Core (&cores)[CORES], Span span) {
  for_each_item<N>([&](int u, int c, int k) { items[u][c][k].is_valid = span.has(u, k); });
  compute_all<part>(items, cores);
}

//: compute_valid
// Runs it only where the core has an element, for a body that could otherwise fault or run for ever.
template <auto part, class Core, class Item, int N>
__device__ __forceinline__ void compute_valid(Fragment<Item, N>& items, const Core (&cores)[CORES], Span span) {
  for_each_item<N>([&](int u, int c, int k) {
    if (span.has(u, k)) part(cores[c], items[u][c][k]);
  });
}

//: clear_invalid
// An operator that is a user's must not be given terms that no element made.
template <class S, class Item>
__device__ __forceinline__ void clear_invalid(Fragment<Item>& items, S Item::*terms, Span span) {
  for_each_item([&](int u, int c, int k) {
    if (!span.has(u, k)) items[u][c][k].*terms = S::identity();
  });
}

//: thread_reduce
// Adds a fragment's terms to the totals. Combining them first keeps a long sum's error small.
// combine_local is the state's combine for terms that were loaded together, and may be cheaper. An argmax only numbers
// those terms, so located then calls locate to turn the winner's number into its position. Other states ignore locate.
template <class S, class Item, class Locate = decltype(nullptr)>
__device__ __forceinline__ void thread_reduce(S (&totals)[CORES], Fragment<Item>& items, S Item::*terms, Span span,
                                              u32* status, Locate locate = nullptr) {
  S sums[CORES], vector;
  for_each_item([&](int u, int c, int k) {
    vector = k == 0 ? items[u][c][k].*terms : vector.combine_local(items[u][c][k].*terms, status);
    if (k < VEC - 1) return;
    if (!span.has_all(u)) vector = S::identity();
    if (TAIL && !span.has_all(u) && span.has_any(u)) {
#pragma unroll
      for (int j = 0; j < VEC; j++) {
        if (span.has(u, j)) vector = vector.combine(items[u][c][j].*terms, status);
      }
    }
    sums[c] = u == 0 ? vector : sums[c].combine_local(vector, status);
  });
  for_each_core([&](int c) { totals[c] = totals[c].combine(sums[c].located(locate), status); });
}

//: thread_scan
// Adds the terms to the totals one at a time, from the left, and leaves the total so far in the place of each.
template <class S, class Item>
__device__ __forceinline__ void thread_scan(S (&totals)[CORES], Fragment<Item>& items, S Item::*terms, Span span,
                                            u32* status) {
  for_each_item([&](int u, int c, int k) {
    if (span.has(u, k)) totals[c] = totals[c].combine(items[u][c][k].*terms, status);
    items[u][c][k].*terms = totals[c];
  });
}
