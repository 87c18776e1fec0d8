// Conversions that a C cast gets wrong.

//: saturate
// C leaves a float beyond an integer type's range undefined.
template <class T, class F>
__device__ T saturate(F x) {
  const T low = T(-1) < T(0) ? T(~0ULL << (8 * sizeof(T) - 1)) : T(0), high = T(~low);
  return x != x ? T(0) : x <= F(low) ? low : x >= F(high) ? high : T(x);
}

//: round_to_odd
// Keeps a double from meeting a false tie when it is rounded again, to float16.
__device__ inline float round_to_odd(double x) {
  const float nearest = float(x);
  if (double(nearest) == x || x != x) return nearest;
  return __uint_as_float((__float_as_uint(nearest) - (fabs(double(nearest)) > fabs(x))) | 1);
}

//: same_bits
template <class T, class F>
__device__ __forceinline__ T same_bits(F x) {
  T result;
  memcpy(&result, &x, sizeof(T));
  return result;
}

//: complex_of
// NVRTC 12.9 crashes on braces that are not constant, in a choice or after a comma inside other braces.
template <class T>
__device__ Complex<T> complex_of(T real, T imag) { return {real, imag}; }

//: complex_as
template <class T, class U>
__device__ Complex<T> complex_as(Complex<U> z) { return {T(z.real), T(z.imag)}; }

//: complex_truth
template <class T>
__device__ bool complex_truth(Complex<T> z) { return z.real != 0 || z.imag != 0; }
