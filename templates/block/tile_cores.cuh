// The cores in a tile. Each member of a team walks along lines of one core's elements, in shared memory.

//: is_core_axis
__device__ constexpr bool is_core_axis(int d) { return CORE_AXES >> d & 1; }

//: seat_of
// Where the team's core is. It has none if that is another tile's.
__device__ __forceinline__ TileCoord seat_of(Team& team, const Tile& tile) {
  TileCoord seat;
  u32 number = team.core;
#pragma unroll
  for (int d = 0; d < RANK; d++) {
    if (is_core_axis(d)) continue;
    const u32 rest = (CORE_AXES >> d | 1) + 1 == 1 << (RANK - d) ? 0 : tile.extent[d].divide(number);
    seat.along[d] = number - rest * tile.extent[d].size, number = rest, team.has_core &= seat.along[d] >= tile.skip[d];
  }
  return seat;
}

//: Sweep
// A core's part of a tile is cut into lines along one axis, and each of those into pieces.
struct Sweep {
  u32 axis, lines;
  SmallDivmod pieces;
  u32 length;  // of a piece, if the order matters. If not, pieces take turns.
};

//: Line
struct Line : TileCoord {
  TileCoord step;
  u32 count = 0;
};

//: each_line
template <class Visit>
__device__ __forceinline__ void each_line(const Tile& tile, const TileCoord& seat, const Sweep& sweep, const Team& team, Visit visit) {
  if (!team.has_core) return;
#pragma unroll 1
  for (u32 number = team.member; CORE_RANK == 1 || number < sweep.lines; number += team.size()) {
    const bool is_cut = SHARES > 0;
    u32 rest = CORE_RANK == 1 ? 0 : is_cut ? sweep.pieces.divide(number) : number;
    const u32 piece = is_cut ? number - rest * sweep.pieces.size : 0;
    const u32 gap = is_cut && !IN_RUNS ? sweep.pieces.size : 1;
    Line line = {seat};
    bool is_own = true;
#pragma unroll
    for (int d = 0; d < RANK; d++) {
      if (!is_core_axis(d)) continue;
      const u32 skip = RESIDENT ? 0 : tile.skip[d], extent = tile.extent[d].size;
      const bool is_swept = CORE_RANK == 1 || d == sweep.axis;
      const u32 further = is_swept ? rest : tile.extent[d].divide(rest);
      line.along[d] = is_swept ? skip + piece * (IN_RUNS ? sweep.length : 1) : rest - further * extent;
      line.step.along[d] = is_swept * gap, line.count += is_swept * (extent - line.along[d]);
      rest = further, is_own &= RESIDENT || is_swept || line.along[d] >= skip;
    }
    if (is_cut) line.count = IN_RUNS ? int_min<u32>(int_max<i32>(line.count, 0), sweep.length) : sweep.pieces.divide(line.count + gap - 1);
    if (is_own) visit(line);
    if (CORE_RANK == 1) return;
  }
}

//: Cursor
// An array's elements along a line, in its copy.
template <class T>
struct Cursor {
  const TileCopy<T, false>& copy;
  u32 first, step;
  __device__ __forceinline__ Cursor(const TileCopy<T, false>& copy, const Line& line) : copy(copy), first(copy.byte_of(line)), step(line.step.offset(copy.desc.pitch)) {}
  __device__ __forceinline__ T& operator[](int k) const { return *copy.at(first + k * step); }
  __device__ __forceinline__ void pass(int n) {
    first += n * step;
    asm("" : "+r"(first));  // or the compiler keeps a register for each offset from it
  }
};

//: NoTerms
struct NoTerms {
  __device__ NoTerms combine(NoTerms, u32*) const { return {}; }
  __device__ NoTerms combine_local(NoTerms, u32*) const { return {}; }
  template <class Locate>
  __device__ NoTerms located(Locate) const { return {}; }
};

//: walk_line
// Goes through count elements in batches of N or fewer, and adds the terms that work gives to a total.
template <class Item, int N = BATCH, class S, class Fetch, class Work, class Pass, class Locate>
__device__ __forceinline__ void walk_line(S& total, u32 count, u32* status, Fetch fetch, Work work, Pass pass, Locate locate) {
#pragma unroll 1
  while (count >= N) {
    Item items[N] = {};
#pragma unroll
    for (int k = 0; k < N; k++) fetch(items[k], k);
    S sum = work(items[0], 0);
#pragma unroll
    for (int k = 1; k < N; k++) sum = sum.combine_local(work(items[k], k), status);
    total = total.combine(sum.located(locate), status), count -= N;
    pass(N);
    if (N < BATCH) break;
  }
  if constexpr (N > 1) walk_line<Item, N / 2>(total, count, status, fetch, work, pass, locate);
}

//: scan_team
// Turns each member's total into the team's, and returns that of the members before it.
template <class S>
__device__ __forceinline__ S scan_team(S (&totals)[1], const Team& team) {
  const u32 lane = threadIdx.x & (team.lanes() - 1);
  S earlier = S::identity(), before[1];
  if (team.inner < team.lanes()) {
#pragma unroll 1
    for (u32 d = team.inner; d < team.lanes(); d *= 2) {
      const S other = shuffled<BEFORE>(totals[0], d);
      if (lane >= d) totals[0] = other.combine(totals[0], team.status);
    }
    const S other = shuffled<BEFORE>(totals[0], team.inner);
    if (lane >= team.inner) earlier = other;
    totals[0] = shuffled<AT>(totals[0], threadIdx.x % 32 | (team.lanes() - team.inner));
  }
  across_warps(totals, before, team);
  return before[0].combine(earlier, team.status);
}
