// The states of the reductions that no function of two numbers can fold. a.combine(b) is the
// state after the terms of a and those of b.

//: outranks
// Whether an element, and not another, is where the largest first is, or with down the
// smallest. A NaN beats any number. There is no branch, so that a warp stays together.
template <bool down, class T>
__device__ bool outranks(T x, T other, bool is_earlier) {
  const bool beats = (down ? x < other : x > other) | ((x != x) & (other == other));
  return beats | (is_earlier & ((x == other) | (x != x)));
}
template <bool down, class T>
__device__ bool outranks(Complex<T> x, Complex<T> other, bool is_earlier) {
  if (has_nan(x) || has_nan(other)) return has_nan(x) && (is_earlier || !has_nan(other));
  return x.real == other.real ? outranks<down>(x.imag, other.imag, is_earlier) : outranks<down>(x.real, other.real, false);
}

//: Best
template <bool down, class T>
struct Best {
  T value;
  index_t index;
  __device__ Best combine(Best b, u32*, bool is_later = false) const {
    const bool take = outranks<down>(b.value, value, !is_later && b.index < index);
    return {take ? b.value : value, take ? b.index : index};
  }

  // Among the terms that a thread loads together, an index only counts them, and the later ones come later.
  // A narrow value's rank then fits above it, and one comparison does for both.
  static constexpr bool RANKED = sizeof(T) <= 2;
  __device__ __forceinline__ static Best near(T value, u32 number) {
    if constexpr (RANKED) number += (0x10000 + (down ? i32(value) : -1 - i32(value))) * 256;
    return {value, number};
  }
  __device__ __forceinline__ Best combine_near(Best b) const { return RANKED ? Best{value, int_min<u32>(index, b.index)} : combine(b, nullptr, true); }
  template <class Locate>
  __device__ __forceinline__ Best located(Locate locate) const {
    if (u32(index) == ~0u) return {value, ~index_t(0)};
    if constexpr (RANKED) return {T(u16(down ? index >> 8 : ~(index >> 8))), index_t(locate(index & 255))};
    else return {value, index_t(locate(index))};
  }
};

//: ArgMax
template <class T>
using ArgMax = Best<false, T>;

//: ArgMin
template <class T>
using ArgMin = Best<true, T>;

//: share_of
// A weight needs no last bit, and an exact float division would double the work.
__device__ inline float share_of(float part, float whole) { return __fdividef(part, whole); }
__device__ inline double share_of(double part, double whole) { return part / whole; }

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
    const T all = count + b.count, gap = (b.origin - origin) + (b.mean - mean), shift = gap * share_of(b.count, all);
    return {origin, all, mean + shift, squares + b.squares + gap * shift * count};
  }
};
