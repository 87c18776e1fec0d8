// Decoupled look-back: how the blocks of a scan pass on their totals.

//: dynamic_block_index
// Numbers the blocks as they start, so that none waits for one that has not.
__device__ inline u32 dynamic_block_index(u32* counter) {
  __shared__ u32 index;
  if (threadIdx.x == 0) index = atomicAdd(counter, 1u);
  __syncthreads();
  return index;
}

//: TileStatus
// A state that one block leaves for others. Each word has its own flag, so none needs a fence.
template <class S>
struct TileStatus {
  volatile u64 flagged[Words<S>::COUNT];
  __device__ void publish(const S& state) {
    const Words<S> words(state);
#pragma unroll
    for (int i = 0; i < words.COUNT; i++) flagged[i] = 1ULL << 32 | words.word[i];
  }
  // Reports whether all of the state was there.
  __device__ bool try_read(S& state) const {
    Words<S> words;
    u64 all = ~0ULL;
#pragma unroll
    for (int i = 0; i < words.COUNT; i++) {
      const u64 word = flagged[i];
      words.word[i] = u32(word);
      all &= word;
    }
    state = words.state();
    return all >> 32;
  }
};

//: look_back_nodes
// At least as many as a tree has, given its leaves and 8 or more children for each node.
__device__ inline u64 look_back_nodes(u64 chunks) { return chunks + chunks / 7; }

//: look_back
// Finds the totals of the chunks before this one, given its own. The statuses, which are stride apart, form a tree
// with a child for each thread, or up to MAX_EACH in a small group. So no chain of waits is longer than the tree
// is tall, and the grouping does not depend on which block ran first.
// Without is_needed the caller has no use for before, so the block goes up only while it has a total to publish.
template <int MAX_EACH, class S>
__device__ __forceinline__ void look_back(S (&before)[CORES], ScanTotals<S> own, TileStatus<S>* statuses, u64 stride,
                                          index_t chunks, const RowGroup& group, bool is_needed = true) {
  const u32 log2_fan_in = MAX_EACH > 1 && group.log2_size < 5 ? int_min(group.log2_size + 2, 5u) : group.log2_size;
  const u32 each = 1 << (log2_fan_in - group.log2_size);
  const u32 last_child = (1 << log2_fan_in) - 1;
  bool publishes = group.is_leader();  // whether it is the last chunk under the node that it has come to
  // Each iteration goes up a level. Its statuses follow those of the level below, chunks
  // becomes the number of its nodes, and node becomes the one that is above this chunk.
#pragma unroll 1
  for (index_t node = group.chunk;; statuses += chunks * stride, chunks >>= log2_fan_in, node >>= log2_fan_in) {
    if (publishes) for_each_core([&](int c) { statuses[node * stride + c].publish(own.totals[c]); });
    const u32 siblings = node & last_child;  // that come before it
    if (node == 0 || !is_needed && siblings < last_child) return;

    S earlier[MAX_EACH][CORES];
    for (bool waits = true; waits;) {
      waits = false;
#pragma unroll
      for (u32 j = 0, child = group.rank * each; j < MAX_EACH; j++, child++) {
        for_each_core([&](int c) {
          earlier[j][c] = S::identity();
          if (j < each && child < siblings && group.has_core) {
            waits |= !statuses[(node - siblings + child) * stride + c].try_read(earlier[j][c]);
          }
        });
      }
      if (waits) __nanosleep(100);
    }
#pragma unroll
    for (u32 j = 1; j < MAX_EACH; j++) {
      for_each_core([&](int c) { earlier[0][c] = earlier[0][c].combine(earlier[j][c], group.status); });
    }
    reduce_in_group(earlier[0], group);

    publishes = publishes && siblings == last_child;
    for_each_core([&](int c) {
      before[c] = earlier[0][c].combine(before[c], group.status);
      if (publishes) own.totals[c] = earlier[0][c].combine(own.totals[c], group.status);
    });
  }
}

//: LookBack
// The statuses through which the tiles along a core pass on one step's totals. A tile has
// parts of count cores, and is the across-th of the tiles_across that lie side by side.
template <class S>
struct LookBack {
  TileStatus<S>* statuses;
  u32 stride, chunks;

  __device__ __forceinline__ LookBack(Scratch& memory, u32 tiles_across, u32 across, u32 count, u32 chunks,
                                      const RowGroup& group)
      : stride(count), chunks(chunks) {
    const u64 each = look_back_nodes(chunks) * count;
    statuses = memory.take<TileStatus<S>>(tiles_across * each) + across * each + group.core;
  }
  // The total of the chunks before this one, given its own.
  __device__ __forceinline__ S prefix(S own, const RowGroup& group, bool is_needed = true) const {
    S before[1] = {S::identity()};
    look_back</*MAX_EACH=*/4>(before, ScanTotals<S>{{own}}, statuses, stride, chunks, group, is_needed);
    return before[0];
  }
};
