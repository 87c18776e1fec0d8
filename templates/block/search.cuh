// Binary searches of a row that is in order, for ITEMS keys at a time.

//: SearchTree
// The top of the search, in shared memory. Each level's nodes follow one another, which spreads them over the banks.
template <class Order, bool RIGHT>
struct SearchTree {
  using Key = typename Order::Key;
  Key nodes[32768 / sizeof(Key)];

  __device__ static bool comes_before(Key key, Key wanted) { return RIGHT ? key <= wanted : key < wanted; }

  // The tree has the last key of each part of the row but the last. Past its end the row repeats its last key.
  template <class OrderedRow>
  __device__ __forceinline__ void build(const OrderedRow& row, index_t n, u32 levels, index_t part) {
    for (u32 i = threadIdx.x + 1; i < 1u << levels; i += BLOCK) {
      const u32 height = __popc(i ^ (i - 1));
      nodes[((1u << levels) + i) >> height] = Order::key_of(row.bits(int_min<index_t>(i * part, n) - 1));
    }
    __syncthreads();
  }

  // Gives the place of each wanted key in its own row, which must be the tree's if that has any levels.
  template <class OrderedRows>
  __device__ __forceinline__ void find(index_t (&places)[ITEMS], const Key (&wanted)[ITEMS], const OrderedRows& rows,
                                       index_t n, u32 levels, index_t part) const {
    u32 node[ITEMS];
#pragma unroll
    for (int k = 0; k < ITEMS; k++) node[k] = 1;
#pragma unroll 1
    for (u32 level = 0; level < levels; level++) {
#pragma unroll
      for (int k = 0; k < ITEMS; k++) node[k] = 2 * node[k] + comes_before(nodes[node[k]], wanted[k]);
    }
#pragma unroll
    for (int k = 0; k < ITEMS; k++) places[k] = (node[k] - (1u << levels)) * part;

#if TMODE == 1
    if (part > 16 && levels > 2) {
      for (int k = 0; k < ITEMS; k++) {
        const u32 i = node[k] - (1u << levels);
        const auto sample = [&](u32 j) { return nodes[((1u << levels) + j) >> __popc(j ^ (j - 1))]; };
        index_t low = int_min(places[k], n), high = int_min(places[k] + part - 1, n);
        int guesses = i > 0 && i + 1 < 1u << levels ? 5 : 0;
        Key below = sample(int_max(i, 1u)), above = sample(int_min(i + 1, (1u << levels) - 1));
        while (low < high) {
          const float share = guesses-- > 0 ? __fdividef(float(wanted[k] - below), float(above - below)) : 0.5f;
          const index_t probe = low + int_min<index_t>(share * float(high - low), high - low - 1);
          const Key key = Order::key_of(rows[k].bits(probe));
          if (comes_before(key, wanted[k])) low = probe + 1, below = key;
          else high = probe, above = key;
        }
        places[k] = low;
      }
      return;
    }
#endif
#pragma unroll 1
    for (index_t left = part; left > 1; left -= left / 2) {
      Key bits[ITEMS];
#pragma unroll
      for (int k = 0; k < ITEMS; k++) bits[k] = rows[k].bits(int_min(places[k] + left / 2, n) - 1);
#pragma unroll
      for (int k = 0; k < ITEMS; k++) places[k] += comes_before(Order::key_of(bits[k]), wanted[k]) ? left / 2 : 0;
    }
#pragma unroll
    for (int k = 0; k < ITEMS; k++) places[k] = int_min(places[k], n);
  }
};
