// One thread's part in a kernel that has a core dimension. In a turn it has UNROLL vectors,
// each of VEC elements of CORES cores. An Item holds all that is known of one element.

//: Fragment
template <class Item, int N = UNROLL>
using Fragment = Item[N][CORES][VEC];

//: each_place
template <int N = UNROLL, class Visit>
__device__ __forceinline__ void each_place(Visit visit) {
#pragma unroll
  for (int u = 0; u < N; u++) {
#pragma unroll
    for (int c = 0; c < CORES; c++) {
#pragma unroll
      for (int k = 0; k < VEC; k++) visit(u, c, k);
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
// Where a tile's vectors lie along the core. An index before its start wraps round, and so is past its end.
struct Span {
  index_t first, step, end;
  __device__ index_t index(int u, int k) const { return first + u * step + k; }
  __device__ bool has(int u, int k) const { return index(u, TAIL ? k : 0) < end; }
  __device__ bool has_all(int u) const { return has(u, VEC - 1) && (u > 0 || has(u, 0)); }
  // Whether the core has any of VEC elements, from some before a vector's first.
  __device__ bool has_any(int u, int back = 0) const { return index(u, VEC - 1) - back < end + VEC - 1 && end > 0; }
};

//: each_vector
// Takes a tile's vectors one at a time, for work that would otherwise need registers for them all.
// It visits copies, so it suits only a last pass.
template <class Item, class Visit>
__device__ __forceinline__ void each_vector(Fragment<Item>& tile, Span span, Visit visit) {
#pragma unroll
  for (int u = 0; u < UNROLL; u++) {
    Fragment<Item, 1> part;
    each_place<1>([&](int, int c, int k) { part[0][c][k] = tile[u][c][k]; });
    visit(part, Span{span.index(u, 0), span.step, span.end});
  }
}

//: Strides
// Finds elements along RANK axes.
template <int RANK>
struct Strides {
  const FastDivmod* axes;
  offset_t stride[RANK];
  __device__ __forceinline__ offset_t offset(index_t i) const { return offset_of(i, axes, stride); }
  // Along one axis, all but the first of these sums can be constants in the access.
  template <class T>
  __device__ __forceinline__ T* find(T* data, Span span, int u, int k) const {
    if (RANK > 1) return data + offset(span.index(u, k));
    return data + offset(span.first) + u * offset_t(span.step) * stride[0] + k * stride[0];
  }
};

//: Lookup
// The same for any number of axes, which a table lists.
struct Lookup {
  OffsetCalc walk;
  const OffsetCalcAxis* steps;
  __device__ __forceinline__ i64 offset(u64 i) const { return walk.offset(steps, i); }
  template <class T>
  __device__ __forceinline__ T* find(T* data, Span span, int u, int k) const { return data + offset(span.index(u, k)); }
};

//: Row
// An array's elements in a thread's first core. Those of its other cores are next apart.
template <class T, class Along>
struct Row {
  T* data;
  offset_t next;
  Along along;
  __device__ __forceinline__ T* at(Span span, int u, int c, int k) const { return along.find(data, span, u, k) + c * next; }
};

//: load_scalar
template <class Item, class T, class Value, int N>
__device__ __forceinline__ void load_scalar(Fragment<Item, N>& tile, T Item::*field, Value value) {
  each_place<N>([&](int u, int c, int k) { tile[u][c][k].*field = value; });
}

//: load_strided
template <class Item, class T, class Array, int N>
__device__ __forceinline__ void load_strided(Fragment<Item, N>& tile, T Item::*field, const Array& row, Span span) {
  each_place<N>([&](int u, int c, int k) {
    if (span.has(u, k)) tile[u][c][k].*field = *row.at(span, u, c, k);
  });
}

//: unpack
template <class Item, class T, class Loaded, int N>
__device__ __forceinline__ void unpack(Fragment<Item, N>& tile, T Item::*field, const Loaded (&loaded)[N]) {
  Run<T, CORES * VEC> vector;
  each_place<N>([&](int u, int c, int k) {
    if (c + k == 0) memcpy(&vector, &loaded[u], sizeof vector);
    tile[u][c][k].*field = vector.element[c * VEC + k];
  });
}

//: load_flat
// A vector at either end of a core is loaded whole, which is safe as it is aligned.
template <class Item, class T, class Array, int N>
__device__ __forceinline__ void load_flat(Fragment<Item, N>& tile, T Item::*field, const Array& row, Span span) {
  using Vector = Packed<Run<T, CORES * VEC>>;
  const T* const first = row.data - (TAIL ? u64(row.data) / sizeof(T) % VEC : 0);
  Vector loaded[N] = {};
#pragma unroll
  for (int u = 0; u < N; u++) {
    // Past the end, loading the first narrow elements again costs less than zeroing each.
    const bool is_there = TAIL ? span.has_any(u) : span.has(u, 0);
    if (is_there || sizeof(T) < 4) loaded[u] = *reinterpret_cast<const Vector*>(is_there ? row.at(span, u, 0, 0) : first);
  }
  unpack(tile, field, loaded);
}

//: load_shifted
// Makes each vector from the two aligned ones that it straddles.
template <class Item, class T, class Array, int N>
__device__ __forceinline__ void load_shifted(Fragment<Item, N>& tile, T Item::*field, const Array& row, Span span) {
  using Vector = Packed<Run<T, VEC>>;
  const T* const first = row.data - u64(row.data) / sizeof(T) % VEC;
  const int back = (u32(u64(row.data)) / u32(sizeof(T)) + u32(span.first)) % VEC;
  Vector loaded[N];
#pragma unroll
  for (int u = 0; u < N; u++) {
    const T* const low = row.at(span, u, 0, 0) - back;
    const Vector pair[] = {*reinterpret_cast<const Vector*>(span.has_any(u, back) ? low : first),
                           *reinterpret_cast<const Vector*>(span.has_any(u, back - VEC) ? low + VEC : first)};
    u32 words[sizeof pair / 4];
    memcpy(words, pair, sizeof pair);
    straddled<T, sizeof(Vector)>(words, back * sizeof(T));
    memcpy(&loaded[u], words, sizeof(Vector));
  }
  unpack(tile, field, loaded);
}

//: prefetch_tile
template <class Item, class Array, int N>
__device__ __forceinline__ void prefetch_tile(const Fragment<Item, N>&, const Array& row, Span span, offset_t further) {
#pragma unroll
  for (int u = 0; u < N; u++) {
    if (span.has(u, 0)) prefetch_line(row.at(span, u, 0, 0) + further);
  }
}

//: store_strided
template <class Item, class T, class Array, int N>
__device__ __forceinline__ void store_strided(const Fragment<Item, N>& tile, T Item::*field, const Array& row, Span span) {
  each_place<N>([&](int u, int c, int k) {
    if (span.has(u, k)) *row.at(span, u, c, k) = tile[u][c][k].*field;
  });
}

//: store_flat
template <class Item, class T, class Array, int N>
__device__ __forceinline__ void store_flat(const Fragment<Item, N>& tile, T Item::*field, const Array& row, Span span) {
  Run<T, CORES * VEC> vector;
  each_place<N>([&](int u, int c, int k) {
    vector.element[c * VEC + k] = tile[u][c][k].*field;
    if (c == CORES - 1 && k == VEC - 1 && span.has_all(u)) *reinterpret_cast<decltype(vector)*>(row.at(span, u, 0, 0)) = vector;
  });
#pragma unroll
  for (int u = 0; u < N && TAIL; u++) {
    if (span.has_all(u) || !span.has_any(u)) continue;
#pragma unroll
    for (int k = 0; k < VEC; k++) {
      if (span.has(u, k)) *row.at(span, u, 0, k) = tile[u][0][k].*field;
    }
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
// Runs a part of the body on each element. Where there is none it still runs, to need no branch, if that is harmless.
template <auto part, class Core, class Item, int N>
__device__ __forceinline__ void compute(Fragment<Item, N>& tile, const Core (&cores)[CORES], Span span) {
  each_place<N>([&](int u, int c, int k) {
    if (HARMLESS || span.has(u, k)) part(cores[c], tile[u][c][k]);
  });
}

//: drop_past_end
// An operator that is a user's must not be given terms that no element made.
template <class S, class Item>
__device__ __forceinline__ void drop_past_end(Fragment<Item>& tile, S Item::*terms, Span span) {
  each_place([&](int u, int c, int k) {
    if (!span.has(u, k)) tile[u][c][k].*terms = S::identity();
  });
}

//: add_up
// Adds a tile's terms to the totals. Joining them first keeps a long sum's error small.
template <class S, class Item, class Locate>
__device__ __forceinline__ void add_up(S (&totals)[CORES], Fragment<Item>& tile, S Item::*terms, Span span, u32* status, Locate locate) {
  if (IN_ORDER) drop_past_end(tile, terms, span);
  S sums[CORES], vector;
  each_place([&](int u, int c, int k) {
    vector = k == 0 ? tile[u][c][k].*terms : vector.combine_local(tile[u][c][k].*terms, status);
    if (k < VEC - 1) return;
    if (!span.has_all(u)) vector = S::identity();
    if (TAIL && !span.has_all(u) && span.has_any(u)) {
#pragma unroll
      for (int j = 0; j < VEC; j++) {
        if (span.has(u, j)) vector = vector.combine(tile[u][c][j].*terms, status);
      }
    }
    sums[c] = u == 0 ? vector : sums[c].combine_local(vector, status);
  });
  each_core([&](int c) { totals[c] = totals[c].combine(sums[c].located(locate), status); });
}

//: fold_from_left
// Joins the terms to the totals one at a time, and leaves the total so far in the place of each.
template <class S, class Item>
__device__ __forceinline__ void fold_from_left(S (&totals)[CORES], Fragment<Item>& tile, S Item::*terms, Span span, u32* status) {
  each_place([&](int u, int c, int k) {
    if (span.has(u, k)) totals[c] = totals[c].combine(tile[u][c][k].*terms, status);
    tile[u][c][k].*terms = totals[c];
  });
}
