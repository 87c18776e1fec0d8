// From an element's index to its offset. The skeleton defines index_t and offset_t.

//: OffsetCalcAxis
struct OffsetCalcAxis {
  FastDivmod axis;
  i64 stride;
};

//: OffsetCalc
// Finds the i-th element, in C order, along some of an operand's axes. All but the slowest have an OffsetCalcAxis.
struct OffsetCalc {
  u32 first_axis, inner_axes;  // where those are among the table's, and how many
  i64 stride;                  // of the slowest
  __device__ __forceinline__ i64 offset(const OffsetCalcAxis* all, u64 i) const {
    i64 sum = 0;
#pragma unroll 1
    for (u32 d = first_axis; d < first_axis + inner_axes; d++) {
      const u64 rest = all[d].axis.divide(i);
      sum += i64(i - rest * all[d].axis.size) * all[d].stride;
      i = rest;
    }
    return sum + i64(i) * stride;
  }
};

//: offset_of
// Where the i-th element along some axes is. Axis 0 is the fastest, and the last needs no size.
template <int N>
__device__ __forceinline__ offset_t offset_of(index_t i, const FastDivmod* axes, const offset_t (&stride)[N]) {
  offset_t sum = 0;
#pragma unroll
  for (int d = 0; d < N - 1; d++) {
    const index_t rest = axes[d].divide(i);
    sum += offset_t(i - rest * axes[d].size) * stride[d];
    i = rest;
  }
  return sum + offset_t(i) * stride[N - 1];
}

//: opaque_pointer
// Hides how a pointer was worked out. Otherwise the compiler does those sums again for each offset from it.
template <class T>
__device__ __forceinline__ T* opaque_pointer(T* gmem) {
#ifdef __CUDA_ARCH__
  asm("" : "+l"(gmem));
  __builtin_assume(__isGlobal(gmem));
#endif
  return gmem;
}
