// The threads that share a core, in a kernel that takes rows. They always combine their states in the same
// grouping, and with the earlier terms on the left, so a result depends on nothing but the layout.

//: RowGroup
// A thread's place. From the fastest, a block's threads go over some columns, which are cores that lie
// side by side, then over the ranks of the group that shares each of those, and then over further cores.
struct RowGroup {
  u32 stage, columns, log2_size, rank;
  index_t core, chunk;  // the first of the group's cores, and its part of them
  bool has_core;
  u32* status;

  // The bytes of config are the stage, log2(columns), log2_size, and how many of the columns have a core.
  // A kernel needs none if its constants say all of that.
  __device__ __forceinline__ RowGroup(index_t block, index_t count, u32* status, u32 config = 0, index_t chunk = 0)
      : chunk(chunk), status(status) {
    constexpr bool HAS_COLUMNS = COLUMNS && MAX_GROUP > 1, IS_WARP = WHOLE_WARPS && MAX_GROUP == 32;
    const u32 log2_columns = HAS_COLUMNS ? config >> 8 & 0xff : 0;
    const u32 used_columns = HAS_COLUMNS ? config >> 24 : 1;
    stage = config & 0xff;
    columns = 1 << log2_columns;
    log2_size = MAX_GROUP == 1 ? 0 : IS_WARP ? 5 - log2_columns : config >> 16 & 0xff;
    rank = threadIdx.x >> log2_columns & (size() - 1);
    core = (((block * BLOCK + threadIdx.x) >> (log2_columns + log2_size)) * used_columns + column()) * CORES;
    has_core = column() < used_columns && core < count;
    if (!has_core) core = 0;
  }
  __device__ u32 size() const { return 1 << log2_size; }
  __device__ u32 column() const { return threadIdx.x & (columns - 1); }
  // How many threads belong to the group or to those beside it, and how many of those are in one warp.
  __device__ u32 threads() const { return columns << log2_size; }
  __device__ u32 lanes() const { return WHOLE_WARPS || threads() > 32 ? 32 : threads(); }
  __device__ bool is_leader() const { return rank == 0 && has_core; }
};

//: striped_span
// The thread's part of the elements from begin to end, in one of its iterations. It is
// warp-striped: each warp has a consecutive share, and neighbouring ranks have neighbouring vectors.
__device__ __forceinline__ Span striped_span(const RowGroup& group, index_t iter, index_t iters, index_t begin,
                                             index_t end) {
  const u32 in_warp = group.lanes() >> __popc(group.columns - 1);
  const u32 rank_in_warp = group.rank & (in_warp - 1);
  const index_t fragment = ((group.chunk * iters + iter) << group.log2_size) + (group.rank - rank_in_warp);
  return {begin + (fragment * UNROLL + rank_in_warp) * VEC, in_warp * VEC, group.has_core || MAX_GROUP == 1 ? end : 0};
}

//: blocked_span
// The same for an operator that may not commute. Each thread has one consecutive share for all its iterations.
__device__ __forceinline__ Span blocked_span(const RowGroup& group, index_t iter, index_t iters, index_t begin,
                                             index_t end) {
  const index_t fragment = ((group.chunk << group.log2_size) + group.rank) * iters + iter;
  return {begin + fragment * UNROLL * VEC, VEC, group.has_core || MAX_GROUP == 1 ? end : 0};
}
