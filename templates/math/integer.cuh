// NumPy's integer arithmetic: it wraps, and is defined for every operand.

//: wrap_add
template <class T>
__device__ T wrap_add(T a, T b) { return sizeof(T) == 8 ? T(u64(a) + u64(b)) : T(u32(a) + u32(b)); }
#ifdef __CUDA_ARCH__  // this must not become a negation, which NVRTC leaves at 32768 for -32768
__device__ inline i16 wrap_add(i16 a, i16 b) {
  asm("add.s16 %0, %0, %1;" : "+h"(a) : "h"(b));
  return a;
}
#endif

//: wrap_sub
template <class T>
__device__ T wrap_sub(T a, T b) { return sizeof(T) == 8 ? T(u64(a) - u64(b)) : T(u32(a) - u32(b)); }
#ifdef __CUDA_ARCH__  // this must not become a negation, which NVRTC leaves at 32768 for -32768
__device__ inline i16 wrap_sub(i16 a, i16 b) {
  asm("mad.lo.s16 %0, %1, -1, %0;" : "+h"(a) : "h"(b));
  return a;
}
#endif

//: wrap_mul
template <class T>
__device__ T wrap_mul(T a, T b) { return sizeof(T) == 8 ? T(u64(a) * u64(b)) : T(u32(a) * u32(b)); }
#ifdef __CUDA_ARCH__  // this must not become a negation, which NVRTC leaves at 32768 for -32768
__device__ inline i16 wrap_mul(i16 a, i16 b) {
  asm("mul.lo.s16 %0, %0, %1;" : "+h"(a) : "h"(b));
  return a;
}
#endif

//: is_negative
template <class T>
__device__ bool is_negative(T x) { return T(-1) < T(0) && i64(x) < 0; }

//: int_abs
template <class T>
__device__ T int_abs(T x) { return is_negative(x) ? wrap_sub(T(0), x) : x; }

//: magnitude_of
template <class T>
__device__ u64 magnitude_of(T x) { return is_negative(x) ? 0 - u64(x) : u64(x); }

//: count_bits
template <class T>
__device__ u8 count_bits(T x) { return __popcll(magnitude_of(x)); }

//: euclid
template <class T>
__device__ T euclid(T a, T b) {
  while (b != 0) {
    const T rest = a % b;
    a = b;
    b = rest;
  }
  return a;
}

//: common_divisor
template <class T>
__device__ u64 common_divisor(T a, T b) {
  if constexpr (sizeof(T) == 8) return euclid<u64>(magnitude_of(a), magnitude_of(b));
  else return euclid<u32>(magnitude_of(a), magnitude_of(b));
}

//: int_gcd
template <class T>
__device__ T int_gcd(T a, T b) { return T(common_divisor(a, b)); }

//: int_lcm
template <class T>
__device__ T int_lcm(T a, T b) { return a == 0 ? a : T(magnitude_of(a) / common_divisor(a, b) * magnitude_of(b)); }

//: int_reciprocal
// For 0, NumPy converts an infinity, and this is what x86 makes of that.
template <class T>
__device__ T int_reciprocal(T x) {
  if (x == 0 && is_negative(T(-1)) && sizeof(T) >= 4) return T(1ULL << (8 * sizeof(T) - 1));
  return magnitude_of(x) == 1 ? x : T(0);
}

//: int_fmod
// C's % overflows for the smallest integer over -1.
template <class T>
__device__ T int_fmod(T a, T b) { return b == 0 || (is_negative(b) && b == T(-1)) ? T(0) : T(a % b); }

//: int_quotient
template <class T>
__device__ T int_quotient(T a, T b) {
  if (b == 0) return 0;
  if (is_negative(b) && b == T(-1)) return wrap_sub(T(0), a);
  return a / b - (a % b != 0 && is_negative(a) != is_negative(b));
}

//: int_remainder
template <class T>
__device__ T int_remainder(T a, T b) {
  const T r = int_fmod(a, b);
  return r != 0 && is_negative(r) != is_negative(b) ? T(r + b) : r;
}

//: int_power
// The exponent is not negative.
template <class T>
__device__ T int_power(T base, T exponent) {
  T result = 1;
  for (; exponent != 0; exponent >>= 1, base = wrap_mul(base, base)) {
    if (exponent & 1) result = wrap_mul(result, base);
  }
  return result;
}

//: shift_left
template <class T>
__device__ T shift_left(T x, T count) { return u64(count) < 8 * sizeof(T) ? T(u64(x) << count) : T(0); }

//: shift_right
template <class T>
__device__ T shift_right(T x, T count) { return u64(count) < 8 * sizeof(T) ? T(x >> count) : T(-is_negative(x)); }

//: int_min
template <class T>
__device__ T int_min(T a, T b) { return b < a ? b : a; }

//: int_max
template <class T>
__device__ T int_max(T a, T b) { return b > a ? b : a; }

//: mixed_order
__device__ inline i32 mixed_order(i64 a, u64 b) { return a < 0 || u64(a) < b ? -1 : u64(a) > b; }
__device__ inline i32 mixed_order(u64 a, i64 b) { return -mixed_order(b, a); }
