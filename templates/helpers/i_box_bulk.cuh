// An H100 can move a whole run to or from shared memory with one instruction, where the threads would spend dozens on
// each 16 bytes. The CPU device does likewise, so that tests without a GPU find the same runs.

//: start_copy
// Copies 16 bytes to shared memory. Where that takes no registers, all can be in flight.
__device__ __forceinline__ void start_copy(void* near, const void* far) {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(u32(__cvta_generic_to_shared(near))), "l"(far) : "memory");
#else
  memcpy(__builtin_assume_aligned(near, 16), __builtin_assume_aligned(far, 16), 16);
#endif
}

//: Courier
// Runs are aligned to 16 bytes at both ends. For a run that a block takes together, each thread
// gives its own first 16 bytes and how many there are from those on, and its others are BLOCK chunks apart.
struct Courier {
#if __CUDA_ARCH__ == 900
  static constexpr bool EXISTS = BULK;
  u64 barrier;

  static __device__ u32 shared(const void* p) { return __cvta_generic_to_shared(p); }
  __device__ __forceinline__ void open() {
    if (!EXISTS) return;
    if (threadIdx.x == 0) asm volatile("mbarrier.init.shared.b64 [%0], %1;" ::"r"(shared(&barrier)), "n"(BLOCK) : "memory");
    hand_over();
  }
  // Waits for every thread, and shows the courier what they wrote.
  __device__ __forceinline__ void hand_over() {
    if (EXISTS) asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
    __syncthreads();
  }
  __device__ __forceinline__ void fetch(void* near, const void* far, u32 bytes) {
    asm volatile("mbarrier.expect_tx.shared.b64 [%3], %2;"
                 "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];"
                 ::"r"(shared(near)), "l"(far), "r"(bytes), "r"(shared(&barrier)) : "memory");
  }
  static __device__ __forceinline__ void prefetch(const void* far, u32 bytes) { asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(far), "r"(bytes)); }
  __device__ __forceinline__ void fetch_together(void* near, const void* far, u32 bytes) {
    if (threadIdx.x == 0) fetch(near, far, bytes);
  }
  static __device__ __forceinline__ void prefetch_together(const char* far, u32 bytes) {
    if (threadIdx.x == 0) prefetch(far, bytes);
  }
  // Waits for every thread, and all that they have started to copy in either way.
  __device__ __forceinline__ void wait() {
    wait_for_copies();
    if (!EXISTS) return __syncthreads();
    asm volatile("{ .reg .b64 phase; .reg .pred done; mbarrier.arrive.shared.b64 phase, [%0];"
                 "again: mbarrier.try_wait.shared.b64 done, [%0], phase; @!done bra again; }" ::"r"(shared(&barrier)) : "memory");
  }
  __device__ __forceinline__ void send(void* far, const void* near, u32 bytes) {
    asm volatile("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], %2;" ::"l"(far), "r"(shared(near)), "r"(bytes) : "memory");
  }
  __device__ __forceinline__ void wait_until_sent() { asm volatile("cp.async.bulk.commit_group; cp.async.bulk.wait_group.read 0;" ::: "memory"); }
#else
#ifdef __CUDA_ARCH__
  static constexpr bool EXISTS = false;
#else
  static constexpr bool EXISTS = BULK;
#endif
  __device__ void open() {}
  __device__ void hand_over() { __syncthreads(); }
  __device__ void fetch(void* near, const void* far, u32 bytes) { send(near, far, bytes); }
  static __device__ void prefetch(const void*, u32) {}
  __device__ void fetch_together(void* near, const void* far, u32 bytes) {
    for (u32 i = 0; i < bytes; i += 16 * BLOCK) start_copy(static_cast<char*>(near) + i, static_cast<const char*>(far) + i);
  }
  // A prefetch brings the chunks of four threads, which take turns to ask for it.
  static __device__ void prefetch_together(const char* far, u32 bytes) {
    for (u32 i = threadIdx.x % 4 * 16 * BLOCK; i < bytes; i += 4 * 16 * BLOCK) prefetch_line(far + i);
  }
  __device__ void wait() { wait_for_copies(), __syncthreads(); }
  __device__ void send(void* to, const void* from, u32 bytes) {
    for (u32 i = 0; i < bytes; i += 16) start_copy(static_cast<char*>(to) + i, static_cast<const char*>(from) + i);
  }
  __device__ void wait_until_sent() {}
#endif

  static __device__ bool takes(u32 bytes) { return EXISTS && bytes >= 128; }
  // A warp sends its runs one after another, so the first few go to different warps.
  static __device__ u32 first_run() { return threadIdx.x % 32 * (BLOCK / 32) + threadIdx.x / 32; }
};
