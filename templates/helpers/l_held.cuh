// Blocks that hold a core in their registers between them, and pass on the totals of each pass.

//: meet_cluster
__device__ __forceinline__ void meet_cluster() {
#if __CUDA_ARCH__ >= 900
  asm volatile("barrier.cluster.arrive.aligned; barrier.cluster.wait.aligned;" ::: "memory");
#endif
}

//: muster
// They must all be running, which only a cluster promises. Others wait for one another, and if
// some seem unable to start, one takes the whole core and the rest leave.
enum Fate { TOGETHER, ALONE, LEAVE };
__device__ __forceinline__ Fate muster(u32* roll, u32 chunks) {
#ifdef __CUDA_ARCH__
  constexpr int PATIENCE = 256;  // about ten times as long as a block lasts
  if (CLUSTER) {
#if __CUDA_ARCH__ >= 900
    asm volatile("barrier.cluster.arrive.relaxed.aligned; barrier.cluster.wait.aligned;");
#endif
    return TOGETHER;
  }
#else
  constexpr int PATIENCE = 4;
#endif
  constexpr u32 TAKEN = 1u << 31;
  __shared__ Fate fate;
  if (threadIdx.x == 0) {
    u32 seen = atomicAdd(roll, 1u) + 1;
    bool takes = false;
    for (int tries = 0; seen < chunks && !takes; tries++) {
      __nanosleep(100);
      const u32 now = tries < PATIENCE ? *static_cast<volatile u32*>(roll) : atomicCAS(roll, seen, seen | TAKEN);
      takes = tries >= PATIENCE && now == seen, seen = now;
    }
    fate = takes ? ALONE : seen == chunks ? TOGETHER : LEAVE;
  }
  __syncthreads();
  return fate;
}

//: inbox
// Where the warps of a cluster leave their totals for each of its blocks.
template <class S>
__device__ __forceinline__ Words<S>* inbox() {
  __shared__ u32 words[(CLUSTER ? CLUSTER : 1) * BLOCK / 32 * Words<S>::COUNT];
  return reinterpret_cast<Words<S>*>(words);
}

//: send_chunk
// Leaves the total of a chunk for the other blocks, and starts the members' afresh.
template <class S>
__device__ __forceinline__ void send_chunk(S (&totals)[1], Link<S>* links, const Team& team) {
  if constexpr (CLUSTER > 0) {
#if __CUDA_ARCH__ >= 900
    join_lanes(totals, team);
    const Words<S> words(totals[0]);
    u32 to = __cvta_generic_to_shared(inbox<S>() + team.chunk * (BLOCK / 32) + threadIdx.x / 32);
    asm("mapa.shared::cluster.u32 %0, %0, %1;" : "+r"(to) : "r"(threadIdx.x & (CLUSTER - 1)));
#pragma unroll
    for (int i = 0; i < words.COUNT; i++) {
      if (threadIdx.x % 32 < CLUSTER) asm volatile("st.shared::cluster.u32 [%0], %1;" ::"r"(to + 4 * i), "r"(words.word[i]) : "memory");
    }
#endif
  } else {
    join_team(totals, team);
    if (team.leads()) links[team.chunk].send(totals[0]);
  }
  totals[0] = S::none();
}

//: receive_chunks
// Joins those totals. There are no more chunks than members.
template <class S>
__device__ __forceinline__ void receive_chunks(S (&totals)[1], const Link<S>* links, u32 chunks, const Team& team) {
  if constexpr (CLUSTER > 0) {
    meet_cluster();
#pragma unroll
    for (u32 i = 0; i < CLUSTER * BLOCK / 32; i += 32) {
      if (i + threadIdx.x % 32 < CLUSTER * BLOCK / 32) totals[0] = totals[0].then(inbox<S>()[i + threadIdx.x % 32].state(), team.status);
    }
    join_lanes(totals, team);
  } else {
    while (team.member < chunks && !links[team.member].receive(totals[0])) __nanosleep(100);
    join_team(totals, team);
  }
}
