// The states of the reductions that no function of two numbers can fold. Those of an operator are generated.
// In any state, a.combine(b) is the state after the terms of a and those of b.
//
// A kernel that takes rows wraps the states that run together in one struct, which also has:
//   identity()          the state that has had no term
//   COMMUTES            whether a.combine(b) is b.combine(a), to the last bit
//   a.combine_local(b)  a way to combine the few terms that a thread has loaded together, which may be cheaper
//   a.located(locate)   the result of that as an ordinary state; locate turns the number of a term into its position

//: outranks
// Whether an element, and not another, is where the largest first is, or with MIN the
// smallest. A NaN beats any number. There is no branch, so that a warp stays together.
template <bool MIN, class T>
__device__ bool outranks(T x, T other, bool is_earlier) {
  const bool beats = (MIN ? x < other : x > other) | ((x != x) & (other == other));
  return beats | (is_earlier & ((x == other) | (x != x)));
}
template <bool MIN, class T>
__device__ bool outranks(Complex<T> x, Complex<T> other, bool is_earlier) {
  if (has_nan(x) || has_nan(other)) return has_nan(x) && (is_earlier || !has_nan(other));
  return x.real == other.real ? outranks<MIN>(x.imag, other.imag, is_earlier)
                              : outranks<MIN>(x.real, other.real, false);
}

//: ArgExtreme
template <bool MIN, class T>
struct ArgExtreme {
  T value;
  index_t index;
  __device__ ArgExtreme combine(ArgExtreme b, u32*, bool is_later = false) const {
    const bool take = outranks<MIN>(b.value, value, !is_later && b.index < index);
    return {take ? b.value : value, take ? b.index : index};
  }

  // Among the terms that a thread loads together, an index only counts them, and the later ones come later.
  // A narrow value then fits above it as a sort key, and one comparison does for both.
  static constexpr bool PACKED = sizeof(T) <= 2;
  __device__ __forceinline__ static ArgExtreme of_local(T value, u32 number) {
    if constexpr (PACKED) number += (0x10000 + (MIN ? i32(value) : -1 - i32(value))) * 256;
    return {value, number};
  }
  __device__ __forceinline__ ArgExtreme combine_later(ArgExtreme b) const {
    return PACKED ? ArgExtreme{value, int_min<u32>(index, b.index)} : combine(b, nullptr, true);
  }
  template <class Locate>
  __device__ __forceinline__ ArgExtreme located(Locate locate) const {
    if (u32(index) == ~0u) return {value, ~index_t(0)};
    if constexpr (PACKED) return {T(u16(MIN ? index >> 8 : ~(index >> 8))), index_t(locate(index & 255))};
    else return {value, index_t(locate(index))};
  }
};

//: ArgMax
template <class T>
using ArgMax = ArgExtreme<false, T>;

//: ArgMin
template <class T>
using ArgMin = ArgExtreme<true, T>;

//: approx_divide
// A weight needs no last bit, and an exact float division would double the work.
__device__ inline float approx_divide(float part, float whole) { return __fdividef(part, whole); }
__device__ inline double approx_divide(double part, double whole) { return part / whole; }

//: Moments
// Chan, Golub and LeVeque's sum of squared deviations. The mean is counted from one of the
// terms, so that a large one costs no digits.
template <class T>
struct Moments {
  T origin, count, mean, squares;
  __device__ static Moments of(T x) { return {x, 1, 0, x - x}; }
  __device__ Moments combine(Moments b, u32*) const {
    if (b.count == 0) return *this;
    if (count == 0) return b;
    const T all = count + b.count;
    const T delta = (b.origin - origin) + (b.mean - mean);
    const T shift = delta * approx_divide(b.count, all);
    return {origin, all, mean + shift, squares + b.squares + delta * shift * count};
  }
};
