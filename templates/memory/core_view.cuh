// An array inside a gufunc's core.

//: CoreView
// One operand's core, which the body indexes as in a(i, j).
template <class T, int RANK>
struct CoreView {
  T* data;
  offset_t stride[RANK];
  offset_t core_step;  // how far it is to the next thread's, if it has windows

  template <class... Index>
  __device__ __forceinline__ T& operator()(Index... index) const {
    offset_t sum = 0;
    int axis = 0;
    ((sum += offset_t(index) * stride[axis++]), ...);
    return data[sum];
  }
};
