// Reductions by the blocks that share a core, in stages.

//: join_chunks
// Brings a pass's totals together where blocks share the cores. Its own stage leaves each
// chunk's in parts, the next joins those, and later ones read the result. It reports whether
// the totals are now those of whole cores.
template <class S>
__device__ __forceinline__ bool join_chunks(S (&totals)[CORES], u32 own_stage, S* parts, index_t cores, index_t chunks, const Team& team) {
  S* const whole = parts + team.core;  // in the place of the first chunk's
  if (team.stage > own_stage + 1) {
    each_core([&](int c) { totals[c] = whole[c]; });
    return true;
  }
  if (team.stage > own_stage && team.has_core) {
    // Members take turns if they may, so that their loads coalesce.
    const index_t each = (chunks + team.size() - 1) >> team.bits, step = S::COMMUTES ? team.size() : 1;
    const index_t end = S::COMMUTES ? chunks : int_min(chunks, (team.member + 1) * each);
    constexpr int AT_ONCE = sizeof(S) * CORES > 32 ? 2 : 8;
#pragma unroll 1
    for (index_t i = team.member * (S::COMMUTES ? 1 : each); i < end; i += AT_ONCE * step) {
      S loaded[AT_ONCE][CORES];
#pragma unroll
      for (int j = 0; j < AT_ONCE; j++) {
        each_core([&](int c) { loaded[j][c] = i + j * step < end ? parts[u64(i + j * step) * cores + team.core + c] : S::identity(); });
      }
#pragma unroll
      for (int j = 0; j < AT_ONCE; j++) each_core([&](int c) { totals[c] = totals[c].combine(loaded[j][c], team.status); });
    }
  }
  join_team(totals, team);
  S* const to = team.stage > own_stage ? whole : parts + u64(team.chunk) * cores + team.core;
  if (team.leads()) each_core([&](int c) { to[c] = totals[c]; });
  return team.stage > own_stage;
}
