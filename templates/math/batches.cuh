// Loops that are unrolled in batches.

//: repeat_batched
// Written out with no test between them, a batch's iterations can start all their loads before using any.
template <int BATCH, class Count, class Iteration>
__device__ __forceinline__ void repeat_batched(Count left, Iteration iteration) {
#pragma unroll 1
  for (; left >= BATCH; left -= BATCH) {
#pragma unroll
    for (int k = 0; k < BATCH; k++) iteration();
  }
#pragma unroll
  for (int part = BATCH / 2; part > 0; part /= 2) {
    if (left <= 0 || (left & part) == 0) continue;
#pragma unroll
    for (int k = 0; k < part; k++) iteration();
  }
}

//: for_batched
template <int BATCH, bool DOWN, class Iteration>
__device__ __forceinline__ void for_batched(i64 from, i64 to, Iteration iteration) {
  i64 i = DOWN ? to - 1 : from;
  repeat_batched<BATCH>(to - from, [&]() { iteration(DOWN ? i-- : i++); });
}

//: NestIterator
// One thread's iterations of a nest of N loops: every step-th of them all, from the first.
// Only starting takes a division.
template <int N>
struct NestIterator {
  i64 left, index[N], increment[N], size[N];

  __device__ __forceinline__ NestIterator(const i64 (&sizes)[N], u32 first, u32 step) {
    i64 all = 1;
#pragma unroll
    for (int d = 0; d < N; d++) {
      size[d] = sizes[d];
      all *= int_max<i64>(sizes[d], 0);
    }
    left = u64(all + (step - 1 - first)) / step;
#pragma unroll
    for (int d = N - 1; d > 0; d--) {
      const u32 radix = int_min<i64>(int_max<i64>(size[d], 1), 1 << 30);
      index[d] = first % radix;
      increment[d] = step % radix;
      first /= radix;
      step /= radix;
    }
    index[0] = first;
    increment[0] = step;
  }

  __device__ __forceinline__ void next() {
    bool carry = false;
#pragma unroll
    for (int d = N - 1; d >= 0; d--) {
      index[d] += increment[d] + carry;
      carry = d > 0 && index[d] >= size[d];
      if (carry) index[d] -= size[d];
    }
    left--;
  }

  template <int BATCH, class Iteration>
  __device__ __forceinline__ void for_each(Iteration iteration) {
    repeat_batched<BATCH>(left, [&]() {
      iteration(index);
      next();
    });
  }
};
