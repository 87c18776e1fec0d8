// Blocks that hold a long core in their shared memory between them, so that several passes read it only once.

//: Share
// A thread's vectors in its block's chunk: one for each of its turns.
struct Share {
  Span first;
  u32 turns;
  u32 bytes;  // from its first vector to the end of the chunk
  __device__ __forceinline__ Share(const Team& team, u32 most, index_t begin, index_t end) {
    const index_t skipped = (team.chunk * most * BLOCK + threadIdx.x) * LANES, slots = end - begin;
    turns = skipped < slots ? int_min<index_t>(most, (slots - skipped - 1) / (BLOCK * LANES) + 1) : 0;
    first = {begin + skipped, 0, end};
    bytes = turns ? 16 * int_min<index_t>(most * BLOCK, (slots - skipped - 1) / LANES + 1) : 0;
  }
  __device__ __forceinline__ Span operator[](u32 turn) const {
    const Span span = {first.first + turn * BLOCK * LANES, 0, first.end};
#ifdef __CUDA_ARCH__
    __builtin_assume(TAIL ? span.has_any(0) : span.has(0, 0));
#endif
    return span;
  }
  template <class Array>
  __device__ __forceinline__ void prefetch(const Array& row, offset_t further) const {
    // That row may be aligned otherwise, so this leaves out a vector at each end.
    if (bytes > 32) Courier::prefetch_together(reinterpret_cast<const char*>((u64(row.at(first, 0, 0, 0) + further) + 15) & ~15ULL), bytes - 32);
  }
};

//: Stash
// An array's vectors for all of a block's turns.
template <class T>
struct Stash {
  Packed<Run<T, LANES>> vector[MOST_TURNS][BLOCK];

  template <class Array>
  __device__ __forceinline__ void fill(const Array& row, const Share& share) {
    if (share.bytes) Courier::fetch_together(&vector[0][threadIdx.x], row.at(share.first, 0, 0, 0), share.bytes);
  }
  template <class Item>
  __device__ __forceinline__ void load_into(Tile<Item>& tile, T Item::*field, u32 turn) const {
    const Packed<Run<T, LANES>> loaded[] = {vector[turn][threadIdx.x]};
    unpack(tile, field, loaded);
  }
};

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
  totals[0] = S::none();
}

//: receive_chunks
// Joins those totals. There are fewer chunks than members.
template <class S>
__device__ __forceinline__ void receive_chunks(S (&totals)[1], const Link<S>* links, u32 chunks, const Team& team) {
  if (chunks > 1) __syncthreads();  // or a member could spin before its leader has sent, which the CPU device never gets past
  while (chunks > 1 && team.member < chunks && !links[team.member].receive(totals[0])) __nanosleep(100);
  join_team(totals, team);
}
