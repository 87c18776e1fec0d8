// An array's tile in shared memory, and loading it. The skeleton defines SMEM_BYTES.

//: SharedStorage
struct alignas(128) SharedStorage {
  char bytes[SMEM_BYTES];
#ifdef __CUDA_ARCH__  // counting from the start of all shared memory saves an addition for each access
  __device__ u32 start() { return __cvta_generic_to_shared(bytes); }
  __device__ void* at(u32 byte) { return __cvta_shared_to_generic(byte); }
#else
  u32 start() { return 0; }
  void* at(u32 byte) { return &bytes[byte]; }
#endif
};

//: SmemSlot
// An array's place in the SharedStorage.
struct alignas(8) SmemSlot {
  u16 start, first;  // the byte where its copy starts, and from there that of its first element
  u16 granules;      // 0 if it reads another view's copy
  u16 run_bytes;
};

//: CopyDesc
// What a block copies of an array: some runs, each contiguous in memory, as granules of 16 aligned bytes.
struct CopyDesc {
  SmemSlot slot;
  SmallDivmod granules_in_run;
  offset_t corner;  // the first run's start, from the tile's first element
  // A halo's corners may lie outside the array. A granule within it starts from lowest to lowest + range.
  offset_t lowest;
  index_t range;
  SmallDivmod runs[RANK];
  i32 pitch[RANK];  // the strides in shared memory, in bytes
  u32 swizzle;      // the shift, if there is one
};

//: TileCopy
// An array's tile in shared memory, where each element is aligned as it is in the array.
// With SWIZZLED, granules are permuted so that neighbouring threads find theirs in different banks.
template <class T, bool SWIZZLED>
struct TileCopy {
  static constexpr int SIZE = sizeof(T), GRANULE = 16 / SIZE;  // an element's bytes, and a granule's elements
  SharedStorage& storage;
  const T* data;
  const offset_t (&stride)[RANK];
  const CopyDesc& desc;
  offset_t corner;  // where the first run starts in the array
  u32 base;         // and in shared memory

  __device__ __forceinline__ TileCopy(SharedStorage& storage, const Tile& tile, const T* data,
                                      const offset_t (&stride)[RANK], const CopyDesc& desc)
      : storage(storage), data(data), stride(stride), desc(desc), corner(tile.offset(stride) + desc.corner) {
    base = storage.start() + desc.slot.start + (u32(u64(data)) + u32(corner) * SIZE) % 16;
  }
  __device__ __forceinline__ u32 byte_of(const TileCoord& coord) const {
    return base + desc.slot.first + coord.offset(desc.pitch);
  }
  __device__ __forceinline__ T* at(u32 byte) const {
    return static_cast<T*>(storage.at(SWIZZLED ? byte ^ (byte >> desc.swizzle & 0x70) : byte));
  }

  // Every thread calls this, and then BulkCopy::wait.
  __device__ __forceinline__ void start_load() const {
    if (desc.slot.granules == 0) return;
    if (in_bulk()) {
      for_each_run([&](u32 smem, const T* gmem, u32 bytes) { BulkCopy::start_load(at(smem), gmem, bytes); });
    } else {
      for_each_granule(1, [&](u32 smem, const T* gmem) { start_copy(at(smem), gmem); });
    }
  }
  __device__ __forceinline__ void prefetch() const {
    if (in_bulk()) {
      for_each_run([&](u32, const T* gmem, u32 bytes) { BulkCopy::prefetch(gmem, bytes); });
    } else {
      for_each_granule(4, [](u32, const T* gmem) { prefetch_line(gmem); });
    }
  }

 private:
  __device__ __forceinline__ bool in_bulk() const { return !SWIZZLED && BulkCopy::suits(desc.slot.run_bytes); }

  struct RunStart {
    u32 smem;       // in bytes
    offset_t gmem;  // in elements
  };
  __device__ __forceinline__ RunStart run_start(u32 number) const {
    RunStart start = {base, corner};
#pragma unroll
    for (int d = 0; d < RANK; d++) {
      const u32 rest = d < RANK - 1 ? desc.runs[d].divide(number) : 0;
      const u32 index = number - rest * desc.runs[d].size;
      start.smem += index * desc.pitch[d];
      start.gmem += offset_t(index) * stride[d];
      number = rest;
    }
    return start;
  }

  // Shares out one in every so many granules among the block's threads.
  template <class Visit>
  __device__ __forceinline__ void for_each_granule(u32 every, Visit visit) const {
    if (desc.slot.granules == desc.granules_in_run.size) {  // one run
#pragma unroll 1
      for (int byte = 16 * every * threadIdx.x - base % 16; byte < desc.slot.run_bytes; byte += 16 * every * BLOCK) {
        const bool in_array = index_t(corner) + byte / SIZE - desc.lowest <= desc.range;
        if (in_array) visit(base + byte, data + (corner + byte / SIZE));
      }
      return;
    }
#pragma unroll 1
    for (u32 granule = threadIdx.x * every; granule < desc.slot.granules; granule += BLOCK * every) {
      const u32 number = desc.granules_in_run.divide(granule);
      auto [smem, gmem] = run_start(number);
      const int byte = 16 * (granule - number * desc.granules_in_run.size) - smem % 16;
      gmem += byte / SIZE;
      if (byte < desc.slot.run_bytes && index_t(gmem) - desc.lowest <= desc.range) visit(smem + byte, data + gmem);
    }
  }

  // Shares out the runs, each made up to whole granules and clipped to the array.
  template <class Visit>
  __device__ __forceinline__ void for_each_run(Visit visit) const {
#pragma unroll 1
    for (u32 number = BulkCopy::first_run(); number * desc.granules_in_run.size < desc.slot.granules; number += BLOCK) {
      const auto [smem, gmem] = run_start(number);
      // These count elements.
      const offset_t first = gmem - offset_t(smem % 16) / SIZE;
      const offset_t below = desc.lowest - first;
      const offset_t above = below + offset_t(desc.range);
      // These count granules.
      const offset_t begin = (int_max<offset_t>(below, 0) + GRANULE - 1) / GRANULE;
      const offset_t end = int_min<offset_t>((smem % 16 + desc.slot.run_bytes + 15) / 16, (above + GRANULE) / GRANULE);
      if (begin < end) visit(smem / 16 * 16 + 16 * begin, data + (first + begin * GRANULE), 16 * (end - begin));
    }
  }
};
