// A gufunc's reductions, within one thread.

//: Tally
// A fold's state as terms come one at a time. IN_RUNS joins them in runs first, which keeps a long sum's error small.
template <class S, bool IN_RUNS>
struct Tally {
  S identity, earlier, run;
  u32 terms;
  bool has_runs;
  u32* status;
  __device__ __forceinline__ void start(S empty, u32* faults) { identity = empty, status = faults, set(empty); }
  __device__ __forceinline__ void set(S total) { earlier = identity, run = total, terms = 0, has_runs = false; }
  __device__ __forceinline__ void add(S term) {
    run = run.combine(term, status);
    if (IN_RUNS && ++terms % 128 == 0) earlier = earlier.combine(run, status), run = identity, has_runs = true;
  }
  __device__ __forceinline__ S total() const { return IN_RUNS && has_runs ? earlier.combine(run, status) : run; }
};
