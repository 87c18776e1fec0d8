// Outputs that are folded across the cores, as the sums of a matrix's columns are across its rows.
// A state is that of an operator with one part. The grouping depends only on the sizes.

//: prefetch_row
// Prefetches a contiguous row of n elements, which fits in a group's registers.
template <class T>
__device__ __forceinline__ void prefetch_row(const T* row, u32 n, const RowGroup& group) {
  constexpr u32 STEP = 64 / sizeof(T);  // what one prefetch brings
#pragma unroll
  for (u32 i = 0; i * STEP < UNROLL * VEC; i++) {
    const u32 index = ((i << group.log2_size) + group.rank) * STEP;
    if (index < n) prefetch_line(row + index);
  }
}

//: copy_field
template <class Item, class T, int N>
__device__ __forceinline__ void copy_field(Fragment<Item, N>& items, T Item::*field, const Item (*from)[CORES][VEC]) {
  for_each_item<N>([&](int u, int c, int k) { items[u][c][k].*field = from[u][c][k].*field; });
}

//: clear_totals
template <class S>
__device__ __forceinline__ void clear_totals(Fragment<S>& totals) {
  for_each_item([&](int u, int c, int k) { totals[u][c][k] = S::identity(); });
}

//: add_terms
// Adds each item's term to its column's total. Where the core has no element, that total is never used.
template <class S, class Item, class T, int N>
__device__ __forceinline__ void add_terms(S (*totals)[CORES][VEC], const Fragment<Item, N>& items, T Item::*terms,
                                          u32* status) {
  for_each_item<N>([&](int u, int c, int k) {
    totals[u][c][k] = totals[u][c][k].combine(S{{items[u][c][k].*terms}}, status);
  });
}

//: store_total
template <class T, class Along, class S>
__device__ __forceinline__ void store_total(const Row<T, Along>& row, index_t column, S total) {
  row.data[row.along.offset(column)] = T(total.value);
}

//: combine_strided
// Combines every step-th of count states, from the first-th on. They lie stride apart.
template <int AT_ONCE = 8, class S>
__device__ __forceinline__ S combine_strided(const S* states, u64 stride, u32 first, u32 step, u32 count, u32* status) {
  S total = S::identity();
#pragma unroll 1
  for (u32 i = first; i < count; i += AT_ONCE * step) {
    S loaded[AT_ONCE];
#pragma unroll
    for (int j = 0; j < AT_ONCE; j++) {
      loaded[j] = i + j * step < count ? states[(i + j * step) * stride] : S::identity();
    }
#pragma unroll
    for (int j = 1; j < AT_ONCE; j++) loaded[0] = loaded[0].combine(loaded[j], status);
    total = total.combine(loaded[0], status);
  }
  return total;
}

//: combine_groups
// Combines the totals of a block's groups, and gives each column's to put. If there are several
// groups, slots has room for all their totals.
template <class S, int SLOTS, class Put>
__device__ __forceinline__ void combine_groups(const Fragment<S>& totals, Span span, S (&slots)[SLOTS],
                                               const RowGroup& group, Put put) {
  const auto for_each_total = [&](auto visit) {
    for_each_item([&](int u, int c, int k) {
      if (span.has(u, k)) visit(span.index(u, k), totals[u][c][k]);
    });
  };
  if constexpr (SLOTS < BLOCK * UNROLL * VEC) {
    for_each_total(put);
  } else {
    const u32 n = span.end, own = threadIdx.x >> group.log2_size, groups = BLOCK >> group.log2_size;
    for_each_total([&](u32 column, S total) { slots[own * n + column] = total; });
    __syncthreads();
#pragma unroll 1
    for (u32 column = threadIdx.x; column < n; column += BLOCK) {
      put(column, combine_strided(slots + column, n, 0, 1, groups, group.status));
    }
    __syncthreads();
  }
}

//: TotalGroup
// The threads that combine the chunks' totals for one of an output's places. Neighbours have neighbouring places.
struct TotalGroup {
  u32 size, columns, rank;
  index_t place, places;
  u32* status;

  __device__ __forceinline__ TotalGroup(index_t places, u32* status, u32 config)
      : size(1 << (config >> 16 & 0xff)), columns(BLOCK / size), rank(threadIdx.x / columns),
        place(index_t(blockIdx.x) * columns + threadIdx.x % columns), places(places), status(status) {}
  __device__ bool has_place() const { return place < places; }

  template <class S, class Put>
  __device__ __forceinline__ void combine(const S* partials, u32 chunks, S* slots, Put put) const {
    constexpr int AT_ONCE = 128 / sizeof(Words<S>);  // which is usually all that a thread has
    if (has_place()) {
      slots[threadIdx.x] = combine_strided<AT_ONCE>(partials + place, places, rank, size, chunks, status);
    }
    __syncthreads();
    if (has_place() && rank == 0) put(combine_strided(slots + threadIdx.x, columns, 0, 1, size, status));
    __syncthreads();
  }
};
