// Shared memory that lets each thread walk along its own row, and its warp's accesses still coalesce. See loops.Window.

//: WarpRows
// A warp's cores: one row for each of its first lanes.
struct WarpRows {
  char* smem;
  int count;
  bool should_prefetch;  // the grid has too few rows to keep the memory busy
  __device__ static int lane() { return threadIdx.x % 32; }
  __device__ bool has_own() const { return lane() < count; }
};

//: wait_for_warp_copies
__device__ __forceinline__ void wait_for_warp_copies() {
  wait_for_copies();
  sync_warp();
}

//: WindowChunk
// WIDTH iterations of a loop. Each row's chunks are shifted to start a little earlier than the loop, so that
// in one array they are whole cache lines. Parts of lines would be evicted before the rest were used.
template <int WIDTH, bool DOWN>
struct WindowChunk {
  i64 from, to;  // of the whole loop
  i64 base;      // the chunk's lowest counter, in a row with no shift
  u32 first_shift, shift_step;
  int max_shift;

  // In that array, an iteration's index is rest + sign * counter.
  template <class T>
  __device__ __forceinline__ WindowChunk(i64 from, i64 to, const CoreView<T, 1>& row, i64 rest, int sign)
      : from(from), to(to) {
    const u32 first_row = u32(u64(row.data) / sizeof(T)) - u32(WarpRows::lane()) * u32(row.core_step);
    const u32 element = first_row + u32(rest + sign * from);
    first_shift = sign > 0 ? element : ~element;
    shift_step = sign * u32(row.core_step);
    max_shift = shift_step % WIDTH ? WIDTH - 1 : first_shift % WIDTH;
    base = DOWN ? from + (to - from + max_shift - 1) / WIDTH * WIDTH : from;
  }
  __device__ bool is_valid() const { return from < to && (DOWN ? base >= from : base - max_shift < to); }
  __device__ void next() { base += DOWN ? -WIDTH : WIDTH; }
  __device__ int shift(int row) const { return (first_shift + row * shift_step) % WIDTH; }
  // A counter less the base, clamped so that it fits 32 bits.
  __device__ int relative(i64 i) const { return int_max<i64>(-2 * WIDTH, int_min<i64>(i - base, 2 * WIDTH)); }

  // The thread's iterations are those from begin to end, counted from its lowest.
  __device__ i64 lowest() const { return base - shift(WarpRows::lane()); }
  __device__ int begin() const { return int_max(relative(from) + shift(WarpRows::lane()), 0); }
  __device__ int end() const { return int_min(relative(to) + shift(WarpRows::lane()), WIDTH); }
  __device__ bool is_first() const { return DOWN ? lowest() + WIDTH >= to : lowest() <= from; }

  template <int BATCH, class Iteration>
  __device__ __forceinline__ void for_each(Iteration iteration) const {
    i64 i = lowest() + (DOWN ? end() - 1 : begin());
    repeat_batched<BATCH>(end() - begin(), [&]() { iteration(DOWN ? i-- : i++); });
  }
};

//: Window
// A tile with a chunk's elements of each of a warp's rows, and a halo of those just BELOW and ABOVE them.
template <class T, int SIGN, int BELOW, int ABOVE, int PITCH, int WIDTH, bool DOWN>
struct Window {
  static constexpr int PER_LANE = WIDTH / 32;                           // elements of each row that a thread copies
  static constexpr int BATCH = sizeof(T) > 4 || PER_LANE > 2 ? 8 : 16;  // rows that are copied together
  static constexpr bool ASCENDS = (SIGN > 0) != DOWN;
  const WindowChunk<WIDTH, DOWN>& chunk;
  const WarpRows& rows;
  T* tile;
  T* own_row;  // in global memory
  offset_t row_step;
  i64 size;
  i64 first;     // the lowest index, in a row with no shift
  int from, to;  // the iterations whose indices are in range, from the chunk's base

  // An iteration's index is rest + SIGN * counter.
  template <class Stored>
  __device__ __forceinline__ Window(const WindowChunk<WIDTH, DOWN>& chunk, const WarpRows& rows, int smem_offset,
                                    const CoreView<Stored, 1>& row, i64 rest, i64 size)
      : chunk(chunk),
        rows(rows),
        tile((T*)(rows.smem + smem_offset)),
        own_row(const_cast<T*>(row.data)),
        row_step(row.core_step),
        size(size) {
    first = SIGN > 0 ? rest + chunk.base : rest - chunk.base - (WIDTH - 1);
    from = chunk.relative(int_max(chunk.from, SIGN > 0 ? -rest : rest - size + 1));
    to = chunk.relative(int_min(chunk.to, SIGN > 0 ? size - rest : rest + 1));
  }
  __device__ i64 own_first() const { return first - SIGN * chunk.shift(WarpRows::lane()); }
  __device__ T& at(i64 column) const { return (tile + WarpRows::lane() * PITCH)[column]; }
  __device__ __forceinline__ T& operator()(i64 index) const { return at(index - own_first()); }

