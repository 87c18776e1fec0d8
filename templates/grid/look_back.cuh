// Decoupled look-back: how the blocks of a scan pass on their totals.

//: take_ticket
// Numbers the blocks as they start, so that none waits for one that has not.
__device__ inline u32 take_ticket(u32* tickets) {
  __shared__ u32 ticket;
  if (threadIdx.x == 0) ticket = atomicAdd(tickets, 1u);
  __syncthreads();
  return ticket;
}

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
          earlier[j][c] = S::identity();
          if (j < each && child < elders && team.has_core) waits |= !links[(node - elders + child) * apart + c].receive(earlier[j][c]);
        });
      }
      if (waits) __nanosleep(100);
    }
#pragma unroll
    for (u32 j = 1; j < MOST; j++) each_core([&](int c) { earlier[0][c] = earlier[0][c].combine(earlier[j][c], team.status); });
    join_team(earlier[0], team);
    closes = closes && elders == youngest;
    each_core([&](int c) {
      before[c] = earlier[0][c].combine(before[c], team.status);
      if (closes) own.totals[c] = earlier[0][c].combine(own.totals[c], team.status);
    });
  }
}

//: Relay
// The links through which the boxes along a core pass on one step's totals.
template <class S>
struct Relay {
  Link<S>* links;
  u32 apart, chunks;

  __device__ __forceinline__ Relay(Scratch& scratch, u32 groups, u32 group, u32 cores, u32 chunks, const Team& team) : apart(cores), chunks(chunks) {
    const u64 each = links_for(chunks) * cores;
    links = scratch.take<Link<S>>(groups * each) + group * each + team.core;
  }
  // The totals of the boxes before this one, given its own.
  __device__ __forceinline__ S earlier(S own, const Team& team, bool is_needed = true) const {
    S before[1] = {S::identity()};
    look_back<4>(before, Scanned<S>{{own}}, links, apart, chunks, team, is_needed);
    return before[0];
  }
};
