// Finds the keys that have some ranks in a row, and moves none. Each pass counts the keys of a range into bins, and
// keeps the bin that has the rank.

//: Selection
// The search for one rank. Once it is done, low is the key, and below counts the smaller ones.
struct Selection {
  u64 low, width;  // the key is from low to low + width
  u64 rank, below;
  u64 count;        // of the row's keys, without NaNs if those are left out
  u64 equal, next;  // how many have the key, and the key of the next rank
  u64 is_done;

  // What a pass finds. These start as zeros, so a least is kept as its complement.
  u64 not_least, most;  // in the range, from low
  u64 not_above;        // past it, from its end
};

//: RadixSelect
// It is in shared memory. For QUANTILES it leaves out NaNs, and finds the next key too.
template <class Order, int TARGETS, bool QUANTILES>
struct RadixSelect {
  using Key = typename Order::Key;
  static constexpr int BITS = 11, BINS = 1 << BITS, EACH = BINS / BLOCK;

  alignas(16) u32 counts[TARGETS][BINS];
  Selection targets[TARGETS];
  u64 bin, before_bin, in_bin, next_bin;  // of the target that is being narrowed
  bool is_last;

  // What the blocks of one row share. It starts as zeros.
  struct alignas(16) Totals {
    index_t counts[TARGETS][BINS];
    u32 arrivals;
  };

  __device__ static Key key_of(Key bits) { return QUANTILES ? Order::exact_key_of(bits) : Order::key_of(bits); }
  __device__ static u32 shift_for(u64 width) { return int_max<u32>(bit_length(width), BITS) - BITS; }

  __device__ bool is_done() const {
    bool all = true;
    for (const Selection& s : targets) all = all && s.is_done;
    return all;
  }

  // Reports whether this block has finished the first few targets. With one chunk it makes all the passes. With more,
  // each pass is a launch, whose last block narrows the ranges. rank_of takes a target and the count of the keys.
  template <class OrderedRow, class RankOf>
  __device__ __forceinline__ bool run(const OrderedRow& row, offset_t begin, offset_t end, u32 chunks, u32 pass,
                                      u32 used, Selection* saved, Totals* totals, RankOf rank_of) {
    if (threadIdx.x < TARGETS) {
      Selection& s = targets[threadIdx.x];
      s = pass > 0 ? saved[threadIdx.x] : Selection{0, QUANTILES ? Order::LAST_NUMBER : Order::LAST};
      s.is_done |= threadIdx.x >= used;
      s.not_least = s.most = s.not_above = 0;
    }
    __syncthreads();
    if (is_done()) return false;

#pragma unroll 1
    for (;; pass++) {
      count(row, begin, end, pass == 0);
      if (chunks > 1 && !add_to(*totals, saved, chunks)) return false;
#pragma unroll 1
      for (int t = TARGETS - 1; t >= 0; t--) {
        const int source = pass == 0 ? 0 : t;  // since all ranges start alike
        if (!targets[t].is_done) narrow(t, source, chunks > 1 ? totals->counts[source] : nullptr, pass == 0, rank_of);
      }
      if (chunks > 1 || is_done()) break;
    }

    if (threadIdx.x < TARGETS && (chunks > 1 || !QUANTILES)) saved[threadIdx.x] = targets[threadIdx.x];
    for (u32 i = threadIdx.x; i < TARGETS * BINS && chunks > 1; i += BLOCK) totals->counts[i / BINS][i % BINS] = 0;
    return is_done();
  }

