package kind

import "github.com/gpuelem/gpuelem/codegen/internal/gpu"

// Scope says how far the group of threads that shares a core may reach.
type Scope uint8

// The scopes.
const (
	ThreadScope  Scope = iota // each thread has its own cores
	SubWarpScope              // a group, with those interleaved with it, is less than a warp
	WarpScope                 // just a warp
	BlockScope                // a warp or more
)

// String names it for logs.
func (s Scope) String() string { return [...]string{"thread", "warp", "warp", "block"}[s] }

// MaxThreads returns how many may share a core, in a block of some size.
func (s Scope) MaxThreads(block int) int {
	return [...]int{1, gpu.WarpSize / 2, gpu.WarpSize, block}[s]
}
