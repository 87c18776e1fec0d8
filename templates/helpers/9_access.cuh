// Reaching elements. The skeleton defines index_t, offset_t, LANES and RANK.

//: Vec
// Neighbouring elements that move in one access.
template <class T>
struct alignas(sizeof(T) * LANES < 16 ? sizeof(T) * LANES : 16) Vec {
  T lane[LANES];
};

//: load
template <class T>
__device__ Vec<T> load(const T* p) { return *reinterpret_cast<const Vec<T>*>(p); }

//: store
template <class T>
__device__ void store(T* p, const Vec<T>& v) { *reinterpret_cast<Vec<T>*>(p) = v; }

//: gather
// Loads elements that are misaligned, or apart.
template <class T>
__device__ Vec<T> gather(const T* p, offset_t step) {
  Vec<T> v;
#pragma unroll
  for (int k = 0; k < LANES; k++) v.lane[k] = p[k * step];
  return v;
}

//: straddled
// Moves words down by some bytes, which are fewer than UNIT.
template <class T, int UNIT, int N>
__device__ __forceinline__ void straddled(u32 (&words)[N], u32 bytes) {
#pragma unroll
  for (int step = UNIT / 8; step > 0 && 4 * step >= sizeof(T); step /= 2) {
#pragma unroll
    for (int i = 0; i + step < N; i++) words[i] = bytes & 4 * step ? words[i + step] : words[i];
  }
#pragma unroll
  for (int i = 0; i + 1 < N && sizeof(T) < 4; i++) words[i] = __funnelshift_r(words[i], words[i + 1], 8 * bytes);
}

//: load_straddling
// Loads the vector that starts some bytes into an aligned UNIT. A few whole loads cost less than one for each lane.
template <int UNIT, class T>
__device__ __forceinline__ Vec<T> load_straddling(const T* aligned, u32 bytes) {
  if constexpr (UNIT < 4 || LANES <= 2) {
    return gather(aligned + bytes / sizeof(T), 1);
  } else {
    struct alignas(UNIT) Units {
      u32 words[(sizeof(Vec<T>) + UNIT) / 4];
    };
    Units units = *reinterpret_cast<const Units*>(aligned);
    straddled<T, UNIT>(units.words, bytes);
    Vec<T> v;
    memcpy(&v, units.words, sizeof v);
    return v;
  }
}

//: load_misaligned
template <class T>
__device__ __forceinline__ Vec<T> load_misaligned(const T* p) {
  const u32 bytes = u32(u64(p)) % sizeof(Vec<T>);
  return load_straddling<sizeof(Vec<T>)>(p - bytes / sizeof(T), bytes);
}

//: Axis
// Divides by an axis's size with a multiply and a shift, which the host works out.
struct Axis {
  index_t size, magic;
  u32 shift;
  __device__ u32 divide(u32 i) const { return (__umulhi(i, magic) + i) >> shift; }
  __device__ u64 divide(u64 i) const { return (__umul64hi(i, magic) + i) >> shift; }
};

//: Operand
// An array's address, or else a scalar, which is read as an array with no strides.
struct alignas(16) Operand {
  u64 scalar[2];
  u64 address;
  template <class T>
  __device__ T& at(i64 offset) const { return ((T*)(address ? address : u64(scalar)))[offset]; }
};

//: WalkStep
struct WalkStep {
  Axis axis;
  i64 stride;
};

//: Walk
// Finds the i-th element, in C order, along some of an operand's axes. All but the slowest have a WalkStep.
struct Walk {
  u32 first_step, steps;
  i64 stride;
  __device__ __forceinline__ i64 offset(const WalkStep* all, u64 i) const {
    i64 sum = 0;
#pragma unroll 1
    for (u32 d = first_step; d < first_step + steps; d++) {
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
__device__ __forceinline__ offset_t offset_of(index_t i, const Axis* axes, const offset_t (&stride)[N]) {
  offset_t sum = 0;
#pragma unroll
  for (int d = 0; d < N - 1; d++) {
    const index_t rest = axes[d].divide(i);
    sum += offset_t(i - rest * axes[d].size) * stride[d];
    i = rest;
  }
  return sum + offset_t(i) * stride[N - 1];
}

//: View
// An operand that is not contiguous.
template <class T>
struct View {
  T* data;
  const Axis* axes;
  offset_t stride[RANK];

  __device__ __forceinline__ offset_t offset(index_t i) const { return offset_of(i, axes, stride); }
  __device__ __forceinline__ T* at(index_t i) const { return data + offset(i); }
};

//: left_in_row
__device__ inline index_t left_in_row(const Axis& row, index_t i) { return (row.divide(i) + 1) * row.size - i; }

//: repeat_two_rows
// Loads a vector that may cross into the next row, of an operand with one value a row.
template <class T>
__device__ __forceinline__ Vec<T> repeat_two_rows(const View<const T>& view, index_t i) {
  const index_t left = left_in_row(view.axes[0], i);
  const T first = *view.at(i), last = *view.at(i + LANES - 1);
  Vec<T> v;
#pragma unroll
  for (int k = 0; k < LANES; k++) v.lane[k] = index_t(k) < left ? first : last;
  return v;
}

//: gather_two_rows
// Loads a vector that may cross into the next row.
template <class T>
__device__ __forceinline__ Vec<T> gather_two_rows(const View<const T>& view, index_t i) {
  const index_t left = left_in_row(view.axes[0], i);
  const offset_t first = view.offset(i), last = view.offset(i + LANES - 1), step = view.stride[0];
  Vec<T> v;
#pragma unroll
  for (int k = 0; k < LANES; k++) v.lane[k] = view.data[index_t(k) < left ? first + k * step : last - (LANES - 1 - k) * step];
  return v;
}

//: gather_lanes
// Loads a vector that spans rows shorter than itself.
template <class T>
__device__ __forceinline__ Vec<T> gather_lanes(const View<const T>& view, index_t i) {
  Vec<T> v;
#pragma unroll
  for (int k = 0; k < LANES; k++) v.lane[k] = *view.at(i + k);
  return v;
}
