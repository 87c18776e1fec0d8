// Loads whose places a body works out by itself, as for a roll, a pad or a look-up.

//: fetch_at
// Loads from global memory that the launch does not write, or gives 0 where the mask is false. In plain C the
// mask may become a branch, in which a thread waits for one load before it starts the next.
template <class T, class Offset>
__device__ __forceinline__ T fetch_at(u64 address, Offset offset, bool where = true) {
  const T* p = reinterpret_cast<const T*>(address) + offset;
#ifdef __CUDA_ARCH__
  const u32 mask = where;
  u32 words[4] = {};
  if constexpr (sizeof(T) == 1) {
    asm volatile("{.reg .pred p; setp.ne.u32 p, %2, 0; @p ld.global.nc.u8 %0, [%1];}"
                 : "+r"(words[0]) : "l"(p), "r"(mask));
  } else if constexpr (sizeof(T) == 2) {
    asm volatile("{.reg .pred p; setp.ne.u32 p, %2, 0; @p ld.global.nc.u16 %0, [%1];}"
                 : "+r"(words[0]) : "l"(p), "r"(mask));
  } else if constexpr (sizeof(T) == 4) {
    asm volatile("{.reg .pred p; setp.ne.u32 p, %2, 0; @p ld.global.nc.u32 %0, [%1];}"
                 : "+r"(words[0]) : "l"(p), "r"(mask));
  } else if constexpr (sizeof(T) == 8) {
    asm volatile("{.reg .pred p; setp.ne.u32 p, %3, 0; @p ld.global.nc.v2.u32 {%0, %1}, [%2];}"
                 : "+r"(words[0]), "+r"(words[1]) : "l"(p), "r"(mask));
  } else {
    asm volatile("{.reg .pred p; setp.ne.u32 p, %5, 0; @p ld.global.nc.v4.u32 {%0, %1, %2, %3}, [%4];}"
                 : "+r"(words[0]), "+r"(words[1]), "+r"(words[2]), "+r"(words[3]) : "l"(p), "r"(mask));
  }
  T value;
  memcpy(&value, words, sizeof value);
  return value;
#else
  return where ? *p : T{};
#endif
}
