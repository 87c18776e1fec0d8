// Blocks that share a core within one launch, and wait for one another.

//: arrive_and_wait
// A barrier for a core's blocks. They must all be running, which no launch promises. So if some seem unable to
// start, one block takes all the chunks and the rest leave. It sets gave_up, and later cores' blocks wait no more.
enum Role { OWN_CHUNK, ALL_CHUNKS, NO_CHUNK };
__device__ inline Role arrive_and_wait(u32* arrivals, volatile u32* gave_up, u32 chunks) {
#ifdef __CUDA_ARCH__
  constexpr int MAX_TRIES = 512;  // over ten times as long as a block lasts
#else
  constexpr int MAX_TRIES = 4;
#endif
  constexpr u32 TAKEN = 1u << 31;
  __shared__ Role role;
  if (threadIdx.x == 0) {
    u32 seen = atomicAdd(arrivals, 1u) + 1;
    bool takes_all = false;
    for (int tries = *gave_up ? MAX_TRIES : 0; seen < chunks && !takes_all; tries++) {
      __nanosleep(100);
      const u32 now = tries < MAX_TRIES ? *static_cast<volatile u32*>(arrivals)
                                        : atomicCAS(arrivals, seen, seen | TAKEN);
      takes_all = tries >= MAX_TRIES && now == seen;
      seen = now;
    }
    if (takes_all) *gave_up = 1;
    role = takes_all ? ALL_CHUNKS : seen == chunks ? OWN_CHUNK : NO_CHUNK;
  }
  __syncthreads();
  return role;
}

//: publish_chunk
// Leaves the total of a chunk for the other blocks, and starts the threads' afresh.
template <class S>
__device__ __forceinline__ void publish_chunk(S (&totals)[1], TileStatus<S>* statuses, u32 chunks,
                                              const RowGroup& group) {
  if (chunks == 1) return;
  reduce_in_group(totals, group);
  if (group.is_leader()) statuses[group.chunk].publish(totals[0]);
  totals[0] = S::identity();
}

//: all_reduce_chunks
// Waits for those totals, and combines them. There are fewer chunks than threads.
template <class S>
__device__ __forceinline__ void all_reduce_chunks(S (&totals)[1], const TileStatus<S>* statuses, u32 chunks,
                                                  const RowGroup& group) {
  // Otherwise a thread could spin before its leader has published, which the CPU device never gets past.
  if (chunks > 1) __syncthreads();
  while (chunks > 1 && group.rank < chunks && !statuses[group.rank].try_read(totals[0])) __nanosleep(100);
  reduce_in_group(totals, group);
}
