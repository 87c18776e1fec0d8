// Which lanes of a warp have the same value.

//: lanes_with_digit
// A vote for each bit is several times as quick as CUDA's own match, whose time grows with the different digits.
template <int BITS>
__device__ __forceinline__ u32 lanes_with_digit(u32 digit) {
#ifdef __CUDA_ARCH__
  u32 lanes = ~0u;
#pragma unroll
  for (int bit = 0; bit < BITS; bit++) {
    u32 alike;
    asm volatile("{.reg .pred p; .reg .b32 t; and.b32 t, %1, %2; setp.ne.u32 p, t, 0;"
                 "vote.sync.ballot.b32 %0, p, 0xffffffff; @!p not.b32 %0, %0;}"
                 : "=r"(alike) : "r"(digit), "r"(1u << bit));
    lanes &= alike;
  }
  return lanes;
#else
  return __match_any_sync(~0u, digit);
#endif
}
