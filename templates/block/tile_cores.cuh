// The cores in a tile. Each thread of a group goes along lines of one core's elements, in shared memory.

//: is_core_axis
__device__ constexpr bool is_core_axis(int d) { return CORE_AXES >> d & 1; }

//: locate_core
// Where the group's core starts in a tile. It has none if that is another tile's.
__device__ __forceinline__ TileCoord locate_core(RowGroup& group, const Tile& tile) {
  TileCoord origin;
  u32 number = group.core;
#pragma unroll
  for (int d = 0; d < RANK; d++) {
    if (is_core_axis(d)) continue;
    const bool is_slowest = (CORE_AXES >> d | 1) + 1 == 1 << (RANK - d);  // any others are along the core
    const u32 rest = is_slowest ? 0 : tile.extent[d].divide(number);
    origin.along[d] = number - rest * tile.extent[d].size;
    number = rest;
    group.has_core &= origin.along[d] >= tile.skip[d];
  }
  return origin;
}

//: Sweep
// A core's part of a tile is cut into lines along one axis, and each of those into pieces.
struct Sweep {
  u32 axis, all_pieces;
  SmallDivmod line_pieces;
  u32 piece_length;  // if they are BLOCKED. If not, a line's elements are striped over its pieces.
};

//: Line
// A thread's piece of one: count elements, from this one on.
struct Line : TileCoord {
  TileCoord step;
  u32 count = 0;
};

//: for_each_line
template <class Visit>
__device__ __forceinline__ void for_each_line(const Tile& tile, const TileCoord& origin, const Sweep& sweep,
                                              const RowGroup& group, Visit visit) {
  if (!group.has_core) return;
#pragma unroll 1
  for (u32 number = group.rank; CORE_RANK == 1 || number < sweep.all_pieces; number += group.size()) {
    const bool is_cut = MAX_GROUP > 1;
    u32 rest = CORE_RANK == 1 ? 0 : is_cut ? sweep.line_pieces.divide(number) : number;
    const u32 piece = is_cut ? number - rest * sweep.line_pieces.size : 0;
    const u32 gap = is_cut && !BLOCKED ? sweep.line_pieces.size : 1;
    Line line = {origin};
    bool is_own = true;
#pragma unroll
    for (int d = 0; d < RANK; d++) {
      if (!is_core_axis(d)) continue;
      const u32 skip = WHOLE_CORES ? 0 : tile.skip[d], extent = tile.extent[d].size;
      const bool is_swept = CORE_RANK == 1 || d == sweep.axis;
      const u32 slower = is_swept ? rest : tile.extent[d].divide(rest);
      line.along[d] = is_swept ? skip + piece * (BLOCKED ? sweep.piece_length : 1) : rest - slower * extent;
      line.step.along[d] = is_swept * gap;
      line.count += is_swept * (extent - line.along[d]);
      rest = slower;
      is_own &= WHOLE_CORES || is_swept || line.along[d] >= skip;
    }
    if (is_cut) {
      line.count = BLOCKED ? int_min<u32>(int_max<i32>(line.count, 0), sweep.piece_length)
                           : sweep.line_pieces.divide(line.count + gap - 1);
    }
    if (is_own) visit(line);
    if (CORE_RANK == 1) return;
  }
}

//: LineIterator
// An array's elements along a line, in its copy.
template <class T>
struct LineIterator {
  const TileCopy<T, false>& copy;
  u32 first, step;
  __device__ __forceinline__ LineIterator(const TileCopy<T, false>& copy, const Line& line)
      : copy(copy), first(copy.byte_of(line)), step(line.step.offset(copy.desc.pitch)) {}
  __device__ __forceinline__ T& operator[](int k) const { return *copy.at(first + k * step); }
  __device__ __forceinline__ void advance(int n) {
    first += n * step;
    asm("" : "+r"(first));  // or the compiler keeps a register for each offset from it
  }
};

//: NoTerms
// The state of a sweep that reduces nothing.
struct NoTerms {
  __device__ NoTerms combine(NoTerms, u32*) const { return {}; }
  __device__ NoTerms combine_local(NoTerms, u32*) const { return {}; }
  template <class Locate>
  __device__ NoTerms located(Locate) const { return {}; }
};

//: sweep_line
// Goes through count elements in batches of N or fewer, and adds the terms that work gives to a total.
// combine_local is the state's combine for terms that were loaded together, and may be cheaper. An argmax only numbers
// those terms, so located then calls locate to turn the winner's number into its position. Other states ignore locate.
template <class Item, int N = BATCH, class S, class Read, class Work, class Advance, class Locate>
__device__ __forceinline__ void sweep_line(S& total, u32 count, u32* status, Read read, Work work, Advance advance,
                                           Locate locate) {
#pragma unroll 1
  while (count >= N) {
    Item items[N] = {};
#pragma unroll
    for (int k = 0; k < N; k++) read(items[k], k);
    S sum = work(items[0], 0);
#pragma unroll
    for (int k = 1; k < N; k++) sum = sum.combine_local(work(items[k], k), status);
    total = total.combine(sum.located(locate), status);
    count -= N;
    advance(N);
    if (N < BATCH) break;
  }
  if constexpr (N > 1) sweep_line<Item, N / 2>(total, count, status, read, work, advance, locate);
}
