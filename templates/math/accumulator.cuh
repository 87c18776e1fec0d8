// A gufunc's reductions and scans, within one thread.

//: Accumulator
// A fold's state as terms come one at a time. IN_RUNS combines them in runs first, to keep a long sum's error small.
template <class S, bool IN_RUNS>
struct Accumulator {
  static constexpr u32 RUN_LENGTH = 128;
  S identity, earlier_runs, run;
  u32 terms;
  bool has_runs;
  u32* status;

  __device__ __forceinline__ void start(S empty, u32* faults = nullptr) {
    identity = empty;
    status = faults;
    set(empty);
  }
  __device__ __forceinline__ void set(S total) {
    earlier_runs = identity;
    run = total;
    terms = 0;
    has_runs = false;
  }
  __device__ __forceinline__ void add(S term) {
    run = run.combine(term, status);
    if (IN_RUNS && ++terms % RUN_LENGTH == 0) {
      earlier_runs = earlier_runs.combine(run, status);
      run = identity;
      has_runs = true;
    }
  }
  __device__ __forceinline__ S total() const { return IN_RUNS && has_runs ? earlier_runs.combine(run, status) : run; }
};
