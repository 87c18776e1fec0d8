// A block's chunk of a long core, kept in shared memory so that several passes read it only once.

//: ChunkSpans
// A thread's vectors in its block's chunk: one for each of its iterations.
struct ChunkSpans {
  Span first;
  u32 iters;
  u32 bytes;  // from its first vector to the end of the chunk

  __device__ __forceinline__ ChunkSpans(const RowGroup& group, u32 max_iters, index_t begin, index_t end) {
    const index_t skipped = (group.chunk * max_iters * BLOCK + threadIdx.x) * VEC;
    const index_t slots = end - begin;
    iters = skipped < slots ? int_min<index_t>(max_iters, (slots - skipped - 1) / (BLOCK * VEC) + 1) : 0;
    first = {begin + skipped, 0, end};
    bytes = iters ? 16 * int_min<index_t>(max_iters * BLOCK, (slots - skipped - 1) / VEC + 1) : 0;
  }
  __device__ __forceinline__ Span operator[](u32 iter) const {
    const Span span = {first.first + iter * BLOCK * VEC, 0, first.end};
#ifdef __CUDA_ARCH__
    __builtin_assume(TAIL ? span.has_any(0) : span.has(0, 0));
#endif
    return span;
  }
  // Prefetches the chunk of a row that is some elements further on.
  template <class Array>
  __device__ __forceinline__ void prefetch(const Array& row, offset_t further) const {
    if (bytes > 32) {  // that row may be aligned otherwise, so this leaves out a vector at each end
      const u64 aligned = (u64(row.at(first, 0, 0, 0) + further) + 15) & ~15ULL;
      BulkCopy::block_prefetch(reinterpret_cast<const char*>(aligned), bytes - 32);
    }
  }
};

//: SmemRow
// An array's vectors for all of a block's iterations.
template <class T, int MAX_ITERS>
struct SmemRow {
  Packed<Run<T, VEC>> vector[MAX_ITERS][BLOCK];

  template <class Array>
  __device__ __forceinline__ void start_load(const Array& row, const ChunkSpans& spans) {
    if (spans.bytes) BulkCopy::start_block_load(&vector[0][threadIdx.x], row.at(spans.first, 0, 0, 0), spans.bytes);
  }
  template <class Item>
  __device__ __forceinline__ void read(Fragment<Item>& items, T Item::*field, u32 iter) const {
    const Packed<Run<T, VEC>> loaded[] = {vector[iter][threadIdx.x]};
    unpack(items, field, loaded);
  }
};
