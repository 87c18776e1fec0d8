// A thread's elements, in an elementwise kernel that takes strips. The skeleton defines the constants.

//: Strip
// LENGTH vectors that lie SPACING apart along AXIS, and have the same place along every other axis. So SPACING strips
// together fill a band of that axis. The last band is moved back so as to be whole, and no load needs a mask.
struct Strip {
  static constexpr int UNIT = AXIS == 0 ? VEC : 1;  // elements from one vector to the next along AXIS
  offset_t place[RANK];                             // of its first element
  offset_t overlap;                                 // how many vectors on from that the band before ends

  // axes has the number of threads along each, and last_band counts vectors.
  __device__ __forceinline__ Strip(index_t thread, const FastDivmod* axes, offset_t last_band) {
#pragma unroll
    for (int d = 0; d < RANK - 1; d++) {
      const index_t rest = axes[d].divide(thread);
      place[d] = thread - rest * axes[d].size;
      thread = rest;
    }
    place[RANK - 1] = thread;

    const offset_t in_band = place[AXIS] & (SPACING - 1);
    const offset_t band = (place[AXIS] - in_band) * LENGTH;
    place[AXIS] = (band < last_band ? band : last_band) + in_band;
    overlap = band - place[AXIS];
    place[0] *= VEC;
  }

  // Whether the u-th vector is this thread's to store.
  __device__ __forceinline__ bool owns(int u) const { return u * SPACING >= overlap; }

  // Nearly all strips own everything. With a test for each vector, the compiler would put its loads behind that.
  template <class Visit>
  __device__ __forceinline__ void for_each_owned(Visit visit) const {
    if (owns(0)) {
#pragma unroll
      for (int u = 0; u < LENGTH; u++) visit(u);
    } else {
#pragma unroll
      for (int u = LENGTH - 1; u > 0; u--) {
        if (owns(u)) visit(u);
      }
    }
  }

  // Where an operand's u-th vector is, after some more steps along AXIS.
  __device__ __forceinline__ offset_t offset(const offset_t (&stride)[RANK], int u, int steps) const {
    offset_t first = 0;
#pragma unroll
    for (int d = 0; d < RANK; d++) first += place[d] * stride[d];
    // Another thread may have updated its own elements already, so a body that could tell gets the last ones instead.
    const int vector = MAY_REPEAT || owns(u) ? u : LENGTH - 1;
    return first + (vector * SPACING * UNIT + steps) * stride[AXIS];
  }
};
