package kind

import "github.com/gpuelem/gpuelem/codegen/internal/gpu"

// Sharing says which threads may share a core.
type Sharing uint8

// The kinds of sharing.
const (
	Alone   Sharing = iota
	InLanes         // a team, with those beside it, is less than a warp
	InWarp          // just a warp
	InBlock         // a warp or more
)

// String names it for logs.
func (s Sharing) String() string { return [...]string{"thread", "warp", "warp", "block"}[s] }

// MaxThreads returns how many may share a core, in a block of some size.
func (s Sharing) MaxThreads(block int) int {
	return [...]int{1, gpu.WarpSize / 2, gpu.WarpSize, block}[s]
}
