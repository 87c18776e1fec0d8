// Shared memory that lets each thread walk along its own row, and its warp's accesses still coalesce. See loops.Window.

//: Rows
// A warp's cores.
struct Rows {
  char* tiles;
  int count;
  bool are_few;  // too few in all to keep the memory busy
  __device__ static int lane() { return threadIdx.x % 32; }
  __device__ bool has_mine() const { return lane() < count; }
};

//: finish_copies
__device__ __forceinline__ void finish_copies() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_all;" ::: "memory");
#endif
  sync_warp();
}

//: Lap
// WIDTH turns of a loop. Each row's laps start a little earlier than the loop, so that in one
// array they are whole cache lines. Parts of lines would be evicted before the rest were used.
template <int WIDTH, bool DOWN>
struct Lap {
  i64 from, to, base;  // base is the lap's lowest counter, in a row with no shift
  u32 first_shift, shift_step;
  int most_shift;

  // In that array, a turn's place is rest + sign * counter.
  template <class T>
  __device__ __forceinline__ Lap(i64 from, i64 to, const Indexed<T, 1>& row, i64 rest, int sign) : from(from), to(to) {
    const u32 element = u32(u64(row.data) / sizeof(T)) - u32(Rows::lane()) * u32(row.next) + u32(rest + sign * from);
    first_shift = sign > 0 ? element : ~element, shift_step = sign * u32(row.next);
    most_shift = shift_step % WIDTH ? WIDTH - 1 : first_shift % WIDTH;
    base = DOWN ? from + (to - from + most_shift - 1) / WIDTH * WIDTH : from;
  }
  __device__ bool goes_on() const { return from < to && (DOWN ? base >= from : base - most_shift < to); }
  __device__ void next() { base += DOWN ? -WIDTH : WIDTH; }
  __device__ int shift(int row) const { return (first_shift + row * shift_step) % WIDTH; }
  __device__ int near(i64 counter) const { return int_max<i64>(-2 * WIDTH, int_min<i64>(counter - base, 2 * WIDTH)); }

  // The thread's turns are those from begin to end, counted from its lowest.
  __device__ i64 lowest() const { return base - shift(Rows::lane()); }
  __device__ int begin() const { return int_max(near(from) + shift(Rows::lane()), 0); }
  __device__ int end() const { return int_min(near(to) + shift(Rows::lane()), WIDTH); }
  __device__ bool is_first() const { return DOWN ? lowest() + WIDTH >= to : lowest() <= from; }

  template <int BATCH, class Turn>
  __device__ __forceinline__ void each(Turn turn) const {
    const int first = begin(), turns = end() - first;
    in_batches<BATCH, DOWN>(0, turns, [&](int t) { turn(lowest() + (first + t)); });
  }
};

//: Window
// The places that a lap takes in each of a warp's rows, and those just below and above them.
template <class T, int SIGN, int BELOW, int ABOVE, int PITCH, int WIDTH, bool DOWN>
struct Window {
  static constexpr int COLUMNS = WIDTH / 32, BATCH = sizeof(T) > 4 ? 8 : COLUMNS > 2 ? 8 : 16;  // rows that pass through registers together
  static constexpr bool RISES = (SIGN > 0) != DOWN;
  const Lap<WIDTH, DOWN>& lap;
  const Rows& rows;
  T *tile, *mine;
  offset_t next;
  i64 size, first;  // first is the lowest place, in a row with no shift
  int from, to;     // the turns whose places are in range, from the lap's base

  template <class Stored>
  __device__ __forceinline__ Window(const Lap<WIDTH, DOWN>& lap, const Rows& rows, int offset, const Indexed<Stored, 1>& row, i64 rest, i64 size)
      : lap(lap), rows(rows), tile((T*)(rows.tiles + offset) + BELOW), mine(const_cast<T*>(row.data)), next(row.next), size(size) {
    first = SIGN > 0 ? rest + lap.base : rest - lap.base - (WIDTH - 1);
    from = lap.near(int_max(lap.from, SIGN > 0 ? -rest : rest - size + 1));
    to = lap.near(int_min(lap.to, SIGN > 0 ? size - rest : rest + 1));
  }
  __device__ i64 my_first() const { return first - SIGN * lap.shift(Rows::lane()); }
  __device__ T& at(int column) const { return tile[Rows::lane() * PITCH + column]; }
  __device__ __forceinline__ T& operator()(i64 place) const { return at(int(place - my_first())); }

