package gufunc

import (
	"fmt"

	"github.com/gpuelem/gpuelem/codegen/internal/gpu"
	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/schedule/loops"
)

// This file keeps the time to compile a body in proportion to its length.

const (
	ordinaryWeight = 256 // of a body that has the limits on unrolling to itself
	loopWeight     = 8
)

// sharesOf returns how many ordinary bodies one weighs as much as. Its loops share the limits among so many.
func sharesOf(body *ir.Block) int64 {
	weight := ir.WeightOf(body)
	ir.Walk(body, func(stmt ir.Stmt) bool {
		if _, isLoop := stmt.(*ir.Range); isLoop {
			weight += loopWeight
		}
		return true
	})
	return int64(max(1, weight/ordinaryWeight))
}

// isLong reports whether the body has no room for copies, so that compiling it fast comes first.
func (b *threadBody) isLong() bool { return b.shares > maxBatch }

// plainNest writes a nest as C's loops, which compile several times as fast as a NestIterator. The threads
// share out the last loop if it has an iteration for each lane of a warp, and otherwise the first.
func (b *groupBody) plainNest(nest *loops.ParallelNest, own share) {
	last := len(nest.Loops) - 1
	shares := make([]share, last+1)
	for level := range shares {
		shares[level] = share{"0", "1"}
	}
	if last == 0 {
		shares[0] = own
	} else {
		isWide := fmt.Sprint(b.Integer(nest.Loops[last].Counter.Trips()), " >= ", gpu.WarpSize)
		pick := func(wide, narrow string) string { return fmt.Sprintf("(%s ? %s : %s)", isWide, wide, narrow) }
		shares[0] = share{pick("0", own.first), pick("1", own.step)}
		shares[last] = share{pick(own.first, "0"), pick(own.step, "1")}
	}
	b.plainLoops(nest.Loops, shares)
}

func (b *groupBody) plainLoops(nest []*ir.Range, shares []share) {
	loop, own := nest[0], shares[0]
	b.Pragma("unroll 1")
	b.Line("for (i64 %s = %s + i64(%s); %[1]s < %[4]s; %[1]s += %[5]s) {",
		b.Counter(loop), b.Integer(loop.Counter.A), own.first, b.Integer(loop.Counter.B), own.step)
	if len(nest) == 1 {
		b.Iteration(&loop.Body)
	} else {
		b.Indented(func() { b.plainLoops(nest[1:], shares[1:]) })
	}
	b.Line("}")
}
