// Keys that put numbers in NumPy's order.

//: order_key
template <class Key, class Stored, class T>
__device__ __forceinline__ Key order_key_as(T x) {
  constexpr Key sign = Key(1) << (8 * sizeof(Stored) - 1);
  constexpr Key largest = sign | (sign - 1);
  if constexpr (sizeof(T) > 1 && double(T(0.5)) > 0) {
    const Stored stored = Stored(x);
    Key bits = 0;
    memcpy(&bits, &stored, sizeof(Stored));
    const Key size = bits & (sign - 1);
    return x != x ? largest : bits == size ? sign + size : sign - size;
  } else {
    return (Key(x) & largest) ^ (double(T(-1)) < 0 ? sign : 0);
  }
}

// An unsigned integer with as many bits as Stored. Both zeros have one key, and every NaN has the largest.
template <class Stored, class T>
__device__ __forceinline__ auto order_key(T x) {
  if constexpr (sizeof(Stored) == 8) {
    return order_key_as<u64, Stored>(x);
  } else {
    return order_key_as<u32, Stored>(x);
  }
}
