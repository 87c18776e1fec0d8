// Copies between an array and shared memory that take no registers.

//: BulkCopy
// An H100 can move a whole run with one instruction, where its threads would spend dozens on each 16 bytes. A run starts and ends
// on 16 bytes. A block calls open once. Then it fetches and waits, or hands over and sends, and hands over again before the next fetch.
struct BulkCopy {
#if __CUDA_ARCH__ == 900 && defined(GPUELEM_CUBIN)  // PTX also reaches later GPUs, where a bulk copy can become a call into the driver
  static constexpr bool EXISTS = BULK;

  static __device__ u32 shared(const void* p) { return __cvta_generic_to_shared(p); }
  static __device__ __forceinline__ u32 barrier() {
    __shared__ u64 arrivals;
    return shared(&arrivals);
  }
  static __device__ __forceinline__ void open() {
    if (!EXISTS) return;
    if (threadIdx.x == 0) asm volatile("mbarrier.init.shared.b64 [%0], %1;" ::"r"(barrier()), "n"(BLOCK) : "memory");
    hand_over();
  }
  // Waits for every thread, and puts what they did in shared memory before what the courier will do.
  static __device__ __forceinline__ void hand_over() {
    if (EXISTS) asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
    __syncthreads();
  }
  static __device__ __forceinline__ void fetch(void* near, const void* far, u32 bytes) {
    asm volatile("mbarrier.expect_tx.shared.b64 [%3], %2;"
                 "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];"
                 ::"r"(shared(near)), "l"(far), "r"(bytes), "r"(barrier()) : "memory");
  }
  static __device__ __forceinline__ void prefetch(const void* far, u32 bytes) { asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(far), "r"(bytes)); }
  // Waits for every thread, and for all that they have asked of fetch or of start_copy.
  static __device__ __forceinline__ void wait() {
    wait_for_copies();
    if (!EXISTS) return __syncthreads();
    asm volatile("{ .reg .b64 phase; .reg .pred done; mbarrier.arrive.shared.b64 phase, [%0];"
                 "again: mbarrier.try_wait.shared.b64 done, [%0], phase; @!done bra again; }" ::"r"(barrier()) : "memory");
  }
  static __device__ __forceinline__ void send(void* far, const void* near, u32 bytes) {
    asm volatile("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], %2;" ::"l"(far), "r"(shared(near)), "r"(bytes) : "memory");
  }
  // Waits until this thread's runs have left shared memory. They arrive by the end of the kernel.
  static __device__ __forceinline__ void wait_until_sent() { asm volatile("cp.async.bulk.commit_group; cp.async.bulk.wait_group.read 0;" ::: "memory"); }
#else
#ifdef __CUDA_ARCH__
  static constexpr bool EXISTS = false;
#else  // the CPU device finds the same runs, so that its guard pages check them
  static constexpr bool EXISTS = BULK;
#endif
  static __device__ void open() {}
  static __device__ void hand_over() { __syncthreads(); }
  static __device__ void fetch(void* near, const void* far, u32 bytes) { send(near, far, bytes); }
  static __device__ void prefetch(const void* far, u32 bytes) {
    const volatile char* const run = static_cast<const char*>(far);
    [[maybe_unused]] const char ends[] = {run[0], run[bytes - 1]};
  }
  static __device__ void wait() { wait_for_copies(), __syncthreads(); }
  static __device__ void send(void* to, const void* from, u32 bytes) {
    for (u32 i = 0; i < bytes; i += 16) start_copy(static_cast<char*>(to) + i, static_cast<const char*>(from) + i);
  }
  static __device__ void wait_until_sent() {}
#endif

  // Threads are quicker at shorter runs.
  static __device__ bool takes(u32 bytes) { return EXISTS && bytes >= 128; }
  // A warp sends its runs one after another, so the first few go to different warps.
  static __device__ u32 first_run() { return threadIdx.x % 32 * (BLOCK / 32) + threadIdx.x / 32; }

  // For one run of the whole block's. Each thread gives its own first chunk, and the bytes from there to the run's end.
  static __device__ __forceinline__ void fetch_together(void* near, const void* far, u32 bytes) {
#if __CUDA_ARCH__ == 900 && defined(GPUELEM_CUBIN)
    if (threadIdx.x == 0) fetch(near, far, bytes);
#else
    for (u32 i = 0; i < bytes; i += 16 * BLOCK) start_copy(static_cast<char*>(near) + i, static_cast<const char*>(far) + i);
#endif
  }
  static __device__ __forceinline__ void prefetch_together(const char* far, u32 bytes) {
    if (EXISTS && threadIdx.x == 0) prefetch(far, bytes);
    // A line has the chunks of four threads, which take turns to ask for it.
    for (u32 i = threadIdx.x % 4 * 16 * BLOCK; !EXISTS && i < bytes; i += 4 * 16 * BLOCK) prefetch_line(far + i);
  }
};
