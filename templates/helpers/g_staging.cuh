// Shared memory that lets each thread have a core of its own, and its block's accesses still coalesce.

//: Staging
// A block's cores of N elements each, which follow one another in memory.
template <class T, int N, int PITCH, bool IS_ALIGNED>
struct Staging {
  static constexpr int LANES = IS_ALIGNED ? 16 / sizeof(T) : 1, VECTORS = BLOCK * N / LANES, EACH = (VECTORS + BLOCK - 1) / BLOCK;
  using Vector = Run<T, LANES>;
  struct Loaded {
    Packed<Vector> vector[EACH];
  };
  T elements[BLOCK * PITCH];

  __device__ T* mine() { return elements + threadIdx.x * PITCH; }
  __device__ T& at(u32 i) { return elements[i + i / N * (PITCH - N)]; }
  __device__ static bool has(int u) { return (u + 1) * BLOCK <= VECTORS || u * BLOCK + threadIdx.x < VECTORS; }

  __device__ __forceinline__ Loaded fetch(const T* data) const {
    Loaded loaded = {};
#pragma unroll
    for (int u = 0; u < EACH; u++) {
      if (has(u)) loaded.vector[u] = reinterpret_cast<const Packed<Vector>*>(data)[u * BLOCK + threadIdx.x];
    }
    return loaded;
  }
  __device__ __forceinline__ void fill(const Loaded& loaded) {
#pragma unroll
    for (int u = 0; u < EACH; u++) {
      Vector vector;
      memcpy(&vector, &loaded.vector[u], sizeof vector);
#pragma unroll
      for (int k = 0; k < LANES; k++) {
        if (has(u)) at((u * BLOCK + threadIdx.x) * LANES + k) = vector.element[k];
      }
    }
  }
  __device__ __forceinline__ void copy_in(const T* data, int cores) {
#pragma unroll 1
    for (int i = threadIdx.x; i < cores * N; i += BLOCK) at(i) = data[i];
  }
  __device__ __forceinline__ void copy_out(T* data, int cores) {
    if (cores < BLOCK) {
#pragma unroll 1
      for (int i = threadIdx.x; i < cores * N; i += BLOCK) data[i] = at(i);
      return;
    }
#pragma unroll
    for (int u = 0; u < EACH; u++) {
      if (!has(u)) break;
      Vector vector;
#pragma unroll
      for (int k = 0; k < LANES; k++) vector.element[k] = at((u * BLOCK + threadIdx.x) * LANES + k);
      reinterpret_cast<Vector*>(data)[u * BLOCK + threadIdx.x] = vector;
    }
  }
};

//: Rows
// The cores of a warp that has windows.
struct Rows {
  char* tiles;
  int count;
  __device__ static int lane() { return threadIdx.x % 32; }
  __device__ bool has_mine() const { return lane() < count; }
};

//: Lap
// Up to 32 turns of a loop.
struct Lap {
  i64 from, to, lowest;  // the turns that are left, and the lowest of the lap's
  int turns;
  bool down;
  __device__ __forceinline__ Lap(i64 from, i64 to, bool down) : from(from), to(to), down(down) { next(); }
  __device__ __forceinline__ void next() {
    turns = int_max<i64>(0, int_min<i64>(32, to - from));
    lowest = down ? to - turns : from;
    if (down) to -= turns; else from += turns;
  }
  __device__ i64 highest() const { return lowest + turns - 1; }
  __device__ i64 counter(int turn) const { return lowest + (down ? turns - 1 - turn : turn); }
};

//: Window
// The places that a lap takes in each of a warp's rows, and those just below and above them. See loops.Window.
template <class T, int BELOW, int ABOVE, int PITCH>
struct Window {
  static constexpr int BATCH = sizeof(T) <= 4 ? 32 : 128 / sizeof(T);  // rows that are in flight together
  T* tile;  // at the first row's first place
  T* mine;
  offset_t next;
  i64 first, size;
  int places, rows;

  template <class Stored>
  __device__ __forceinline__ Window(const Rows& warp, int offset, const Indexed<Stored, 1>& row, i64 first, int places, i64 size)
      : tile((T*)(warp.tiles + offset) + BELOW), mine(const_cast<T*>(row.data)), next(row.next), first(first), size(size), places(places), rows(warp.count) {}
  __device__ __forceinline__ T& operator()(i64 i) const { return tile[Rows::lane() * PITCH + int(i - first)]; }
  __device__ bool has(int place) const { return u64(first + place) < u64(size); }
  // The thread moves one place of every row.
  __device__ bool has_column() const { return Rows::lane() < places && has(Rows::lane()); }
  __device__ T* column() const { return mine - i64(Rows::lane()) * next + first + Rows::lane(); }

  __device__ __forceinline__ void copy_in() const {
    if (!has_column()) return;
    const T* const from = column();
    if (rows < 32) {
#pragma unroll 4
      for (int r = 0; r < rows; r++) tile[r * PITCH + Rows::lane()] = from[r * next];
      return;
    }
#pragma unroll
    for (int start = 0; start < 32; start += BATCH) {
      T loaded[BATCH];
#pragma unroll
      for (int r = 0; r < BATCH; r++) loaded[r] = from[(start + r) * next];
#pragma unroll
      for (int r = 0; r < BATCH; r++) tile[(start + r) * PITCH + Rows::lane()] = loaded[r];
    }
  }
  __device__ __forceinline__ void copy_halo() const {
#pragma unroll
    for (int k = -BELOW; k < ABOVE; k++) {
      const int place = k < 0 ? k : places + k;
      if (Rows::lane() < rows && has(place)) (*this)(first + place) = mine[first + place];
    }
  }
  __device__ __forceinline__ void copy_out() const {
    if (!has_column()) return;
    T* const to = column();
#pragma unroll 8
    for (int r = 0; r < rows; r++) to[r * next] = tile[r * PITCH + Rows::lane()];
  }
};
