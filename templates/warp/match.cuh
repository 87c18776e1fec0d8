// Which lanes of a warp have the same value.

//: lanes_with_digit
// A vote for each bit is several times as quick as CUDA's own match, whose time grows with the different digits.
template <int BITS>
__device__ __forceinline__ u32 lanes_with_digit(u32 digit) {
#ifdef __CUDA_ARCH__
  // ptxas makes predicates of a register's bits in one instruction. With seven at once it can fail to allocate them.
  const u32 nibbles[] = {digit, recomputed(digit >> 4)};
  // The integer units bound a sort, and a multiplication complements a vote without them. Every grid has one row.
  const u32 minus_one = 0 - gridDim.y;
  u32 alike[BITS];
#pragma unroll
  for (int bit = 0; bit < BITS; bit++) {
    asm volatile("{.reg .pred p; .reg .b32 t; and.b32 t, %1, %2; setp.ne.u32 p, t, 0;"
                 "vote.sync.ballot.b32 %0, p, 0xffffffff; @!p mad.lo.u32 %0, %0, %3, %3;}"
                 : "=r"(alike[bit]) : "r"(nibbles[bit / 4]), "r"(1u << bit % 4), "r"(minus_one));
  }
  u32 lanes = alike[0] & alike[1];
#pragma unroll
  for (int bit = 2; bit < BITS; bit += 2) {
    asm("lop3.b32 %0, %0, %1, %2, 0x80;" : "+r"(lanes) : "r"(alike[bit]), "r"(alike[bit + 1]));
  }
  return lanes;
#else
  return __match_any_sync(~0u, digit);
#endif
}

//: any_in_warp
__device__ __forceinline__ bool any_in_warp(bool holds) {
#ifdef __CUDA_ARCH__
  return __any_sync(~0u, holds);
#else
  return __match_any_sync(~0u, holds) != ~0u || holds;
#endif
}
