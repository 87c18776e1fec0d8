// How a kernel reports a fault.

//: raise_fault
// A trap would cost the process its GPU. The largest number wins, whichever thread is first.
__device__ inline void raise_fault(u32* status, u32 number) { atomicMax(status, number); }

//: checked
template <class T>
__device__ T checked(T x, T low, T high, u32* status, u32 number) {
  if (low <= x && x <= high) return x;
  raise_fault(status, number);
  return 0;
}

//: raise_detailed
// The first thread to come leaves the details, in the words after the status. See package status.
__device__ __noinline__ void raise_detailed(u32* status, u32 number, i64 first, i64 second) {
  raise_fault(status, number);
  if (*(volatile u32*)(status + 1) != 0 || atomicAdd(status + 1, 1u) != 0) return;
  status[2] = number;
  reinterpret_cast<i64*>(status)[2] = first;
  reinterpret_cast<i64*>(status)[3] = second;
}

//: checked_index
template <class T>
__device__ __forceinline__ i64 checked_index(T index, i64 size, u32* status, u32 number) {
  const u64 place = index > 0 || index == 0 ? u64(index) : u64(index) + size;
  if (place < u64(size)) return place;
  raise_detailed(status, number, index, size);
  return -1;
}
