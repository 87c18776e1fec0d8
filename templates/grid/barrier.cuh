// Blocks that share a core, and wait for one another.

//: muster
// The blocks must all be running, which no launch promises. So they wait for one another, and if
// some seem unable to start, one takes the whole core and the rest leave. Later cores' blocks then wait no more.
enum Fate { TOGETHER, ALONE, LEAVE };
__device__ inline Fate muster(u32* roll, volatile u32* crowded, u32 chunks) {
#ifdef __CUDA_ARCH__
  constexpr int PATIENCE = 512;  // over ten times as long as a block lasts
#else
  constexpr int PATIENCE = 4;
#endif
  constexpr u32 TAKEN = 1u << 31;
  __shared__ Fate fate;
  if (threadIdx.x == 0) {
    u32 seen = atomicAdd(roll, 1u) + 1;
    bool takes = false;
    for (int tries = *crowded ? PATIENCE : 0; seen < chunks && !takes; tries++) {
      __nanosleep(100);
      const u32 now = tries < PATIENCE ? *static_cast<volatile u32*>(roll) : atomicCAS(roll, seen, seen | TAKEN);
      takes = tries >= PATIENCE && now == seen, seen = now;
    }
    if (takes) *crowded = 1;
    fate = takes ? ALONE : seen == chunks ? TOGETHER : LEAVE;
  }
  __syncthreads();
  return fate;
}

//: send_chunk
// Leaves the total of a chunk for the other blocks, and starts the members' afresh.
template <class S>
__device__ __forceinline__ void send_chunk(S (&totals)[1], Link<S>* links, u32 chunks, const Team& team) {
  if (chunks == 1) return;
  join_team(totals, team);
  if (team.leads()) links[team.chunk].send(totals[0]);
  totals[0] = S::identity();
}

//: receive_chunks
// Joins those totals. There are fewer chunks than members.
template <class S>
__device__ __forceinline__ void receive_chunks(S (&totals)[1], const Link<S>* links, u32 chunks, const Team& team) {
  if (chunks > 1) __syncthreads();  // or a member could spin before its leader has sent, which the CPU device never gets past
  while (chunks > 1 && team.member < chunks && !links[team.member].receive(totals[0])) __nanosleep(100);
  join_team(totals, team);
}
