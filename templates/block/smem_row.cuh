// Blocks that hold a long core in their shared memory between them, so that several passes read it only once.

//: Share
// A thread's vectors in its block's chunk: one for each of its turns.
struct Share {
  Span first;
  u32 turns;
  u32 bytes;  // from its first vector to the end of the chunk
  __device__ __forceinline__ Share(const Team& team, u32 most, index_t begin, index_t end) {
    const index_t skipped = (team.chunk * most * BLOCK + threadIdx.x) * VEC, slots = end - begin;
    turns = skipped < slots ? int_min<index_t>(most, (slots - skipped - 1) / (BLOCK * VEC) + 1) : 0;
    first = {begin + skipped, 0, end};
    bytes = turns ? 16 * int_min<index_t>(most * BLOCK, (slots - skipped - 1) / VEC + 1) : 0;
  }
  __device__ __forceinline__ Span operator[](u32 turn) const {
    const Span span = {first.first + turn * BLOCK * VEC, 0, first.end};
#ifdef __CUDA_ARCH__
    __builtin_assume(TAIL ? span.has_any(0) : span.has(0, 0));
#endif
    return span;
  }
  template <class Array>
  __device__ __forceinline__ void prefetch(const Array& row, offset_t further) const {
    // That row may be aligned otherwise, so this leaves out a vector at each end.
    if (bytes > 32) BulkCopy::block_prefetch(reinterpret_cast<const char*>((u64(row.at(first, 0, 0, 0) + further) + 15) & ~15ULL), bytes - 32);
  }
};

//: Stash
// An array's vectors for all of a block's turns.
template <class T>
struct Stash {
  Packed<Run<T, VEC>> vector[MOST_TURNS][BLOCK];

  template <class Array>
  __device__ __forceinline__ void fill(const Array& row, const Share& share) {
    if (share.bytes) BulkCopy::start_block_load(&vector[0][threadIdx.x], row.at(share.first, 0, 0, 0), share.bytes);
  }
  template <class Item>
  __device__ __forceinline__ void load_into(Fragment<Item>& tile, T Item::*field, u32 turn) const {
    const Packed<Run<T, VEC>> loaded[] = {vector[turn][threadIdx.x]};
    unpack(tile, field, loaded);
  }
};
