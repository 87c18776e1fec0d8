// Inside a gufunc's core.

//: Indexed
template <class T, int RANK>
struct Indexed {
  T* data;
  offset_t stride[RANK];
  offset_t next;  // the next thread's, if it has windows
  template <class... Index>
  __device__ __forceinline__ T& operator()(Index... index) const {
    offset_t sum = 0;
    int axis = 0;
    ((sum += offset_t(index) * stride[axis++]), ...);
    return data[sum];
  }
};

//: quotient_of
// The divisor is positive.
__device__ __forceinline__ i64 quotient_of(i64 a, i64 b) { return (a < 0 ? a - b + 1 : a) / b; }

//: from_end
__device__ __forceinline__ i64 from_end(i64 index, i64 size) { return index < 0 ? index + size : index; }

//: repeat_turn
// Written out with no test between them, a batch's turns can start all their loads before using any.
template <int BATCH, class Count, class Turn>
__device__ __forceinline__ void repeat_turn(Count left, Turn turn) {
#pragma unroll 1
  for (; left >= BATCH; left -= BATCH) {
#pragma unroll
    for (int k = 0; k < BATCH; k++) turn();
  }
#pragma unroll
  for (int part = BATCH / 2; part > 0; part /= 2) {
    if (left <= 0 || (left & part) == 0) continue;
#pragma unroll
    for (int k = 0; k < part; k++) turn();
  }
}

//: in_batches
template <int BATCH, bool DOWN, class Turn>
__device__ __forceinline__ void in_batches(i64 from, i64 to, Turn turn) {
  i64 i = DOWN ? to - 1 : from;
  repeat_turn<BATCH>(to - from, [&]() { turn(DOWN ? i-- : i++); });
}

//: raise_detailed
// The first thread to come leaves the details, in the words after the status. See codegen.Status.
__device__ __noinline__ void raise_detailed(u32* status, u32 number, i64 first, i64 second) {
  raise_fault(status, number);
  if (*(volatile u32*)(status + 1) != 0 || atomicAdd(status + 1, 1u) != 0) return;
  status[2] = number;
  reinterpret_cast<i64*>(status)[2] = first;
  reinterpret_cast<i64*>(status)[3] = second;
}

//: checked_index
template <class T>
__device__ __forceinline__ i64 checked_index(T index, i64 size, u32* status, u32 number) {
  const u64 place = index > 0 || index == 0 ? u64(index) : u64(index) + size;
  if (place < u64(size)) return place;
  raise_detailed(status, number, index, size);
  return -1;
}

//: Tally
// A fold's state as terms come one at a time. IN_RUNS joins them in runs first, which keeps a long sum's error small.
template <class S, bool IN_RUNS>
struct Tally {
  S none, earlier, run;
  u32 terms;
  bool has_runs;
  u32* status;
  __device__ __forceinline__ void start(S empty, u32* faults) { none = empty, status = faults, set(empty); }
  __device__ __forceinline__ void set(S total) { earlier = none, run = total, terms = 0, has_runs = false; }
  __device__ __forceinline__ void add(S term) {
    run = run.then(term, status);
    if (IN_RUNS && ++terms % 128 == 0) earlier = earlier.then(run, status), run = none, has_runs = true;
  }
  __device__ __forceinline__ S total() const { return IN_RUNS && has_runs ? earlier.then(run, status) : run; }
};