  template <class OrderedRow>
  __device__ __forceinline__ void count(const OrderedRow& row, offset_t begin, offset_t end, bool is_first) {
    Key low[TARGETS], width[TARGETS], least[TARGETS], most[TARGETS], above[TARGETS];
    u32 shift[TARGETS];
    bool is_counted[TARGETS];
#pragma unroll
    for (int t = 0; t < TARGETS; t++) {
      low[t] = targets[t].low, width[t] = targets[t].width, shift[t] = shift_for(width[t]);
      least[t] = above[t] = ~Key(0), most[t] = 0;
      is_counted[t] = TARGETS == 1 || !targets[t].is_done && (t == 0 || !is_first);
      for (u32 i = threadIdx.x; i < BINS; i += BLOCK) counts[t][i] = 0;
    }
    __syncthreads();

    for_each_key(row, begin, end, [&](Key bits) {
      const Key key = key_of(bits);
#pragma unroll
      for (int t = 0; t < TARGETS; t++) {
        const Key offset = key - low[t];
        if (is_counted[t] && offset <= width[t]) {
          atomicAdd(&counts[t][u32(offset >> shift[t])], 1u);
          least[t] = int_min(least[t], offset), most[t] = int_max(most[t], offset);
        }
        if (QUANTILES) above[t] = int_min(above[t], offset + ~width[t]);  // which wraps round for the smaller keys
      }
    });

    const auto keep_most = [&](u64& kept, Key x) {
      x = across_lanes(31, x, [](Key a, Key b) { return int_max(a, b); });
      if (threadIdx.x % 32 == 0) atomicMax(&kept, u64(x));
    };
#pragma unroll
    for (int t = 0; t < TARGETS; t++) {
      if (!is_counted[t]) continue;
      keep_most(targets[t].not_least, ~least[t]);
      keep_most(targets[t].most, most[t]);
      if (QUANTILES) keep_most(targets[t].not_above, ~above[t]);
    }
    __syncthreads();
  }

  // Adds what the block has found, and reports whether it is the last to. It then has the extremes of them all.
  __device__ __forceinline__ bool add_to(Totals& totals, Selection* saved, u32 chunks) {
    for (u32 i = threadIdx.x; i < TARGETS * BINS; i += BLOCK) {
      const u32 own = counts[i / BINS][i % BINS];
      if (own != 0) atomicAdd(&totals.counts[i / BINS][i % BINS], index_t(own));
    }
    const auto merge_extremes = [&] {
      if (threadIdx.x >= TARGETS) return;
      Selection &own = targets[threadIdx.x], &all = saved[threadIdx.x];
      own.not_least = int_max(own.not_least, atomicMax(&all.not_least, own.not_least));
      own.most = int_max(own.most, atomicMax(&all.most, own.most));
      own.not_above = int_max(own.not_above, atomicMax(&all.not_above, own.not_above));
    };
    merge_extremes();
    __threadfence();
    __syncthreads();

    if (threadIdx.x == 0) is_last = (atomicAdd(&totals.arrivals, 1u) + 1) % chunks == 0;
    __syncthreads();
    if (!is_last) return false;
    __threadfence();
    merge_extremes();
    return true;
  }

  // The counts are the block's own, unless it is given those of all the chunks.
  template <class RankOf>
  __device__ __forceinline__ void narrow(int t, int source, const volatile index_t* all, bool is_first,
                                         RankOf rank_of) {
    index_t own[EACH], sum = 0, total;
#pragma unroll
    for (int i = 0; i < EACH; i++) {
      own[i] = all ? all[threadIdx.x * EACH + i] : counts[source][threadIdx.x * EACH + i];
      sum += own[i];
    }
    index_t before = sum_of_earlier_threads(sum, total);

    const u64 rank = is_first ? rank_of(t, total) : targets[t].rank;
    const index_t in_range = rank - targets[t].below;
#pragma unroll
    for (int i = 0; i < EACH; i++) {
      if (in_range - before < own[i]) bin = threadIdx.x * EACH + i, before_bin = before, in_bin = own[i];
      if (in_range + 1 - before < own[i]) next_bin = threadIdx.x * EACH + i;
      before += own[i];
    }
    __syncthreads();

    if (threadIdx.x == 0) {
      if (is_first) targets[t].rank = rank, targets[t].count = total;
      keep_bin(targets[t], targets[source], in_range + 1 < total);
    }
    __syncthreads();
  }

  // The least and the most key in the range may say more than the bin does, as they do where the high bits are alike.
  __device__ __forceinline__ void keep_bin(Selection& s, const Selection& found, bool has_next) const {
    const Key least = ~Key(found.not_least), most = found.most, above = ~Key(found.not_above);
    const u32 shift = shift_for(s.width);
    s.not_least = s.most = s.not_above = 0;
    s.is_done = s.count == 0 || shift == 0 || least == most;
    if (s.count == 0) {
      s.low = s.next = Order::LAST;
      return;
    }

    const Key first = int_max<Key>(bin << shift, least), last = int_min<Key>(((bin + 1) << shift) - 1, most);
    const u64 past_range = s.rank + 1 < s.count ? s.width + 1 + above : first;
    s.next = s.low + (has_next ? int_max<Key>(next_bin << shift, least) : past_range);
    s.low += first, s.width = last - first;
    s.below += before_bin, s.equal = in_bin;
  }
};
