// Reading a TileCopy along the outputs' runs, for an elementwise kernel. Each function starts at
// the i-th element of a run. The skeleton defines RUN_RANK, the number of axes that a run lies along.

//: read_element
template <class T, bool SWIZZLED>
__device__ __forceinline__ T read_element(const TileCopy<T, SWIZZLED>& copy, const Tile& tile, const TileCoord& run,
                                          u32 i) {
  const i32* const pitch = copy.desc.pitch;
  u32 byte = copy.byte_of(run) + i * pitch[0];
#pragma unroll
  for (int d = 1; d < RUN_RANK; d++) {
    i = __umulhi(i, 2 * tile.extent[d - 1].magic);  // which fits, as a whole axis has two elements or more
    byte += i * (pitch[d] - tile.extent[d - 1].size * pitch[d - 1]);
  }
  return *copy.at(byte);
}

//: read_strided
template <class T, bool SWIZZLED>
__device__ __forceinline__ Vec<T> read_strided(const TileCopy<T, SWIZZLED>& copy, const Tile& tile,
                                               const TileCoord& run, u32 i) {
  Vec<T> v;
#pragma unroll
  for (int k = 0; k < VEC; k++) v.elem[k] = read_element(copy, tile, run, i + k);
  return v;
}

//: read_aligned
template <class T>
__device__ __forceinline__ Vec<T> read_aligned(const TileCopy<T, false>& copy, const TileCoord& run, u32 i) {
  return load(copy.at(copy.byte_of(run) + i * sizeof(T)));
}

//: read_misaligned
template <class T>
__device__ __forceinline__ Vec<T> read_misaligned(const TileCopy<T, false>& copy, const TileCoord& run, u32 i) {
  // Narrow elements have more use for the arithmetic that smaller units save than for the loads.
  constexpr int UNIT = sizeof(T) < 4 && sizeof(Vec<T>) > 4 ? sizeof(Vec<T>) / 2 : sizeof(Vec<T>);
  const u32 byte = copy.byte_of(run) + i * sizeof(T);
  return load_straddling<UNIT>(copy.at(byte / UNIT * UNIT), byte % UNIT);
}

//: read_repeated
// For an input that has one value for each run.
template <class T>
__device__ __forceinline__ Vec<T> read_repeated(const TileCopy<T, false>& copy, const TileCoord& run) {
  return gather(copy.at(copy.byte_of(run)), 0);
}

//: coordinate_in_run
// The value of index(axis), found as read_element finds an address.
__device__ __forceinline__ offset_t coordinate_in_run(offset_t first, const offset_t (&stride)[RANK], const Tile& tile,
                                                      const TileCoord& run, u32 i) {
  offset_t sum = first + run.offset(stride) + offset_t(i) * stride[0];
#pragma unroll
  for (int d = 1; d < RUN_RANK; d++) {
    i = __umulhi(i, 2 * tile.extent[d - 1].magic);
    sum += offset_t(i) * (stride[d] - offset_t(tile.extent[d - 1].size) * stride[d - 1]);
  }
  return sum;
}
