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
  return {begin + (tile * UNROLL + place) * LANES, abreast * LANES, team.has_core || !SHARES ? end : 0};
}

//: take_ticket
// Numbers the blocks as they start, so that none waits for one that has not.
__device__ inline u32 take_ticket(u32* tickets) {
  __shared__ u32 ticket;
  if (threadIdx.x == 0) ticket = atomicAdd(tickets, 1u);
  __syncthreads();
  return ticket;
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

//: Scratch
// Hands out the memory that plan.takeScratch counts.
struct Scratch {
  char* free;
  template <class T>
  __device__ T* take(u64 count) {
    T* const taken = reinterpret_cast<T*>(free);
    free += (count * sizeof(T) + 15) & ~15ULL;
    return taken;
  }
};

//: Words
template <class S>
struct Words {
  static constexpr int COUNT = (sizeof(S) + 3) / 4;
  u32 word[COUNT] = {};
  Words() = default;
  __device__ Words(const S& state) { memcpy(word, &state, sizeof(S)); }
  __device__ S state() const {
    S state;
    memcpy(&state, word, sizeof(S));
    return state;
  }
};

//: shuffled
// The state of the warp's lane n, or of the one that is n before, or that differs in the bits n.
enum Source { AT, BEFORE, ACROSS };
template <Source source, class S>
__device__ __forceinline__ S shuffled(S state, u32 n) {
  Words<S> words(state);
#pragma unroll
  for (u32& word : words.word) {
    word = source == AT ? __shfl_sync(~0u, word, n) : source == BEFORE ? __shfl_up_sync(~0u, word, n) : __shfl_xor_sync(~0u, word, n);
  }
  return words.state();
}

//: across_warps
// Turns each warp's totals into the team's, and gives those of the warps before it.
template <class S>
__device__ __forceinline__ void across_warps(S (&totals)[CORES], S (&before)[CORES], const Team& team) {
  each_core([&](int c) { before[c] = S::none(); });
  if constexpr (SHARES > 32) {
    __shared__ S slots[CORES][COLUMNS ? BLOCK : BLOCK / 32];
    if (team.threads() <= 32) return;
    const u32 warp = threadIdx.x / 32, warps = team.threads() / 32, first = warp & ~(warps - 1);
    if (threadIdx.x % 32 < team.inner) each_core([&](int c) { slots[c][warp * team.inner + team.column()] = totals[c]; });
    __syncthreads();
    if constexpr (COLUMNS) {
      each_core([&](int c) { totals[c] = slots[c][first * team.inner + team.column()]; });
#pragma unroll 1
      for (u32 w = first + 1; w < first + warps; w++) {
        each_core([&](int c) {
          if (w == warp) before[c] = totals[c];
          totals[c] = totals[c].then(slots[c][w * team.inner + team.column()], team.status);
        });
      }
    } else {  // each lane takes a warp's
      const u32 lane = threadIdx.x & (warps - 1);
      S upto = slots[0][first + lane];
#pragma unroll 1
      for (u32 d = 1; d < warps; d *= 2) {
        const S earlier = shuffled<BEFORE>(upto, d);
        if (lane >= d) upto = earlier.then(upto, team.status);
      }
      const S earlier = shuffled<AT>(upto, warp - first - 1 & 31);
      if (warp > first) before[0] = earlier;
      totals[0] = shuffled<AT>(upto, warps - 1);
    }
    __syncthreads();
  }
}

//: join_team
// Gives every member the totals of them all.
template <class S>
__device__ __forceinline__ void join_team(S (&totals)[CORES], const Team& team) {
#pragma unroll
  for (u32 d = 1; d < 32; d *= 2) {
    if (d < team.inner || d >= team.lanes()) continue;
    each_core([&](int c) {
      const S own = totals[c], other = shuffled<ACROSS>(own, d);
      const bool is_later = !S::COMMUTES && threadIdx.x & d;
      totals[c] = (is_later ? S(other) : S(own)).then(is_later ? S(own) : S(other), team.status);
    });
  }
  S before[CORES];
  across_warps(totals, before, team);
}

//: join_chunks
// Brings a pass's totals together where blocks share the cores. Its own stage leaves each
// chunk's in parts, the next joins those, and later ones read the result. It reports whether
// the totals are now those of whole cores.
template <class S>
__device__ __forceinline__ bool join_chunks(S (&totals)[CORES], u32 own_stage, S* parts, index_t cores, index_t chunks, const Team& team) {
  S* const whole = parts + team.core;  // in the place of the first chunk's
  if (team.stage > own_stage + 1) {
    each_core([&](int c) { totals[c] = whole[c]; });
    return true;
  }
  if (team.stage > own_stage && team.has_core) {
    // Members take turns if they may, so that their loads coalesce.
    const index_t each = (chunks + team.size() - 1) >> team.bits, step = S::COMMUTES ? team.size() : 1;
    const index_t end = S::COMMUTES ? chunks : int_min(chunks, (team.member + 1) * each);
    constexpr int AT_ONCE = sizeof(S) * CORES > 32 ? 2 : 8;
#pragma unroll 1
    for (index_t i = team.member * (S::COMMUTES ? 1 : each); i < end; i += AT_ONCE * step) {
      S loaded[AT_ONCE][CORES];
#pragma unroll
      for (int j = 0; j < AT_ONCE; j++) {
        each_core([&](int c) { loaded[j][c] = i + j * step < end ? parts[u64(i + j * step) * cores + team.core + c] : S::none(); });
      }
#pragma unroll
      for (int j = 0; j < AT_ONCE; j++) each_core([&](int c) { totals[c] = totals[c].then(loaded[j][c], team.status); });
    }
  }
  join_team(totals, team);
  S* const to = team.stage > own_stage ? whole : parts + u64(team.chunk) * cores + team.core;
  if (team.leads()) each_core([&](int c) { to[c] = totals[c]; });
  return team.stage > own_stage;
}
