// A call's scratch memory.

//: Scratch
// Hands out the memory that plan.takeScratch counts.
struct Scratch {
  char* free;
  template <class T>
  __device__ T* take(u64 count) {
    T* const taken = reinterpret_cast<T*>(free);
    free += (count * sizeof(T) + 15) & ~15ULL;
    return taken;
  }
};
