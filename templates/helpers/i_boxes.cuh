// A block's part of an elementwise loop. It copies each input's box to shared memory in that
// input's own order, and then goes through the outputs' in theirs.

//: start_copy
// Copies 16 bytes to shared memory. Where that takes no registers, all can be in flight.
__device__ __forceinline__ void start_copy(void* near, const void* far) {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(u32(__cvta_generic_to_shared(near))), "l"(far));
#else
  memcpy(__builtin_assume_aligned(near, 16), __builtin_assume_aligned(far, 16), 16);
#endif
}

//: Divisor
// Divides numbers of up to 15 bits.
struct alignas(8) Divisor {
  u32 size, magic;
  __device__ u32 divide(u32 i) const { return __umulhi(2 * i, magic); }
};

//: Cut
// How an axis is cut into boxes.
struct Cut {
  u64 turn;  // how much of the way round the axis each block moves on, in 2^-64ths
  u32 boxes;
  index_t last;  // where the last box starts
  Divisor extent;
};

//: Box
// All are of one size, so the last along an axis overlaps the one before, and skips what that one stores.
struct Box {
  index_t origin[RANK];
  u32 skip[RANK], begin = 0, end = 1;  // the last two are of each run
  Divisor extent[RANK];

  __device__ __forceinline__ Box(const Cut (&cuts)[RANK]) {
#pragma unroll
    for (int d = 0; d < RANK; d++) {
      extent[d] = cuts[d].extent;
      const index_t next = index_t(__umul64hi(blockIdx.x * cuts[d].turn, cuts[d].boxes)) * extent[d].size;
      origin[d] = next < cuts[d].last ? next : cuts[d].last, skip[d] = next - origin[d];
      if (d < RUN_RANK) begin = end * skip[d], end *= extent[d].size;
    }
  }
  __device__ __forceinline__ offset_t offset(const offset_t (&stride)[RANK]) const {
    offset_t sum = 0;
#pragma unroll
    for (int d = 0; d < RANK; d++) sum += offset_t(origin[d]) * stride[d];
    return sum;
  }
};

//: Stretch
// One of a box's runs, which is contiguous in the outputs. It is empty if another box has it.
struct Stretch {
  u32 place[RANK] = {}, begin, aligned, end;

  template <class T>
  __device__ __forceinline__ Stretch(const Box& box, u32 number, const T* lead, const offset_t (&stride)[RANK]) : begin(box.begin), end(box.end) {
#pragma unroll
    for (int d = RUN_RANK; d < RANK; d++) {
      const u32 rest = d < RANK - 1 ? box.extent[d].divide(number) : 0;
      place[d] = number - rest * box.extent[d].size, number = rest;
      if (place[d] < box.skip[d]) end = 0;
    }
    aligned = begin + -(u32(u64(lead) / sizeof(T)) + u32(offset(stride)) + begin) % LANES;
  }
  template <class Step>
  __device__ __forceinline__ Step offset(const Step (&stride)[RANK]) const {
    Step sum = 0;
#pragma unroll
    for (int d = RUN_RANK; d < RANK; d++) sum += Step(place[d]) * stride[d];
    return sum;
  }
  // The e-th of the elements that are in no aligned vector.
  __device__ u32 left_over(u32 e) const {
    const u32 i = begin + e;
    return i < aligned || end < aligned ? i : i + (end - aligned) / LANES * LANES;
  }
};

//: Shelf
struct alignas(128) Shelf {
  char bytes[SHARED];
#ifdef __CUDA_ARCH__  // counting from the start of all shared memory saves an addition for each lane
  __device__ u32 start() { return __cvta_generic_to_shared(bytes); }
  __device__ void* at(u32 byte) { return __cvta_shared_to_generic(byte); }
#else
  u32 start() { return 0; }
  void* at(u32 byte) { return &bytes[byte]; }
#endif
};

//: Lot
// An input's place on the Shelf, in bytes.
struct alignas(8) Lot {
  u16 home, first;  // where its copy starts, and its first element from there
  u16 chunks, run_bytes;
};

