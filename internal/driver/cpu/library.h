// More of CUDA, for a kernel's own CUDA C: the math library and the intrinsics that concern one
// thread. An approximate intrinsic gives the exact function's result.

#define __host__
#define __constant__
#define __inline__ inline
#define __align__(n) __attribute__((aligned(n)))

using size_t = decltype(sizeof 0);

// A Go program never flushes the C library's buffers.
extern "C" int dprintf(int, const char*, ...);
#define printf(...) dprintf(1, __VA_ARGS__)

// NVRTC has none of these, so a kernel must neither count on them nor clash with them.
#undef M_E
#undef M_LN2
#undef M_LN10
#undef M_LOG2E
#undef M_LOG10E
#undef M_PI
#undef M_PI_2
#undef M_PI_4
#undef M_1_PI
#undef M_2_PI
#undef M_2_SQRTPI
#undef M_SQRT2
#undef M_SQRT1_2
#undef INFINITY
#undef NAN
#define gamma gamma_
#define finite finite_
#define significand significand_

namespace shim {

// sin(pi x), which is exact where x is whole.
inline long double sine_of_half_turns(long double x) {
  const long double nearest = rintl(x), sine = sinl(3.14159265358979323846L * (x - nearest));
  return sine == 0 ? copysignl(0, x) : fmodl(nearest, 2) == 0 ? sine : -sine;
}

// PTX's cvt: it clamps, and a NaN gives 0 between 32-bit types, or else the top bit alone.
template <class T, class F>
inline T saturated(F x) {
  const T top_bit = T(1ULL << (8 * sizeof(T) - 1)), low = T(-1) < 0 ? top_bit : 0, high = ~low;
  if (x != x) return sizeof(F) == 4 && sizeof(T) == 4 ? 0 : top_bit;
  return x <= F(low) ? low : x >= F(high) ? high : T(x);
}

}  // namespace shim

// The C library declares many of these names, or may in a later release. A macro cannot clash with that.
#undef rsqrt
#undef rsqrtf
#define rsqrt rsqrt_
#define rsqrtf rsqrtf_
#define sinpi sinpi_
#define sinpif sinpif_
#define cospi cospi_
#define cospif cospif_
#define __cosf cosf
#define __exp10f exp10f
#define __expf expf
#define __log10f log10f
#define __log2f log2f
#define __logf logf
#define __powf powf
#define __sincosf sincosf
#define __sinf sinf
#define __tanf tanf

#define SHIM_OWN(name, value)                                   \
  inline double name##_(double x) { return value; }             \
  inline float name##f_(float x) { return name##_(double(x)); } \
  inline float name##_(float x) { return name##f_(x); }
SHIM_OWN(rsqrt, shim::inverse_root(x))
SHIM_OWN(sinpi, shim::sine_of_half_turns(x))
SHIM_OWN(cospi, shim::sine_of_half_turns(0.5L - fmodl(fabs(x), 2)) + 0)
inline double erfcinv(double y) { return shim::inverse_erf(1.0L - y, y < 1 ? y : 2 - y); }
inline double rcbrt(double x) { return 1 / cbrtl(x); }
inline double rhypot(double x, double y) { return 1 / hypotl(x, y); }
inline double norm3d(double x, double y, double z) { return hypotl(hypotl(x, y), z); }
inline double rnorm3d(double x, double y, double z) { return 1 / hypotl(hypotl(x, y), z); }
inline float erfcinvf(float y) { return erfcinv(y); }
inline float rcbrtf(float x) { return rcbrt(x); }
inline float rhypotf(float x, float y) { return rhypot(x, y); }
inline float norm3df(float x, float y, float z) { return norm3d(x, y, z); }
inline float rnorm3df(float x, float y, float z) { return rnorm3d(x, y, z); }
inline float fdividef(float x, float y) { return x / y; }

SHIM_UNARY(acos) SHIM_UNARY(acosh) SHIM_UNARY(asin) SHIM_UNARY(asinh) SHIM_UNARY(atan) SHIM_UNARY(atanh)
SHIM_UNARY(cbrt) SHIM_UNARY(ceil) SHIM_UNARY(cos) SHIM_UNARY(cosh) SHIM_UNARY(erf) SHIM_UNARY(erfc)
SHIM_UNARY(erfcinv) SHIM_UNARY(erfinv) SHIM_UNARY(exp10) SHIM_UNARY(expm1) SHIM_UNARY(lgamma) SHIM_UNARY(log10)
SHIM_UNARY(log2) SHIM_UNARY(logb) SHIM_UNARY(nearbyint) SHIM_UNARY(normcdf) SHIM_UNARY(normcdfinv) SHIM_UNARY(rcbrt)
SHIM_UNARY(round) SHIM_UNARY(sinh) SHIM_UNARY(tan) SHIM_UNARY(tanh) SHIM_UNARY(tgamma)
SHIM_BINARY(fdim) SHIM_BINARY(hypot) SHIM_BINARY(pow) SHIM_BINARY(remainder)
inline float pow(float x, int n) { return powf(x, n); }
inline double pow(double x, int n) { return pow(x, double(n)); }
inline float modf(float x, float* whole) { return modff(x, whole); }

#undef isnan
#undef isinf
#undef isfinite
#undef signbit
#define isnan isnan_
#define isinf isinf_
#define SHIM_TESTS(T)                                         \
  inline bool isnan(T x) { return x != x; }                   \
  inline bool isinf(T x) { return __builtin_isinf(x); }       \
  inline bool isfinite(T x) { return __builtin_isfinite(x); } \
  inline bool signbit(T x) { return __builtin_signbit(x); }
