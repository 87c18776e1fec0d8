// The barrier of a warp.

//: sync_warp
__device__ __forceinline__ void sync_warp() {
#ifdef __CUDA_ARCH__
  __syncwarp();
#else
  __shfl_sync(~0u, 0u, 0);
#endif
}

//: for_whole_warp
// Whether something holds for this lane, and on a GPU for all those that run with it.
__device__ __forceinline__ bool for_whole_warp(bool holds) {
#ifdef __CUDA_ARCH__
  return __all_sync(__activemask(), holds);
#else
  return holds;
#endif
}
