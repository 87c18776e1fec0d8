// Barriers and shuffles. Each thread of a block is a fiber, and all share one OS thread.
//
// There is no scheduler. At a shuffle a fiber switches to the next lane of its warp, and at
// a barrier to the next thread of its block. Both orders are rings, so it resumes when all
// the others have got as far. A warp thus runs on alone until it reaches a barrier or ends.

namespace shim {

constexpr unsigned WARP = 32;
constexpr u64 SLOT_BYTES = 512 << 10;  // a stack and its guard, aligned to this size

enum class Stop { SHUFFLE, SHUFFLE_XOR, SHUFFLE_UP, MATCH, BARRIER, END };

struct Block {
  // Shuffles take turns with the rows, as one lane offers its next value before others have read its last.
  alignas(2 * WARP * sizeof(unsigned)) unsigned offers[2][WARP];
  const Blocks* blocks;
  Context host;
  Index index;
  Stop warp_stop, block_stop;  // where the first lane and the first warp went
};

struct alignas(64) Fiber {
  Context context;
  Fiber *next_lane, *next_thread;
  Block* block;
  unsigned* offers;
  Index index;
  unsigned turn;  // its place in the block's order
};

// A fiber sits on top of its stack. The tops are staggered by five cache lines, or all would share a cache set.
__forceinline__ Fiber* fiber_at(u64 address) {
  const u64 slot = address / SLOT_BYTES;
  return (Fiber*)((slot + 1) * SLOT_BYTES - slot * 5 % 64 * 64) - 1;
}

// The compiler may keep this across a switch, and it avoids the call that a library's thread_local costs.
__forceinline__ Fiber* self() { return fiber_at(stack_pointer()); }

#ifdef SHIM_STRICT
__noinline__ inline void check_agreement(const Fiber* fiber, Stop stop, unsigned mask) {
  Block* block = fiber->block;
  const bool whole_block = stop == Stop::BARRIER || stop == Stop::END;
  if (fiber->turn % WARP == 0) block->warp_stop = stop;
  if (fiber->turn == 0 && whole_block) block->block_stop = stop;
  if (mask != ~0u || stop != block->warp_stop || (whole_block && stop != block->block_stop)) __builtin_trap();
}
#else
__forceinline__ void check_agreement(const Fiber*, Stop, unsigned) {}
#endif

__forceinline__ unsigned lane() { return self()->index.x % WARP; }

__forceinline__ unsigned shuffle(Stop stop, unsigned mask, unsigned value, unsigned source) {
  Fiber* fiber = self();
  check_agreement(fiber, stop, mask);
  unsigned* row = fiber->offers;
  fiber->offers = (unsigned*)(u64(row) ^ sizeof fiber->block->offers[0]);
  row[lane()] = value;
  const unsigned* wanted = row + source;
  switch_context(&fiber->context, &fiber->next_lane->context);
  return *wanted;
}

// Links a block's fibers in the order that the seed picks, and returns the first.
inline Fiber* link(const Blocks& blocks, u64 seed) {
  const auto in_turn = [&](u64 turn) {
    const u64 warp = nth(turn / WARP, blocks.threads / WARP, seed);
    return fiber_at(blocks.stacks + (warp * WARP + nth(turn % WARP, WARP, seed + warp)) * SLOT_BYTES);
  };
  Fiber *const first = in_turn(0), *first_lane = first, *fiber = first;
  for (u64 turn = 1; turn <= blocks.threads; turn++) {
    Fiber* next = turn < blocks.threads ? in_turn(turn) : first;
    fiber->turn = turn - 1;
    fiber->next_thread = fiber->next_lane = next;
    if (turn % WARP == 0) fiber->next_lane = first_lane, first_lane = next;
    fiber = next;
  }
  return first;
}

// Runs the blocks one after another, on fibers that begin at start.
inline void run_fibers(const Blocks& blocks, void (*start)()) {
  Block block;
  block.blocks = &blocks;
  for (unsigned t = 0; t < blocks.threads; t++) {
    Fiber* fiber = fiber_at(blocks.stacks + t * SLOT_BYTES);
    fiber->context = new_context(fiber, start);
    fiber->block = &block;
    fiber->offers = block.offers[0];
    fiber->index.x = t;
  }
  Fiber* first = nullptr;
  for (u64 b = blocks.first; b < blocks.first + blocks.count; b++) {
    block.index.x = nth(b, blocks.total, blocks.seed);
    if (!first || blocks.seed) first = link(blocks, blocks.seed + b);  // only a seed varies the order
    switch_context(&block.host, &first->context);
  }
}

// A fiber is the same thread of each block in turn. After the last one it is never resumed.
template <auto kernel>
struct Fibers {
  static constexpr bool on_fibers = true;

  static void run(const Blocks* blocks) { run_fibers(*blocks, start); }

  static void start() { unpack<Fibers>(kernel, *self()->block->blocks); }

  template <class... Params>
  __forceinline__ Fibers(const Blocks blocks, Params... params) {
    for (Fiber* fiber = self();;) {
      kernel(params...);
      check_agreement(fiber, Stop::END, ~0u);
      const bool last = fiber->turn == blocks.threads - 1;
      switch_context(&fiber->context, last ? &fiber->block->host : &fiber->next_thread->context);
    }
  }
};

}  // namespace shim

namespace gpuelem_shim = shim;  // which outlasts library.h
#define threadIdx (gpuelem_shim::self()->index)
#define blockIdx (gpuelem_shim::self()->block->index)

__forceinline__ void __syncthreads() {
  shim::Fiber* fiber = shim::self();
  shim::check_agreement(fiber, shim::Stop::BARRIER, ~0u);
  shim::switch_context(&fiber->context, &fiber->next_thread->context);
}

__forceinline__ unsigned __shfl_sync(unsigned mask, unsigned value, int lane) {
  return shim::shuffle(shim::Stop::SHUFFLE, mask, value, unsigned(lane) % shim::WARP);
}

__forceinline__ unsigned __shfl_xor_sync(unsigned mask, unsigned value, int lane_mask) {
  return shim::shuffle(shim::Stop::SHUFFLE_XOR, mask, value, (shim::lane() ^ lane_mask) % shim::WARP);
}

// A lane with none so far below it keeps its own value. Only the low five bits of delta count.
__forceinline__ unsigned __shfl_up_sync(unsigned mask, unsigned value, unsigned delta) {
  const unsigned lane = shim::lane(), below = lane - delta % shim::WARP;
  return shim::shuffle(shim::Stop::SHUFFLE_UP, mask, value, below < lane ? below : lane);
}

__forceinline__ unsigned __match_any_sync(unsigned mask, unsigned value) {
  const unsigned* offers = shim::self()->offers;
  shim::shuffle(shim::Stop::MATCH, mask, value, 0);
  unsigned lanes = 0;
  for (unsigned lane = 0; lane < shim::WARP; lane++) lanes |= unsigned(offers[lane] == value) << lane;
  return lanes;
}