SHIM_TESTS(float) SHIM_TESTS(double)
// The macros hide a complex number's own two.
#define SHIM_EITHER_PART(test) \
  template <class Z> inline auto test(Z z) -> decltype(z.gpuelem_real(), true) { return test(z.real) || test(z.imag); }
SHIM_EITHER_PART(isnan) SHIM_EITHER_PART(isinf)

#define SHIM_ORDER(T, A, B)                              \
  inline T min(A a, B b) { return (T)a < (T)b ? a : b; } \
  inline T max(A a, B b) { return (T)a > (T)b ? a : b; }
#define SHIM_INTEGER(T)                                                                                    \
  SHIM_ORDER(T, T, T) SHIM_ORDER(unsigned T, unsigned T, unsigned T) SHIM_ORDER(unsigned T, T, unsigned T) \
  SHIM_ORDER(unsigned T, unsigned T, T) inline T abs(T x) { return x < 0 ? 0ULL - x : x; }
SHIM_INTEGER(int) SHIM_INTEGER(long) SHIM_INTEGER(long long)
#define SHIM_FLOAT_ORDER(T, A, B)                     \
  inline T min(A a, B b) { return fmin(T(a), T(b)); } \
  inline T max(A a, B b) { return fmax(T(a), T(b)); }
SHIM_FLOAT_ORDER(float, float, float) SHIM_FLOAT_ORDER(double, double, double)
SHIM_FLOAT_ORDER(double, float, double) SHIM_FLOAT_ORDER(double, double, float)
inline float abs(float x) { return fabsf(x); }
inline double abs(double x) { return fabs(x); }
inline long long llabs(long long x) { return abs(x); }

// Of the rounding modes, arithmetic has only the usual one.
#define SHIM_NEAREST(letter, T)                           \
  inline T __##letter##add_rn(T x, T y) { return x + y; } \
  inline T __##letter##sub_rn(T x, T y) { return x - y; } \
  inline T __##letter##mul_rn(T x, T y) { return x * y; } \
  inline T __##letter##div_rn(T x, T y) { return x / y; } \
  inline T __##letter##rcp_rn(T x) { return 1 / x; }      \
  inline T __##letter##sqrt_rn(T x) { return sqrt(x); }
SHIM_NEAREST(f, float) SHIM_NEAREST(d, double)
inline float __fmaf_rn(float x, float y, float z) { return fmaf(x, y, z); }
inline double __fma_rn(double x, double y, double z) { return fma(x, y, z); }
inline float __frsqrt_rn(float x) { return rsqrtf(x); }
inline float __saturatef(float x) { return x > 0 ? fminf(x, 1) : 0; }

#define SHIM_ROUNDED(F, name, T)                                             \
  inline T __##F##2##name##_rn(F x) { return shim::saturated<T>(rint(x)); }  \
  inline T __##F##2##name##_rz(F x) { return shim::saturated<T>(x); }        \
  inline T __##F##2##name##_rd(F x) { return shim::saturated<T>(floor(x)); } \
  inline T __##F##2##name##_ru(F x) { return shim::saturated<T>(ceil(x)); }  \
  inline F __##name##2##F##_rn(T x) { return x; }
#define SHIM_CONVERSIONS(F) \
  SHIM_ROUNDED(F, int, int) SHIM_ROUNDED(F, uint, unsigned) SHIM_ROUNDED(F, ll, long long) SHIM_ROUNDED(F, ull, shim::u64)
SHIM_CONVERSIONS(float) SHIM_CONVERSIONS(double)
inline float __double2float_rn(double x) { return x; }
inline float __int_as_float(int x) { return shim::low_bytes<float>(x); }
inline int __float_as_int(float x) { return shim::low_bytes<int>(x); }
inline double __longlong_as_double(long long x) { return shim::low_bytes<double>(x); }

inline int __clz(int x) { return x ? __builtin_clz(x) : 32; }
inline int __clzll(long long x) { return x ? __builtin_clzll(x) : 64; }
inline int __ffs(int x) { return __builtin_ffs(x); }
inline int __ffsll(long long x) { return __builtin_ffsll(x); }
inline int __mulhi(int a, int b) { return (long long)a * b >> 32; }
inline long long __mul64hi(long long a, long long b) { return (__int128)a * b >> 64; }
inline unsigned __funnelshift_l(unsigned low, unsigned high, unsigned n) { return (shim::u64(high) << 32 | low) << n % 32 >> 32; }
inline shim::u64 __brevll(shim::u64 x) {
  shim::u64 reversed = 0;
  for (int bit = 0; bit < 64; bit++) reversed = reversed << 1 | (x >> bit & 1);
  return reversed;
}
inline unsigned __brev(unsigned x) { return __brevll(x) >> 32; }
inline unsigned __byte_perm(unsigned low, unsigned high, unsigned picks) {
  unsigned result = 0;
  for (int i = 0; i < 4; i++) result |= ((shim::u64(high) << 32 | low) >> 8 * (picks >> 4 * i & 7) & 0xff) << 8 * i;
  return result;
}

#define SHIM_VECTORS(name, T)                                        \
  struct name##2 { T x, y; };                                        \
  struct name##3 { T x, y, z; };                                     \
  struct name##4 { T x, y, z, w; };                                  \
  inline name##2 make_##name##2(T x, T y) { return {x, y}; }         \
  inline name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; } \
  inline name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }
SHIM_VECTORS(char, signed char) SHIM_VECTORS(uchar, unsigned char) SHIM_VECTORS(short, short) SHIM_VECTORS(ushort, unsigned short)
SHIM_VECTORS(int, int) SHIM_VECTORS(uint, unsigned) SHIM_VECTORS(longlong, long long) SHIM_VECTORS(ulonglong, shim::u64)
SHIM_VECTORS(float, float) SHIM_VECTORS(double, double)

// This name too is the user's.
#define shim shim_
