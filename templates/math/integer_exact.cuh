// Python's integer arithmetic, for weak values: each result says whether 64 bits were enough. T is i64 or u64.

//: Attempt
template <class T>
struct Attempt {
  T value;  // wrapped, if it failed
  bool failed;
};

//: or_fault
template <class T>
__device__ __forceinline__ T or_fault(Attempt<T> result, u32* status, u32 number, bool& failed) {
  if (result.failed) raise_fault(status, number);
  failed |= result.failed;
  return result.value;
}

//: exact_add
template <class T>
__device__ Attempt<T> exact_add(T a, T b) {
  const T sum = u64(a) + u64(b);
  return {sum, (sum < a) != is_negative(b)};
}

//: exact_sub
template <class T>
__device__ Attempt<T> exact_sub(T a, T b) {
  const T difference = u64(a) - u64(b);
  return {difference, (difference > a) != is_negative(b)};
}

//: exact_mul
template <class T>
__device__ Attempt<T> exact_mul(T a, T b) {
  const T low = u64(a) * u64(b);
  const u64 high = __umul64hi(a, b) - (is_negative(a) ? u64(b) : 0) - (is_negative(b) ? u64(a) : 0);
  return {low, high + is_negative(low) != 0};
}

//: exact_power
// The exponent is not negative.
template <class T>
__device__ Attempt<T> exact_power(T base, T exponent) {
  Attempt<T> result = {exponent & 1 ? base : T(1), false};
  while ((exponent >>= 1) != 0) {
    const Attempt<T> square = exact_mul(base, base);
    const Attempt<T> product = exact_mul(result.value, exponent & 1 ? square.value : T(1));
    base = square.value;
    result = {product.value, result.failed || square.failed || product.failed};
  }
  return result;
}

//: exact_shift_left
template <class T>
__device__ Attempt<T> exact_shift_left(T x, T count) {
  const T result = shift_left(x, count);
  return {result, is_negative(count) || shift_right(result, count) != x};
}

//: exact_shift_right
template <class T>
__device__ Attempt<T> exact_shift_right(T x, T count) { return {shift_right(x, count), is_negative(count)}; }

//: exact_quotient
template <class T>
__device__ Attempt<T> exact_quotient(T a, T b) {
  const T quotient = int_quotient(a, b);
  return {quotient, b == 0 || (is_negative(a) && is_negative(b) && is_negative(quotient))};
}

//: exact_remainder
template <class T>
__device__ Attempt<T> exact_remainder(T a, T b) { return {int_remainder(a, b), b == 0}; }

//: exact_invert
template <class T>
__device__ Attempt<T> exact_invert(T x) { return {~x, !is_negative(T(-1))}; }

//: exact_magnitude
template <class T>
__device__ Attempt<T> exact_magnitude(u64 n) { return {T(n), is_negative(T(n))}; }

//: exact_abs
template <class T>
__device__ Attempt<T> exact_abs(T x) { return exact_magnitude<T>(magnitude_of(x)); }

//: exact_gcd
template <class T>
__device__ Attempt<T> exact_gcd(T a, T b) { return exact_magnitude<T>(common_divisor(a, b)); }

//: exact_lcm
template <class T>
__device__ Attempt<T> exact_lcm(T a, T b) {
  if (a == 0) return {0, false};
  const Attempt<u64> multiple = exact_mul(magnitude_of(a) / common_divisor(a, b), magnitude_of(b));
  return {T(multiple.value), multiple.failed || is_negative(T(multiple.value))};
}

//: exact_round
// An array's integers are rounded in float64, as in NumPy, which loses digits.
template <class T>
__device__ Attempt<T> exact_round(T x, i64 decimals) {
  if (decimals < -19) return {0, false};
  u64 unit = 1;
  for (i64 d = decimals; d < 0; d++) unit *= 10;
  const u64 units = magnitude_of(x) / unit, rest = magnitude_of(x) % unit;
  const Attempt<u64> size = exact_mul(units + (rest > unit - rest || (rest == unit - rest && units % 2)), unit);
  const T rounded = T(is_negative(x) ? 0 - size.value : size.value);
  return {rounded, size.failed || (rounded != 0 && is_negative(rounded) != is_negative(x))};
}
