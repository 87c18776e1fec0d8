// What a sorting network compares. Words are equal only where nothing tells their elements apart, so the
// order that they end in is the stable one.

//: LongWord
struct LongWord {
  u32 high, low, tag;
};

//: precedes
template <class Word>
__device__ __forceinline__ bool precedes(Word a, Word b) { return a < b; }

__device__ __forceinline__ bool precedes(LongWord a, LongWord b) {
  const u64 first = u64(a.high) << 32 | a.low, second = u64(b.high) << 32 | b.low;
  return (first < second) | (first == second & a.tag < b.tag);
}

//: tagged_word
// A key of WIDTH bits, and then a tag of TAG_WIDTH, in the smallest word that has room.
template <int WIDTH, int TAG_WIDTH, class Key>
__device__ __forceinline__ auto tagged_word(Key key, u32 tag) {
  if constexpr (WIDTH + TAG_WIDTH <= 32) return u32(key << TAG_WIDTH | u16(tag));
  else if constexpr (WIDTH <= 32) return u64(key) << 32 | tag;
  else return LongWord{u32(key >> 32), u32(key), tag};
}

//: key_in
__device__ __forceinline__ u32 key_in(u32 word) { return word >> 16; }
__device__ __forceinline__ u32 key_in(u64 word) { return word >> 32; }
__device__ __forceinline__ u64 key_in(LongWord word) { return u64(word.high) << 32 | word.low; }

//: tag_in
__device__ __forceinline__ u32 tag_in(u32 word) { return u16(word); }
__device__ __forceinline__ u32 tag_in(u64 word) { return u32(word); }
__device__ __forceinline__ u32 tag_in(LongWord word) { return word.tag; }

//: TaggedWords
// Words for rows of up to 4,096. A tag has the element's position, and then its sign, which a zero's key lacks.
template <class Order>
struct TaggedWords {
  using Key = typename Order::Key;
  using Word = decltype(tagged_word<Order::WIDTH, 16>(Key(), 0));

  __device__ static __forceinline__ Word padding() { return tagged_word<Order::WIDTH, 16>(~Key(0), ~0u); }
  __device__ static __forceinline__ Word word_of(Key bits, u32 position) {
    const u32 sign = Order::IS_FLOAT ? bits >> (Order::WIDTH - 1) : 0;
    return tagged_word<Order::WIDTH, 16>(Order::key_of(bits), 2 * position + sign);
  }
  __device__ static __forceinline__ u32 position_in(Word word) { return tag_in(word) / 2; }

  template <class OrderedRow>
  __device__ static __forceinline__ Key bits_in(Word word, const OrderedRow& row) {
    const Key key = key_in(word);
    if (Order::IS_FLOAT && key == Order::LAST) return row.bits(position_in(word));
    return Order::bits_of(key) | (Order::IS_FLOAT && tag_in(word) % 2 ? Order::SIGN : 0);
  }
};

//: KeyWords
// Words with no tag, for such rows whose positions are not wanted. A float of 32 bits or more has
// far more NaNs than such a row, so its zeros and its NaNs can each have a key for every position.
template <class Order>
struct KeyWords {
  using Key = typename Order::Key;
  using Word = Key;
  static constexpr Key ZEROS = 2 * 4096, FIRST_NAN = Order::LAST_NUMBER + ZEROS + 1;

  __device__ static __forceinline__ Word padding() { return ~Key(0); }
  __device__ static __forceinline__ Word word_of(Key bits, u32 position) {
    const Key key = Order::key_of(bits);
    if constexpr (!Order::IS_FLOAT) return key;
    const Key number = key > Order::SIGN ? key + ZEROS : key;
    const Key zero = Order::SIGN + 2 * position + (bits >> (Order::WIDTH - 1));
    return key == Order::SIGN ? zero : key == Order::LAST ? FIRST_NAN + position : number;
  }
  __device__ static __forceinline__ u32 position_in(Word) { return 0; }

  template <class OrderedRow>
  __device__ static __forceinline__ Key bits_in(Word word, const OrderedRow& row) {
    if constexpr (!Order::IS_FLOAT) return Order::bits_of(word);
    if (word >= FIRST_NAN) return row.bits(word - FIRST_NAN);
    const Key above = word - Order::SIGN;
    return word < Order::SIGN ? 0 - word : above < ZEROS ? above << (Order::WIDTH - 1) : above - ZEROS;
  }
};
