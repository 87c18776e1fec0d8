// The cores in a box. Each member of a team walks along lines of one core's elements, in shared memory.

//: is_core_axis
__device__ constexpr bool is_core_axis(int d) { return CORE_AXES >> d & 1; }

//: seat_of
// Where the team's core is. It has none if that is another box's.
__device__ __forceinline__ Place seat_of(Team& team, const Tile& box) {
  Place seat;
  u32 number = team.core;
#pragma unroll
  for (int d = 0; d < RANK; d++) {
    if (is_core_axis(d)) continue;
    const u32 rest = (CORE_AXES >> d | 1) + 1 == 1 << (RANK - d) ? 0 : box.extent[d].divide(number);
    seat.along[d] = number - rest * box.extent[d].size, number = rest, team.has_core &= seat.along[d] >= box.skip[d];
  }
  return seat;
}

//: Sweep
// A core's part of a box is cut into lines along one axis, and each of those into pieces.
struct Sweep {
  u32 axis, lines;
  Divisor pieces;
  u32 length;  // of a piece, if the order matters. If not, pieces take turns.
};

//: Line
struct Line : Place {
  Place step;
  u32 count = 0;
};

//: each_line
template <class Visit>
__device__ __forceinline__ void each_line(const Tile& box, const Place& seat, const Sweep& sweep, const Team& team, Visit visit) {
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
      const u32 skip = RESIDENT ? 0 : box.skip[d], extent = box.extent[d].size;
      const bool is_swept = CORE_RANK == 1 || d == sweep.axis;
      const u32 further = is_swept ? rest : box.extent[d].divide(rest);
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
  const Copy<T, false>& copy;
  u32 first, step;
  __device__ __forceinline__ Cursor(const Copy<T, false>& copy, const Line& line) : copy(copy), first(copy.byte_of(line)), step(line.step.offset(copy.order.pitch)) {}
  __device__ __forceinline__ T& operator[](int k) const { return *copy.at(first + k * step); }
  __device__ __forceinline__ void pass(int n) {
    first += n * step;
    asm("" : "+r"(first));  // or the compiler keeps a register for each offset from it
  }
};

//: NoTerms
struct NoTerms {
  __device__ NoTerms combine(NoTerms, u32*) const { return {}; }
  __device__ NoTerms combine_near(NoTerms, u32*) const { return {}; }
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
    for (int k = 1; k < N; k++) sum = sum.combine_near(work(items[k], k), status);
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

//: store_copy
// Stores an output's box from its copy.
template <class T, bool SWIZZLED>
__device__ __forceinline__ void store_copy(const Copy<T, SWIZZLED>& copy, T* data, const Tile& box, u32 runs, Divisor vectors, Divisor ends) {
  constexpr int N = 16 / sizeof(T);
  using Vector = Packed<Run<T, N>>;
  data += box.offset(copy.stride);
  const bool in_bulk = BulkCopy::takes(vectors.size * 16);
#pragma unroll 1
  for (u32 number = BulkCopy::first_run(); in_bulk && number < runs; number += BLOCK) {
    const Stretch<N> run(box, number, data, copy.stride);
    if (run.aligned + N > run.end) continue;
    BulkCopy::send(data + run.offset(copy.stride) + run.aligned, copy.at(copy.byte_of(run) + run.aligned * sizeof(T)), (run.end - run.aligned) / N * 16);
  }
  // What the courier has left is only the ends.
  each_store<N>(box, runs, in_bulk ? Divisor{} : vectors, ends, data, copy.stride,
      [&](const Place& run, u32 i) { *reinterpret_cast<Vector*>(data + run.offset(copy.stride) + i) = *reinterpret_cast<Vector*>(copy.at(copy.byte_of(run) + i * sizeof(T))); },
      [&](const Place& run, u32 i) { (data + run.offset(copy.stride))[i] = *copy.at(copy.byte_of(run) + i * sizeof(T)); });
  if (in_bulk) BulkCopy::wait_until_sent();
}
