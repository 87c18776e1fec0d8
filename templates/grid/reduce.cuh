// Reductions by the blocks that share a core, in stages. Each stage is a launch: 2p makes
// pass p (from 0), with a block for each chunk, and 2p + 1 combines the chunks' totals.

//: stage_group
// A thread's group in the stage that config names. One that combines has no chunks.
__device__ __forceinline__ RowGroup stage_group(u32 block, index_t count, u32* status, u32 config,
                                                index_t blocks_per_chunk) {
  const bool combines = config & 1;
  return RowGroup(combines ? block : block % u32(blocks_per_chunk), count, status, config,
                  combines ? 0 : block / u32(blocks_per_chunk));
}

//: reduce_chunks
// Brings a pass's totals together. Its own stage leaves each chunk's in partials, the next combines
// those, and later ones read the result. It reports whether the totals are now those of whole cores.
template <class S>
__device__ __forceinline__ bool reduce_chunks(S (&totals)[CORES], u32 own_stage, S* partials, index_t count,
                                              index_t chunks, const RowGroup& group) {
  S* const whole = partials + group.core;  // in the place of the first chunk's
  if (group.stage > own_stage + 1) {
    for_each_core([&](int c) { totals[c] = whole[c]; });
    return true;
  }
  if (group.stage > own_stage && group.has_core) {
    // The chunks are striped over the threads if they may be, so that the loads coalesce. If not, they are blocked.
    const index_t each = (chunks + group.size() - 1) >> group.log2_size;
    const index_t step = S::COMMUTES ? group.size() : 1;
    const index_t end = S::COMMUTES ? chunks : int_min(chunks, (group.rank + 1) * each);
    constexpr int AT_ONCE = sizeof(S) * CORES > 32 ? 2 : 8;
#pragma unroll 1
    for (index_t i = group.rank * (S::COMMUTES ? 1 : each); i < end; i += AT_ONCE * step) {
      S loaded[AT_ONCE][CORES];
#pragma unroll
      for (int j = 0; j < AT_ONCE; j++) {
        for_each_core([&](int c) {
          loaded[j][c] = i + j * step < end ? partials[u64(i + j * step) * count + group.core + c] : S::identity();
        });
      }
#pragma unroll
      for (int j = 0; j < AT_ONCE; j++) {
        for_each_core([&](int c) { totals[c] = totals[c].combine(loaded[j][c], group.status); });
      }
    }
  }
  reduce_in_group(totals, group);
  S* const to = group.stage > own_stage ? whole : partials + u64(group.chunk) * count + group.core;
  if (group.is_leader()) for_each_core([&](int c) { to[c] = totals[c]; });
  return group.stage > own_stage;
}
