// NumPy's floating-point functions, where C has none or another.

//: is_nan
template <class T>
__device__ bool is_nan(T x) { return x != x; }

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

//: float_max
template <class T>
__device__ T float_max(T a, T b) { return a > b || a != a || (a == b && sign_bit(b)) ? a : b; }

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

//: float_fmod
__device__ inline float float_fmod(float a, float b) { return fmodf(a, b); }
__device__ inline double float_fmod(double a, double b) { return fmod(a, b); }

//: float_remainder
template <class T>
__device__ T float_remainder(T a, T b) {
  const T r = float_fmod(a, b);
  if (r == 0) return b < 0 ? -T(0) : T(0);
  return (r < 0) != (b < 0) ? r + b : r;
}

//: float_floor
__device__ inline float float_floor(float x) { return floorf(x); }
__device__ inline double float_floor(double x) { return floor(x); }

//: float_quotient
// Goes through the exact remainder, since floor(a / b) is wrong where a / b rounds up to a whole number.
template <class T>
__device__ T float_quotient(T a, T b) {
  if (b == 0) return a / b;
  const T r = float_fmod(a, b);
  const T q = (a - r) / b - T(r != 0 && (r < 0) != (b < 0));
  if (q == 0) return sign_bit(a) != sign_bit(b) ? -T(0) : T(0);
  const T whole = float_floor(q);
  return q - whole > T(0.5) ? whole + 1 : whole;
}
