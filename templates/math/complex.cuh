// Complex arithmetic and order. Infinities and NaN come out as they do in NumPy, but no
// step overflows unless the result does.

//: has_nan
template <class T>
__device__ bool has_nan(Complex<T> z) { return z.real != z.real || z.imag != z.imag; }

//: has_infinity
template <class T>
__device__ bool has_infinity(Complex<T> z) { return is_infinite(z.real) || is_infinite(z.imag); }

//: all_finite
template <class T>
__device__ bool all_finite(Complex<T> z) { return is_finite(z.real) && is_finite(z.imag); }

//: larger_part
template <class T>
__device__ T larger_part(Complex<T> z) { return fmax(fabs(z.real), fabs(z.imag)); }

//: times_real
template <class T>
__device__ Complex<T> times_real(Complex<T> z, T x) { return {z.real * x, z.imag * x}; }

//: shifted
template <class T>
__device__ Complex<T> shifted(Complex<T> z, int exponent) { return {ldexp(z.real, exponent), ldexp(z.imag, exponent)}; }

//: safe_scale
// A power of 4 that takes z clear of overflow and of the subnormals. It is 1 for nearly all z.
template <class T>
__device__ T safe_scale(Complex<T> z) {
  constexpr bool single = sizeof(T) == 4;
  const T size = larger_part(z);
  constexpr T LARGE = single ? 0x1p124 : 0x1p1020, SMALL = single ? 0x1p-102 : 0x1p-968;
  return size > LARGE ? T(0x1p-4) : size < SMALL ? T(single ? 0x1p48 : 0x1p108) : T(1);
}

//: complex_conjugate
template <class T>
__device__ Complex<T> complex_conjugate(Complex<T> z) { return {z.real, -z.imag}; }

//: complex_abs
template <class T>
__device__ T complex_abs(Complex<T> z) { return float_hypot(z.real, z.imag); }

//: complex_angle
template <class T>
__device__ T complex_angle(Complex<T> z, bool in_degrees) { return float_angle(z.imag, z.real, in_degrees); }

//: complex_sign
template <class T>
__device__ Complex<T> complex_sign(Complex<T> z) {
  if (is_infinite(z.real) != is_infinite(z.imag)) {
    return is_infinite(z.real) ? Complex<T>{sign_of(z.real), 0} : Complex<T>{0, sign_of(z.imag)};
  }
  z = times_real(z, safe_scale(z));
  const T size = complex_abs(z);
  return size == 0 ? Complex<T>{0, 0} : Complex<T>{z.real / size, z.imag / size};
}

//: plain_product
template <class T>
__device__ Complex<T> plain_product(Complex<T> a, Complex<T> b) {
  return {a.real * b.real - a.imag * b.imag, a.real * b.imag + a.imag * b.real};
}

//: rescued_product
// Works out again the parts of a product in which a term overflowed.
template <class T>
__device__ __noinline__ Complex<T> rescued_product(Complex<T> a, Complex<T> b, Complex<T> plain) {
  const T down = sizeof(T) == 4 ? 0x1p-65 : 0x1p-513, up = 1 / down;
  const Complex<T> z = times_real(times_real(plain_product(times_real(a, down), times_real(b, down)), up), up);
  return {is_finite(plain.real) || is_nan(z.real) ? plain.real : z.real,
          is_finite(plain.imag) || is_nan(z.imag) ? plain.imag : z.imag};
}

//: complex_multiply
template <class T>
__device__ Complex<T> complex_multiply(Complex<T> a, Complex<T> b) {
  const Complex<T> plain = plain_product(a, b);
  return all_finite(plain) ? plain : rescued_product(a, b, plain);
}

//: complex_square
template <class T>
__device__ Complex<T> complex_square(Complex<T> z) { return complex_multiply(z, z); }

