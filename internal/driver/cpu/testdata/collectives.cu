// Kernels that synchronise. Each takes its input, its output, the size of a block and zeroed scratch memory.

using u64 = unsigned long long;
constexpr unsigned ALL = 0xffffffff;

// Not inline, so that its caller cannot see what happens during it.
__device__ __noinline__ void barrier() { __syncthreads(); }

template <class T>
__device__ __forceinline__ T warp_sum(T x) {
  for (int bit = 16; bit > 0; bit /= 2) {
    unsigned words[sizeof x / 4];
    memcpy(words, &x, sizeof x);
    for (unsigned& word : words) word = __shfl_xor_sync(ALL, word, bit);
    T other;
    memcpy(&other, words, sizeof x);
    x += other;
  }
  return x;
}

template <class T>
__device__ T block_sum(T x, unsigned threads) {
  __shared__ T slots[32];
  const unsigned lane = threadIdx.x % 32;
  x = warp_sum(x);
  if (lane == 0) slots[threadIdx.x / 32] = x;
  __syncthreads();
  return warp_sum(lane < threads / 32 ? slots[lane] : 0);
}

__device__ __forceinline__ unsigned block_scan(unsigned x) {
  __shared__ unsigned totals[32];
  const unsigned lane = threadIdx.x % 32, warp = threadIdx.x / 32;
  for (unsigned delta = 1; delta < 32; delta *= 2) {
    const unsigned below = __shfl_up_sync(ALL, x, delta);
    if (lane >= delta) x += below;
  }
  if (lane == 31) totals[warp] = x;
  __syncthreads();
  for (unsigned w = 0; w < warp; w++) x += totals[w];
  return x;
}

#define PARAMS const unsigned *in, unsigned *out, unsigned threads, u64 *scratch
#define I (blockIdx.x * threads + threadIdx.x)

extern "C" __global__ void pick(PARAMS) { out[I] = __shfl_sync(ALL, in[I], 3 * int(threadIdx.x) - 7); }

extern "C" __global__ void flip(PARAMS) { out[I] = __shfl_xor_sync(ALL, in[I], 21); }

extern "C" __global__ void shift(PARAMS) { out[I] = __shfl_up_sync(ALL, in[I], 5); }

extern "C" __global__ void sum_warps(PARAMS) { out[I] = warp_sum(in[I]); }

extern "C" __global__ void sum_blocks(PARAMS) { out[I] = block_sum(double(in[I]), threads); }

extern "C" __global__ void scan_blocks(PARAMS) { out[I] = block_scan(in[I]); }

// Even blocks return early, and in the others each warp shuffles a different number of times.
extern "C" __global__ void uneven(PARAMS) {
  unsigned x = out[I] = in[I];
  if (blockIdx.x % 2 == 0) return;
  for (unsigned w = 0; w < threadIdx.x / 32; w++) x = __shfl_sync(ALL, x, threadIdx.x + 1);
  __syncthreads();
  out[I] = x;
}

// Each thread stores before a barrier and loads after it, from the same place.
extern "C" __global__ void broadcast(PARAMS) {
  __shared__ unsigned slot[1];
  slot[0] = 0;
  barrier();
  if (threadIdx.x == 7) slot[0] = in[I];
  barrier();
  out[I] = slot[0];
}

extern "C" __global__ void large_locals(PARAMS) {
  volatile unsigned locals[60000];
  for (int i = 0; i < 60000; i += 20000) locals[i] = in[I];
  __syncthreads();
  out[I] = locals[0] + locals[20000] - locals[40000];
}

// A scan of the whole input. Each block spins until the one with the ticket before its own gives its total.
extern "C" __global__ void chain(PARAMS) {
  __shared__ unsigned ticket[1], before[1];
  if (threadIdx.x == 0) ticket[0] = atomicAdd((unsigned*)scratch, 1);
  __syncthreads();
  const unsigned block = ticket[0], i = block * threads + threadIdx.x, x = block_scan(in[i]);
  if (threadIdx.x == threads - 1) {
    volatile u64* totals = scratch + 1;
    while (block > 0 && totals[block] == 0) __nanosleep(20);
    before[0] = totals[block];
    totals[block + 1] = 1ull << 32 | before[0] + x;
  }
  __syncthreads();
  out[i] = before[0] + x;
}

// No block ends until two have started.
extern "C" __global__ void meet(PARAMS) {
  if (threadIdx.x == 0) atomicAdd((unsigned*)scratch, 1);
  __syncthreads();
  while (*(volatile u64*)scratch < 2) __nanosleep(20);
  out[I] = in[I];
}

extern "C" __global__ void shuffle_1000(PARAMS) {
  unsigned x = in[I];
  for (int i = 0; i < 1000; i++) x += __shfl_up_sync(ALL, x, 1);
  out[I] = x;
}

// The rest are wrong.

extern "C" __global__ void missing_barrier(PARAMS) {
  __shared__ unsigned slot[1];
  if (threadIdx.x == 7) slot[0] = in[I];
  out[I] = __shfl_sync(ALL, 0, 0) + slot[0];
}

extern "C" __global__ void lane_skips_shuffle(PARAMS) {
  if (threadIdx.x != 3) __shfl_sync(ALL, 0, 0);
  __syncthreads();
}

extern "C" __global__ void lane_returns(PARAMS) {
  if (threadIdx.x != 3) __shfl_sync(ALL, 0, 0);
}

extern "C" __global__ void warp_skips_barrier(PARAMS) {
  if (threadIdx.x >= 32) __syncthreads();
}

extern "C" __global__ void partial_mask(PARAMS) { __shfl_sync(0xffff, 0, 0); }

extern "C" __global__ void stack_overflow(PARAMS) {
  volatile unsigned locals[80000];
  locals[threadIdx.x] = 1;
}
