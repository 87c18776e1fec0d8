// The threads that share a gufunc's core. See package loops.

//: PartialSlot
// Room for the state that a block of a split core leaves for later stages. See partialBytes in package gufunc.
struct alignas(16) PartialSlot {
  char bytes[32];
};

//: CoreGroup
// A thread, a warp, a block or several blocks. Its states are always combined in
// the same grouping, so a result depends on nothing but the shapes and layouts.
struct CoreGroup {
  u32 threads;  // of each block: 1, 32 or all

  // The rest is for several blocks. Their only barrier is the end of a launch, so the body runs once for each stage.
  u32 block_rank = 0, blocks = 1;
  u32 stage = 0;
  u32 slots = 1, stage_pitch = 0;  // each stage has so many partials, and the next stage's are so far on
  PartialSlot* partials = nullptr;

  __device__ u32 thread_rank() const { return block_rank * threads + (threadIdx.x & (threads - 1)); }
  __device__ u32 size() const { return blocks * threads; }
  __device__ bool is_leader() const { return thread_rank() == 0; }
  __device__ CoreGroup warp() const { return {32}; }
  __device__ __forceinline__ void sync() const {
    if (threads > 32) __syncthreads();
    if (threads == 32) sync_warp();
  }

  // The blocks can be dealt out to a count of equal subgroups. Any that are left over are in none.
  __device__ bool has_subgroup(i64 count) const { return block_rank / u32(count) < blocks / u32(count); }
  __device__ u32 subgroup_rank(i64 count) const { return block_rank % u32(count); }
  __device__ CoreGroup subgroup(i64 count) const {
    const u32 n = count;
    const u32 own_slots = slots / n;
    return {threads, block_rank / n, blocks / n, stage, own_slots, stage_pitch, partials + block_rank % n * own_slots};
  }

  // Gives each of the group's threads in this block the total of them all.
  template <class S, bool TWO_LEVEL>
  __device__ __forceinline__ void all_reduce(Accumulator<S, TWO_LEVEL>& acc) const {
    if (threads == 1) return;
    S total = acc.total();
#pragma unroll
    for (u32 d = 1; d < 32; d *= 2) {
      const S other = shuffled<XOR>(total, d);
      const bool is_later = threadIdx.x & d;
      total = (is_later ? S(other) : S(total)).combine(is_later ? S(total) : S(other), acc.status);
    }
    if (threads > 32) {
      __shared__ S warp_totals[BLOCK / 32];
      if (threadIdx.x % 32 == 0) warp_totals[threadIdx.x / 32] = total;
      __syncthreads();
      total = warp_totals[0];
#pragma unroll
      for (int warp = 1; warp < BLOCK / 32; warp++) total = total.combine(warp_totals[warp], acc.status);
      __syncthreads();
    }
    acc.set(total);
  }

  // Leaves this block's total for later stages.
  template <class S, bool TWO_LEVEL>
  __device__ __forceinline__ void store_partial(Accumulator<S, TWO_LEVEL>& acc) const {
    static_assert(sizeof(S) <= sizeof(PartialSlot), "the planner counts on this");
    all_reduce(acc);
    if (threadIdx.x == 0) *reinterpret_cast<S*>(partials + stage * stage_pitch + block_rank) = acc.total();
  }

  // Gives each thread the total of what the blocks left in an earlier stage.
  template <class S, bool TWO_LEVEL>
  __device__ __forceinline__ void reduce_partials(Accumulator<S, TWO_LEVEL>& acc, u32 from_stage) const {
    for (u32 i = threadIdx.x; i < slots; i += BLOCK) {
      acc.add(*reinterpret_cast<const S*>(partials + from_stage * stage_pitch + i));
    }
    all_reduce(acc);
  }
};

//: outlined_all_reduce
// For a body with hundreds of reductions, which are compiled once for each type of state.
template <class S, bool TWO_LEVEL>
__device__ __noinline__ Accumulator<S, TWO_LEVEL> outlined_all_reduce(u32 threads, Accumulator<S, TWO_LEVEL> acc) {
  CoreGroup{threads}.all_reduce(acc);
  return acc;
}
