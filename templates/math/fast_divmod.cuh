// Division by a size that the host knows.

//: FastDivmod
// Divides by an axis's size with a multiply and a shift, which the host works out.
struct FastDivmod {
  index_t size, magic;
  u32 shift;
  __device__ u32 divide(u32 i) const { return (__umulhi(i, magic) + i) >> shift; }
  __device__ u64 divide(u64 i) const { return (__umul64hi(i, magic) + i) >> shift; }
};

//: SmallDivmod
// Divides numbers below 2^16 by one of up to 2^15, with just a multiply.
struct alignas(8) SmallDivmod {
  u32 size, magic;
  __device__ u32 divide(u32 i) const { return __umulhi(2 * i, magic); }
};
