// Reading a copy along the outputs' runs, for an elementwise kernel.

//: element_of
template <class T, bool SWIZZLED>
__device__ __forceinline__ T element_of(const Copy<T, SWIZZLED>& copy, const Tile& box, const Place& run, u32 i) {
  const i32* const pitch = copy.order.pitch;
  u32 byte = copy.byte_of(run) + i * pitch[0];
#pragma unroll
  for (int d = 1; d < RUN_RANK; d++) {
    i = __umulhi(i, 2 * box.extent[d - 1].magic);  // which fits, as a whole axis has two elements or more
    byte += i * (pitch[d] - box.extent[d - 1].size * pitch[d - 1]);
  }
  return *copy.at(byte);
}

//: vector_by_lanes
template <class T, bool SWIZZLED>
__device__ __forceinline__ Vec<T> vector_by_lanes(const Copy<T, SWIZZLED>& copy, const Tile& box, const Place& run, u32 i) {
  Vec<T> v;
#pragma unroll
  for (int k = 0; k < VEC; k++) v.elem[k] = element_of(copy, box, run, i + k);
  return v;
}

//: vector_in_step
template <class T>
__device__ __forceinline__ Vec<T> vector_in_step(const Copy<T, false>& copy, const Tile&, const Place& run, u32 i) {
  return load(copy.at(copy.byte_of(run) + i * sizeof(T)));
}

//: vector_out_of_step
template <class T>
__device__ __forceinline__ Vec<T> vector_out_of_step(const Copy<T, false>& copy, const Tile&, const Place& run, u32 i) {
  // Narrow elements have more use for the arithmetic that smaller units save than for the loads.
  constexpr int UNIT = sizeof(T) < 4 && sizeof(Vec<T>) > 4 ? sizeof(Vec<T>) / 2 : sizeof(Vec<T>);
  const u32 byte = copy.byte_of(run) + i * sizeof(T);
  return load_straddling<UNIT>(copy.at(byte / UNIT * UNIT), byte % UNIT);
}

//: vector_of_one
template <class T>
__device__ __forceinline__ Vec<T> vector_of_one(const Copy<T, false>& copy, const Tile&, const Place& run, u32) {
  return gather(copy.at(copy.byte_of(run)), 0);
}

//: coordinate_in_box
// That of the i-th element of a run: see element_of.
__device__ __forceinline__ offset_t coordinate_in_box(offset_t first, const offset_t (&stride)[RANK], const Tile& box, const Place& run, u32 i) {
  offset_t sum = first + run.offset(stride) + offset_t(i) * stride[0];
#pragma unroll
  for (int d = 1; d < RUN_RANK; d++) {
    i = __umulhi(i, 2 * box.extent[d - 1].magic);
    sum += offset_t(i) * (stride[d] - offset_t(box.extent[d - 1].size) * stride[d - 1]);
  }
  return sum;
}