//: complex_divide
// Smith's method (1962), which divides through by the divisor's larger part.
template <class T>
__device__ Complex<T> complex_divide(Complex<T> a, Complex<T> b) {
  if (b.real == 0 && b.imag == 0) return {a.real / T(0), a.imag / T(0)};
  const T a_scale = safe_scale(a), b_scale = safe_scale(b);
  a = times_real(a, a_scale);
  b = times_real(b, b_scale);
  const bool wide = fabs(b.real) >= fabs(b.imag);
  const T large = wide ? b.real : b.imag, small = wide ? b.imag : b.real;
  const T slope = small / large;
  const Complex<T> top = wide ? Complex<T>{a.real + a.imag * slope, a.imag - a.real * slope}
                              : Complex<T>{a.real * slope + a.imag, a.imag * slope - a.real};
  const Complex<T> quotient = times_real(top, 1 / (large + small * slope));
  return a_scale == b_scale ? quotient : times_real(quotient, b_scale / a_scale);
}

//: complex_reciprocal
template <class T>
__device__ Complex<T> complex_reciprocal(Complex<T> z) {
  const T scale = safe_scale(z);
  z = times_real(z, scale);
  const bool wide = fabs(z.real) >= fabs(z.imag);
  const T large = wide ? z.real : z.imag, small = wide ? z.imag : z.real;
  const T slope = small / large, bottom = large + small * slope;
  return times_real(Complex<T>{(wide ? 1 : slope) / bottom, -(wide ? slope : 1) / bottom}, scale);
}

//: complex_round
template <class T>
__device__ Complex<T> complex_round(Complex<T> z, i64 decimals) {
  return {float_round(z.real, decimals), float_round(z.imag, decimals)};
}

//: complex_to_number
template <class T>
__device__ Complex<T> complex_to_number(Complex<T> z, T for_nan, T high, T low) {
  return {float_to_number(z.real, for_nan, high, low), float_to_number(z.imag, for_nan, high, low)};
}

//: complex_equal
template <class T>
__device__ bool complex_equal(Complex<T> a, Complex<T> b) { return a.real == b.real && a.imag == b.imag; }

//: complex_close
template <class T>
__device__ bool complex_close(Complex<T> a, Complex<T> b, T rtol, T atol, bool equal_nan) {
  return complex_equal(a, b) || (all_finite(b) && complex_abs(a - b) <= atol + rtol * complex_abs(b)) ||
         (equal_nan && has_nan(a) && has_nan(b));
}

//: complex_less
// The real parts decide, and then the imaginary ones.
template <class T>
__device__ bool complex_less(Complex<T> a, Complex<T> b) {
  return !has_nan(a) && !has_nan(b) && (a.real == b.real ? a.imag < b.imag : a.real < b.real);
}

//: complex_at_most
template <class T>
__device__ bool complex_at_most(Complex<T> a, Complex<T> b) { return complex_less(a, b) || complex_equal(a, b); }

//: complex_min
template <class T>
__device__ Complex<T> complex_min(Complex<T> a, Complex<T> b) { return has_nan(a) || complex_at_most(a, b) ? a : b; }

//: complex_max
template <class T>
__device__ Complex<T> complex_max(Complex<T> a, Complex<T> b) { return has_nan(a) || complex_at_most(b, a) ? a : b; }

//: complex_number_min
template <class T>
__device__ Complex<T> complex_number_min(Complex<T> a, Complex<T> b) {
  return has_nan(b) || complex_at_most(a, b) ? a : b;
}

//: complex_number_max
template <class T>
__device__ Complex<T> complex_number_max(Complex<T> a, Complex<T> b) {
  return has_nan(b) || complex_at_most(b, a) ? a : b;
}

//: complex_clip
// Unlike the comparisons, NumPy's clip overlooks a NaN in a bound's imaginary part.
template <class T>
__device__ Complex<T> complex_clip(Complex<T> z, Complex<T> low, Complex<T> high) {
  if (!has_nan(z) && !(z.real == low.real ? z.imag > low.imag : z.real > low.real)) z = low;
  return has_nan(z) || (z.real == high.real ? z.imag < high.imag : z.real < high.real) ? z : high;
}
