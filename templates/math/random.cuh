// Random draws. docs/random.md promises their bits, so nothing here may change what they are.

//: philox_block
// Philox4x32-10 (Salmon, Moraes, Dror and Shaw, 2011). It turns the counter (low, high) into the output, in place.
// Each u64 is two of Philox's words, with the earlier in its low half.
__device__ inline void philox_block(u64 key, u64& low, u64& high) {
  u32 k0 = u32(key), k1 = u32(key >> 32);
  u32 w0 = u32(low), w1 = u32(low >> 32);
  u32 w2 = u32(high), w3 = u32(high >> 32);
#pragma unroll
  for (int round = 0; round < 10; round++) {
    const u64 first = u64(w0) * 0xD2511F53u, second = u64(w2) * 0xCD9E8D57u;
    w0 = u32(second >> 32) ^ w1 ^ k0;
    w1 = u32(second);
    w2 = u32(first >> 32) ^ w3 ^ k1;
    w3 = u32(first);
    k0 += 0x9E3779B9u;
    k1 += 0xBB67AE85u;
  }
  low = u64(w1) << 32 | w0;
  high = u64(w3) << 32 | w2;
}

//: philox_fraction
// Both steps are exact, so no device or compiler option can change the result.
__device__ inline double philox_fraction(u64 bits) { return double(i64(bits >> 11)) * 0x1p-53; }

//: philox_uniform
__device__ inline double philox_uniform(u64 seed, u64 counter) {
  u64 low = counter, high = 0;
  philox_block(seed, low, high);
  return philox_fraction(low);
}

//: below_one
// largest is the last number under 1 in the type that x is about to be rounded to.
template <class T>
__device__ T below_one(T x, T largest) { return x > largest && x < 1 ? largest : x; }

//: philox_gaussian
// Tile and Muller's transform. A sine over half a turn is distributed as one over a whole turn, and keeps
// its relative accuracy near its only zero. The logarithm's operand is exact, and never 0.
__device__ inline double philox_gaussian(u64 low, u64 high) {
  const double radius = sqrt(-2 * log(1 - philox_fraction(low))), half_turns = philox_fraction(high) - 0.5;
#ifdef __CUDA_ARCH__
  return radius * sinpi(half_turns);
#else
  return radius * sin(PI * half_turns);
#endif
}

//: philox_normal
__device__ inline double philox_normal(u64 seed, u64 counter) {
  u64 low = counter, high = 1;  // so that no block is shared with philox_uniform
  philox_block(seed, low, high);
  return philox_gaussian(low, high);
}
