// An array's elements along a core, and how they are loaded into a thread's fragment and stored from it.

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
    if (RANK > 1) return data + offset(span.index(u, 0)) + k * stride[0];  // a vector lies along one axis
    return data + offset(span.first) + u * offset_t(span.step) * stride[0] + k * stride[0];
  }
};

//: TableStrides
// The same for any number of axes, which a table lists.
struct TableStrides {
  OffsetCalc calc;
  const OffsetCalcAxis* axes;
  __device__ __forceinline__ i64 offset(u64 i) const { return calc.offset(axes, i); }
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
  __device__ __forceinline__ T* at(Span span, int u, int c, int k) const {
    return along.find(data, span, u, k) + c * next;
  }
};

//: CoordinateRow
// The same for a coordinate, whose values are its offsets.
template <class Along>
struct CoordinateRow {
  offset_t first, next;
  Along along;
};

//: load_coordinate
// A vector lies along one axis. The sum is unsigned, as it may wrap round where the core has no element.
template <class Item, class Along, int N>
__device__ __forceinline__ void load_coordinate(Fragment<Item, N>& items, i64 Item::*field,
                                                const CoordinateRow<Along>& row, Span span) {
  for_each_item<N>([&](int u, int c, int k) {
    index_t value = index_t(row.first) + index_t(c) * row.next + row.along.offset(span.index(u, 0));
    if constexpr (VEC > 1) value += index_t(k) * row.along.stride[0];
    items[u][c][k].*field = offset_t(value);
  });
}

//: load_scalar
template <class Item, class T, class Value, int N>
__device__ __forceinline__ void load_scalar(Fragment<Item, N>& items, T Item::*field, Value value) {
  for_each_item<N>([&](int u, int c, int k) { items[u][c][k].*field = value; });
}

//: load_strided
template <class Item, class T, class Array, int N>
__device__ __forceinline__ void load_strided(Fragment<Item, N>& items, T Item::*field, const Array& row, Span span) {
  for_each_item<N>([&](int u, int c, int k) {
    if (span.has(u, k)) items[u][c][k].*field = *row.at(span, u, c, k);
  });
}

//: unpack
template <bool REVERSED = false, class Item, class T, class Loaded, int N>
__device__ __forceinline__ void unpack(Fragment<Item, N>& items, T Item::*field, const Loaded (&loaded)[N]) {
  Run<T, CORES * VEC> vector;
  for_each_item<N>([&](int u, int c, int k) {
    if (c + k == 0) memcpy(&vector, &loaded[u], sizeof vector);
    items[u][c][k].*field = vector.element[c * VEC + (REVERSED ? VEC - 1 - k : k)];
  });
}

//: load_flat
// A vector at either end of a core is loaded whole, which is safe as it is aligned.
// If the core is REVERSED, a vector's last element comes first in memory.
template <bool REVERSED = false, class Item, class T, class Array, int N>
__device__ __forceinline__ void load_flat(Fragment<Item, N>& items, T Item::*field, const Array& row, Span span) {
  using Vector = Packed<Run<T, CORES * VEC>>;
  const T* const first = row.data - (TAIL ? u64(row.data) / sizeof(T) % VEC : REVERSED ? VEC - 1 : 0);
  Vector loaded[N] = {};
#pragma unroll
  for (int u = 0; u < N; u++) {
    // Past the end, loading the first narrow elements again costs less than zeroing each.
    const bool is_valid = TAIL ? span.has_any(u) : span.has(u, 0);
    if (is_valid || sizeof(T) < 4) {
      loaded[u] = *reinterpret_cast<const Vector*>(is_valid ? row.at(span, u, 0, REVERSED ? VEC - 1 : 0) : first);
    }
  }
  unpack<REVERSED>(items, field, loaded);
}

//: load_shifted
// Makes each vector from the two aligned ones that it straddles.
template <class Item, class T, class Array, int N>
__device__ __forceinline__ void load_shifted(Fragment<Item, N>& items, T Item::*field, const Array& row, Span span) {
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
  unpack(items, field, loaded);
}

//: prefetch_fragment
template <class Item, class Array, int N>
__device__ __forceinline__ void prefetch_fragment(const Fragment<Item, N>&, const Array& row,
                                                  Span span, offset_t further) {
#pragma unroll
  for (int u = 0; u < N; u++) {
    if (span.has(u, 0)) prefetch_line(row.at(span, u, 0, 0) + further);
  }
}

//: prefetch_cores
// Prefetches the first element of each of a thread's cores. Its neighbours' make up the rest.
template <class T>
__device__ __forceinline__ void prefetch_cores(const T* first, offset_t next) {
  for_each_core([&](int c) { prefetch_line(first + c * next); });
}

//: store_strided
template <class Item, class T, class Array, int N>
__device__ __forceinline__ void store_strided(const Fragment<Item, N>& items, T Item::*field, const Array& row,
                                              Span span) {
  for_each_item<N>([&](int u, int c, int k) {
    if (span.has(u, k)) *row.at(span, u, c, k) = items[u][c][k].*field;
  });
}

//: store_flat
template <bool REVERSED = false, class Item, class T, class Array, int N>
__device__ __forceinline__ void store_flat(const Fragment<Item, N>& items, T Item::*field, const Array& row,
                                           Span span) {
  Run<T, CORES * VEC> vector;
  for_each_item<N>([&](int u, int c, int k) {
    vector.element[c * VEC + k] = items[u][c][REVERSED ? VEC - 1 - k : k].*field;
    if (c == CORES - 1 && k == VEC - 1 && span.has_all(u)) {
      // Given the sums that at makes, NVRTC would cut a reversed store into three.
      T* const lowest = REVERSED ? row.data + row.along.offset(span.index(u, k)) : row.at(span, u, 0, 0);
      *reinterpret_cast<decltype(vector)*>(lowest) = vector;
    }
  });
  // A vector at either end of the core is stored an element at a time.
#pragma unroll
  for (int u = 0; u < N && TAIL; u++) {
    if (span.has_all(u) || !span.has_any(u)) continue;
#pragma unroll
    for (int k = 0; k < VEC; k++) {
      if (span.has(u, k)) *row.at(span, u, 0, k) = items[u][0][k].*field;
    }
  }
}

//: store_results
// Stores an output of neighbouring cores as one vector.
template <class Core, class T>
__device__ __forceinline__ void store_results(const Core (&cores)[CORES], T Core::*field, T* data) {
  Run<T, CORES> run;
  for_each_core([&](int c) { run.element[c] = cores[c].*field; });
  *reinterpret_cast<Run<T, CORES>*>(data) = run;
}
