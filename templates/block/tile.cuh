// A block's part of a tiled variant's loop. It copies each input's box to shared memory in that
// input's own order, and stores each output's in its own.

//: Divisor
// Divides numbers below 2^16 by one of up to 2^15.
struct alignas(8) Divisor {
  u32 size, magic;
  __device__ u32 divide(u32 i) const { return __umulhi(2 * i, magic); }
};

//: Spacing
struct alignas(8) Spacing {
  u32 boxes, apart;
};

//: TileAxis
// How an axis is cut into boxes.
struct TileAxis {
  u64 turn;  // how far round the axis each box's number goes, in 2^-64ths
  Spacing spacing;
  index_t last;  // where the last box starts
  Divisor extent;
};

//: Tile
// All are of one size, so the last along an axis overlaps the one before, and skips that part.
// The outputs' runs lie along its first run_rank axes.
struct Tile {
  index_t origin[RANK];
  Divisor extent[RANK];
  u32 skip[RANK], run_rank, begin = 0, end = 1;
  // Two blocks that store parts of one sector make the memory read it. So boxes may be closer
  // than they are long, and then each run's ends move up to the next sector.
  bool begin_moves = false, end_moves = false;

  __device__ __forceinline__ Tile(const TileAxis (&cuts)[RANK], u32 number, u32 run_rank) : run_rank(run_rank) {
#pragma unroll
    for (int d = 0; d < RANK; d++) {
      const u32 place = __umul64hi(number * cuts[d].turn, cuts[d].spacing.boxes), apart = cuts[d].spacing.apart;
      const index_t next = index_t(place) * apart;
      origin[d] = next < cuts[d].last ? next : cuts[d].last, extent[d] = cuts[d].extent, skip[d] = next - origin[d];
      if (d >= run_rank) continue;
      begin_moves = apart < extent[d].size && place > 0, end_moves = apart < extent[d].size && next < cuts[d].last;
      begin = end * skip[d], end *= end_moves ? apart : extent[d].size;
    }
  }
  __device__ __forceinline__ offset_t offset(const offset_t (&stride)[RANK]) const {
    offset_t sum = 0;
#pragma unroll
    for (int d = 0; d < RANK; d++) sum += offset_t(origin[d]) * stride[d];
    return sum;
  }
};

//: Place
// An element of a box.
struct Place {
  u32 along[RANK] = {};
  template <class Step>
  __device__ __forceinline__ Step offset(const Step (&stride)[RANK]) const {
    index_t sum = 0;
#pragma unroll
    for (int d = 0; d < RANK; d++) sum += index_t(along[d]) * stride[d];
    return sum;
  }
};

//: Stretch
// The part of one of a box's runs that its block stores, in vectors of N elements.
template <int N>
struct Stretch : Place {
  u32 begin, aligned, end;

  template <class T>
  __device__ __forceinline__ Stretch(const Tile& box, u32 number, const T* data, const offset_t (&stride)[RANK]) {
    bool is_own = true;
#pragma unroll
    for (int d = 1; d < RANK; d++) {
      if (d < box.run_rank) continue;
      const u32 rest = d < RANK - 1 ? box.extent[d].divide(number) : 0;
      along[d] = number - rest * box.extent[d].size, number = rest, is_own &= along[d] >= box.skip[d];
    }
    const u32 first = u32(u64(data) / sizeof(T)) + u32(offset(stride)), sector = 32 / sizeof(T) - 1;
    begin = box.begin + (-(first + box.begin) & (box.begin_moves ? sector : 0));
    end = is_own ? box.end + (-(first + box.end) & (box.end_moves ? sector : 0)) : 0;
    aligned = begin + -(first + begin) % N;
  }
  // The e-th of the elements that are in no aligned vector.
  __device__ u32 left_over(u32 e) const {
    const u32 i = begin + e;
    return i < aligned || end < aligned ? i : i + (end - aligned) / N * N;
  }
};

//: each_store
// Shares out an output's box: its aligned vectors, and then the elements at the ends of runs.
template <int N, class T, class Whole, class Single>
__device__ __forceinline__ void each_store(const Tile& box, u32 runs, Divisor vectors, Divisor ends, const T* data, const offset_t (&stride)[RANK], Whole whole, Single single) {
#pragma unroll 1
  for (u32 v = threadIdx.x; v < runs * vectors.size; v += BLOCK) {
    const u32 number = vectors.divide(v);
    const Stretch<N> run(box, number, data, stride);
    const u32 i = run.aligned + (v - number * vectors.size) * N;
    if (i + N <= run.end) whole(run, i);
  }
  if (N == 1 || box.begin_moves && box.end_moves) return;
#pragma unroll 1
  for (u32 v = threadIdx.x; v < runs * ends.size; v += BLOCK) {
    const u32 number = ends.divide(v);
    const Stretch<N> run(box, number, data, stride);
#pragma unroll 1
    for (u32 e = v - number * ends.size, i; (i = run.left_over(e)) < run.end; e += ends.size) single(run, i);
  }
}

//: prefetch_ends
// A store to part of a sector is slow unless the cache has the rest.
template <class T>
__device__ __forceinline__ void prefetch_ends(const Tile& box, u32 runs, const T* data, const offset_t (&stride)[RANK]) {
#pragma unroll 1
  for (u32 v = threadIdx.x; v < 2 * runs; v += BLOCK) {
    const Stretch<1> run(box, v / 2, data, stride);
    const T* const edge = data + run.offset(stride) + (v % 2 ? run.end : run.begin);
    if (run.begin < run.end && u64(edge) % 32) prefetch_line(edge - v % 2);
  }
}

