// A product of floats keeps its power of 2 apart, so that no group of its terms can overflow or underflow.

//: binade_of
// The exponent of x, kept to those whose inverse is a normal number.
__device__ __forceinline__ i32 binade_of(float x) { return int_min<i32>(__float_as_uint(x) >> 23 & 255, 253) - 127; }
__device__ __forceinline__ i32 binade_of(double x) {
  return int_min<i32>(__double_as_longlong(x) >> 52 & 2047, 2045) - 1023;
}
template <class T>
__device__ __forceinline__ i32 binade_of(Complex<T> z) { return int_max(binade_of(z.real), binade_of(z.imag)); }

//: shifted_binade
// x times 2**n, which must be a normal number.
__device__ __forceinline__ float shifted_binade(float x, i32 n) { return x * __uint_as_float((127 + n) << 23); }
__device__ __forceinline__ double shifted_binade(double x, i32 n) {
  const u64 bits = u64(1023 + n) << 52;
  double scale;
  memcpy(&scale, &bits, sizeof scale);
  return x * scale;
}
template <class T>
__device__ __forceinline__ Complex<T> shifted_binade(Complex<T> z, i32 n) {
  return complex_of(shifted_binade(z.real, n), shifted_binade(z.imag, n));
}

//: without_binade
template <class T>
__device__ __forceinline__ T without_binade(T x) { return shifted_binade(x, -binade_of(x)); }

//: add_binades
// The sum stops short of wrapping round. With 64 bits, a scan of float32 would take twice the registers.
__device__ __forceinline__ i32 add_binades(i32 a, i32 b, i32 c) {
  return int_max(-1000000000, int_min(a + b + c, 1000000000));
}

//: with_binade
// ldexp branches four ways, since it cannot count on a mantissa that is near 1.
template <class T>
__device__ __forceinline__ T with_binade(T x, i32 binade) {
  constexpr i32 LIMIT = sizeof(T) == 4 ? 252 : 2044;
  binade = int_max(-LIMIT, int_min(binade, LIMIT));
  return shifted_binade(shifted_binade(x, binade >> 1), binade - (binade >> 1));
}
template <class T>
__device__ __forceinline__ Complex<T> with_binade(Complex<T> z, i32 binade) {
  return complex_of(with_binade(z.real, binade), with_binade(z.imag, binade));
}
