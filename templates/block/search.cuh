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