  // The warp moves a row at a time, and a thread has every 32nd column.
  __device__ bool is_whole() const { return rows.count == 32 && from <= -lap.most_shift && to >= WIDTH; }
  __device__ bool has(int row, int k) const {
    const int column = k * 32 + Rows::lane(), turn = (SIGN > 0 ? column : WIDTH - 1 - column) - lap.shift(row);
    return (row < rows.count) & (from <= turn) & (turn < to);
  }
  __device__ T& in_tile(int row, int k) const { return tile[row * PITCH + k * 32 + Rows::lane()]; }
  __device__ T& in_memory(int row, int k) const {
    return (mine - i64(Rows::lane()) * next + first + Rows::lane())[row * next - SIGN * lap.shift(row) + k * 32];
  }
  template <bool IS_WHOLE>
  __device__ __forceinline__ void copy_in() const {
#if __CUDA_ARCH__ >= 800
    // These copies take no registers, so all can be in flight.
    if constexpr (sizeof(T) >= 4) {
#pragma unroll 8
      for (int row = 0; row < 32; row++) {
        if (!IS_WHOLE && !has(row, 0)) continue;
        const u32 to = __cvta_generic_to_shared(&in_tile(row, 0));
        asm volatile("cp.async.ca.shared.global [%0], [%1], %2;" ::"r"(to), "l"(&in_memory(row, 0)), "n"(sizeof(T)) : "memory");
      }
      return;
    }
#endif
#pragma unroll 1
    for (int start = 0; start < 32; start += BATCH) {
      T loaded[BATCH * COLUMNS] = {};
#pragma unroll
      for (int i = 0; i < BATCH * COLUMNS; i++) {
        if (IS_WHOLE || has(start + i / COLUMNS, i % COLUMNS)) loaded[i] = in_memory(start + i / COLUMNS, i % COLUMNS);
      }
#pragma unroll
      for (int i = 0; i < BATCH * COLUMNS; i++) {
        if (IS_WHOLE || BELOW + ABOVE == 0 || has(start + i / COLUMNS, i % COLUMNS)) in_tile(start + i / COLUMNS, i % COLUMNS) = loaded[i];
      }
    }
  }
  __device__ __forceinline__ void copy_in() const {
    if (is_whole()) copy_in<true>(); else copy_in<false>();
#ifdef __CUDA_ARCH__
    const i64 later = my_first() + (RISES ? 2 : -2) * WIDTH;
    if (rows.are_few && rows.has_mine() && u64(later) < u64(size)) asm volatile("prefetch.global.L2 [%0];" ::"l"(mine + later));
#endif
  }
  template <bool IS_WHOLE>
  __device__ __forceinline__ void copy_out() const {
#pragma unroll 8
    for (int i = 0; i < WIDTH; i++) {
      const T element = in_tile(i / COLUMNS, i % COLUMNS);
      if (IS_WHOLE || has(i / COLUMNS, i % COLUMNS)) in_memory(i / COLUMNS, i % COLUMNS) = element;
    }
  }
  __device__ __forceinline__ void copy_out() const {
    if (is_whole()) copy_out<true>(); else copy_out<false>();
  }

  // What lies just behind a lap is still in the tile, until the warp loads it again.
  __device__ __forceinline__ void keep_halo() const {
    if (lap.is_first()) return;
#pragma unroll
    for (int k = 0; k < (RISES ? BELOW : ABOVE); k++) at(RISES ? -1 - k : WIDTH + k) = at(RISES ? WIDTH - 1 - k : k);
  }
  __device__ __forceinline__ void copy_halo() const {
    if (!rows.has_mine() || lap.begin() >= lap.end()) return;
    const int begin = SIGN > 0 ? lap.begin() : WIDTH - lap.end(), end = SIGN > 0 ? lap.end() : WIDTH - lap.begin();
#pragma unroll
    for (int k = -BELOW; k < ABOVE; k++) {
      const int column = k < 0 ? begin + k : end + k;
      if (((k < 0) != RISES || lap.is_first()) && u64(my_first() + column) < u64(size)) at(column) = mine[my_first() + column];
    }
  }
};
