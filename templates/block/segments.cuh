// ReduceAt, whose cores are the segments of an axis between one index and the next.

//: Segment
struct Segment {
  u64 begin, end;
  u64 iters;  // that its group needs
};

//: find_segment
// A group's segment ends where the next starts, and has at least one element.
// The table's argument INDICES has the indices, and its last is the segment's number.
template <class Index, int INDICES, u32 FAULT, class Table>
__device__ __forceinline__ Segment find_segment(const Table* table, const RowGroup& group) {
  if (!group.has_core) return {};
  constexpr int LAST = sizeof table->args / sizeof *table->args - 1;
  const OffsetCalcAxis* const axes = reinterpret_cast<const OffsetCalcAxis*>(table + 1);
  const auto& indices = table->args[INDICES];
  const Index* const index = &indices.operand.template at<Index>(indices.across.offset(axes, group.core));
  const bool is_last = table->position_first + table->args[LAST].across.offset(axes, group.core) + 1 == table->segments;
  const u64 begin = i64(*index);
  const u64 next = is_last ? table->n : i64(index[table->index_stride]);
  if (begin >= table->n) raise_fault(group.status, FAULT);
  if (begin >= table->n || next > table->n) return {};
  const u64 end = next > begin ? next : begin + 1;
  const u64 per_iter = table->chunks * UNROLL << group.log2_size;
  return {begin, end, (end - begin + per_iter - 1) / per_iter};
}

//: log2_growth
// How many times to double the groups of a block, given the iterations that each has and that were planned.
// A doubling halves the longest segment's iterations and doubles the rounds, which cost about four each.
__device__ inline u32 log2_growth(u64 iters, u64 planned, const RowGroup& group) {
  __shared__ u32 largest;
  if (threadIdx.x == 0) largest = 0;
  __syncthreads();
  u32 wanted = 0;
  while (group.threads() << wanted < MAX_GROUP && iters > planned + (8 << 2 * wanted)) wanted++;
  if (wanted > 0) atomicMax(&largest, wanted);
  __syncthreads();
  return largest;
}