//: SharedStorage
struct alignas(128) SharedStorage {
  char bytes[SHARED];
#ifdef __CUDA_ARCH__  // counting from the start of all shared memory saves an addition for each access
  __device__ u32 start() { return __cvta_generic_to_shared(bytes); }
  __device__ void* at(u32 byte) { return __cvta_shared_to_generic(byte); }
#else
  u32 start() { return 0; }
  void* at(u32 byte) { return &bytes[byte]; }
#endif
};

//: SmemSlot
// An array's place on the SharedStorage, in bytes.
struct alignas(8) SmemSlot {
  u16 home, first;  // where its copy starts, and its first element from there
  u16 chunks, run_bytes;
};

//: CopyDesc
// What a block copies of an array: some runs, each a span of memory, as chunks of 16 aligned bytes.
struct CopyDesc {
  SmemSlot lot;
  Divisor chunks_in_run;
  u32 swizzle;
  offset_t corner, lowest;  // the first run's start from the box's first element, and the view's from its own
  index_t range;            // how far above that a chunk may start
  Divisor runs[RANK];
  i32 pitch[RANK];
};

//: Copy
// A box of an array in shared memory, where each element is aligned as it is in the array.
// With SWIZZLED, chunks trade places so that neighbouring threads find theirs in different banks.
template <class T, bool SWIZZLED>
struct Copy {
  static constexpr int SIZE = sizeof(T);
  SharedStorage& shelf;
  const T* data;
  const offset_t (&stride)[RANK];
  const CopyDesc& order;
  offset_t corner;
  u32 home;

  __device__ __forceinline__ Copy(SharedStorage& shelf, const Tile& box, const T* data, const offset_t (&stride)[RANK], const CopyDesc& order)
      : shelf(shelf), data(data), stride(stride), order(order), corner(box.offset(stride) + order.corner) {
    home = shelf.start() + order.lot.home + (u32(u64(data)) + u32(corner) * SIZE) % 16;
  }
  __device__ __forceinline__ u32 byte_of(const Place& place) const { return home + order.lot.first + place.offset(order.pitch); }
  __device__ __forceinline__ T* at(u32 byte) const { return static_cast<T*>(shelf.at(SWIZZLED ? byte ^ (byte >> order.swizzle & 0x70) : byte)); }

  __device__ __forceinline__ void start() const {
    if (order.lot.chunks == 0) return;  // it reads another's copy
    if (in_bulk()) return each_run([&](u32 near, const T* far, u32 bytes) { BulkCopy::fetch(at(near), far, bytes); });
    each_chunk(1, [&](u32 near, const T* far) { start_copy(at(near), far); });
  }
  __device__ __forceinline__ void prefetch() const {
    if (in_bulk()) return each_run([&](u32, const T* far, u32 bytes) { BulkCopy::prefetch(far, bytes); });
    each_chunk(4, [](u32, const T* far) { prefetch_line(far); });
  }
  template <class Visit>
  __device__ __forceinline__ void each_chunk(u32 apart, Visit visit) const {
    if (order.lot.chunks == order.chunks_in_run.size) {  // one run
#pragma unroll 1
      for (int step = 16 * apart * threadIdx.x - home % 16; step < order.lot.run_bytes; step += 16 * apart * BLOCK) {
        if (index_t(corner) + step / SIZE - order.lowest <= order.range) visit(home + step, data + (corner + step / SIZE));
      }
      return;
    }
#pragma unroll 1
    for (u32 c = threadIdx.x * apart; c < order.lot.chunks; c += BLOCK * apart) {
      const u32 number = order.chunks_in_run.divide(c);
      auto [near, far] = run(number);
      const int step = 16 * (c - number * order.chunks_in_run.size) - near % 16;
      far += step / SIZE;
      if (step < order.lot.run_bytes && index_t(far) - order.lowest <= order.range) visit(near + step, data + far);
    }
  }
  __device__ __forceinline__ bool in_bulk() const { return !SWIZZLED && BulkCopy::takes(order.lot.run_bytes); }
  template <class Visit>
  __device__ __forceinline__ void each_run(Visit visit) const {
#pragma unroll 1
    for (u32 number = BulkCopy::first_run(); number * order.chunks_in_run.size < order.lot.chunks; number += BLOCK) {
      const auto [near, far] = run(number);
      // A halo's corners may lie outside the array. These count elements, and begin and end count chunks.
      const offset_t first = far - offset_t(near % 16) / SIZE, below = order.lowest - first, above = below + offset_t(order.range);
      const offset_t begin = (int_max<offset_t>(below, 0) + 16 / SIZE - 1) / (16 / SIZE);
      const offset_t end = int_min<offset_t>((near % 16 + order.lot.run_bytes + 15) / 16, (above + 16 / SIZE) / (16 / SIZE));
      if (begin < end) visit(near / 16 * 16 + 16 * begin, data + (first + begin * (16 / SIZE)), 16 * (end - begin));
    }
  }
  struct Start {
    u32 near;
    offset_t far;
  };
  __device__ __forceinline__ Start run(u32 number) const {
    Start start = {home, corner};
#pragma unroll
    for (int d = 0; d < RANK; d++) {
      const u32 rest = d < RANK - 1 ? order.runs[d].divide(number) : 0, place = number - rest * order.runs[d].size;
      start.near += place * order.pitch[d], start.far += offset_t(place) * stride[d], number = rest;
    }
    return start;
  }
};
