// The loops that a body spells out.

//: unanalysed
// NVRTC 12.9 to 13.4 miscount a loop's iterations if it can end on a test of a counter that moves away from
// its bound, and often leave just one. They cannot count by a test that comes through here. ptxas removes it.
__device__ __forceinline__ bool unanalysed(bool test) {
#ifdef __CUDA_ARCH__
  u32 hidden = test;
  asm("" : "+r"(hidden));
  return hidden != 0;
#else
  return test;
#endif
}
