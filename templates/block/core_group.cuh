// The threads that share a gufunc's core. See package loops.

//: Turns
// One thread's turns in a nest of N loops: every step-th of them all, from the first. Only starting takes a division.
template <int N>
struct Turns {
  i64 left, at[N], by[N], size[N];
  __device__ __forceinline__ Turns(const i64 (&sizes)[N], u32 first, u32 step) {
    i64 all = 1;
#pragma unroll
    for (int d = 0; d < N; d++) size[d] = sizes[d], all *= int_max<i64>(sizes[d], 0);
    left = u64(all + (step - 1 - first)) / step;
#pragma unroll
    for (int d = N - 1; d > 0; d--) {
      const u32 radix = int_min<i64>(int_max<i64>(size[d], 1), 1 << 30);
      at[d] = first % radix, by[d] = step % radix, first /= radix, step /= radix;
    }
    at[0] = first, by[0] = step;
  }
  __device__ __forceinline__ void next() {
    bool carries = false;
#pragma unroll
    for (int d = N - 1; d >= 0; d--) {
      at[d] += by[d] + carries;
      if ((carries = d > 0 && at[d] >= size[d])) at[d] -= size[d];
    }
    left--;
  }
  template <int BATCH, class Turn>
  __device__ __forceinline__ void each(Turn turn) {
    repeat_turn<BATCH>(left, [&]() { turn(at), next(); });
  }
};

//: Partial
// What a block of a split core leaves for later stages. See partialBytes in package plan.
struct alignas(16) Partial {
  char bytes[32];
};

//: Crew
// Its states are always joined in the same grouping, so a result depends on nothing but the shapes and layouts.
struct Crew {
  u32 threads;              // of a block: 1, 32 or all
  u32 part = 0, parts = 1;  // the block's place among those that share the core
  u32 stage = 0, chunks = 1, stage_step = 0;
  Partial* partials = nullptr;  // chunks of them for each stage, which are stage_step apart
  __device__ u32 member() const { return part * threads + (threadIdx.x & (threads - 1)); }
  __device__ u32 size() const { return parts * threads; }
  __device__ bool leads() const { return member() == 0; }
  __device__ Crew warp() const { return {32}; }
  // The blocks that have one of a loop's turns, when each turn gets several. Any that are left over have none.
  __device__ bool has_turn(i64 turns) const { return part / u32(turns) < parts / u32(turns); }
  __device__ Crew for_turn(i64 turns) const {
    const u32 among = turns, each = chunks / among;
    return {threads, part / among, parts / among, stage, each, stage_step, partials + part % among * each};
  }
  __device__ __forceinline__ void sync() const {
    if (threads > 32) __syncthreads();
    if (threads == 32) sync_warp();
  }

  // Gives every thread of the block's crew the total of them all.
  template <class S, bool IN_RUNS>
  __device__ __forceinline__ void join(Tally<S, IN_RUNS>& tally) const {
    if (threads == 1) return;
    S total = tally.total();
#pragma unroll
    for (u32 d = 1; d < 32; d *= 2) {
      const S other = shuffled<ACROSS>(total, d);
      const bool is_later = threadIdx.x & d;
      total = (is_later ? S(other) : S(total)).combine(is_later ? S(total) : S(other), tally.status);
    }
    if (threads > 32) {
      __shared__ S slots[BLOCK / 32];
      if (threadIdx.x % 32 == 0) slots[threadIdx.x / 32] = total;
      __syncthreads();
      total = slots[0];
#pragma unroll
      for (int warp = 1; warp < BLOCK / 32; warp++) total = total.combine(slots[warp], tally.status);
      __syncthreads();
    }
    tally.set(total);
  }

  template <class S, bool IN_RUNS>
  __device__ __forceinline__ void publish(Tally<S, IN_RUNS>& tally) const {
    static_assert(sizeof(S) <= sizeof(Partial), "the planner counts on this");
    join(tally);
    if (threadIdx.x == 0) *reinterpret_cast<S*>(partials + stage * stage_step + part) = tally.total();
  }

  // Joins what the blocks published in an earlier stage.
  template <class S, bool IN_RUNS>
  __device__ __forceinline__ void collect(Tally<S, IN_RUNS>& tally, u32 from) const {
    for (u32 i = threadIdx.x; i < chunks; i += BLOCK) tally.add(*reinterpret_cast<const S*>(partials + from * stage_step + i));
    join(tally);
  }
};
