// Loops that are unrolled in batches.

//: repeat_turn
// Written out with no test between them, a batch's turns can start all their loads before using any.
template <int BATCH, class Count, class Turn>
__device__ __forceinline__ void repeat_turn(Count left, Turn turn) {
#pragma unroll 1
  for (; left >= BATCH; left -= BATCH) {
#pragma unroll
    for (int k = 0; k < BATCH; k++) turn();
  }
#pragma unroll
  for (int part = BATCH / 2; part > 0; part /= 2) {
    if (left <= 0 || (left & part) == 0) continue;
#pragma unroll
    for (int k = 0; k < part; k++) turn();
  }
}

//: in_batches
template <int BATCH, bool DOWN, class Turn>
__device__ __forceinline__ void in_batches(i64 from, i64 to, Turn turn) {
  i64 i = DOWN ? to - 1 : from;
  repeat_turn<BATCH>(to - from, [&]() { turn(DOWN ? i-- : i++); });
}
