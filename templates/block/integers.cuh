// Sums and extremes of integers, among the threads of a block. Their order cannot change the result.

//: sum_of_earlier_threads
template <class T>
__device__ __forceinline__ T sum_of_earlier_threads(T own, T& total) {
  __shared__ T of_warps[BLOCK / 32];
  T inclusive = own;
#pragma unroll
  for (u32 d = 1; d < 32; d *= 2) {
    const T earlier = shuffled<UP>(inclusive, d);
    if (threadIdx.x % 32 >= d) inclusive += earlier;
  }
  if (threadIdx.x % 32 == 31) of_warps[threadIdx.x / 32] = inclusive;
  __syncthreads();

  total = 0;
#pragma unroll
  for (u32 warp = 0; warp < BLOCK / 32; warp++) {
    if (warp < threadIdx.x / 32) inclusive += of_warps[warp];
    total += of_warps[warp];
  }
  __syncthreads();
  return inclusive - own;
}

//: ThreadGroup
// The threads of a block whose numbers differ only in some neighbouring bits.
struct ThreadGroup {
  u32 log2_size, rank, number;
  u32 mask;  // of those bits

  // Down columns, neighbouring threads are in neighbouring groups.
  __device__ __forceinline__ ThreadGroup(u32 log2_size, bool is_columns) : log2_size(log2_size) {
    const u32 log2_groups = __popc(BLOCK - 1) - log2_size, lowest = is_columns ? log2_groups : 0;
    mask = (size() - 1) << lowest;
    rank = (threadIdx.x & mask) >> lowest;
    number = is_columns ? threadIdx.x & ~mask : threadIdx.x >> log2_size;
  }
  __device__ u32 size() const { return 1 << log2_size; }

  template <class T>
  __device__ __forceinline__ T least(T x) const { return least_over(mask, x); }
  template <class T>
  __device__ __forceinline__ T most(T x) const { return ~least_over<T>(mask, ~x); }

  // Cuts the group into equal parts, and returns the largest of their leasts.
  template <class T>
  __device__ __forceinline__ T most_of_least(T x, u32 log2_parts) const {
    const u32 in_part = mask & mask << log2_parts;
    return ~least_over<T>(mask ^ in_part, ~least_over(in_part, x));
  }

  __device__ __forceinline__ u32 sum(u32 x) const {
    const auto plus = [](u32 a, u32 b) { return a + b; };
#if __CUDA_ARCH__ >= 800
    if (mask % 32 == 31) return across_warps(mask, __reduce_add_sync(~0u, x), plus);
#endif
    return across_warps(mask, across_lanes(mask, x, plus), plus);
  }

  // Whether something holds in any group that takes its steps together with this one. It is a barrier too.
  __device__ __forceinline__ bool any_near(bool holds) const {
    if (mask >= 32) return any_in_block(holds);
    sync_warp();
    return any_in_warp(holds);
  }


  __device__ __forceinline__ void sync() const { mask < 32 ? sync_warp() : __syncthreads(); }

  template <class T>
  __device__ static __forceinline__ T least_over(u32 bits, T x) {
    const auto lesser = [](T a, T b) { return int_min(a, b); };
    return across_warps(bits, across_lanes(bits, x, lesser), lesser);
  }

  template <class T, class Combine>
  __device__ static __forceinline__ T across_warps(u32 bits, T x, Combine combine) {
    if (bits < 32) return x;
    T* const all = reinterpret_cast<T*>(exchange());
    all[threadIdx.x] = x;
    __syncthreads();
    const T* const first = all + (threadIdx.x & ~(bits & ~31u));
    x = *first;
#pragma unroll
    for (u32 other = 32; other < BLOCK; other += 32) {
      if ((other & ~bits) == 0) x = combine(x, first[other]);
    }
    __syncthreads();
    return x;
  }

  __device__ static __forceinline__ u64* exchange() {
    __shared__ u64 words[BLOCK];
    return words;
  }
};

//: any_in_block
__device__ __forceinline__ bool any_in_block(bool holds) {
#ifdef __CUDA_ARCH__
  return __syncthreads_or(holds);
#else
  __shared__ bool any;
  any = false;
  __syncthreads();
  any |= holds;
  __syncthreads();
  holds = any;
  __syncthreads();
  return holds;
#endif
}
