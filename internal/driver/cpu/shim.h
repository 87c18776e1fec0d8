// As much of CUDA as generated kernels use, for the host's C++ compiler.

// gpuelem's flags undo the usual ones of CXX. These catch the rest, and a wrapper that adds its own last.
#if __FINITE_MATH_ONLY__ || defined(__ASSOCIATIVE_MATH__) || defined(__NO_SIGNED_ZEROS__) || __FLT_EVAL_METHOD__ > 0 && __FLT_EVAL_METHOD__ < 16
#error "CXX gives up IEEE arithmetic: take flags such as -ffast-math out of it"
#endif
#if defined(__SSE3__) || defined(__BMI__) || defined(__ARM_FEATURE_SVE)
#error "CXX builds code that only some processors run: take flags such as -march out of it"
#endif
static_assert(sizeof 0.1 == 8, "CXX makes floats of double constants: take -fsingle-precision-constant out of it");

// libstdc++ would otherwise bring in <cmath>, which triples the time to compile.
#define _GLIBCXX_INCLUDE_NEXT_C_HEADERS
#include <math.h>

#define __device__
#define __forceinline__ inline __attribute__((always_inline))
#define __noinline__ __attribute__((noinline))
#define __global__ __forceinline__ __attribute__((visibility("hidden")))
#define __launch_bounds__(...)
// A block has an OS thread to itself. Without `used`, the compiler may conclude that
// a function which never names the variable cannot change it, barrier or not.
#define __shared__ __attribute__((used)) thread_local
#define memcpy __builtin_memcpy

namespace shim {

using u64 = unsigned long long;

struct Index {
  unsigned x;
};

template <class To, class From>
inline To low_bytes(From from) {
  To to;
  __builtin_memcpy(&to, &from, sizeof to);
  return to;
}

}  // namespace shim

static thread_local shim::Index blockIdx, threadIdx;

inline float __uint_as_float(unsigned x) { return shim::low_bytes<float>(x); }
inline unsigned __float_as_uint(float x) { return shim::low_bytes<unsigned>(x); }
inline long long __double_as_longlong(double x) { return shim::low_bytes<long long>(x); }
inline unsigned __umulhi(unsigned a, unsigned b) { return shim::u64(a) * b >> 32; }
inline shim::u64 __umul64hi(shim::u64 a, shim::u64 b) { return (unsigned __int128)a * b >> 64; }

inline unsigned __funnelshift_r(unsigned low, unsigned high, unsigned n) { return (shim::u64(high) << 32 | low) >> n % 32; }

inline int __popc(unsigned x) { return __builtin_popcount(x); }
inline int __popcll(shim::u64 x) { return __builtin_popcountll(x); }

// CUDA's takes the reciprocal of a divisor above 2^126 as zero.
inline float __fdividef(float x, float y) { return fabsf(y) > 0x1p126f ? x * copysignf(0, y) : x / y; }

// CUDA overloads C's math functions for float.
#define SHIM_UNARY(name) inline float name(float x) { return name##f(x); }
#define SHIM_BINARY(name) inline float name(float x, float y) { return name##f(x, y); }
SHIM_UNARY(exp) SHIM_UNARY(exp2) SHIM_UNARY(fabs) SHIM_UNARY(floor) SHIM_UNARY(log) SHIM_UNARY(log1p)
SHIM_UNARY(rint) SHIM_UNARY(sin) SHIM_UNARY(sqrt) SHIM_UNARY(trunc)
SHIM_BINARY(atan2) SHIM_BINARY(copysign) SHIM_BINARY(fmax) SHIM_BINARY(fmin) SHIM_BINARY(fmod) SHIM_BINARY(nextafter)
inline float fma(float x, float y, float z) { return fmaf(x, y, z); }
inline float frexp(float x, int* exponent) { return frexpf(x, exponent); }
inline float ldexp(float x, int exponent) { return ldexpf(x, exponent); }
template <class T>
inline void sincos(T x, T* sine, T* cosine) { *sine = sin(x), *cosine = cos(x); }

