// The arithmetic of indices inside a gufunc's core.

//: quotient_of
// The divisor is positive.
__device__ __forceinline__ i64 quotient_of(i64 a, i64 b) { return (a < 0 ? a - b + 1 : a) / b; }

//: quotient_by
__device__ __forceinline__ i64 quotient_by(i64 a, i64 b) { return b > 0 ? (a < 0 ? a - b + 1 : a) / b : 0; }

//: remainder_by
__device__ __forceinline__ i64 remainder_by(i64 a, i64 b) {
  if (0 <= a && a < b) return a;  // as it is everywhere but in the border of a padded array
  const i64 left = b > 0 ? a % b : 0;
  return left < 0 ? left + b : left;
}

//: product_of
__device__ __forceinline__ i64 product_of(i64 a, i64 b) { return a * b; }

//: from_end
__device__ __forceinline__ i64 from_end(i64 index, i64 size) { return index < 0 ? index + size : index; }
