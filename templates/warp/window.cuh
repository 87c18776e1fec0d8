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
  wait_for_copies();
  sync_warp();
}

//: settled
// Hides how a pointer was worked out. Otherwise the compiler does those sums again for each offset from it.
template <class T>
__device__ __forceinline__ T* settled(T* pointer) {
#ifdef __CUDA_ARCH__
  asm("" : "+l"(pointer));
  __builtin_assume(__isGlobal(pointer));
#endif
  return pointer;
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
    i64 i = lowest() + (DOWN ? end() - 1 : begin());
    repeat_turn<BATCH>(end() - begin(), [&]() { turn(DOWN ? i-- : i++); });
  }
};

//: Window
// The places that a lap takes in each of a warp's rows, and those just below and above them.
template <class T, int SIGN, int BELOW, int ABOVE, int PITCH, int WIDTH, bool DOWN>
struct Window {
  static constexpr int COLUMNS = WIDTH / 32, BATCH = sizeof(T) > 4 || COLUMNS > 2 ? 8 : 16;  // rows that move together
  static constexpr bool RISES = (SIGN > 0) != DOWN;
  const Lap<WIDTH, DOWN>& lap;
  const Rows& rows;
  T *tile, *mine;
  offset_t next;
  i64 size, first;  // first is the lowest place, in a row with no shift
  int from, to;     // the turns whose places are in range, from the lap's base

  template <class Stored>
  __device__ __forceinline__ Window(const Lap<WIDTH, DOWN>& lap, const Rows& rows, int offset, const Indexed<Stored, 1>& row, i64 rest, i64 size)
      : lap(lap), rows(rows), tile((T*)(rows.tiles + offset)), mine(const_cast<T*>(row.data)), next(row.next), size(size) {
    first = SIGN > 0 ? rest + lap.base : rest - lap.base - (WIDTH - 1);
    from = lap.near(int_max(lap.from, SIGN > 0 ? -rest : rest - size + 1));
    to = lap.near(int_min(lap.to, SIGN > 0 ? size - rest : rest + 1));
  }
  __device__ i64 my_first() const { return first - SIGN * lap.shift(Rows::lane()); }
  __device__ T& at(i64 column) const { return (tile + Rows::lane() * PITCH)[column]; }
  __device__ __forceinline__ T& operator()(i64 place) const { return at(place - my_first()); }

  // The warp moves a row at a time, and a thread has every 32nd column. Visit gets its element in the tile and in memory, and
  // whether there is one. Most laps are WHOLE, and often the rows all have the SAME shift, which both save arithmetic.
  template <bool WHOLE, bool SAME, class Visit>
  __device__ __forceinline__ void each_element(int first_row, int count, Visit visit) const {
    const T* const start = settled(mine - i64(Rows::lane()) * next + first + Rows::lane());
#pragma unroll
    for (int i = 0; i < count * COLUMNS; i++) {
      const int row = first_row + i / COLUMNS, column = i % COLUMNS * 32, shift = lap.shift(SAME ? 0 : row);
      const int turn = (SIGN > 0 ? column + Rows::lane() : WIDTH - 1 - column - Rows::lane()) - shift;
      visit(i, (tile + Rows::lane() + first_row * PITCH)[i / COLUMNS * PITCH + column], const_cast<T*>(start + (row * next - SIGN * shift))[column],
            WHOLE || (row < rows.count) & (from <= turn) & (turn < to));
    }
  }
  template <bool WHOLE, bool SAME, bool IN>
  __device__ __forceinline__ void copy() const {
#pragma unroll 1
    for (int row = 0; row < 32; row += BATCH) {
      T held[BATCH * COLUMNS] = {};
#if __CUDA_ARCH__ >= 800
      // These copies take no registers, so all can be in flight.
      if constexpr (IN && sizeof(T) >= 4) {
        each_element<WHOLE, SAME>(row, BATCH, [](int, T& near, T& far, bool is_there) {
          if (is_there) asm volatile("cp.async.ca.shared.global [%0], [%1], %2;" ::"r"(u32(__cvta_generic_to_shared(&near))), "l"(&far), "n"(sizeof(T)));
        });
        continue;
      }
#endif
      each_element<WHOLE, SAME>(row, BATCH, [&](int i, T& near, T& far, bool is_there) {
        if (is_there || !IN) held[i] = IN ? far : near;
      });
      each_element<WHOLE, SAME>(row, BATCH, [&](int i, T& near, T& far, bool is_there) {
        if (is_there) (IN ? near : far) = held[i];
      });
    }
  }
  template <bool IN>
  __device__ __forceinline__ void copy() const {
    if (rows.count < 32 || from > -lap.most_shift || to < WIDTH) return copy<false, false, IN>();
    if (lap.shift_step % WIDTH) return copy<true, false, IN>();
    copy<true, true, IN>();
  }
  __device__ __forceinline__ void copy_out() const { copy<false>(); }
  __device__ __forceinline__ void copy_in() const {
    copy<true>();
#ifdef __CUDA_ARCH__
    const i64 later = my_first() + (RISES ? 2 : -2) * WIDTH;
    if (rows.are_few && rows.has_mine() && u64(later) < u64(size)) asm volatile("prefetch.global.L2 [%0];" ::"l"(mine + later));
#endif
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
