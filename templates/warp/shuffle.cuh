// Values of any type, passed between the lanes of a warp.

//: Words
template <class S>
struct Words {
  static constexpr int COUNT = (sizeof(S) + 3) / 4;
  u32 word[COUNT] = {};
  Words() = default;
  __device__ Words(const S& state) { memcpy(word, &state, sizeof(S)); }
  __device__ S state() const {
    S state;
    memcpy(&state, word, sizeof(S));
    return state;
  }
};

//: shuffled
// Another lane's state: that of lane n (IDX), of the one n before (UP), or of the one that differs in the bits n (XOR).
enum ShuffleMode { IDX, UP, XOR };
template <ShuffleMode MODE, class S>
__device__ __forceinline__ S shuffled(S state, u32 n) {
  Words<S> words(state);
#pragma unroll
  for (u32& word : words.word) {
    word = MODE == IDX  ? __shfl_sync(~0u, word, n)
           : MODE == UP ? __shfl_up_sync(~0u, word, n)
                        : __shfl_xor_sync(~0u, word, n);
  }
  return words.state();
}

//: across_lanes
// Combines the values of the lanes whose numbers differ only in some bits. The order must not matter.
template <class T, class Combine>
__device__ __forceinline__ T across_lanes(u32 bits, T x, Combine combine) {
#pragma unroll
  for (u32 d = 1; d < 32; d *= 2) {
    if (bits & d) x = combine(x, shuffled<XOR>(x, d));
  }
  return x;
}
