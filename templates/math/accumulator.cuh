// A gufunc's reductions and scans, within one thread.

//: Accumulator
// A fold's state as terms come one at a time.
// TWO_LEVEL combines them into subtotals first, to keep a long sum's error small.
template <class S, bool TWO_LEVEL>
struct Accumulator {
  static constexpr u32 SUBTOTAL_TERMS = 128;
  S identity, earlier, subtotal;  // earlier is the total of the finished subtotals
  u32 terms;
  bool has_earlier;
  u32* status;

  __device__ __forceinline__ void start(S empty, u32* faults = nullptr) {
    identity = empty;
    status = faults;
    set(empty);
  }
  __device__ __forceinline__ void set(S total) {
    earlier = identity;
    subtotal = total;
    terms = 0;
    has_earlier = false;
  }
  __device__ __forceinline__ void add(S term) {
    subtotal = subtotal.combine(term, status);
    if (TWO_LEVEL && ++terms % SUBTOTAL_TERMS == 0) {
      earlier = earlier.combine(subtotal, status);
      subtotal = identity;
      has_earlier = true;
    }
  }
  __device__ __forceinline__ S total() const {
    return TWO_LEVEL && has_earlier ? earlier.combine(subtotal, status) : subtotal;
  }
};