namespace shim {

constexpr long double ROOT_2 = 1.41421356237309504880L, ROOT_PI = 1.77245385090551602730L;

// Solves erf(x) = y by Newton's method, given both y and 1 - |y|, since either may have lost digits.
inline long double inverse_erf(long double y, long double rest) {
  if (!(rest > 0)) return rest == 0 ? y * HUGE_VALL : NAN;
  const bool in_tail = rest < 0.5;
  long double x = in_tail ? sqrtl(-logl(rest)) : 0;
  for (int turn = 0; turn < 7; turn++) {
    const long double slope = 2 / ROOT_PI * expl(-x * x), tail = erfcl(x);
    x += (in_tail ? logl(tail / rest) * tail : fabsl(y) - erfl(x)) / slope;
  }
  return copysignl(x, y);
}

inline double inverse_root(double x) { return 1 / sqrtl(x); }
inline float inverse_root(float x) { return 1 / sqrt(double(x)); }

}  // namespace shim

// These the C library lacks. Its newer releases declare rsqrt, which a macro cannot clash with.
#define rsqrt shim::inverse_root
#define rsqrtf shim::inverse_root
inline double erfinv(double y) { return shim::inverse_erf(y, 1 - fabsl(y)); }
inline double normcdf(double x) { return erfcl(-x / shim::ROOT_2) / 2; }
inline double normcdfinv(double p) { return shim::ROOT_2 * shim::inverse_erf(2.0L * p - 1, 2 * (p < 0.5 ? p : 1 - p)); }
inline float erfinvf(float y) { return erfinv(y); }
inline float normcdff(float x) { return normcdf(x); }
inline float normcdfinvf(float p) { return normcdfinv(p); }

template <class T>
inline T atomicMax(T* p, decltype(+*p) x) {
  T old = __atomic_load_n(p, __ATOMIC_RELAXED);
  while (old < x && !__atomic_compare_exchange_n(p, &old, x, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {}
  return old;
}

inline unsigned atomicAdd(unsigned* p, unsigned x) { return __atomic_fetch_add(p, x, __ATOMIC_RELAXED); }
inline shim::u64 atomicAdd(shim::u64* p, shim::u64 x) { return __atomic_fetch_add(p, x, __ATOMIC_RELAXED); }
inline shim::u64 atomicOr(shim::u64* p, shim::u64 x) { return __atomic_fetch_or(p, x, __ATOMIC_RELAXED); }
inline void __threadfence() { __atomic_thread_fence(__ATOMIC_SEQ_CST); }

inline unsigned atomicCAS(unsigned* p, unsigned old, unsigned x) {
  __atomic_compare_exchange_n(p, &old, x, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
  return old;
}

extern "C" int sched_yield();
inline void __nanosleep(unsigned) { sched_yield(); }

namespace shim {

// Visits 0 to n-1 in order or, under test, in an order that the seed picks.
inline u64 nth(u64 i, u64 n, u64 seed) {
#ifdef SHIM_STRICT
  const u64 prime = 2654435761;  // more than any n, so it shares no factor with one
  return (i * prime + seed) % n;
#else
  return i;
#endif
}

// One OS thread's share of a launch: count blocks from first on, out of total.
struct Blocks {
  const u64* params;
  u64 first, count, total, threads, seed, stacks;
};

// What a library exports for each kernel.
struct Entry {
  void (*run)(const Blocks*);
  bool on_fibers;
};

// Hands a launch's parameters to Body's constructor, because braces evaluate
// its arguments from left to right and a call need not.
template <class Body, class... Params>
__forceinline__ void unpack(void (*)(Params...), const Blocks blocks) {
  const u64* word = blocks.params;
  Body{blocks, low_bytes<Params>(*word++)...};
}

// Runs each thread to its end before the next one starts.
template <auto kernel>
struct Loop {
  static constexpr bool on_fibers = false;

  static void run(const Blocks* blocks) { unpack<Loop>(kernel, *blocks); }

  template <class... Params>
  __forceinline__ Loop(const Blocks blocks, Params... params) {
    for (u64 b = 0; b < blocks.count; b++) {
      blockIdx.x = blocks.first + nth(b, blocks.count, blocks.seed);
      for (u64 t = 0; t < blocks.threads; t++) {
        threadIdx.x = nth(t, blocks.threads, blocks.seed + b);
        kernel(params...);
      }
    }
  }
};

}  // namespace shim

#define SHIM_EXPORT(kernel, Runner)                                                   \
  extern "C" __attribute__((visibility("default"))) const shim::Entry entry_##kernel{ \
      shim::Runner<kernel>::run, shim::Runner<kernel>::on_fibers};
