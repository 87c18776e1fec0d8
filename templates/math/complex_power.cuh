// Complex powers. exp(b * log(a)) magnifies an error in the logarithm by the size of that
// product, so the logarithm is taken with more digits than the result has.

//: Wide
// A number that is the sum of two doubles (Dekker, 1971).
struct Wide {
  double high, low;
  __device__ Wide(double x = 0, double rest = 0) : high(x + rest), low(rest - (high - x)) {}
  __device__ Wide operator-(Wide b) const { return *this + Wide(-b.high, -b.low); }
  __device__ Wide operator+(Wide b) const {
    const double sum = high + b.high, used = sum - high;
    return {sum, (high - (sum - used)) + (b.high - used) + (low + b.low)};
  }
  __device__ Wide operator*(Wide b) const {
    const double product = high * b.high;
    return {product, fma(high, b.high, -product) + (high * b.low + low * b.high)};
  }
  __device__ Wide operator/(Wide b) const {
    const double quotient = high / b.high;
    return {quotient, (*this - b * quotient).high / b.high};
  }
};

//: wide_log
// The logarithm of a finite z that is not 0, to about 75 bits.
__device__ inline Complex<Wide> wide_log(c128 z) {
  // Doublings and quarter turns bring z near 1.
  const int doublings = exponent_of(larger_part(z)) - (mantissa_of(larger_part(z)) < 0.6);
  const double turns = rint(atan2(z.imag, z.real) * (2 / PI));
  z = plain_product(shifted(z, -doublings), c128{1 - fabs(turns), fabs(turns) == 1 ? -turns : 0});

  // There, log z = 2 (s + s³/3 + s⁵/5 + ...) for s = (z - 1) / (z + 1), and |s| < 1/2.
  const Wide x = z.real, y = z.imag;
  const Wide bottom = (x + 1) * (x + 1) + y * y;
  const Complex<Wide> s = {((x - 1) * (x + 1) + y * y) / bottom, y * 2 / bottom};
  const Complex<Wide> square = plain_product(s, s);
  c128 tail = {};
#pragma unroll
  for (int n = 71; n > 21; n -= 2) {
    tail = plain_product(tail, c128{square.real.high, square.imag.high}) + c128{2.0 / n, 0};
  }
  Complex<Wide> sum = {tail.real, tail.imag};
#pragma unroll 1
  for (int n = 21; n > 0; n -= 2) {
    sum = plain_product(sum, square);
    sum.real = sum.real + Wide(2) / n;
  }
  const Wide ln2(LN2, LN2_REST), quarter_turn(PI / 2, 6.123233995736766e-17);
  return plain_product(sum, s) + Complex<Wide>{ln2 * doublings, quarter_turn * turns};
}

//: infinite_product
// C99's product, in which an infinity times anything but 0 stays infinite.
__device__ inline c128 infinite_product(c128 a, c128 b) {
  const c128 plain = complex_multiply(a, b);
  if (plain.real == plain.real || plain.imag == plain.imag || (!has_infinity(a) && !has_infinity(b))) return plain;
  const auto direction = [](c128 z) {
    if (has_infinity(z)) {
      return c128{copysign(1.0 * is_infinite(z.real), z.real), copysign(1.0 * is_infinite(z.imag), z.imag)};
    }
    return complex_to_number(z, 0.0, 0.0, 0.0);
  };
  return times_real(plain_product(direction(a), direction(b)), double(infinity()));
}

//: general_power
template <bool NEEDS_WIDE>
__device__ __noinline__ c128 general_power(c128 a, c128 b) {
  const c128 rough = infinite_product(b, complex_log(a));
  if (!NEEDS_WIDE || !all_finite(rough) || fabs(rough.real) > 2000 || larger_part(b) > 0x1p900) {
    return complex_exp(rough);
  }
  const Complex<Wide> t = plain_product(Complex<Wide>{b.real, b.imag}, wide_log(a));
  // Wide loses the sign of a zero.
  const c128 unit = t.imag.high == 0 ? c128{1, rough.imag} : plain_product(unit_at(t.imag.high), unit_at(t.imag.low));
  return times_exp(c128{fma(unit.real, t.real.low, unit.real), unit.imag * (1 + t.real.low)}, t.real.high);
}

//: whole_power
// Multiplies in NumPy's order, so that small Gaussian integers give exact results.
template <class T>
__device__ Complex<T> whole_power(Complex<T> z, int n) {
  if (n == 2) return plain_product(z, z);
  if (n == 3) return plain_product(z, plain_product(z, z));
  Complex<T> result = {1, 0};
  for (int rest = n < 0 ? -n : n; rest > 0; rest >>= 1, z = plain_product(z, z)) {
    if (rest & 1) result = plain_product(result, z);
  }
  return n < 0 ? complex_divide(Complex<T>{1, 0}, result) : result;
}

//: complex_power
template <class T>
__device__ Complex<T> complex_power(Complex<T> a, Complex<T> b) {
  if (b.real == 0 && b.imag == 0) return {1, 0};
  if (a.real == 0 && a.imag == 0) return b.real > 0 ? Complex<T>{0, 0} : Complex<T>{not_a_number(), not_a_number()};
  if (b.imag != 0 || !(fabs(b.real) < 100) || trunc(b.real) != b.real) {
    return complex_as<T>(general_power<sizeof(T) == 8>(complex_as<double>(a), complex_as<double>(b)));
  }
  const int n = b.real, exponent = all_finite(a) ? exponent_of(larger_part(a)) : 0;
  if (n == 1) return a;
  // Near the ends of the type's range, the powers of 2 are put in last.
  const bool is_safe = (magnitude_of(exponent) + 1) * magnitude_of(n) < (sizeof(T) == 4 ? 120 : 1000);
  return is_safe ? whole_power(a, n) : shifted(whole_power(shifted(a, -exponent), n), exponent * n);
}

//: complex_short_cut
template <class T>
__device__ Complex<T> complex_short_cut(Complex<T> z, T exponent) {
  return exponent == 2    ? complex_square(z)
         : exponent == 1  ? z
         : exponent == -1 ? complex_reciprocal(z)
                          : complex_sqrt(z);
}