//: Order
// What a block copies of an input: some runs, each a span of memory, as chunks of 16 aligned bytes.
struct Order {
  Lot lot;
  Divisor chunks_in_run;
  u32 swizzle;
  offset_t corner, lowest;  // the first run's start from the box's first element, and the view's from its own
  index_t range;            // how far above that a chunk may start
  Divisor runs[RANK];
  i32 pitch[RANK];
};

//: Copy
// A box of an input in shared memory, where each element is aligned as it was in the array.
// If lanes pick their own elements, chunks trade places so that those are in different banks.
template <class T, bool SWIZZLED>
struct Copy {
  static constexpr int SIZE = sizeof(T), CHUNK = 16 / SIZE;
  Shelf& shelf;
  const Order& order;
  u32 first;

  __device__ __forceinline__ Copy(Shelf& shelf, const Box& box, const T* data, const offset_t (&stride)[RANK], const Order& order)
      : shelf(shelf), order(order) {
    const offset_t corner = box.offset(stride) + order.corner;
    const u32 home = shelf.start() + order.lot.home + u32(u64(data + corner)) % XA;
    first = home + order.lot.first;
#pragma unroll 1
    for (u32 c0 = threadIdx.x; c0 < order.lot.chunks; c0 += BLOCK * (XB ? XB : 1)) {
     Packed<Run<T, CHUNK>> held[XB ? XB : 1];
     u32 where[XB ? XB : 1];
#pragma unroll
     for (int u = 0; u < (XB ? XB : 1); u++) {
      const u32 c = c0 + u * BLOCK;
      u32 number = order.chunks_in_run.divide(c), near = home;
      const u32 chunk = c - number * order.chunks_in_run.size;
      offset_t far = corner;
#pragma unroll
      for (int d = 0; d < RANK; d++) {
        const u32 rest = d < RANK - 1 ? order.runs[d].divide(number) : 0, place = number - rest * order.runs[d].size;
        near += place * order.pitch[d], far += offset_t(place) * stride[d], number = rest;
      }
      const int step = 16 * chunk - near % 16;
      far += step / SIZE;
      const bool is_there = step < order.lot.run_bytes && index_t(far) - order.lowest <= order.range;
      if (!XB) { if (is_there) start_copy(at(near + step), data + far); }
      else {
        where[u] = is_there && c < order.lot.chunks ? near + step : ~0u;
        if (~where[u]) held[u] = *reinterpret_cast<const Packed<Run<T, CHUNK>>*>(data + far);
      }
     }
#pragma unroll
     for (int u = 0; u < XB; u++) if (~where[u]) *reinterpret_cast<Packed<Run<T, CHUNK>>*>(at(where[u])) = held[u];
    }
  }
  __device__ __forceinline__ T* at(u32 byte) const { return static_cast<T*>(shelf.at(SWIZZLED ? byte ^ (byte >> order.swizzle & 0x70) : byte)); }

  __device__ __forceinline__ T one(const Box& box, const Stretch& run, u32 i) const {
    u32 byte = first + run.offset(order.pitch) + i * order.pitch[0], rest = i;
#pragma unroll
    for (int d = 1; d < RUN_RANK; d++) {
      rest = __umulhi(rest, 2 * box.extent[d - 1].magic);  // which fits, as a whole axis has two elements or more
      byte += rest * (order.pitch[d] - box.extent[d - 1].size * order.pitch[d - 1]);
    }
    return *at(byte);
  }
  __device__ __forceinline__ Vec<T> by_lanes(const Box& box, const Stretch& run, u32 i) const {
    Vec<T> v;
#pragma unroll
    for (int k = 0; k < LANES; k++) v.lane[k] = one(box, run, i + k);
    return v;
  }
  __device__ __forceinline__ Vec<T> repeated(const Box&, const Stretch& run, u32) const { return gather(at(first + run.offset(order.pitch)), 0); }
  __device__ __forceinline__ Vec<T> in_step(const Box&, const Stretch& run, u32 i) const { return load(at(first + run.offset(order.pitch) + i * SIZE)); }
  __device__ __forceinline__ Vec<T> out_of_step(const Box&, const Stretch& run, u32 i) const {
    const u32 byte = first + run.offset(order.pitch) + i * SIZE;
    return load_straddling(at(byte / sizeof(Vec<T>) * sizeof(Vec<T>)), byte % sizeof(Vec<T>));
  }
};
