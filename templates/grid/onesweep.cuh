// A pass of a radix sort in one launch (Adinets and Merrill, 2022). A block ranks a tile, and looks back at the counts
// of the row's earlier tiles to learn where its keys go.

//: DigitStatus
// How many of one digit a tile has, or it and all before it. The top two bits say which. Their codes move on with
// each pass, so that what the last one left reads as nothing yet, and no pass needs new zeros.
struct DigitStatus {
  enum State : u32 { MISSING, OWN, INCLUSIVE };
  static constexpr int SHIFT = 8 * sizeof(index_t) - 2, BATCH = 4;

  volatile index_t* word;
  u32 radix, pass;
  index_t tile;  // in its row

  __device__ __forceinline__ void publish(State state, index_t count) const {
    *word = index_t(2 * pass + state) << SHIFT | count;
  }

  // Tiles are numbered as their blocks start, so this never waits for one that has not.
  __device__ __forceinline__ index_t count_before() const {
    index_t sum = 0;
    for (index_t back = 1;;) {
      index_t words[BATCH];
#pragma unroll
      for (int j = 0; j < BATCH; j++) words[j] = *(word - u64(int_min(back + j, tile)) * radix);

      bool goes_on = true;
#pragma unroll
      for (int j = 0; j < BATCH; j++) {
        const u32 state = u32((words[j] >> SHIFT) - 2 * pass) % 4;
        goes_on = goes_on && state != MISSING;
        if (goes_on) sum += words[j] << 2 >> 2, back++;
        if (goes_on && state == INCLUSIVE) return sum;
      }
      if (!goes_on) __nanosleep(40);
    }
  }
};

//: SweepTile
// A block's part of some rows of n keys.
struct SweepTile {
  static constexpr u32 LENGTH = ITEMS * BLOCK;
  index_t row, number;
  u64 in_all;  // its number among the tiles of all the rows
  u32 length;

  // Down columns, blocks that run together take the same part of neighbouring rows.
  __device__ __forceinline__ SweepTile(u32* tickets, u32 rows, index_t n, bool is_columns) {
    const u32 ticket = dynamic_block_index(tickets), tiles = (n - 1) / LENGTH + 1;
    row = is_columns ? ticket % rows : ticket / tiles;
    number = is_columns ? ticket / rows : ticket % tiles;
    in_all = u64(row) * tiles + number;
    length = int_min<index_t>(n - start(), LENGTH);
  }
  __device__ offset_t start() const { return offset_t(number) * LENGTH; }
  __device__ static u32 warp_start() { return threadIdx.x / 32 * 32 * ITEMS; }
  __device__ bool warp_has_keys() const { return warp_start() < length; }
};

//: SweepItems
// A thread's part of a tile.
template <class Order, bool HAS_POSITIONS>
struct SweepItems {
  typename Order::Key bits[ITEMS];
  index_t positions[HAS_POSITIONS ? ITEMS : 1];

  // Past the end of the row it has the largest key, which thus stays there.
  template <class OrderedRow>
  __device__ __forceinline__ void take(const OrderedRow& row, const SweepTile& tile) {
    const offset_t first = tile.start() + offset_t(tile.warp_start() + threadIdx.x % 32);
    const offset_t end = tile.start() + tile.length;
    const bool is_whole = tile.warp_start() + 32 * ITEMS <= tile.length;
    load_keys(bits, row, first, 32, end, is_whole);
    if constexpr (HAS_POSITIONS) {
      const OrderedRow own = row.from(int_min(first, end - 1));
#pragma unroll
      for (int k = 0; k < ITEMS; k++) positions[k] = 32 * k < end - first ? own.position(32 * k) : 0;
    }
    if (is_whole) return;
#pragma unroll
    for (int k = 0; k < ITEMS; k++) bits[k] = first + 32 * k < end ? bits[k] : Order::bits_of(Order::LAST);
  }
};

//: Onesweep
// It is in shared memory. A digit_of takes a key's bits.
template <class Order, int BITS, bool HAS_POSITIONS>
struct Onesweep {
  static constexpr int RADIX = 1 << BITS;
  typename Order::Bits bits[SweepTile::LENGTH];
  index_t positions[HAS_POSITIONS ? SweepTile::LENGTH : 1];
  index_t offsets[RADIX];  // from the slot of a key with some digit to its rank
  RadixRank<BITS> ranks;

  // In a row's first tile, all threads call first_rank, which gives thread d that of the digit d.
  template <class DigitOf, class FirstRank>
  __device__ __forceinline__ void sort(const SweepItems<Order, HAS_POSITIONS>& items, const SweepTile& tile,
                                       index_t* statuses, u32 pass, DigitOf digit_of, FirstRank first_rank) {
    const DigitStatus status = {statuses + tile.in_all * RADIX + threadIdx.x % RADIX, RADIX, pass, tile.number};
    const bool has_digit = threadIdx.x < RADIX;
    const u32 count = ranks.count(tile.warp_has_keys(), [&](int k) { return digit_of(items.bits[k]); });
    index_t before = 0;
    if (tile.number == 0) before = first_rank();
    if (has_digit) status.publish(tile.number == 0 ? status.INCLUSIVE : status.OWN, before + count);
    const u32 first_slot = ranks.scan(count);

    if (tile.warp_has_keys()) {
      // Keeping the digits from the count would take a register each.
      ranks.rank([&](int k) { return digit_of(recomputed(items.bits[k])); }, [&](int k, u32 slot) {
        bits[slot] = items.bits[k];
        if constexpr (HAS_POSITIONS) positions[slot] = items.positions[k];
      });
    }

    if (has_digit && tile.number > 0) {
      before = status.count_before();
      status.publish(status.INCLUSIVE, before + count);
    }
    if (has_digit) offsets[threadIdx.x] = before - first_slot;
    __syncthreads();
  }

  // Gives put each key's rank in the row, its bits and its position.
  template <int UNROLL, class DigitOf, class Put>
  __device__ __forceinline__ void for_each(const SweepTile& tile, DigitOf digit_of, Put put) const {
    const auto put_slot = [&](u32 slot) {
      put(offsets[digit_of(bits[slot])] + slot, bits[slot], HAS_POSITIONS ? positions[slot] : 0);
    };
    if (UNROLL > 1 && tile.length == tile.LENGTH) {
#pragma unroll
      for (int k = 0; k < ITEMS; k++) put_slot(k * BLOCK + threadIdx.x);
    } else {
#pragma unroll 1
      for (u32 slot = threadIdx.x; slot < tile.length; slot += BLOCK) put_slot(slot);
    }
  }
};
