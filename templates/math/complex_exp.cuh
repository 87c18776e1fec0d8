// Complex roots, exponentials and logarithms, with the branch cuts and special values of
// C99's Annex G. Where that leaves a sign open, it is NumPy's on Linux.

//: complex_sqrt
template <class T>
__device__ Complex<T> complex_sqrt(Complex<T> z) {
  const T x = z.real, y = z.imag;
  if (is_infinite(y)) return {infinity(), y};
  if (x == 0 && y == 0) return {0, y};
  const T scale = safe_scale(z);
  z = times_real(z, scale);
  T large = is_infinite(x) ? fabs(x) : sqrt((fabs(z.real) + complex_abs(z)) / 2);
  if (scale != 1) large /= sqrt(scale);
  const T small = fabs(y) / (2 * large);
  return {x < 0 ? small : large, copysign(x < 0 ? large : small, y)};
}

//: complex_rsqrt
__device__ inline c128 complex_rsqrt(c128 z) {
  if (z.real == 0 && z.imag == 0) return {infinity(), -z.imag};
  if (has_infinity(z)) return {0, -copysign(0.0, z.imag)};
  return complex_reciprocal(complex_sqrt(z));
}

//: unit_at
// The point of the unit circle at an angle.
template <class T>
__device__ Complex<T> unit_at(T angle) {
  Complex<T> z;
  sincos(angle, &z.imag, &z.real);
  return z;
}

//: times_huge_exp
// z * exp(x) * 2**shift, for an x so large that exp(x) alone might overflow.
__device__ __noinline__ inline c128 times_huge_exp(c128 z, double x, int shift) {
  x = fmin(x, 2000.0);
  const double whole = floor(x * LOG2E), rest = fma(-whole, LN2_REST, fma(-whole, LN2, x));
  return times_real(shifted(z, int(whole) + shift), exp(rest));
}

//: times_exp
template <class T>
__device__ Complex<T> times_exp(Complex<T> z, T x) {
  if (x > (sizeof(T) == 4 ? 88 : 709)) return complex_as<T>(times_huge_exp(complex_as<double>(z), x, 0));
  return times_real(z, exp(x));
}

//: complex_exp
template <class T>
__device__ Complex<T> complex_exp(Complex<T> z) {
  const T x = z.real, y = z.imag;
  if (x != x && y == 0) return z;
  if (is_infinite(x) && !is_finite(y)) return x < 0 ? Complex<T>{0, copysign(T(0), y)} : Complex<T>{x, not_a_number()};
  return times_exp(unit_at(y), x);
}

//: complex_exp2
template <class T>
__device__ Complex<T> complex_exp2(Complex<T> z) { return complex_exp(times_real(z, T(LN2))); }

//: complex_expm1
__device__ inline c128 complex_expm1(c128 z) {
  const c128 unit = unit_at(z.imag);
  const c128 plain = times_exp(unit, z.real) - c128{1, 0};
  if (all_finite(z) && larger_part(plain) > 0.75) return plain;
  const double half = sin(z.imag / 2);
  return {fma(expm1(z.real), unit.real, -2 * half * half), exp(z.real) * unit.imag};
}

//: squares_plus
// x*x + y*y + c, without the roundings that cancelling would magnify.
template <class T>
__device__ T squares_plus(T x, T y, T c) {
  const T xx = x * x, yy = y * y;
  const T sum = c + xx, used = sum - c;
  const T lost = (c - (sum - used)) + (xx - used);
  return (sum + yy) + (lost + (fma(x, x, -xx) + fma(y, y, -yy)));
}

//: log_abs
template <class T>
__device__ T log_abs(Complex<T> z) {
  if (has_infinity(z)) return infinity();
  if (has_nan(z)) return not_a_number();
  const T large = larger_part(z), small = fmin(fabs(z.real), fabs(z.imag));
  if (large >= T(0.5) && large <= 2) return log1p(squares_plus(large, small, T(-1))) / 2;
  if (large > T(0x1p-50) && large < T(0x1p50)) return log(fma(large, large, small * small)) / 2;
  return log(large) + (small == 0 ? small : log1p(float_square(small / large)) / 2);
}

//: complex_log
template <class T>
__device__ Complex<T> complex_log(Complex<T> z) { return {log_abs(z), atan2(z.imag, z.real)}; }

//: complex_log2
__device__ inline c128 complex_log2(c128 z) { return times_real(complex_log(z), LOG2E); }

//: complex_log10
__device__ inline c128 complex_log10(c128 z) { return times_real(complex_log(z), 0.4342944819032518); }

//: complex_log1p
__device__ inline c128 complex_log1p(c128 z) {
  const c128 sum = {1 + z.real, z.imag};
  const bool is_small = z.real > -0.5 && larger_part(z) < 1;
  return {is_small ? log1p(squares_plus(z.real, z.imag, 2 * z.real)) / 2 : log_abs(sum), atan2(sum.imag, sum.real)};
}
