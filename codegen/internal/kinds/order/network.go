package order

import (
	"math/bits"

	"github.com/gpuelem/gpuelem/codegen/internal/gpu"
	"github.com/gpuelem/gpuelem/codegen/internal/intmath"
	"github.com/gpuelem/gpuelem/codegen/internal/ir"
)

const (
	networkItems     = 16
	maxNetworkLength = networkItems * gpu.BlockSize
)

func (p *planner) planNetwork(j job) {
	length := intmath.CeilPow2(j.n)
	p.now = values{job: j, log2Length: log2(length)}
	p.launch(variant{Kernel: network}, intmath.CeilDiv(p.Count, maxNetworkLength/length))
}

// hasTags reports whether a network's words need them. Those of a half type have room anyway.
func (p *program) hasTags() bool { return p.hasPositions || ir.ComputeType(p.KeyType) != p.KeyType }

// log2 is for a power of two.
func log2(n int) int { return bits.TrailingZeros(uint(n)) }
