// A block's part of a tiled variant's loop. The block copies each input's tile to shared memory in that
// input's own order, and stores each output's in its own. The skeleton defines RANK.

//: TileSpacing
struct alignas(8) TileSpacing {
  u32 count, step;  // how many tiles an axis has, and how far apart they start
};

//: TileAxis
// How an axis is cut into tiles.
struct TileAxis {
  u64 raster;  // how far round the axis each tile's number goes, in 2^-64ths
  TileSpacing spacing;
  index_t last;  // where the last tile starts
  SmallDivmod extent;
};

//: Tile
// All are of one size, so the last along an axis overlaps the one before, and skips that part.
struct Tile {
  index_t origin[RANK];
  SmallDivmod extent[RANK];
  u32 skip[RANK];
  // The outputs' runs lie along the first run_rank axes. Of each, the block stores from begin to end.
  u32 run_rank, begin = 0, end = 1;
  // Two blocks that store parts of one sector make the memory read it. So tiles may be closer
  // than they are long, and then each run's ends move up to the next sector.
  bool begin_moves = false, end_moves = false;

  __device__ __forceinline__ Tile(const TileAxis (&axes)[RANK], u32 number, u32 run_rank) : run_rank(run_rank) {
#pragma unroll
    for (int d = 0; d < RANK; d++) {
      const u32 index = __umul64hi(number * axes[d].raster, axes[d].spacing.count);
      const u32 step = axes[d].spacing.step;
      const index_t start = index_t(index) * step;
      origin[d] = start < axes[d].last ? start : axes[d].last;
      extent[d] = axes[d].extent;
      skip[d] = start - origin[d];
      if (d >= run_rank) continue;
      begin_moves = step < extent[d].size && index > 0;
      end_moves = step < extent[d].size && start < axes[d].last;
      // So far end is the size of the earlier axes, which are whole: the elements of a run for each index along d.
      begin = end * skip[d];
      end *= end_moves ? step : extent[d].size;
    }
  }
  __device__ __forceinline__ offset_t offset(const offset_t (&stride)[RANK]) const {
    offset_t sum = 0;
#pragma unroll
    for (int d = 0; d < RANK; d++) sum += offset_t(origin[d]) * stride[d];
    return sum;
  }
};

//: TileCoord
// Where an element is in a tile.
struct TileCoord {
  u32 along[RANK] = {};
  template <class Stride>
  __device__ __forceinline__ Stride offset(const Stride (&stride)[RANK]) const {
    index_t sum = 0;
#pragma unroll
    for (int d = 0; d < RANK; d++) sum += index_t(along[d]) * stride[d];
    return sum;
  }
};
