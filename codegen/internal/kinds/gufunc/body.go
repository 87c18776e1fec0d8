package gufunc

import (
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/emit"
	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/schedule/loops"
)

const (
	maxUnrolled = 2048 // operations that a nest of constant loops is written out to
	maxBatch    = 8    // iterations
	maxBatchOps = 192
	minUnrolled = 128 // the part of maxUnrolled that even a long body has
)

// threadBody is the [emit.Strategy] of a thread that has a core to itself. It
// only decides how loops are unrolled. The other strategies build on it.
type threadBody struct {
	*emit.GufuncWriter
	loops   *loops.Body
	variant *variant
	generic bool
	shares  int64 // see sharesOf
}

func (b *threadBody) Params() []string { return nil }

func (b *threadBody) WriteBody(body *ir.Block) { b.Block(body) }

func (b *threadBody) MayReturn(*ir.Block) bool { return false }

func (b *threadBody) Passed() []emit.Passed { return nil }

func (b *threadBody) Intercept(stmts []ir.Stmt) int {
	loop, isRange := stmts[0].(*ir.Range)
	if !isRange {
		return 0
	}
	batch := b.batch(&loop.Body)
	if batch > 1 && !b.canUnroll(loop) && !ir.Breaks(&loop.Body) && !ir.Contains[*ir.Assert](loop) {
		b.batchedLoop(loop, batch)
	} else {
		b.plainLoop(loop)
	}
	return 1
}

func (b *threadBody) plainLoop(loop *ir.Range) {
	if b.canUnroll(loop) {
		b.Pragma("unroll")
	} else if b.isLong() {
		b.Pragma("unroll 1") // or NVRTC makes copies of its own
	}
	b.For(loop)
}

// batchedLoop writes out several iterations with no test between them. NVRTC's
// own unrolling keeps the tests, and with them only one load in flight.
func (b *threadBody) batchedLoop(loop *ir.Range, batch int64) {
	i := b.Counter(loop)
	b.Line("for_batched<%d, %t>(%s, [&](i64 %s) {", batch, loop.Down, b.bounds(loop), i)
	b.Lambda(&loop.Body, &loop.Post)
	b.Block(&loop.Done)
}

func (b *threadBody) bounds(loop *ir.Range) string {
	return b.Integer(loop.Counter.A) + ", " + b.Integer(loop.Counter.B)
}

// batch returns how many iterations of a loop to write out together.
func (b *threadBody) batch(body *ir.Block) int64 {
	loads := false
	ir.Accesses(body, func(a *ir.Access, stores bool) { loads = loads || !stores && a.Array.Arg >= 0 })
	if b.generic || !loads {
		return 1
	}
	batch, ops := int64(maxBatch), b.unrolledOps(body)
	for batch > 1 && batch*ops*b.shares > maxBatchOps {
		batch /= 2
	}
	return batch
}

func (b *threadBody) canUnroll(loop *ir.Range) bool {
	return b.unrolledOps(loop) <= max(minUnrolled, maxUnrolled/b.shares)
}

// unrolledOps counts a statement's operations once its loops are written out. They are too many if it cannot be.
func (b *threadBody) unrolledOps(stmt ir.Stmt) (ops int64) {
	const tooMany = maxUnrolled + 1
	ir.InspectOwn(stmt, func(x ir.Expr) bool {
		ops += int64(loops.Weight(x))
		return true
	})
	for _, inner := range ir.Inner(stmt) {
		ops += b.unrolledOps(inner)
	}
	switch s := stmt.(type) {
	case *ir.Loop:
		ops += maxUnrolled
	case *ir.Range:
		trips := s.Counter.Trips()
		if slices.ContainsFunc(trips.Terms, b.varies) {
			return tooMany
		}
		ops = (ops + 1) * max(0, min(b.variant.constant(trips), tooMany))
	}
	return min(ops, tooMany)
}

// varies reports whether a term is known only at run time.
func (b *threadBody) varies(t ir.Term) bool {
	return t.Kind != ir.Dimension || !b.variant.isConstant(t.ID)
}
