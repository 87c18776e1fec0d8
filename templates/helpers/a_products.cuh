// A product of floats keeps its power of 2 apart, so that no group of its terms can overflow or underflow.

//: binade_of
// The exponent of x, kept to those whose inverse is a normal number.
__device__ __forceinline__ i32 binade_of(float x) { return int_min<i32>(__float_as_uint(x) >> 23 & 255, 253) - 127; }
__device__ __forceinline__ i32 binade_of(double x) { return int_min<i32>(__double_as_longlong(x) >> 52 & 2047, 2045) - 1023; }
template <class T>
__device__ __forceinline__ i32 binade_of(Complex<T> z) { return int_max(binade_of(z.real), binade_of(z.imag)); }

//: without_binade
__device__ __forceinline__ float without_binade(float x, i32 binade) { return x * __uint_as_float((127 - binade) << 23); }
__device__ __forceinline__ double without_binade(double x, i32 binade) {
  const u64 bits = u64(1023 - binade) << 52;
  double scale;
  memcpy(&scale, &bits, sizeof scale);
  return x * scale;
}
template <class T>
__device__ __forceinline__ Complex<T> without_binade(Complex<T> z, i32 binade) {
  return complex_of(without_binade(z.real, binade), without_binade(z.imag, binade));
}
template <class T>
__device__ __forceinline__ T without_binade(T x) { return without_binade(x, binade_of(x)); }

//: add_binades
// The sum stops short of wrapping round. With 64 bits, a scan of float32 would take twice the registers.
__device__ __forceinline__ i32 add_binades(i32 a, i32 b, i32 c) { return int_max(-1000000000, int_min(a + b + c, 1000000000)); }

//: with_binade
template <class T>
__device__ __forceinline__ T with_binade(T x, i32 binade) { return ldexp(x, binade); }
template <class T>
__device__ __forceinline__ Complex<T> with_binade(Complex<T> z, i32 binade) {
  return complex_of(ldexp(z.real, binade), ldexp(z.imag, binade));
}
