// Hints to the cache.

//: prefetch_line
// Starts what a later block will load on its way to the L2 cache.
// That keeps the memory busy while blocks compute or wait.
__device__ __forceinline__ void prefetch_line(const void* p) {
#if __CUDA_ARCH__ == 800 || __CUDA_ARCH__ >= 890  // the others' caches are too small to hold it
  asm volatile("prefetch.global.L2 [%0];" ::"l"(p));
#endif
}
