// A bitonic sort of the rows that a block holds, in its threads' registers. Each thread has ITEMS neighbouring words.

//: WordSlots
// Shared memory for a block's words. It is padded, so that threads can take either neighbouring words or ITEMS each.
template <class Word, class Tag>
struct WordSlots {
  static constexpr u32 IN_LINE = 128 / sizeof(Word);
  Word words[ITEMS * BLOCK + ITEMS * BLOCK / IN_LINE];

  // A thread's i-th word is reached from its first, which takes no arithmetic.
  __device__ __forceinline__ Word get(u32 slot, int i = 0) const { return (words + (slot + slot / IN_LINE))[i]; }
  __device__ __forceinline__ void set(u32 slot, Word word, int i = 0) { (words + (slot + slot / IN_LINE))[i] = word; }
};

template <class Tag>
struct WordSlots<LongWord, Tag> {
  WordSlots<u64, Tag> keys;
  WordSlots<Tag, Tag> tags;

  __device__ __forceinline__ LongWord get(u32 slot, int i = 0) const {
    return tagged_word<64, 32>(keys.get(slot, i), tags.get(slot, i));
  }
  __device__ __forceinline__ void set(u32 slot, LongWord word, int i = 0) {
    keys.set(slot, key_in(word), i);
    tags.set(slot, word.tag, i);
  }
};

//: first_or_last
template <class Word>
__device__ __forceinline__ Word first_or_last(Word own, Word other, bool is_first) {
  if constexpr (sizeof(Word) == 4) return is_first ? int_min(own, other) : int_max(own, other);
  else return precedes(other, own) == is_first ? other : own;
}

//: compare_exchange
template <class Word>
__device__ __forceinline__ void compare_exchange(Word& a, Word& b) {
  const Word first = a, second = b;
  const bool swaps = precedes(second, first);
  a = sizeof(Word) == 4 ? first_or_last(first, second, true) : swaps ? second : first;
  b = sizeof(Word) == 4 ? first_or_last(first, second, false) : swaps ? first : second;
}

//: merge_runs
// Batcher's odd-even merge of neighbouring runs, from the step that has some GAP on.
template <int RUN, int GAP, class Word>
__device__ __forceinline__ void merge_runs(Word (&words)[ITEMS]) {
#pragma unroll
  for (int i = 0; i < ITEMS - GAP; i++) {
    const bool is_pair = GAP == RUN ? (i & GAP) == 0 : (i & GAP) != 0 && (i ^ (i + GAP)) < 2 * RUN;
    if (is_pair) compare_exchange(words[i], words[i + GAP]);
  }
  if constexpr (GAP > 1) merge_runs<RUN, GAP / 2>(words);
}

//: sort_in_thread
// It stops when the runs are as long as the rows.
template <int RUN = 1, class Word>
__device__ __forceinline__ void sort_in_thread(Word (&words)[ITEMS], u32 length) {
  if (RUN >= length) return;
  merge_runs<RUN, RUN>(words);
  if constexpr (2 * RUN < ITEMS) sort_in_thread<2 * RUN>(words, length);
}

//: merge_in_thread
// Sorts words that rise and then fall.
template <int GAP = ITEMS / 2, class Word>
__device__ __forceinline__ void merge_in_thread(Word (&words)[ITEMS]) {
#pragma unroll
  for (int i = 0; i < ITEMS; i++) {
    if ((i & GAP) == 0) compare_exchange(words[i], words[i | GAP]);
  }
  if constexpr (GAP > 1) merge_in_thread<GAP / 2>(words);
}

//: merge_across_threads
// One step between the threads whose numbers differ in some bits. The first step of a merge is MIRRORED, so
// every run ascends, and padding never leaves the end of its row.
template <bool MIRRORED, class Word, class Slots>
__device__ __forceinline__ void merge_across_threads(Word (&words)[ITEMS], Slots& slots, u32 bits, bool has_elements) {
  const u32 partner = threadIdx.x ^ bits;
  const bool is_first = threadIdx.x < partner;
  if (bits >= 32) {
    __syncthreads();
#pragma unroll
    for (int i = 0; i < ITEMS; i++) slots.set(threadIdx.x * ITEMS, words[i], i);
    __syncthreads();
#pragma unroll
    for (int i = 0; i < ITEMS; i++) {
      words[i] = first_or_last(words[i], slots.get(partner * ITEMS, MIRRORED ? ITEMS - 1 - i : i), is_first);
    }
  } else if (has_elements) {
#pragma unroll
    for (int i = 0; i < ITEMS / 2; i++) {
      const int j = ITEMS - 1 - i;
      const Word for_i = shuffled<XOR>(words[MIRRORED ? j : i], bits);
      const Word for_j = shuffled<XOR>(words[MIRRORED ? i : j], bits);
      words[i] = first_or_last(words[i], for_i, is_first);
      words[j] = first_or_last(words[j], for_j, is_first);
    }
  }
}

//: bitonic_sort
// Sorts some rows that follow one another, into the slots. Each has n words, and then padding up to its length.
// word_at gives the thread's i-th.
template <class Slots, class WordAt>
__device__ __forceinline__ void bitonic_sort(Slots& slots, u32 rows, u32 n, u32 log2_length, WordAt word_at) {
  const u32 length = 1 << log2_length, warp_start = threadIdx.x / 32 * 32 * ITEMS;
  const bool has_row = warp_start >> log2_length < rows, has_elements = has_row && (warp_start & (length - 1)) < n;

  decltype(slots.get(0)) words[ITEMS] = {};
  __syncthreads();
  if (has_row) {
#pragma unroll
    for (int i = 0; i < ITEMS; i++) words[i] = word_at(i);
  }
  if (has_elements) sort_in_thread(words, length);

#pragma unroll 1
  for (u32 threads = 2; threads * ITEMS <= length; threads *= 2) {
    merge_across_threads<true>(words, slots, threads - 1, has_elements);
#pragma unroll 1
    for (u32 gap = threads / 4; gap > 0; gap /= 2) merge_across_threads<false>(words, slots, gap, has_elements);
    if (has_elements) merge_in_thread(words);
  }

  __syncthreads();
  if (has_elements) {
#pragma unroll
    for (int i = 0; i < ITEMS; i++) slots.set(threadIdx.x * ITEMS, words[i], i);
  }
  __syncthreads();
}

//: RowPlaces
// Shares out the places of a block's rows among its threads, so that neighbouring ones reach neighbouring memory.
struct RowPlaces {
  u32 log2_rows, log2_length;
  bool is_columns;

  __device__ __forceinline__ u32 row(u32 e) const { return is_columns ? e & ((1 << log2_rows) - 1) : e >> log2_length; }
  __device__ __forceinline__ u32 place(u32 e) const {
    return is_columns ? e >> log2_rows : e & ((1 << log2_length) - 1);
  }

  // Visits the first n places of some rows.
  template <class Visit>
  __device__ __forceinline__ void for_each(u32 rows, u32 n, Visit visit) const {
#pragma unroll EMIT_UNROLL
    for (u32 first = 0; first < 1u << (log2_rows + log2_length); first += BLOCK) {
      const u32 e = first + threadIdx.x;
      if (row(e) < rows && place(e) < n) visit(row(e), place(e));
    }
  }
};