  // The warp copies a row at a time, and a thread has every 32nd column. Visit gets its element in the tile and
  // in memory, and whether there is one. Most chunks are FULL, and often the rows all have the SAME_SHIFT, which
  // both save arithmetic.
  template <bool FULL, bool SAME_SHIFT, class Visit>
  __device__ __forceinline__ void for_each_in_batch(int first_row, Visit visit) const {
    T* const start = opaque_pointer(own_row - i64(WarpRows::lane()) * row_step + first + WarpRows::lane());
#pragma unroll
    for (int i = 0; i < BATCH * PER_LANE; i++) {
      const int row = first_row + i / PER_LANE;
      const int column = i % PER_LANE * 32;
      const int shift = chunk.shift(SAME_SHIFT ? 0 : row);
      const int iter = (SIGN > 0 ? column + WarpRows::lane() : WIDTH - 1 - column - WarpRows::lane()) - shift;
      T& smem = (tile + WarpRows::lane() + first_row * PITCH)[i / PER_LANE * PITCH + column];
      T& gmem = (start + (row * row_step - SIGN * shift))[column];
      visit(i, smem, gmem, FULL || (row < rows.count) & (from <= iter) & (iter < to));
    }
  }
  template <bool FULL, bool SAME_SHIFT, bool IN>
  __device__ __forceinline__ void copy_rows() const {
#pragma unroll 1
    for (int row = 0; row < 32; row += BATCH) {
      T registers[BATCH * PER_LANE] = {};
#if __CUDA_ARCH__ >= 800
      // These copies take no registers, so all can be in flight.
      if constexpr (IN && sizeof(T) >= 4) {
        for_each_in_batch<FULL, SAME_SHIFT>(row, [](int, T& smem, T& gmem, bool exists) {
          if (!exists) return;
          const u32 address = __cvta_generic_to_shared(&smem);
          asm volatile("cp.async.ca.shared.global [%0], [%1], %2;" ::"r"(address), "l"(&gmem), "n"(sizeof(T)));
        });
        continue;
      }
#endif
      for_each_in_batch<FULL, SAME_SHIFT>(row, [&](int i, T& smem, T& gmem, bool exists) {
        if (exists || !IN) registers[i] = IN ? gmem : smem;
      });
      for_each_in_batch<FULL, SAME_SHIFT>(row, [&](int i, T& smem, T& gmem, bool exists) {
        if (exists) (IN ? smem : gmem) = registers[i];
      });
    }
  }
  template <bool IN>
  __device__ __forceinline__ void copy() const {
    if (rows.count < 32 || from > -chunk.max_shift || to < WIDTH) return copy_rows<false, false, IN>();
    if (chunk.shift_step % WIDTH) return copy_rows<true, false, IN>();
    copy_rows<true, true, IN>();
  }

  __device__ __forceinline__ void copy_out() const { copy<false>(); }
  __device__ __forceinline__ void copy_in() const {
    copy<true>();
#ifdef __CUDA_ARCH__
    const i64 later = own_first() + (ASCENDS ? 2 : -2) * WIDTH;
    if (rows.should_prefetch && rows.has_own() && u64(later) < u64(size)) {
      asm volatile("prefetch.global.L2 [%0];" ::"l"(own_row + later));
    }
#endif
  }

  // What lies just behind a chunk is still in the tile, until the warp loads it again.
  __device__ __forceinline__ void keep_halo() const {
    if (chunk.is_first()) return;
#pragma unroll
    for (int k = 0; k < (ASCENDS ? BELOW : ABOVE); k++) {
      at(ASCENDS ? -1 - k : WIDTH + k) = at(ASCENDS ? WIDTH - 1 - k : k);
    }
  }
  // Each thread loads the halo that lies ahead, and for its first chunk the one behind too.
  __device__ __forceinline__ void copy_halo() const {
    if (!rows.has_own() || chunk.begin() >= chunk.end()) return;
    const int begin = SIGN > 0 ? chunk.begin() : WIDTH - chunk.end();
    const int end = SIGN > 0 ? chunk.end() : WIDTH - chunk.begin();
#pragma unroll
    for (int k = -BELOW; k < ABOVE; k++) {
      const int column = k < 0 ? begin + k : end + k;
      if (((k < 0) != ASCENDS || chunk.is_first()) && u64(own_first() + column) < u64(size)) {
        at(column) = own_row[own_first() + column];
      }
    }
  }
};
