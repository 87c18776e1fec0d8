// index(axis) in an elementwise kernel: an operand that has strides and no memory.

//: Coordinate
struct Coordinate {
  offset_t first;
  const Axis* axes;
  offset_t stride[RANK];

  __device__ __forceinline__ offset_t at(index_t i) const { return first + offset_of(i, axes, stride); }
};

//: coordinates_in_row
__device__ __forceinline__ Vec<i64> coordinates_in_row(const Coordinate& c, index_t i) {
  const offset_t first = c.at(i);
  Vec<i64> v;
#pragma unroll
  for (int k = 0; k < LANES; k++) v.lane[k] = first + k * c.stride[0];
  return v;
}

//: coordinates_across_rows
// Finds just a vector's two ends, unless its rows are so short that it can have more than two.
__device__ __forceinline__ Vec<i64> coordinates_across_rows(const Coordinate& c, index_t i) {
  const index_t left = left_in_row(c.axes[0], i);
  const offset_t first = c.at(i), last = c.at(i + LANES - 1), step = c.stride[0];
  offset_t lane[LANES];
#pragma unroll
  for (int k = 0; k < LANES; k++) lane[k] = index_t(k) < left ? first + k * step : last - (LANES - 1 - k) * step;
  if (c.axes[0].size + 1 < LANES) {
#pragma unroll
    for (int k = 1; k < LANES - 1; k++) lane[k] = c.at(i + k);
  }
  Vec<i64> v;
#pragma unroll
  for (int k = 0; k < LANES; k++) v.lane[k] = lane[k];
  return v;
}

//: coordinate_in_box
// That of the i-th element of a run: see element_of.
__device__ __forceinline__ offset_t coordinate_in_box(offset_t first, const offset_t (&stride)[RANK], const Box& box, const Place& run, u32 i) {
  offset_t sum = first + run.offset(stride) + offset_t(i) * stride[0];
#pragma unroll
  for (int d = 1; d < RUN_RANK; d++) {
    i = __umulhi(i, 2 * box.extent[d - 1].magic);
    sum += offset_t(i) * (stride[d] - offset_t(box.extent[d - 1].size) * stride[d - 1]);
  }
  return sum;
}
