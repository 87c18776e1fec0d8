// Neighbouring elements that move together. The skeleton defines VEC, and offset_t for gather.

//: Vec
// Neighbouring elements that move in one access.
template <class T>
struct alignas(sizeof(T) * VEC < 16 ? sizeof(T) * VEC : 16) Vec {
  T elem[VEC];
};

//: load
template <class T>
__device__ Vec<T> load(const T* p) { return *reinterpret_cast<const Vec<T>*>(p); }

//: store
template <class T>
__device__ void store(T* p, const Vec<T>& v) { *reinterpret_cast<Vec<T>*>(p) = v; }

//: gather
// Loads elements that are misaligned, or apart.
template <class T>
__device__ Vec<T> gather(const T* p, offset_t stride) {
  Vec<T> v;
#pragma unroll
  for (int k = 0; k < VEC; k++) v.elem[k] = p[k * stride];
  return v;
}

//: straddled
// Moves words down by some bytes, which are fewer than UNIT.
template <class T, int UNIT, int N>
__device__ __forceinline__ void straddled(u32 (&words)[N], u32 bytes) {
#pragma unroll
  for (int step = UNIT / 8; step > 0 && 4 * step >= sizeof(T); step /= 2) {
#pragma unroll
    for (int i = 0; i + step < N; i++) words[i] = bytes & 4 * step ? words[i + step] : words[i];
  }
#pragma unroll
  for (int i = 0; i + 1 < N && sizeof(T) < 4; i++) words[i] = __funnelshift_r(words[i], words[i + 1], 8 * bytes);
}

//: load_straddling
// Loads the vector that starts some bytes into an aligned UNIT. A few whole loads cost less than one for each element.
template <int UNIT, class T>
__device__ __forceinline__ Vec<T> load_straddling(const T* aligned, u32 bytes) {
  if constexpr (UNIT < 4 || VEC <= 2) {
    return gather(aligned + bytes / sizeof(T), 1);
  } else {
    struct alignas(UNIT) Units {
      u32 words[(sizeof(Vec<T>) + UNIT) / 4];
    };
    Units units = *reinterpret_cast<const Units*>(aligned);
    straddled<T, UNIT>(units.words, bytes);
    Vec<T> v;
    memcpy(&v, units.words, sizeof v);
    return v;
  }
}

//: load_misaligned
template <class T>
__device__ __forceinline__ Vec<T> load_misaligned(const T* p) {
  const u32 bytes = u32(u64(p)) % sizeof(Vec<T>);
  return load_straddling<sizeof(Vec<T>)>(p - bytes / sizeof(T), bytes);
}

//: Run
// N elements that are contiguous in memory, aligned as far as their size allows.
template <class T, int N, int BYTES = sizeof(T) * N>
struct alignas(BYTES % 16 ? BYTES & -BYTES : 16) Run {
  T element[N];
};

//: load_run
template <int N, int BYTES, class T>
__device__ Run<T, N, BYTES> load_run(const T* p) { return *reinterpret_cast<const Run<T, N, BYTES>*>(p); }

//: store_run
template <int N, int BYTES, class T>
__device__ void store_run(T* p, const Run<T, N, BYTES>& run) { *reinterpret_cast<Run<T, N, BYTES>*>(p) = run; }

//: Packed
// A vector as whole words. Otherwise the compiler spreads narrow elements over a register each
// as soon as they arrive.
template <class Vector, bool = alignof(Vector) >= 4>
struct Packed : Vector {};
template <class Vector>
struct alignas(alignof(Vector)) Packed<Vector, true> {
  u32 words[sizeof(Vector) / 4];
};
