// Scans by a team, and the links through which blocks pass on their totals.

//: Scanned
// The totals of a team's tile, and of the part of it that comes before a thread's warp.
template <class S>
struct Scanned {
  S totals[CORES], before[CORES];
};

//: Link
// A state that one block leaves for others. Each word has its own mark, so none needs a fence.
template <class S>
struct Link {
  volatile u64 marked[Words<S>::COUNT];
  __device__ void send(const S& state) {
    const Words<S> words(state);
#pragma unroll
    for (int i = 0; i < words.COUNT; i++) marked[i] = 1ULL << 32 | words.word[i];
  }
  __device__ bool receive(S& state) const {
    Words<S> words;
    u64 all = ~0ULL;
#pragma unroll
    for (int i = 0; i < words.COUNT; i++) {
      const u64 word = marked[i];
      words.word[i] = u32(word), all &= word;
    }
    state = words.state();
    return all >> 32;
  }
};

//: links_for
// At least as many as a tree has nodes, given its leaves and 8 or more children for each.
__device__ inline u64 links_for(u64 chunks) { return chunks + chunks / 7; }

//: look_back
// Finds the totals of the chunks before this one, given its own. The links form a tree with a
// child for each member, or up to MOST each in a small team. So no chain of waits is longer than
// the tree is tall, and the grouping does not depend on which block ran first.
template <int MOST, class S>
__device__ __forceinline__ void look_back(S (&before)[CORES], Scanned<S> own, Link<S>* links, u64 apart, index_t chunks, const Team& team, bool is_needed = true) {
  const u32 bits = MOST > 1 && team.bits < 5 ? int_min(team.bits + 2, 5u) : team.bits, each = 1 << (bits - team.bits), youngest = (1 << bits) - 1;
  bool closes = team.leads();  // whether it is the last chunk under the node that it has come to
#pragma unroll 1
  for (index_t node = team.chunk;; links += chunks * apart, chunks >>= bits, node >>= bits) {
    if (closes) each_core([&](int c) { links[node * apart + c].send(own.totals[c]); });
    const u32 elders = node & youngest;
    if (node == 0 || !is_needed && elders < youngest) return;
    S earlier[MOST][CORES];
    for (bool waits = true; waits;) {
      waits = false;
#pragma unroll
      for (u32 j = 0, child = team.member * each; j < MOST; j++, child++) {
        each_core([&](int c) {
          earlier[j][c] = S::none();
          if (j < each && child < elders && team.has_core) waits |= !links[(node - elders + child) * apart + c].receive(earlier[j][c]);
        });
      }
      if (waits) __nanosleep(100);
    }
#pragma unroll
    for (u32 j = 1; j < MOST; j++) each_core([&](int c) { earlier[0][c] = earlier[0][c].then(earlier[j][c], team.status); });
    join_team(earlier[0], team);
    closes = closes && elders == youngest;
    each_core([&](int c) {
      before[c] = earlier[0][c].then(before[c], team.status);
      if (closes) own.totals[c] = earlier[0][c].then(own.totals[c], team.status);
    });
  }
}

//: scan_in_warp
// Makes each term the total so far within its warp's run, and gives that of the whole run.
template <class S, class Item>
__device__ __forceinline__ void scan_in_warp(S (&totals)[CORES], Tile<Item>& tile, S Item::*terms, Span span, const Team& team) {
  if (IN_ORDER) drop_past_end(tile, terms, span);
  each_place([&](int u, int c, int k) {
    if (TAIL && u == 0 && !span.has(u, k)) tile[u][c][k].*terms = S::none();
  });
  S ends[UNROLL][CORES];  // the total up to the end of each vector
  each_place([&](int u, int c, int k) {
    S& term = tile[u][c][k].*terms;
    ends[u][c] = term = k == 0 ? term : ends[u][c].then(term, team.status);
  });
  const u32 lane = threadIdx.x & (team.lanes() - 1);
#pragma unroll
  for (u32 d = 1; d < 32; d *= 2) {
    if (d < team.inner || d >= team.lanes()) continue;
    each_place([&](int u, int c, int k) {
      if (k > 0) return;
      const S earlier = shuffled<BEFORE>(ends[u][c], d);
      if (lane >= d) ends[u][c] = earlier.then(ends[u][c], team.status);
    });
  }
  each_core([&](int c) {
    totals[c] = S::none();
#pragma unroll
    for (int u = 0; u < UNROLL; u++) {
      tile[u][c][LANES - 1].*terms = totals[c].then(ends[u][c], team.status);
      if constexpr (LANES > 1) {
        S before = shuffled<BEFORE>(tile[u][c][LANES - 1].*terms, 1);
        if (lane == 0) before = totals[c];
#pragma unroll
        for (int k = 0; k < LANES - 1; k++) tile[u][c][k].*terms = before.then(tile[u][c][k].*terms, team.status);
      }
      totals[c] = tile[u][c][LANES - 1].*terms;
      if (team.inner < team.lanes()) totals[c] = shuffled<AT>(totals[c], threadIdx.x % 32 | (team.lanes() - team.inner));
    }
  });
}

//: scan_tile
// Makes each term the total so far within its warp's run.
template <class S, class Item>
__device__ __forceinline__ Scanned<S> scan_tile(Tile<Item>& tile, S Item::*terms, Span span, const Team& team) {
  Scanned<S> sums;
  scan_in_warp(sums.totals, tile, terms, span, team);
  across_warps(sums.totals, sums.before, team);
  return sums;
}

//: carry_on
// Adds to each of those all that came before the run, of which carry has the earlier tiles.
template <class S, class Item>
__device__ __forceinline__ void carry_on(S (&carry)[CORES], Scanned<S> sums, Tile<Item>& tile, S Item::*terms, u32* status) {
  each_core([&](int c) {
    sums.before[c] = carry[c].then(sums.before[c], status);
    carry[c] = carry[c].then(sums.totals[c], status);
  });
  each_place([&](int u, int c, int k) { tile[u][c][k].*terms = sums.before[c].then(tile[u][c][k].*terms, status); });
}
