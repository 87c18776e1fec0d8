// What the passes of a radix sort share. A digit is a byte of the key, and the lowest is sorted first.

//: RadixSort
// It starts as zeros, and is followed by each row's histogram of each digit.
template <class Order>
struct RadixSort {
  static constexpr int DIGITS = Order::WIDTH / 8, RADIX = 256;
  u64 ones, zeros;  // the bits that are so in some key
  u32 tickets[8];   // for each pass

  __device__ index_t* histograms(u64 row) { return reinterpret_cast<index_t*>(this + 1) + row * DIGITS * RADIX; }

  // Adds some keys of a row.
  template <class OrderedRow>
  __device__ __forceinline__ void count(const OrderedRow& row, u64 number, offset_t begin, offset_t end) {
    using Key = typename Order::Key;
    __shared__ u32 counts[DIGITS * RADIX];
    for (u32 i = threadIdx.x; i < DIGITS * RADIX; i += BLOCK) counts[i] = 0;
    __syncthreads();

    Key in_any = 0, in_all = ~Key(0);
    for_each_key(row, begin, end, [&](Key bits) {
      const Key key = Order::key_of(bits);
      in_any |= Order::beside_sign(key), in_all &= Order::beside_sign(key);
#pragma unroll
      for (int d = 0; d < DIGITS; d++) atomicAdd(&counts[d * RADIX + byte_of(key, d)], 1u);
    });

    const auto either = [](Key a, Key b) { return a | b; };
    add_bits(ones, across_lanes(31, in_any, either));
    add_bits(zeros, across_lanes(31, ~in_all, either));
    __syncthreads();
    for (u32 i = threadIdx.x; i < DIGITS * RADIX; i += BLOCK) {
      if (counts[i] != 0) atomicAdd(histograms(number) + i, index_t(counts[i]));
    }
  }

  __device__ static void add_bits(u64& all, u64 bits) {
    if (threadIdx.x % 32 == 0 && bits & ~*static_cast<volatile u64*>(&all)) atomicOr(&all, bits);
  }

  // Finds the digit that a pass sorts by, and returns how many passes are left with it. A digit that all keys share
  // gets none, but there is always one, which gives the results.
  __device__ __forceinline__ int find_digit(u32 pass, u32& digit) const {
    const u64 differing = ones & zeros ? ones & zeros : 1;
    int left = -int(pass);
#pragma unroll
    for (int d = 0; d < DIGITS; d++) {
      if (u8(differing >> 8 * d) != 0 && left++ == 0) digit = d;
    }
    return left;
  }
};

//: KeyBuffer
// One row of the keys and the positions that a launch leaves for a later one.
template <class Order, bool HAS_POSITIONS>
struct KeyBuffer {
  using Bits = typename Order::Bits;
  Bits* all_bits;
  index_t* positions;

  // The wider of the two come first, which aligns both.
  __device__ __forceinline__ KeyBuffer(char* memory, u64 rows, u64 n, u64 row) {
    constexpr bool POSITIONS_FIRST = HAS_POSITIONS && sizeof(index_t) > sizeof(Bits);
    all_bits = reinterpret_cast<Bits*>(memory + (POSITIONS_FIRST ? rows * n * sizeof(index_t) : 0)) + row * n;
    positions = reinterpret_cast<index_t*>(memory + (POSITIONS_FIRST ? 0 : rows * n * sizeof(Bits))) + row * n;
    *this = from(0);
  }
  __device__ __forceinline__ KeyBuffer from(offset_t i) const {
    KeyBuffer rest = *this;
    rest.all_bits = opaque_pointer(all_bits + i), rest.positions = opaque_pointer(positions + i);
    return rest;
  }
  __device__ __forceinline__ typename Order::Key bits(offset_t i) const { return all_bits[i]; }
  __device__ __forceinline__ index_t position(offset_t i) const { return HAS_POSITIONS ? positions[i] : 0; }
  __device__ __forceinline__ void emit(index_t rank, Bits bits, index_t position) const {
    all_bits[rank] = bits;
    if constexpr (HAS_POSITIONS) positions[rank] = position;
  }
};
