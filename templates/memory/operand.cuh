// An operand, as a table has it.

//: Operand
// An array's address, or else a scalar, which is read as an array with no strides.
struct alignas(16) Operand {
  u64 scalar[2];
  u64 address;
  template <class T>
  __device__ T& at(i64 offset) const { return ((T*)(address ? address : u64(scalar)))[offset]; }
};
