// One thread's part in a kernel that has a core dimension. In a turn it has UNROLL vectors,
// each of LANES elements of CORES cores. An Item holds all that is known of one element.

//: Tile
template <class Item>
using Tile = Item[UNROLL][CORES][LANES];

//: each_place
template <class Visit>
__device__ __forceinline__ void each_place(Visit visit) {
#pragma unroll
  for (int u = 0; u < UNROLL; u++) {
#pragma unroll
    for (int c = 0; c < CORES; c++) {
#pragma unroll
      for (int k = 0; k < LANES; k++) visit(u, c, k);
    }
  }
}

//: each_core
template <class Visit>
__device__ __forceinline__ void each_core(Visit visit) {
#pragma unroll
  for (int c = 0; c < CORES; c++) visit(c);
}

//: Span
// Where a tile's vectors lie along the core.
struct Span {
  index_t first, step, end;
  __device__ bool has(int u, int k) const { return first + u * step + (TAIL ? k : 0) < end; }
  // A load past the end goes to the start instead, to need no branch.
  __device__ index_t index(int u, int k) const { return TAIL ? (has(u, k) ? first + u * step + k : 0) : (has(u, 0) ? first + u * step : 0) + k; }
  __device__ bool has_all() const { return has(UNROLL - 1, LANES - 1); }
};

//: Strides
// Finds the i-th element along RANK axes, from the fastest.
template <int RANK>
struct Strides {
  const Axis* axes;
  offset_t stride[RANK];
  __device__ __forceinline__ offset_t offset(index_t i) const {
    offset_t sum = 0;
#pragma unroll
    for (int d = 0; d < RANK - 1; d++) {
      const index_t rest = axes[d].divide(i);
      sum += offset_t(i - rest * axes[d].size) * stride[d];
      i = rest;
    }
    return sum + offset_t(i) * stride[RANK - 1];
  }
};

//: Lookup
// The same for any number of axes, which a table lists.
struct Lookup {
  Walk walk;
  const WalkStep* steps;
  __device__ __forceinline__ i64 offset(u64 i) const { return walk.offset(steps, i); }
};

//: Row
// An array's elements in a thread's first core. Those of its other cores are next apart.
template <class T, class Along>
struct Row {
  T* data;
  offset_t next;
  Along along;
  __device__ __forceinline__ T* at(int c, index_t i) const { return data + (c * next + along.offset(i)); }
};

//: Run
// Elements that are neighbours in memory, aligned as far as their size allows.
template <class T, int N, int BYTES = sizeof(T) * N>
struct alignas(BYTES % 16 ? BYTES & -BYTES : 16) Run {
  T element[N];
};

//: load_strided
template <class Item, class T, class Array>
__device__ __forceinline__ void load_strided(Tile<Item>& tile, T Item::*field, const Array& row, Span span) {
  each_place([&](int u, int c, int k) { tile[u][c][k].*field = *row.at(c, span.index(u, k)); });
}

//: load_flat
template <class Item, class T, class Array>
__device__ __forceinline__ void load_flat(Tile<Item>& tile, T Item::*field, const Array& row, Span span) {
  if (TAIL && !span.has_all()) return load_strided(tile, field, row, span);
  Run<T, CORES * LANES> runs[UNROLL];
#pragma unroll
  for (int u = 0; u < UNROLL; u++) runs[u] = *reinterpret_cast<const Run<T, CORES * LANES>*>(row.at(0, span.index(u, 0)));
  each_place([&](int u, int c, int k) { tile[u][c][k].*field = runs[u].element[c * LANES + k]; });
}

//: store_strided
template <class Item, class T, class Array>
__device__ __forceinline__ void store_strided(const Tile<Item>& tile, T Item::*field, const Array& row, Span span) {
  each_place([&](int u, int c, int k) {
    if (span.has(u, k)) *row.at(c, span.index(u, k)) = tile[u][c][k].*field;
  });
}

//: store_flat
template <class Item, class T, class Array>
__device__ __forceinline__ void store_flat(const Tile<Item>& tile, T Item::*field, const Array& row, Span span) {
  if (TAIL && !span.has_all()) return store_strided(tile, field, row, span);
  Run<T, CORES * LANES> runs[UNROLL];
  each_place([&](int u, int c, int k) { runs[u].element[c * LANES + k] = tile[u][c][k].*field; });
#pragma unroll
  for (int u = 0; u < UNROLL; u++) {
    if (span.has(u, 0)) *reinterpret_cast<Run<T, CORES * LANES>*>(row.at(0, span.index(u, 0))) = runs[u];
  }
}

//: store_results
template <class Core, class T>
__device__ __forceinline__ void store_results(const Core (&cores)[CORES], T Core::*field, T* data) {
  Run<T, CORES> run;
  each_core([&](int c) { run.element[c] = cores[c].*field; });
  *reinterpret_cast<Run<T, CORES>*>(data) = run;
}

//: compute
// Runs a part of the body on each element. Past the end, it runs only if it cannot fault.
template <auto part, class Core, class Item>
__device__ __forceinline__ void compute(Tile<Item>& tile, const Core (&cores)[CORES], Span span) {
  each_place([&](int u, int c, int k) {
    if (!FAULTS || span.has(u, k)) part(cores[c], tile[u][c][k]);
  });
}

//: add_up
// Adds a tile's terms to the totals. Joining them first keeps a long sum's error small.
template <class S, class Item>
__device__ __forceinline__ void add_up(S (&totals)[CORES], const Tile<Item>& tile, S Item::*terms, Span span, u32* status) {
  S sums[CORES];
  each_place([&](int u, int c, int k) {
    const S term = span.has(u, k) ? tile[u][c][k].*terms : S::none();
    sums[c] = u == 0 && k == 0 ? term : sums[c].then(term, status);
  });
  each_core([&](int c) { totals[c] = totals[c].then(sums[c], status); });
}

//: fold_from_left
// Joins the terms to the totals one at a time, and leaves the total so far in the place of each.
template <class S, class Item>
__device__ __forceinline__ void fold_from_left(S (&totals)[CORES], Tile<Item>& tile, S Item::*terms, Span span, u32* status) {
  each_place([&](int u, int c, int k) {
    if (span.has(u, k)) totals[c] = totals[c].then(tile[u][c][k].*terms, status);
    tile[u][c][k].*terms = totals[c];
  });
}
