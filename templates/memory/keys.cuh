// How threads load the keys of a row. The skeleton defines a row, whose bits(i) computes one.

//: load_keys
// Takes N keys that are step apart. Those from end on repeat the last, so that no load needs a branch.
template <int N, class Key, class OrderedRow>
__device__ __forceinline__ void load_keys(Key (&bits)[N], const OrderedRow& row, offset_t first, int step,
                                          offset_t end, bool is_whole) {
  if (is_whole) {
    const OrderedRow own = row.from(first);
#pragma unroll
    for (int k = 0; k < N; k++) bits[k] = own.bits(k * step);
    asm volatile("");  // or the compiler makes one set of loads for both cases, and each then computes its address
  } else {
#pragma unroll
    for (int k = 0; k < N; k++) bits[k] = row.bits(int_min<offset_t>(first + k * step, end - 1));
  }
}

//: for_each_key
// Shares out some neighbouring keys among the threads of a block.
template <class OrderedRow, class Visit>
__device__ __forceinline__ void for_each_key(const OrderedRow& row, offset_t begin, offset_t end, Visit visit) {
  for (; begin + ITEMS * BLOCK <= end; begin += ITEMS * BLOCK) {
    decltype(row.bits(0)) bits[ITEMS];
    load_keys(bits, row, begin + offset_t(threadIdx.x), BLOCK, end, true);
#pragma unroll
    for (int k = 0; k < ITEMS; k++) visit(bits[k]);
  }

  constexpr int FEW = 4;
#pragma unroll 1
  for (offset_t first = begin + offset_t(threadIdx.x); first < end; first += FEW * BLOCK) {
    decltype(row.bits(0)) bits[FEW];
    load_keys(bits, row, first, BLOCK, end, false);
#pragma unroll
    for (int k = 0; k < FEW; k++) {
      if (first + k * BLOCK < end) visit(bits[k]);
    }
  }
}
