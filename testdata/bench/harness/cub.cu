// CUB's sorts, as a shared library for cub.py. As in CUB, a call with no workspace only finds its size.
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_segmented_sort.cuh>

#include <cstdint>

struct Call {
  void* workspace;
  size_t workspace_bytes;
  const void* keys;
  void* sorted;
  const int64_t* places;  // 0, 1, 2 and so on
  int64_t* order;
  const int* row_starts;  // and then the last row's end
  int count;
  int rows;
};

template <class Key>
static int sort_keys(Call* c) {
  const auto* keys = static_cast<const Key*>(c->keys);
  auto* sorted = static_cast<Key*>(c->sorted);
  return cub::DeviceRadixSort::SortKeys(c->workspace, c->workspace_bytes, keys, sorted, c->count);
}

extern "C" int sort_float32(Call* c) { return sort_keys<float>(c); }

extern "C" int sort_int64(Call* c) { return sort_keys<int64_t>(c); }

extern "C" int argsort_float32(Call* c) {
  const auto* keys = static_cast<const float*>(c->keys);
  auto* sorted = static_cast<float*>(c->sorted);
  return cub::DeviceRadixSort::SortPairs(c->workspace, c->workspace_bytes, keys, sorted, c->places, c->order, c->count);
}

extern "C" int sort_rows_float32(Call* c) {
  const auto* keys = static_cast<const float*>(c->keys);
  auto* sorted = static_cast<float*>(c->sorted);
  return cub::DeviceSegmentedSort::SortKeys(c->workspace, c->workspace_bytes, keys, sorted, c->count, c->rows,
                                            c->row_starts, c->row_starts + 1);
}
