// Storing an output's tile, a run at a time.

//: OwnedRun
// The part of one of a tile's runs that its block stores, in vectors of N elements. A run is contiguous in memory.
template <int N>
struct OwnedRun : TileCoord {
  u32 begin, aligned, end;  // its first vector starts at aligned

  template <class T>
  __device__ __forceinline__ OwnedRun(const Tile& tile, u32 number, const T* data, const offset_t (&stride)[RANK]) {
    bool is_own = true;
#pragma unroll
    for (int d = 1; d < RANK; d++) {
      if (d < tile.run_rank) continue;
      const u32 rest = d < RANK - 1 ? tile.extent[d].divide(number) : 0;
      along[d] = number - rest * tile.extent[d].size;
      number = rest;
      is_own &= along[d] >= tile.skip[d];
    }
    const u32 address = u32(u64(data) / sizeof(T)) + u32(offset(stride));  // in elements
    const u32 sector_mask = 32 / sizeof(T) - 1;
    // For an unsigned x and a power of two n, -x % n (or -x & n - 1) is how far x is below a multiple of n.
    // So the ends that move go up to the next sector, and aligned is begin rounded up to the next vector.
    begin = tile.begin + (-(address + tile.begin) & (tile.begin_moves ? sector_mask : 0));
    end = is_own ? tile.end + (-(address + tile.end) & (tile.end_moves ? sector_mask : 0)) : 0;
    aligned = begin + -(address + begin) % N;
  }
  // The e-th of the elements that are in no aligned vector.
  __device__ u32 left_over(u32 e) const {
    const u32 i = begin + e;
    return i < aligned || end < aligned ? i : i + (end - aligned) / N * N;
  }
};

//: for_each_store
// Shares out an output's tile: its aligned vectors, and then the elements at the ends of runs.
// Each run has so many vectors, and so many threads for its ends.
template <int N, class T, class OnVector, class OnElement>
__device__ __forceinline__ void for_each_store(const Tile& tile, u32 runs, SmallDivmod vectors, SmallDivmod ends,
                                               const T* data, const offset_t (&stride)[RANK], OnVector on_vector,
                                               OnElement on_element) {
#pragma unroll 1
  for (u32 v = threadIdx.x; v < runs * vectors.size; v += BLOCK) {
    const u32 number = vectors.divide(v);
    const OwnedRun<N> run(tile, number, data, stride);
    const u32 i = run.aligned + (v - number * vectors.size) * N;
    if (i + N <= run.end) on_vector(run, i);
  }
  if (N == 1 || tile.begin_moves && tile.end_moves) return;
#pragma unroll 1
  for (u32 v = threadIdx.x; v < runs * ends.size; v += BLOCK) {
    const u32 number = ends.divide(v);
    const OwnedRun<N> run(tile, number, data, stride);
#pragma unroll 1
    for (u32 e = v - number * ends.size, i; (i = run.left_over(e)) < run.end; e += ends.size) on_element(run, i);
  }
}

//: prefetch_ends
// A store to part of a sector is slow unless the cache has the rest.
template <class T>
__device__ __forceinline__ void prefetch_ends(const Tile& tile, u32 runs, const T* data,
                                              const offset_t (&stride)[RANK]) {
#pragma unroll 1
  for (u32 v = threadIdx.x; v < 2 * runs; v += BLOCK) {
    const OwnedRun<1> run(tile, v / 2, data, stride);
    const T* const edge = data + run.offset(stride) + (v % 2 ? run.end : run.begin);
    if (run.begin < run.end && u64(edge) % 32) prefetch_line(edge - v % 2);
  }
}

//: store_copy
// Stores an output's tile from its copy.
template <class T, bool SWIZZLED>
__device__ __forceinline__ void store_copy(const TileCopy<T, SWIZZLED>& copy, T* data, const Tile& tile, u32 runs,
                                           SmallDivmod vectors, SmallDivmod ends) {
  constexpr int N = 16 / sizeof(T);
  using Vector = Packed<Run<T, N>>;
  data += tile.offset(copy.stride);

  const bool in_bulk = BulkCopy::suits(vectors.size * 16);
#pragma unroll 1
  for (u32 number = BulkCopy::first_run(); in_bulk && number < runs; number += BLOCK) {
    const OwnedRun<N> run(tile, number, data, copy.stride);
    if (run.aligned + N > run.end) continue;
    T* const gmem = data + run.offset(copy.stride) + run.aligned;
    const T* const smem = copy.at(copy.byte_of(run) + run.aligned * sizeof(T));
    BulkCopy::start_store(gmem, smem, (run.end - run.aligned) / N * 16);
  }

  const auto on_vector = [&](const TileCoord& run, u32 i) {
    const Vector* const smem = reinterpret_cast<Vector*>(copy.at(copy.byte_of(run) + i * sizeof(T)));
    *reinterpret_cast<Vector*>(data + run.offset(copy.stride) + i) = *smem;
  };
  const auto on_element = [&](const TileCoord& run, u32 i) {
    (data + run.offset(copy.stride))[i] = *copy.at(copy.byte_of(run) + i * sizeof(T));
  };
  // Bulk copies leave only the ends.
  for_each_store<N>(tile, runs, in_bulk ? SmallDivmod{} : vectors, ends, data, copy.stride, on_vector, on_element);
  if (in_bulk) BulkCopy::wait_for_stores();
}
