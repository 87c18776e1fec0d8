// Shared memory that lets each thread have a core of its own, and its block's accesses still coalesce.

//: StagedTile
// A block's cores of N elements each. They follow one another in memory, and are PITCH apart in the tile.
// PITCH pads a core, as 17 does one of 16, to avoid bank conflicts when each thread reads the same element of its own.
template <class T, int N, int PITCH, bool IS_ALIGNED>
struct StagedTile {
  static constexpr int VEC = IS_ALIGNED ? 16 / sizeof(T) : 1;
  static constexpr int VECTORS = BLOCK * N / VEC;
  static constexpr int PER_THREAD = (VECTORS + BLOCK - 1) / BLOCK;
  using Vector = Run<T, VEC>;
  struct Registers {
    Packed<Vector> vector[PER_THREAD];
  };
  T elements[BLOCK * PITCH];

  __device__ T* own_core() { return elements + threadIdx.x * PITCH; }
  __device__ T& at(u32 i) { return elements[i + i / N * (PITCH - N)]; }
  __device__ static bool has_vector(int u) { return (u + 1) * BLOCK <= VECTORS || u * BLOCK + threadIdx.x < VECTORS; }

  // A full tile comes in through registers, in two steps, so that the loads of several tiles can overlap.
  __device__ __forceinline__ Registers fetch(const T* data) const {
    Registers loaded = {};
#pragma unroll
    for (int u = 0; u < PER_THREAD; u++) {
      if (has_vector(u)) loaded.vector[u] = reinterpret_cast<const Packed<Vector>*>(data)[u * BLOCK + threadIdx.x];
    }
    return loaded;
  }
  __device__ __forceinline__ void fill(const Registers& loaded) {
#pragma unroll
    for (int u = 0; u < PER_THREAD; u++) {
      Vector vector;
      memcpy(&vector, &loaded.vector[u], sizeof vector);
#pragma unroll
      for (int k = 0; k < VEC; k++) {
        if (has_vector(u)) at((u * BLOCK + threadIdx.x) * VEC + k) = vector.element[k];
      }
    }
  }

  // The last block may have fewer cores than threads.
  __device__ __forceinline__ void fill_partial(const T* data, int cores) {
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
    for (int u = 0; u < PER_THREAD; u++) {
      if (!has_vector(u)) break;
      Vector vector;
#pragma unroll
      for (int k = 0; k < VEC; k++) vector.element[k] = at((u * BLOCK + threadIdx.x) * VEC + k);
      reinterpret_cast<Vector*>(data)[u * BLOCK + threadIdx.x] = vector;
    }
  }
};
