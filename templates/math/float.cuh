// NumPy's floating-point functions, where C has none or another.

//: PI
constexpr double PI = 3.141592653589793;
//: LN2
constexpr double LN2 = 0.6931471805599453;
//: LN2_REST
constexpr double LN2_REST = 2.3190468138462996e-17;  // what rounding took from LN2
//: LOG2E
constexpr double LOG2E = 1.4426950408889634;

//: is_nan
template <class T>
__device__ bool is_nan(T x) { return x != x; }

//: is_infinite
template <class T>
__device__ bool is_infinite(T x) { return fabs(x) == infinity(); }

//: is_finite
template <class T>
__device__ bool is_finite(T x) { return fabs(x) < infinity(); }

//: sign_bit
__device__ inline bool sign_bit(float x) { return __float_as_uint(x) >> 31; }
__device__ inline bool sign_bit(double x) { return __double_as_longlong(x) < 0; }

//: sign_of
template <class T>
__device__ T sign_of(T x) { return x > 0 ? T(1) : x == 0 ? T(0) : x != x ? x : T(-1); }

//: float_square
template <class T>
__device__ T float_square(T x) { return x * x; }

//: float_min
template <class T>
__device__ T float_min(T a, T b) { return a < b || a != a || (a == b && sign_bit(a)) ? a : b; }
#if __CUDA_ARCH__ >= 800
__device__ inline float float_min(float a, float b) {
  asm("min.NaN.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
  return a;
}
__device__ inline double float_min(double a, double b) { return a != a || b != b ? a + b : fmin(a, b); }
#endif

//: float_max
template <class T>
__device__ T float_max(T a, T b) { return a > b || a != a || (a == b && sign_bit(b)) ? a : b; }
#if __CUDA_ARCH__ >= 800
__device__ inline float float_max(float a, float b) {
  asm("max.NaN.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
  return a;
}
__device__ inline double float_max(double a, double b) { return a != a || b != b ? a + b : fmax(a, b); }
#endif

//: divide_by_common
// Gives x / d to the bit. Where many x share a d and doubles are quick, a product with its
// reciprocal, in two parts of one sign, takes a third of the instructions and has no branch.
__device__ __forceinline__ float divide_by_common(float x, float d) {
#if __CUDA_ARCH__ == 800 || __CUDA_ARCH__ == 900 || __CUDA_ARCH__ == 1000
  const double whole = 1 / double(d);
  const double high = whole * (1 - 0x1p-50);
  const double low = fma(-double(d), high, 1.0) * whole;
  return fma(double(x), high, double(x) * (low == low ? low : high));
#else
  return x / d;
#endif
}

//: number_min
template <class T>
__device__ T number_min(T a, T b) { return a != a ? b : b != b ? a : float_min(a, b); }

//: number_max
template <class T>
__device__ T number_max(T a, T b) { return a != a ? b : b != b ? a : float_max(a, b); }

//: float_hypot
__device__ inline float float_hypot(float a, float b) { return hypotf(a, b); }
// CUDA's rounds the largest double up to infinity, even beside a zero.
__device__ inline double float_hypot(double a, double b) {
  return fabs(b) < fabs(a) * 0x1p-27 ? fabs(a) : fabs(a) < fabs(b) * 0x1p-27 ? fabs(b) : hypot(a, b);
}

//: float_remainder
template <class T>
__device__ T float_remainder(T a, T b) {
  const T r = fmod(a, b);
  if (r == 0) return b < 0 ? -T(0) : T(0);
  return (r < 0) != (b < 0) ? r + b : r;
}

//: float_quotient
// Goes through the exact remainder, since floor(a / b) is wrong where a / b rounds up to a whole number.
template <class T>
__device__ T float_quotient(T a, T b) {
  if (b == 0) return a / b;
  const T r = fmod(a, b);
  const T q = (a - r) / b - T(r != 0 && (r < 0) != (b < 0));
  if (q == 0) return sign_bit(a) != sign_bit(b) ? -T(0) : T(0);
  const T whole = floor(q);
  return q - whole > T(0.5) ? whole + 1 : whole;
}

//: has_short_cut
template <class T>
__device__ bool has_short_cut(T exponent) { return exponent == 2 || exponent == T(0.5) || fabs(exponent) == 1; }

//: short_cut
template <class T>
__device__ T short_cut(T x, T exponent) {
  return exponent == 2 ? x * x : exponent == 1 ? x : exponent == -1 ? 1 / x : sqrt(x);
}

//: signed_power
// Fast math's powf is exp2(b * log2(a)), which is NaN for a negative a, and for 0 to the power 0.
__device__ inline float signed_power(float a, float b) {
  if (b == 0) return 1;
  if (truncf(b) != b) return powf(a, b);
  return copysignf(powf(fabsf(a), b), truncf(b * 0.5f) == b * 0.5f ? 1 : a);
}
__device__ inline double signed_power(double a, double b) { return pow(a, b); }

//: step_at_zero
template <class T>
__device__ T step_at_zero(T x, T at_zero) { return x == 0 ? at_zero : x != x ? x : T(x > 0); }

//: float_close
template <class T>
__device__ bool float_close(T a, T b, T rtol, T atol, bool equal_nan) {
  return a == b || (is_finite(b) && fabs(a - b) <= atol + rtol * fabs(b)) || (equal_nan && a != a && b != b);
}

//: float_to_number
template <class T>
__device__ T float_to_number(T x, T for_nan, T high, T low) {
  return is_finite(x) ? x : x > 0 ? high : x < 0 ? low : for_nan;
}

//: float_round
// Scales as NumPy does, so it too can misjudge a near tie, or overflow.
template <class T>
__device__ T float_round(T x, i64 decimals) {
  double power = 1;
  for (u64 n = int_min(magnitude_of(decimals), 309ULL); n > 0; n--) power *= 10;
  const T scale = power;
  return decimals < 0 ? rint(x / scale) * scale : rint(x * scale) / scale;
}

//: int_round
template <class T>
__device__ T int_round(T x, i64 decimals) { return decimals >= 0 ? x : saturate<T>(float_round(double(x), decimals)); }

//: fraction_of
template <class T>
__device__ T fraction_of(T x) { return copysign(is_infinite(x) ? T(0) : x - trunc(x), x); }

//: mantissa_of
template <class T>
__device__ T mantissa_of(T x) {
  int exponent;
  return frexp(x, &exponent);
}

//: exponent_of
template <class T>
__device__ i32 exponent_of(T x) {
  int exponent;
  frexp(x, &exponent);
  return is_finite(x) ? exponent : 0;
}

//: times_two_to
template <class T>
__device__ T times_two_to(T x, i64 n) { return ldexp(x, int(int_max(-4096LL, int_min(n, 4096LL)))); }

//: next_half
template <class Half>
__device__ float next_half(float x, float towards) {
  if (x != x || towards != towards) return not_a_number();
  if (x == towards) return towards;
  Half next(x == 0 ? copysignf(0, towards) : x);
  next.bits += x == 0 || (x < towards) == (x > 0) ? 1 : -1;
  return next;
}

//: float16_spacing
__device__ inline float float16_spacing(float x) {
  return is_finite(x) ? next_half<f16>(x, infinity()) - x : not_a_number();
}

//: bfloat16_spacing
__device__ inline float bfloat16_spacing(float x) { return next_half<bf16>(x, copysignf(infinity(), x)) - x; }

//: float_spacing
template <class T>
__device__ T float_spacing(T x) { return nextafter(x, T(x < 0 ? -infinity() : infinity())) - x; }

//: to_radians
template <class T>
__device__ T to_radians(T x) { return x * (T(PI) / 180); }

//: to_degrees
template <class T>
__device__ T to_degrees(T x) { return x * (180 / T(PI)); }

//: float_angle
template <class T>
__device__ T float_angle(T y, T x, bool in_degrees) { return atan2(y, x) * T(in_degrees ? 180 / PI : 1); }

//: float_sinc
template <class T>
__device__ T float_sinc(T x) { return x == 0 ? T(1) : sin(T(PI) * x) / (T(PI) * x); }

//: log_add_exp
template <class T>
__device__ T log_add_exp(T a, T b) { return a == b ? a + T(LN2) : fmax(a, b) + log1p(exp(-fabs(a - b))); }

//: log_add_exp2
template <class T>
__device__ T log_add_exp2(T a, T b) { return a == b ? a + 1 : fmax(a, b) + T(LOG2E) * log1p(exp2(-fabs(a - b))); }

//: float_expit
template <class T>
__device__ T float_expit(T x) {
  const T small = exp(-fabs(x));
  return (x < 0 ? small : 1) / (1 + small);
}
