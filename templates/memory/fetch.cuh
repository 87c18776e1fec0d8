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

//: BadIndex
// Stands for the status, and keeps a thread's first bad index until the end. Raising it at
// once would put a branch before each look-up, so that no two could be in flight together.
struct BadIndex {
  u32* status;
  u32 number;  // of the fault, or 0
  i64 index, size;

  __device__ __forceinline__ operator u32*() const { return status; }  // for the other faults
  __device__ __forceinline__ void raise() const {
    if (number != 0) raise_detailed(status, number, index, size);
  }
};

template <class T>
__device__ __forceinline__ i64 checked_index(T index, i64 size, BadIndex& first, u32 number) {
  const u64 place = index > 0 || index == 0 ? u64(index) : u64(index) + size;
  const bool is_bad = place >= u64(size);
  const bool is_first = is_bad & (first.number == 0);
  first.number = is_first ? number : first.number;
  first.index = is_first ? i64(index) : first.index;
  first.size = is_first ? size : first.size;
  return is_bad ? -1 : i64(place);
}
