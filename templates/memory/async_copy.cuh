// One thread's copies to shared memory that take no registers.

//: start_copy
// Copies 16 bytes to shared memory. Where that takes no registers, all can be in flight.
__device__ __forceinline__ void start_copy(void* smem, const void* gmem) {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16;"
               ::"r"(u32(__cvta_generic_to_shared(smem))), "l"(gmem) : "memory");
#else
  memcpy(__builtin_assume_aligned(smem, 16), __builtin_assume_aligned(gmem, 16), 16);
#endif
}

//: wait_for_copies
__device__ __forceinline__ void wait_for_copies() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_all;" ::: "memory");
#endif
}
