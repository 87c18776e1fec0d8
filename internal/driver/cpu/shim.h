// As much of CUDA as generated kernels use, for the host's C++ compiler.

// libstdc++ would otherwise bring in <cmath>, which triples the time to compile.
#define _GLIBCXX_INCLUDE_NEXT_C_HEADERS
#include <math.h>

#define __device__
#define __forceinline__ inline __attribute__((always_inline))
#define __global__ __forceinline__ __attribute__((visibility("hidden")))
#define __launch_bounds__(...)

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

inline void atomicMax(unsigned* p, unsigned x) {
  unsigned old = __atomic_load_n(p, __ATOMIC_RELAXED);
  while (old < x && !__atomic_compare_exchange_n(p, &old, x, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {}
}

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

struct Blocks {
  const u64* params;
  u64 first, count, threads, seed;
};

// A constructor, because braces evaluate its arguments from left to right and a call need not.
template <auto kernel>
struct Run {
  template <class... Params>
  __forceinline__ Run(const Blocks blocks, Params... params) {
    for (u64 b = 0; b < blocks.count; b++) {
      blockIdx.x = blocks.first + nth(b, blocks.count, blocks.seed);
      for (u64 t = 0; t < blocks.threads; t++) {
        threadIdx.x = nth(t, blocks.threads, blocks.seed + b);
        kernel(params...);
      }
    }
  }
};

template <auto kernel, class... Params>
__forceinline__ void run(void (*)(Params...), const Blocks blocks) {
  const u64* word = blocks.params;
  Run<kernel>{blocks, low_bytes<Params>(*word++)...};
}

}  // namespace shim

#define SHIM_EXPORT(kernel) \
  extern "C" void run_##kernel(const shim::Blocks* blocks) { shim::run<kernel>(kernel, *blocks); }
