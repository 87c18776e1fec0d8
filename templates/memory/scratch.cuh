// A call's scratch memory.

//: Scratch
// Hands out the parts that a planner made room for with Plan.TakeScratch, in the same order.
struct Scratch {
  char* free;
  template <class T>
  __device__ T* take(u64 count) {
    T* const taken = reinterpret_cast<T*>(free);
    free += (count * sizeof(T) + 15) & ~15ULL;
    return taken;
  }
};
