// The barrier of a warp.

//: sync_warp
__device__ __forceinline__ void sync_warp() {
#ifdef __CUDA_ARCH__
  __syncwarp();
#else
  __shfl_sync(~0u, 0u, 0);
#endif
}
