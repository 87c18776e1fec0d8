// Copies of whole runs between global and shared memory. The skeleton defines BULK, which allows them.

//: BulkCopy
// An H100 can move a whole run with one cp.async.bulk (TMA), where its threads would spend dozens of instructions
// on each 16 bytes. A run starts and ends on 16 bytes. A block calls init once. Then it starts loads and waits,
// or syncs and starts stores, and syncs again before the next load.
struct BulkCopy {
  // Only for a cubin: PTX also reaches later GPUs, where a bulk copy can become a call into the driver.
#if __CUDA_ARCH__ == 900 && defined(GPUELEM_CUBIN)
  static constexpr bool ENABLED = BULK;

  static __device__ u32 shared(const void* p) { return __cvta_generic_to_shared(p); }
  static __device__ __forceinline__ u32 barrier() {
    __shared__ u64 arrivals;
    return shared(&arrivals);
  }
  static __device__ __forceinline__ void init() {
    if (!ENABLED) return;
    if (threadIdx.x == 0) asm volatile("mbarrier.init.shared.b64 [%0], %1;" ::"r"(barrier()), "n"(BLOCK) : "memory");
    sync();
  }
  // Waits for every thread, and orders what they did in shared memory before later bulk copies.
  static __device__ __forceinline__ void sync() {
    if (ENABLED) asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
    __syncthreads();
  }
  static __device__ __forceinline__ void start_load(void* smem, const void* gmem, u32 bytes) {
    asm volatile("mbarrier.expect_tx.shared.b64 [%3], %2;"
                 "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];"
                 ::"r"(shared(smem)), "l"(gmem), "r"(bytes), "r"(barrier()) : "memory");
  }
  static __device__ __forceinline__ void prefetch(const void* gmem, u32 bytes) {
    asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(gmem), "r"(bytes));
  }
  // Waits for every thread, and for all that they have asked of start_load or of start_copy.
  static __device__ __forceinline__ void wait() {
    wait_for_copies();
    if (!ENABLED) return __syncthreads();
    asm volatile("{ .reg .b64 phase; .reg .pred done; mbarrier.arrive.shared.b64 phase, [%0];"
                 "again: mbarrier.try_wait.shared.b64 done, [%0], phase; @!done bra again; }"
                 ::"r"(barrier()) : "memory");
  }
  static __device__ __forceinline__ void start_store(void* gmem, const void* smem, u32 bytes) {
    asm volatile("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], %2;"
                 ::"l"(gmem), "r"(shared(smem)), "r"(bytes) : "memory");
  }
  // Waits until this thread's runs have left shared memory. They arrive by the end of the kernel.
  static __device__ __forceinline__ void wait_for_stores() {
    asm volatile("cp.async.bulk.commit_group; cp.async.bulk.wait_group.read 0;" ::: "memory");
  }
#else
#ifdef __CUDA_ARCH__
  static constexpr bool ENABLED = false;
#else  // the CPU device finds the same runs, so that its guard pages check them
  static constexpr bool ENABLED = BULK;
#endif
  static __device__ void init() {}
  static __device__ void sync() { __syncthreads(); }
  static __device__ void start_load(void* smem, const void* gmem, u32 bytes) { start_store(smem, gmem, bytes); }
  static __device__ void prefetch(const void* gmem, u32 bytes) {
    const volatile char* const run = static_cast<const char*>(gmem);
    [[maybe_unused]] const char ends[] = {run[0], run[bytes - 1]};
  }
  static __device__ void wait() {
    wait_for_copies();
    __syncthreads();
  }
  static __device__ void start_store(void* to, const void* from, u32 bytes) {
    for (u32 i = 0; i < bytes; i += 16) start_copy(static_cast<char*>(to) + i, static_cast<const char*>(from) + i);
  }
  static __device__ void wait_for_stores() {}
#endif

  // Threads are quicker at shorter runs.
  static __device__ bool suits(u32 bytes) { return ENABLED && bytes >= 128; }
  // A warp issues its runs one after another, so the first few go to different warps.
  static __device__ u32 first_run() { return threadIdx.x % 32 * (BLOCK / 32) + threadIdx.x / 32; }

  // For one run of the whole block's. Each thread gives its own first 16 bytes, and how far the run goes from there.
  static __device__ __forceinline__ void start_block_load(void* smem, const void* gmem, u32 bytes) {
#if __CUDA_ARCH__ == 900 && defined(GPUELEM_CUBIN)
    if (threadIdx.x == 0) start_load(smem, gmem, bytes);
#else
    for (u32 i = 0; i < bytes; i += 16 * BLOCK) {
      start_copy(static_cast<char*>(smem) + i, static_cast<const char*>(gmem) + i);
    }
#endif
  }
  static __device__ __forceinline__ void block_prefetch(const char* gmem, u32 bytes) {
    if (ENABLED && threadIdx.x == 0) prefetch(gmem, bytes);
    // A line has the 16 bytes of each of four threads, so each asks for one in four of its lines.
    for (u32 i = threadIdx.x % 4 * 16 * BLOCK; !ENABLED && i < bytes; i += 4 * 16 * BLOCK) prefetch_line(gmem + i);
  }
};
