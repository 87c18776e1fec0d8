// index(axis) in an elementwise kernel: an operand that has strides and no memory.

//: Coordinate
struct Coordinate {
  offset_t first;
  const FastDivmod* axes;
  offset_t stride[RANK];

  __device__ __forceinline__ offset_t at(index_t i) const { return first + offset_of(i, axes, stride); }
};

//: coordinates_in_row
__device__ __forceinline__ Vec<i64> coordinates_in_row(const Coordinate& c, index_t i) {
  const offset_t first = c.at(i);
  Vec<i64> v;
#pragma unroll
  for (int k = 0; k < VEC; k++) v.elem[k] = first + k * c.stride[0];
  return v;
}

//: coordinates_across_rows
// Finds just a vector's two ends, unless its rows are so short that it can have more than two.
__device__ __forceinline__ Vec<i64> coordinates_across_rows(const Coordinate& c, index_t i) {
  const index_t left = left_in_row(c.axes[0], i);
  const offset_t first = c.at(i);
  const offset_t last = c.at(i + VEC - 1);
  const offset_t stride = c.stride[0];
  offset_t value[VEC];
#pragma unroll
  for (int k = 0; k < VEC; k++) value[k] = index_t(k) < left ? first + k * stride : last - (VEC - 1 - k) * stride;
  if (c.axes[0].size + 1 < VEC) {
#pragma unroll
    for (int k = 1; k < VEC - 1; k++) value[k] = c.at(i + k);
  }
  Vec<i64> v;
#pragma unroll
  for (int k = 0; k < VEC; k++) v.elem[k] = value[k];
  return v;
}
