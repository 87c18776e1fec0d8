// Outputs that interleave to fill an array, in an elementwise kernel that takes vectors.

//: store_interleaved
// Stores the run that has the vectors of several outputs, from element i of n on. A run that takes several accesses
// would leave gaps in each of a warp's stores, so its lanes first exchange the pieces through shared memory.
template <class T, int N, int BYTES, class Exchange>
__device__ __forceinline__ void store_interleaved(const View<T>& view, index_t i, index_t n,
                                                  const Run<T, N, BYTES>& run, Exchange (&exchange)[BLOCK / 32]) {
  constexpr u32 PIECE = BYTES / sizeof(T), PIECES = N / PIECE;
  using Piece = Packed<Run<T, PIECE>>;
  const u32 lane = threadIdx.x % 32;
  const index_t first = i - lane * VEC;
  if (PIECES == 1 || first + 32 * VEC > n) return store_run(view.at(i), run);

  char* bytes = reinterpret_cast<char*>(&exchange[threadIdx.x / 32]);
  store_run(reinterpret_cast<T*>(bytes) + lane * N, run);
  sync_warp();
#pragma unroll
  for (u32 k = 0; k < PIECES; k++) {
    const u32 piece = k * 32 + lane;
    T* to = view.at(first + piece / PIECES * VEC) + piece % PIECES * PIECE;
    *reinterpret_cast<Piece*>(to) = reinterpret_cast<const Piece*>(bytes)[piece];
  }
  sync_warp();
}
