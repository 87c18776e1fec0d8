// Loads whose places a body works out by itself, as for a roll, a pad or a look-up.

//: fetch_at
template <class T, class Offset>
__device__ __forceinline__ T fetch_at(u64 address, Offset offset, bool where = true) {
  return where ? reinterpret_cast<const T*>(address)[offset] : T{};
}
