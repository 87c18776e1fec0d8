// A stable sort of a block's tile by one digit. Each warp has a consecutive share, and neighbouring lanes have
// neighbouring keys.

//: RadixRank
template <int BITS>
struct RadixRank {
  static constexpr int RADIX = 1 << BITS, WARPS = BLOCK / 32;
  u32 counts[WARPS][RADIX];  // of each digit, and later the slot where the next such key goes

  // Counts the digits. Thread d gets the count of d, and should pass it on at once, as later tiles wait for it.
  template <class DigitOf>
  __device__ __forceinline__ u32 count(bool has_keys, DigitOf digit_of) {
    u32* const own = counts[threadIdx.x / 32];
    for (u32 d = threadIdx.x % 32; d < RADIX; d += 32) own[d] = 0;
    sync_warp();
    if (has_keys) {
#pragma unroll
      for (int k = 0; k < ITEMS; k++) atomicAdd(&own[digit_of(k)], 1u);
    }
    __syncthreads();

    u32 total = 0;
    if (threadIdx.x < RADIX) {
#pragma unroll
      for (int warp = 0; warp < WARPS; warp++) total += counts[warp][threadIdx.x];
    }
    return total;
  }

  // Takes what count gave, and gives thread d the first slot of the digit d.
  __device__ __forceinline__ u32 scan(u32 total) {
    const u32 first = sum_of_earlier_threads(total, total);
    if (threadIdx.x < RADIX) {
      u32 slot = first;
#pragma unroll
      for (int warp = 0; warp < WARPS; warp++) {
        const u32 in_warp = counts[warp][threadIdx.x];
        counts[warp][threadIdx.x] = slot;
        slot += in_warp;
      }
    }
    __syncthreads();
    return first;
  }

  // Gives move each key's number and its slot.
  template <class DigitOf, class Move>
  __device__ __forceinline__ void rank(DigitOf digit_of, Move move) {
    u32* const own = counts[threadIdx.x / 32];
    const u32 earlier_lanes = (1u << threadIdx.x % 32) - 1, later_lanes = ~earlier_lanes << 1;
#pragma unroll
    for (int k = 0; k < ITEMS; k++) {
      const u32 digit = digit_of(k), lanes = lanes_with_digit<BITS>(digit);
      const u32 slot = own[digit] + __popc(lanes & earlier_lanes);
      sync_warp();
      if ((lanes & later_lanes) == 0) own[digit] = slot + 1;
      sync_warp();
      move(k, slot);
    }
  }
};
