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
// The state of the warp's lane n, or of the one that is n before, or that differs in the bits n.
enum Source { AT, BEFORE, ACROSS };
template <Source source, class S>
__device__ __forceinline__ S shuffled(S state, u32 n) {
  Words<S> words(state);
#pragma unroll
  for (u32& word : words.word) {
    word = source == AT       ? __shfl_sync(~0u, word, n)
           : source == BEFORE ? __shfl_up_sync(~0u, word, n)
                              : __shfl_xor_sync(~0u, word, n);
  }
  return words.state();
}
