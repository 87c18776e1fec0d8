// Keeps the k first words of all that a group of threads is offered. Most are dropped at once, by a threshold. The
// rest collect in the group's slots, and whenever those fill, a selection among them lowers the threshold.

//: bisect
// Returns a value with from k to limit of a group's at or below it, or else the least that has k. It takes a range
// that has it, and updates a count that is at least that of the range's end.
template <class T, int N>
__device__ __forceinline__ T bisect(const T (&values)[N], T low, T high, u32& count, u32 k, u32 limit,
                                    const ThreadGroup& group) {
  while (group.any_near(count > limit && low < high)) {
    const T middle = low + (high - low) / 2;
    u32 own = 0;
#pragma unroll
    for (int i = 0; i < N; i++) own += values[i] <= middle;
    const u32 all = group.sum(own);
    if (count <= limit || low == high) continue;
    if (all >= k) high = middle, count = all;
    else low = middle + 1;
  }
  return high;
}

//: BlockSelect
// A word is a key, and a tag below some number that tells it from all others.
template <class Order>
struct BlockSelect {
  using Key = typename Order::Key;
  using Word = decltype(tagged_word<Order::WIDTH, 32>(Key(), 0));
  struct Memory {
    WordSlots<Word, u32> slots;
    u32 counts[BLOCK];  // for each group, of the words that have asked for a slot
  };

  Memory& memory;
  const ThreadGroup& group;
  u32 k, tags;
  Word threshold = word_of(Order::LAST, tags - 1);
  Key least = ~Key(0);  // that the thread has been offered

  __device__ static Word word_of(Key key, u32 tag) { return tagged_word<Order::WIDTH, 32>(key, tag); }
  __device__ static Word padding() { return word_of(~Key(0), ~0u); }
  __device__ u32 capacity() const { return ITEMS << group.log2_size; }
  __device__ u32 count_of(u32 number) const { return int_min(memory.counts[number], capacity()); }
  __device__ Word word_at(u32 number, u32 slot) const {
    return slot < count_of(number) ? memory.slots.get(number * capacity(), slot) : padding();
  }

  __device__ __forceinline__ void lower_threshold(Word to) {
    if (precedes(to, threshold)) threshold = to;
  }

  // Offers the keys that have a bit in pending, whose tags are at least first_tag. The others must have been offered,
  // or be all ones. It leaves the bits if there is no room, and reports whether the slots are nearly full.
  template <class TagOf>
  __device__ __forceinline__ bool offer(const Key (&keys)[ITEMS], u32& pending, u32 first_tag, bool estimates,
                                        TagOf tag_of) {
    Key own = keys[0];
#pragma unroll
    for (int i = 1; i < ITEMS; i++) own = int_min(own, keys[i]);
    least = int_min(least, own);

    // Cut into k parts or more, the group has a key in each that is no later than the last of their firsts.
    const u32 log2_parts = bit_length(k - 1);
    if (estimates && log2_parts <= group.log2_size) {
      lower_threshold(word_of(group.most_of_least(least, log2_parts), tags - 1));
    }

    const Key bound = key_in(threshold);
    const bool takes_ties = first_tag <= tag_in(threshold);
    if (takes_ties ? own > bound : own >= bound) pending = 0;
    if (pending == 0) return false;

    u32 passed = 0;
#pragma unroll
    for (int i = 0; i < ITEMS; i++) passed |= keys[i] <= bound - !takes_ties ? 1u << i : 0;
    pending &= passed;
    return append(keys, pending, tag_of) > capacity() / 8 * 7;
  }

  template <int N, class TagOf>
  __device__ __forceinline__ u32 append(const Key (&keys)[N], u32& pending, TagOf tag_of) {
    const u32 first_slot = group.number * capacity();
    u32 slot = atomicAdd(&memory.counts[group.number], u32(__popc(pending)));
    const u32 end = slot + __popc(pending);
    if (end > capacity()) {
#pragma unroll 1
      for (; slot < capacity(); slot++) memory.slots.set(first_slot, padding(), slot);
      return end;
    }
#pragma unroll
    for (int i = 0; i < N; i++) {
      if (pending & 1u << i) memory.slots.set(first_slot, word_of(keys[i], tag_of(i)), slot++);
    }
    pending = 0;
    return end;
  }

  // Keeps from k to limit words, or all that pass the threshold. A barrier must come before it.
  __device__ __forceinline__ void shrink(u32 limit) {
    const u32 count = count_of(group.number);
    if (group.any_near(count > capacity() / 4)) shrink_with<ITEMS>(count, limit);
    else shrink_with<ITEMS / 4>(count, limit);
  }

  template <int N>
  __device__ __forceinline__ void shrink_with(u32 count, u32 limit) {
    Key keys[N], low = ~Key(0), high = 0;
    u32 own_tags[N];
#pragma unroll
    for (int i = 0; i < N; i++) {
      const u32 slot = (i << group.log2_size) + group.rank;
      const Word word = slot < count ? memory.slots.get(group.number * capacity(), slot) : padding();
      keys[i] = key_in(word), own_tags[i] = tag_in(word);
      low = int_min(low, keys[i]), high = slot < count ? int_max(high, keys[i]) : high;
    }
    if (group.rank == 0) memory.counts[group.number] = 0;

    if (group.any_near(count > limit)) {
      const bool has_excess = count > limit;
      high = int_min<Key>(group.most(high), key_in(threshold));
      const Key key = bisect(keys, int_min(group.least(low), high), high, count, k, limit, group);
      u32 tag = tags - 1;
      if (group.any_near(count > limit)) {
        u32 of_ties[N];
#pragma unroll
        for (int i = 0; i < N; i++) of_ties[i] = keys[i] < key ? 0 : keys[i] == key ? own_tags[i] : ~0u;
        tag = bisect(of_ties, 0u, tag, count, k, limit, group);
      }
      if (has_excess) lower_threshold(word_of(key, tag));
    }

    group.sync();
    u32 kept = 0;
#pragma unroll
    for (int i = 0; i < N; i++) kept |= precedes(threshold, word_of(keys[i], own_tags[i])) ? 0 : 1u << i;
    if (kept != 0) append(keys, kept, [&](int i) { return own_tags[i]; });
    group.sync();
  }
};
