// The threads that share a core. They always join their states in the same grouping, and
// with the earlier terms on the left, so a result depends on nothing but the layout.

//: Team
// A thread's place. See plan.team, whose word this is made from.
struct Team {
  u32 stage, inner, bits, member;  // the team has 1 << bits members, which are inner threads apart
  index_t core, chunk;             // the first of its cores, and its part of them
  bool has_core;
  u32* status;

  __device__ __forceinline__ Team(u32 word, index_t group, index_t chunk, index_t cores, u32* status) : chunk(chunk), status(status) {
    const u32 inner_bits = COLUMNS && SHARES ? word >> 8 & 0xff : 0, width = COLUMNS && SHARES ? word >> 24 : 1;
    stage = word & 0xff, inner = 1 << inner_bits, bits = !SHARES ? 0 : WHOLE_WARPS && SHARES == 32 ? 5 - inner_bits : word >> 16 & 0xff;
    member = threadIdx.x >> inner_bits & (size() - 1);
    core = (((group * BLOCK + threadIdx.x) >> (inner_bits + bits)) * width + column()) * CORES;
    has_core = column() < width && core < cores;
    if (!has_core) core = 0;
  }
  __device__ u32 size() const { return 1 << bits; }
  __device__ u32 column() const { return threadIdx.x & (inner - 1); }
  __device__ u32 threads() const { return inner << bits; }
  // How many threads of a warp belong to the team, or to those beside it.
  __device__ u32 lanes() const { return WHOLE_WARPS || threads() > 32 ? 32 : threads(); }
  __device__ bool leads() const { return member == 0 && has_core; }
};

//: span_of
// The thread's part of the elements from begin to end in one of its turns. Each warp has a
// run of them. OWN_RUNS gives each member a run of its own instead, for all its turns.
__device__ __forceinline__ Span span_of(const Team& team, index_t turn, index_t turns, index_t begin, index_t end) {
  const u32 abreast = OWN_RUNS ? 1 : team.lanes() >> __popc(team.inner - 1), place = team.member & (abreast - 1);
  const index_t tile = OWN_RUNS ? ((team.chunk << team.bits) + team.member) * turns + turn : ((team.chunk * turns + turn) << team.bits) + (team.member - place);
  return {begin + (tile * UNROLL + place) * VEC, abreast * VEC, team.has_core || !SHARES ? end : 0};
}

//: more_members
// How many times to double the teams of a block, given the turns that each has and that were
// planned. A doubling halves the most turns and doubles the rounds, which cost about four each.
__device__ inline u32 more_members(u64 turns, u64 planned, const Team& team) {
  __shared__ u32 most;
  if (threadIdx.x == 0) most = 0;
  __syncthreads();
  u32 more = 0;
  while (team.threads() << more < SHARES && turns > planned + (8 << 2 * more)) more++;
  if (more > 0) atomicMax(&most, more);
  __syncthreads();
  return most;
}
