// Shared memory that lets each thread have a core of its own, and its block's accesses still coalesce.

//: Staging
// A block's cores of N elements each, which follow one another in memory.
template <class T, int N, int PITCH, bool IS_ALIGNED>
struct Staging {
  static constexpr int VEC = IS_ALIGNED ? 16 / sizeof(T) : 1, VECTORS = BLOCK * N / VEC, EACH = (VECTORS + BLOCK - 1) / BLOCK;
  using Vector = Run<T, VEC>;
  struct Loaded {
    Packed<Vector> vector[EACH];
  };
  T elements[BLOCK * PITCH];

  __device__ T* mine() { return elements + threadIdx.x * PITCH; }
  __device__ T& at(u32 i) { return elements[i + i / N * (PITCH - N)]; }
  __device__ static bool has(int u) { return (u + 1) * BLOCK <= VECTORS || u * BLOCK + threadIdx.x < VECTORS; }

  __device__ __forceinline__ Loaded fetch(const T* data) const {
    Loaded loaded = {};
#pragma unroll
    for (int u = 0; u < EACH; u++) {
      if (has(u)) loaded.vector[u] = reinterpret_cast<const Packed<Vector>*>(data)[u * BLOCK + threadIdx.x];
    }
    return loaded;
  }
  __device__ __forceinline__ void fill(const Loaded& loaded) {
#pragma unroll
    for (int u = 0; u < EACH; u++) {
      Vector vector;
      memcpy(&vector, &loaded.vector[u], sizeof vector);
#pragma unroll
      for (int k = 0; k < VEC; k++) {
        if (has(u)) at((u * BLOCK + threadIdx.x) * VEC + k) = vector.element[k];
      }
    }
  }
  __device__ __forceinline__ void copy_in(const T* data, int cores) {
#pragma unroll 1
    for (int i = threadIdx.x; i < cores * N; i += BLOCK) at(i) = data[i];
  }
  __device__ __forceinline__ void copy_out(T* data, int cores) {
    if (cores < BLOCK) {
#pragma unroll 1
      for (int i = threadIdx.x; i < cores * N; i += BLOCK) data[i] = at(i);
      return;
    }
#pragma unroll
    for (int u = 0; u < EACH; u++) {
      if (!has(u)) break;
      Vector vector;
#pragma unroll
      for (int k = 0; k < VEC; k++) vector.element[k] = at((u * BLOCK + threadIdx.x) * VEC + k);
      reinterpret_cast<Vector*>(data)[u * BLOCK + threadIdx.x] = vector;
    }
  }
};
