// Keeps the k first words of all that a group of threads is offered. Most are dropped at once, by a threshold. The
// rest collect in the group's slots, and whenever those fill, a selection among them lowers the threshold.

//: bisect
// Returns a value with from k to limit of a group's at or below it, or else the least that has k. It takes a range
// that has it, and updates a count that is at least that of the range's end. All of the block's groups go round together.
template <class T>
__device__ __forceinline__ T bisect(const T (&values)[ITEMS], T low, T high, u32& count, u32 k, u32 limit,
                                    const ThreadGroup& group) {
  while (any_in_block(count > limit && low < high)) {
    const T middle = low + (high - low) / 2;
    u32 own = 0;
#pragma unroll
    for (int i = 0; i < ITEMS; i++) own += values[i] <= middle;
    const u32 all = group.sum(own);
    if (count <= limit || low == high) continue;
    if (all >= k) high = middle, count = all;
    else low = middle + 1;
  }
  return high;
}

//: BlockSelect
// Codec is a TaggedWords. No tag is outside the range from low_tag to high_tag.
template <class Codec>
struct BlockSelect {
  using Key = typename Codec::Key;
  using Word = typename Codec::Word;
  struct Memory {
    WordSlots<Word, u32> slots;
    u32 counts[BLOCK];  // for each group, of the words that have asked for a slot
  };

  Memory& memory;
  const ThreadGroup& group;
  u32 k, low_tag, high_tag;
  Word threshold;

  __device__ __forceinline__ void start() {
    threshold = Codec::join(Codec::LAST, high_tag);
    memory.counts[threadIdx.x] = 0;
    __syncthreads();
  }
  __device__ u32 capacity() const { return ITEMS << group.log2_size; }

  // Offers the words that have a bit in pending, and leaves the bits of those for which there is no room.
  // It reports whether the slots are nearly full.
  template <class WordAt>
  __device__ __forceinline__ bool offer(u32& pending, WordAt word_at) {
    Key least = ~Key(0);
#pragma unroll
    for (int i = 0; i < ITEMS; i++) least = int_min<Key>(least, key_in(word_at(i)));
    if (least > key_in(threshold)) pending = 0;
    if (pending == 0) return false;

#pragma unroll
    for (int i = 0; i < ITEMS; i++) {
      if (precedes(threshold, word_at(i))) pending &= ~(1u << i);
    }
    return append(pending, group.number * capacity(), word_at) > capacity() / 8 * 7;
  }

  template <class WordAt>
  __device__ __forceinline__ u32 append(u32& pending, u32 first_slot, WordAt word_at) {
    if (pending == 0) return 0;
    const u32 wanted = pending;
    u32 slot = atomicAdd(&memory.counts[group.number], u32(__popc(wanted)));
#pragma unroll
    for (int i = 0; i < ITEMS; i++) {
      if ((wanted >> i & 1) == 0 || slot >= capacity()) continue;
      memory.slots.set(first_slot + slot++, word_at(i));
      pending &= ~(1u << i);
    }
    return slot;
  }

  // Keeps from k to limit words, or all if there are fewer, from first_slot on. A barrier must come before it.
  __device__ __forceinline__ void shrink(u32 limit, u32 first_slot) {
    u32 count = int_min(memory.counts[group.number], capacity()), tags[ITEMS];
    Key keys[ITEMS];
#pragma unroll
    for (int i = 0; i < ITEMS; i++) {
      const u32 slot = (i << group.log2_size) + group.rank;
      const Word word = slot < count ? memory.slots.get(group.number * capacity() + slot) : Codec::padding();
      keys[i] = key_in(word), tags[i] = tag_in(word);
    }
    lower_threshold(keys, tags, count, limit);

    if (group.rank == 0) memory.counts[group.number] = 0;
    __syncthreads();
    u32 kept = 0;
#pragma unroll
    for (int i = 0; i < ITEMS; i++) kept |= !precedes(threshold, Codec::join(keys[i], tags[i])) << i;
    append(kept, first_slot, [&](int i) { return Codec::join(keys[i], tags[i]); });
    __syncthreads();
  }

  __device__ __forceinline__ void lower_threshold(const Key (&keys)[ITEMS], const u32 (&tags)[ITEMS], u32 count, u32 limit) {
    // Each thread's least is a different word, so with k threads the largest of those has k at or below it.
    Key least = keys[0], most = keys[0];
#pragma unroll
    for (int i = 1; i < ITEMS; i++) least = int_min(least, keys[i]), most = int_max(most, keys[i]);
    const Key low = group.least(least), high = group.most(k <= group.size() ? least : most);

    const bool has_excess = count > limit;
    const Key key = bisect(keys, low, int_min<Key>(high, key_in(threshold)), count, k, limit, group);
    u32 tag = high_tag;
    if (any_in_block(count > limit)) {
      u32 of_ties[ITEMS];
#pragma unroll
      for (int i = 0; i < ITEMS; i++) of_ties[i] = keys[i] < key ? 0 : keys[i] == key ? tags[i] : ~0u;
      tag = bisect(of_ties, low_tag, high_tag, count, k, limit, group);
    }
    if (has_excess && precedes(Codec::join(key, tag), threshold)) threshold = Codec::join(key, tag);
  }
};
