// Searches of a row that is in order.

//: SearchTree
// The top of a binary search, in shared memory. It cuts the row into equal parts, and has the last key of each but
// the last. A level's nodes follow one another, which spreads them over the banks.
template <class Order, bool RIGHT>
struct SearchTree {
  using Key = typename Order::Key;
  static constexpr int NODES = 32768 / sizeof(Key), GUESSES = 5;

  Key* nodes;
  index_t n;
  u32 levels;

  __device__ static bool comes_before(Key key, Key wanted) { return RIGHT ? key <= wanted : key < wanted; }
  __device__ index_t part_length() const { return (n >> levels) + 1; }
  __device__ Key& key_before(u32 part) const { return nodes[((1u << levels) + part) >> __popc(part ^ (part - 1))]; }

  // Past its end the row repeats its last key.
  template <class OrderedRow>
  __device__ __forceinline__ void build(const OrderedRow& row) const {
    for (u32 part = threadIdx.x + 1; part < 1u << levels; part += BLOCK) {
      key_before(part) = Order::key_of(row.bits(int_min<index_t>(part * part_length(), n) - 1));
    }
    __syncthreads();
  }

  __device__ __forceinline__ void find_parts(u32 (&parts)[ITEMS], const Key (&wanted)[ITEMS]) const {
#pragma unroll
    for (int k = 0; k < ITEMS; k++) parts[k] = 1;
#pragma unroll 2
    for (u32 level = 0; level < levels; level++) {
#pragma unroll
      for (int k = 0; k < ITEMS; k++) parts[k] = 2 * parts[k] + comes_before(nodes[parts[k]], wanted[k]);
    }
#pragma unroll
    for (int k = 0; k < ITEMS; k++) parts[k] -= 1u << levels;
  }

  // Each sector that it loads costs more than all the tree. A part's keys are about evenly spaced as a rule, so
  // it first guesses by interpolation, which takes it to the right sector in a step or two.
  template <class OrderedRow>
  __device__ __forceinline__ index_t find_in_part(const OrderedRow& row, u32 part, Key wanted) const {
    index_t low = int_min<index_t>(part * part_length(), n), high = int_min(low + part_length() - 1, n);
    int guesses = high - low > 3 && part > 0 && part + 1 < 1u << levels ? GUESSES : 0;
    Key below = guesses ? key_before(part) : 0, above = guesses ? key_before(part + 1) : 0;
    while (low < high) {
      index_t step = (high - low) / 2;
      if (guesses-- > 0) {
        // The place is between two keys, so where those are neighbours the guess is the middle.
        const float share = __fdividef(float(wanted - below) + (RIGHT ? 0.5f : -0.5f), float(above - below));
        step = int_min(saturate<index_t>(share * float(high - low)), high - low - 1);
      }
      const Key key = Order::key_of(row.bits(low + step));
      if (guesses == GUESSES - 1 && (key == below || key == above)) guesses = 0;  // equal keys are not evenly spaced
      if (comes_before(key, wanted)) low += step + 1, below = key;
      else high = low + step, above = key;
    }
    return low;
  }
};
