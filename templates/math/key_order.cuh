// NumPy's order of the real types, as that of unsigned integers.

//: KeyOrder
// Elements are only ranked and moved, so they are taken as their bits, which have the type B in memory. In a register,
// bits and their key both have the type Key. INFINITE has the bits of a float's infinity, and is 0 for an integer.
template <class B, bool IS_SIGNED, u64 INFINITE>
struct KeyOrder {
  using Bits = B;
  using Key = decltype(B() + 0u);
  static constexpr int WIDTH = 8 * sizeof(B);
  static constexpr bool IS_FLOAT = INFINITE != 0;
  static constexpr Key SIGN = Key(1) << (WIDTH - 1), LAST = SIGN - 1 + SIGN;
  static constexpr Key LAST_NUMBER = IS_FLOAT ? SIGN + INFINITE : LAST;

  // Both zeros of a float have the key SIGN, and every NaN has LAST.
  __device__ static __forceinline__ Key key_of(Key bits) {
    if constexpr (!IS_FLOAT) return IS_SIGNED ? bits ^ SIGN : bits;
#if __CUDA_ARCH__ >= 530
    // Adding 0 gives every NaN the same bits, 0x7fffffff or 0x7fff, and leaves the integer units free.
    if constexpr (WIDTH <= 32) {
      u32 sum;
      if constexpr (INFINITE == 0x7c00) asm("add.rn.f16x2 %0, %1, %2;" : "=r"(sum) : "r"(bits << 16), "r"(0));
      else asm("add.rn.f32 %0, %1, 0f00000000;" : "=r"(sum) : "r"(bits << (32 - WIDTH)));
      const u32 minus = i32(sum) >> 31;
      return ((sum ^ (minus | 1u << 31)) - minus) >> (32 - WIDTH);
    }
#endif
    const Key size = bits & (SIGN - 1);
    return size > INFINITE ? LAST : bits & SIGN ? SIGN - size : SIGN + size;
  }

  __device__ static __forceinline__ Key bits_of(Key key) {
    return IS_FLOAT && key < SIGN ? (0 - key) & LAST : IS_SIGNED ? key ^ SIGN : key;
  }

  // These put -0.0 just before 0.0, so that a number's key has all its bits. A NaN's is still past LAST_NUMBER.
  __device__ static __forceinline__ Key exact_key_of(Key bits) {
    return key_of(bits) - (IS_FLOAT ? bits >> (WIDTH - 1) : 0);
  }
  __device__ static __forceinline__ Key exact_bits_of(Key key) {
    return IS_FLOAT && key < SIGN ? key ^ LAST : bits_of(key);
  }

  // Where this is the same in all keys, so are their bits, or else those follow from the sign.
  __device__ static __forceinline__ Key beside_sign(Key key) {
    return IS_SIGNED && !IS_FLOAT && key < SIGN ? key ^ (SIGN - 1) : key;
  }
};

//: bit_length
__device__ __forceinline__ u32 bit_length(u64 x) {
#ifdef __CUDA_ARCH__
  return 64 - __clzll(x);
#else
  return x ? 64 - __builtin_clzll(x) : 0;
#endif
}

//: quantile_rank
// That of the element at or before quantile q, among some that are in order. There is at least one.
template <class F>
__device__ __forceinline__ index_t quantile_rank(F q, index_t count) {
  return int_min(saturate<index_t>(q * F(count - 1)), count - 1);
}

//: emit_quantile
// Gives a row the j-th quantile of n elements that are in order.
template <class Order, class OrderedRow, class BitsAt>
__device__ __forceinline__ void emit_quantile(const OrderedRow& row, index_t j, index_t n, BitsAt bits_at) {
  const auto is_number = [&](index_t i) { return Order::key_of(bits_at(i)) <= Order::LAST_NUMBER; };
  index_t count = n > 0 && is_number(n - 1) ? n : 0;
  for (index_t first_nan = n; count < first_nan;) {
    const index_t middle = count + (first_nan - count) / 2;
    if (is_number(middle)) count = middle + 1;
    else first_nan = middle;
  }

  typename Order::Key value = Order::IS_FLOAT ? Order::bits_of(Order::LAST) : 0, next = value;
  const auto q = row.pick(j);
  if (count > 0) {
    const index_t rank = quantile_rank(q, count);
    value = bits_at(rank), next = bits_at(int_min(rank + 1, count - 1));
  }
  row.emit(j, value, 0, next, count);
}

//: recomputed
// Keeps the compiler from reusing what it has computed from x.
template <class T>
__device__ __forceinline__ T recomputed(T x) {
#ifdef __CUDA_ARCH__
  if constexpr (sizeof x == 4) asm volatile("" : "+r"(x));
  else asm volatile("" : "+l"(x));
#endif
  return x;
}

//: byte_of
template <class Key>
__device__ __forceinline__ u32 byte_of(Key key, u32 i) {
#ifdef __CUDA_ARCH__
  return __byte_perm(sizeof key == 8 && i >= 4 ? u64(key) >> 32 : key, 0, 0x4440 + i % 4);
#else
  return u8(key >> 8 * i);
#endif
}
