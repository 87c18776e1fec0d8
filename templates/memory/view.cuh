// Operands that are not contiguous, in an elementwise kernel. The skeleton defines RANK.

//: View
// An operand that is not contiguous.
template <class T>
struct View {
  T* data;
  const FastDivmod* axes;
  offset_t stride[RANK];

  __device__ __forceinline__ offset_t offset(index_t i) const { return offset_of(i, axes, stride); }
  __device__ __forceinline__ T* at(index_t i) const { return data + offset(i); }
};

//: left_in_row
// How many elements there are from the i-th to the end of its row.
__device__ inline index_t left_in_row(const FastDivmod& row, index_t i) { return (row.divide(i) + 1) * row.size - i; }

//: repeat_two_rows
// Loads a vector that may cross into the next row, of an operand with one value a row.
template <class T>
__device__ __forceinline__ Vec<T> repeat_two_rows(const View<const T>& view, index_t i) {
  const index_t left = left_in_row(view.axes[0], i);
  const T first = *view.at(i);
  const T last = *view.at(i + VEC - 1);
  Vec<T> v;
#pragma unroll
  for (int k = 0; k < VEC; k++) v.elem[k] = index_t(k) < left ? first : last;
  return v;
}

//: gather_two_rows
// Loads a vector that may cross into the next row.
template <class T>
__device__ __forceinline__ Vec<T> gather_two_rows(const View<const T>& view, index_t i) {
  const index_t left = left_in_row(view.axes[0], i);
  const offset_t first = view.offset(i);
  const offset_t last = view.offset(i + VEC - 1);
  const offset_t stride = view.stride[0];
  Vec<T> v;
#pragma unroll
  for (int k = 0; k < VEC; k++) {
    v.elem[k] = view.data[index_t(k) < left ? first + k * stride : last - (VEC - 1 - k) * stride];
  }
  return v;
}

//: gather_short_rows
// Loads a vector that spans rows shorter than itself.
template <class T>
__device__ __forceinline__ Vec<T> gather_short_rows(const View<const T>& view, index_t i) {
  Vec<T> v;
#pragma unroll
  for (int k = 0; k < VEC; k++) v.elem[k] = *view.at(i + k);
  return v;
}
