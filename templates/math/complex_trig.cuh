// Complex trigonometry, with the branch cuts and special values of C99's Annex G. Where
// that leaves a sign open, it is NumPy's on Linux.

//: swapped
// Most circular functions are the hyperbolic ones, mirrored in the diagonal.
__device__ inline c128 swapped(c128 z) { return {z.imag, z.real}; }

//: cosh_and_sinh
// cosh(x) * z.real and sinh(x) * z.imag.
__device__ inline c128 cosh_and_sinh(double x, c128 z) {
  if (fabs(x) > 709) return times_huge_exp({z.real, x < 0 ? -z.imag : z.imag}, fabs(x), -1);
  return {cosh(x) * z.real, sinh(x) * z.imag};
}

//: complex_sinh
__device__ inline c128 complex_sinh(c128 z) {
  const double x = z.real, y = z.imag;
  if (x != x && y == 0) return z;
  if (!is_finite(y) && (x == 0 || is_infinite(x))) return {x == 0 ? x : fabs(x), not_a_number()};
  return swapped(cosh_and_sinh(x, swapped(unit_at(y))));
}

//: complex_cosh
__device__ inline c128 complex_cosh(c128 z) {
  const double x = z.real, y = z.imag;
  if (x != x && y == 0) return z;
  if (!is_finite(y) && x == 0) return {not_a_number(), 0};
  if (!is_finite(y) && is_infinite(x)) return {infinity(), not_a_number()};
  return cosh_and_sinh(x, unit_at(y));
}

//: complex_tanh
__device__ inline c128 complex_tanh(c128 z) {
  const double x = z.real, y = z.imag;
  if (x != x && y == 0) return z;
  if (!is_finite(y) && is_infinite(x)) return {copysign(1.0, x), copysign(0.0, y)};
  if (!is_finite(y)) return {x == 0 ? x : not_a_number(), not_a_number()};
  const c128 unit = unit_at(y);
  if (fabs(x) > 20) return {copysign(1.0, x), 4 * unit.real * unit.imag * exp(-2 * fabs(x))};
  // (sinh x cosh x + i sin y cos y) / (sinh² x + cos² y), with one exponential and no cancelling.
  const double e = expm1(2 * fabs(x));
  const double q = 4 * fma(e, unit.real, unit.real);
  const double bottom = fma(e, e, q * unit.real);
  return {copysign(fma(e, e, 2 * e) / bottom, x), q * unit.imag / bottom};
}

//: complex_sin
__device__ inline c128 complex_sin(c128 z) { return swapped(complex_sinh(swapped(z))); }

//: complex_cos
__device__ inline c128 complex_cos(c128 z) { return complex_cosh({-z.imag, z.real}); }

//: complex_tan
__device__ inline c128 complex_tan(c128 z) { return swapped(complex_tanh(swapped(z))); }

//: complex_sinc
template <class T>
__device__ Complex<T> complex_sinc(Complex<T> z) {
  if (z.real == 0 && z.imag == 0) return {1, 0};
  const c128 angle = complex_as<double>(plain_product(Complex<T>{T(PI), 0}, z));
  if (fabs(angle.imag) <= 709 || !all_finite(angle)) return complex_as<T>(complex_divide(complex_sin(angle), angle));
  const c128 unit = unit_at(angle.real), direction = {unit.imag, angle.imag < 0 ? -unit.real : unit.real};
  return complex_as<T>(times_huge_exp(complex_divide(direction, angle), fabs(angle.imag), -1));
}

//: inverse_sine
// For asin(|x| + i|y|): a number that is to |x| as its real part's cosine is to its sine,
// and its imaginary part. These are Kahan's products of roots (1987), in which nothing cancels.
__device__ inline c128 inverse_sine(c128 z) {
  const double x = fabs(z.real), y = fabs(z.imag);
  if (larger_part(z) > 0x1p28) return {y, log_abs(z) + LN2};
  const c128 below = complex_sqrt(c128{1 - x, y}), above = complex_sqrt(c128{1 + x, y});
  const double across = fma(below.real, above.real, below.imag * above.imag);
  return {x == 0 ? 1 : across, asinh(fma(below.real, above.imag, below.imag * above.real))};
}

//: complex_asin
__device__ inline c128 complex_asin(c128 z) {
  const c128 parts = inverse_sine(z);
  return {atan2(z.real, parts.real), copysign(parts.imag, is_nan(z.imag) ? z.real : z.imag)};
}

//: complex_acos
__device__ inline c128 complex_acos(c128 z) {
  const c128 parts = inverse_sine(z);
  return {atan2(parts.real, z.real), copysign(parts.imag, is_nan(z.imag) ? -1 : -z.imag)};
}

//: complex_asinh
__device__ inline c128 complex_asinh(c128 z) { return swapped(complex_asin(swapped(z))); }

//: complex_acosh
__device__ inline c128 complex_acosh(c128 z) {
  const c128 parts = inverse_sine(z);
  return {parts.imag, is_nan(z.imag) ? z.imag : copysign(atan2(parts.real, z.real), z.imag)};
}

//: complex_atanh
__device__ inline c128 complex_atanh(c128 z) {
  const double x = fabs(z.real), y = fabs(z.imag);
  c128 w;
  if (has_infinity(z)) {
    w = {0, y != y ? y : PI / 2};
  } else if (x == 0) {
    w = {0, atan(y)};
  } else if (larger_part(z) > 0x1p60 && !has_nan(z)) {
    w = {complex_reciprocal(c128{x, y}).real, PI / 2};
  } else {
    const double gap = 1 - x;
    w.real = gap == 0 && y < 0x1p-60 ? (LN2 - log(y)) / 2 : log1p(4 * x / fma(gap, gap, y * y)) / 4;
    w.imag = atan2(2 * y, 0 - squares_plus(fmax(x, y), fmin(x, y), -1.0)) / 2 + 0 * x;
  }
  return {copysign(w.real, z.real), copysign(w.imag, z.imag)};
}

//: complex_atan
__device__ inline c128 complex_atan(c128 z) { return swapped(complex_atanh(swapped(z))); }
